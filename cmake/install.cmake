include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bayesmith)
install(TARGETS bayesmith EXPORT bayesmith INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bayesmith TYPE INCLUDE)
install(EXPORT bayesmith NAMESPACE bayesmith:: FILE bayesmith-targets.cmake DESTINATION ${package_dir})
