find_package(GTest REQUIRED)
include(GoogleTest)
enable_language(Fortran)

set(locale_folder ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locale_folder})
add_test(NAME host.make_locale COMMAND localedef -i de_DE -f UTF-8 ${locale_folder}/de_DE.UTF-8)
set_tests_properties(host.make_locale PROPERTIES FIXTURES_SETUP locale)

# These programs hold the library's own objects, so that they can pick instruction sets and count allocations.
function(add_unit_tests name)
  add_executable(${name} ${ARGN} harness/expect.cpp)
  target_link_libraries(${name} PRIVATE bayesmith_harness bayesmith_objects GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" LOCALE_FOLDER="${locale_folder}")
  # Optimising the tests takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES FIXTURES_REQUIRED locale)
endfunction()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER unit_sources EXCLUDE REGEX threads_test)
add_unit_tests(unit_tests ${unit_sources} harness/allocations.cpp)
add_unit_tests(thread_tests host/threads_test.cpp)

add_executable(module_checks host/module_checks.f90)
target_link_libraries(module_checks PRIVATE bayesmith_fortran)
add_test(NAME host.fortran_module COMMAND module_checks)

add_executable(dlopen_cycles host/dlopen_cycles.c)
target_include_directories(dlopen_cycles PRIVATE ../include)
target_link_libraries(dlopen_cycles PRIVATE ${CMAKE_DL_LIBS} m)
add_test(NAME host.dlopen COMMAND dlopen_cycles $<TARGET_FILE:bayesmith>)

set(BAYESMITH_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with NumPy, for the tests")
add_test(NAME host.abi COMMAND ${BAYESMITH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/host/abi_test.py)
add_test(NAME host.docs COMMAND ${BAYESMITH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/host/docs_test.py)
add_test(NAME example.python COMMAND ${BAYESMITH_PYTHON} -B ${PROJECT_SOURCE_DIR}/capi/examples/python/sleepstudy.py)
# A sanitized library cannot be loaded into a program that is not.
set_tests_properties(host.dlopen host.abi host.docs example.python
                     PROPERTIES LABELS unsanitized ENVIRONMENT BAYESMITH_LIBRARY=$<TARGET_FILE:bayesmith>)
# malloc counts the chunks in its thread cache as in use.
set_property(TEST host.dlopen APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
