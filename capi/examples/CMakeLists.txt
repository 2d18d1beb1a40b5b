# Each example checks its own answer, and is a test.
function(add_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE bayesmith m ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
endfunction()

add_example(sleepstudy.c)
set_tests_properties(example.sleepstudy PROPERTIES PASS_REGULAR_EXPRESSION "beta.1. +10\\.[45]" FAIL_REGULAR_EXPRESSION "Not converged")
add_example(reml.c)
add_example(radiometer.c)
add_example(nile_regimes.c)

enable_language(Fortran)
add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;-Wall;-Wno-unused-dummy-argument;-fcheck=all;-ffpe-trap=invalid,zero,overflow>")
add_library(bayesmith_fortran STATIC ../fortran/bayesmith.f90)
target_link_libraries(bayesmith_fortran PUBLIC bayesmith)
target_include_directories(bayesmith_fortran PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
add_example(mixed_model.f90 bayesmith_fortran)
add_example(forward_model.f90 bayesmith_fortran)

# Most users have no MPI. `cmake/bootstrap test` insists on it.
find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  return()
endif()
add_executable(campaign_mpi campaign_mpi.c)
target_link_libraries(campaign_mpi PRIVATE bayesmith m MPI::MPI_C)
add_test(NAME example.campaign_mpi
         COMMAND ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 3 $<TARGET_FILE:campaign_mpi>)
set_tests_properties(example.campaign_mpi PROPERTIES LABELS unsanitized)
