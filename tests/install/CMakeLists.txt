# A user's project. `check` copies it out of the checkout, with the examples.
cmake_minimum_required(VERSION 3.25)
project(user C Fortran)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(bayesmith GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
  FetchContent_MakeAvailable(bayesmith)
else()
  find_package(bayesmith 0.1 REQUIRED)
endif()

add_executable(sleepstudy sleepstudy.c)
target_link_libraries(sleepstudy PRIVATE bayesmith::bayesmith)
add_executable(mixed_model mixed_model.f90 ${bayesmith_FORTRAN_SOURCE})
target_link_libraries(mixed_model PRIVATE bayesmith::bayesmith)
