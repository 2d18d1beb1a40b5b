cmake_minimum_required(VERSION 3.25)
project(bayesmith VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Takes the exactly solvable parts out of a Bayesian model")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(BAYESMITH_BENCHMARKS "Build the programs in bench/" OFF)
option(BAYESMITH_DEBIAN_PACKAGES "Set CPack up to make Debian packages" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
# GCC 12 sees overlaps in std::string concatenation that are not there.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
if(NOT CMAKE_BUILD_TYPE)
  # A parent project that chose no build type still wants a fast library.
  add_compile_options(-O2)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(BAYESMITH_NEEDS REQUIRED IMPORTED_TARGET openblas lapacke libhwy libutf8proc zlib)
find_library(BAYESMITH_LBFGS lbfgs REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# The objects are shared with the tests, which also reach below the ABI.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp capi/*.cpp)
add_library(bayesmith_objects OBJECT ${sources})
# The ABI check reads the calls' types from this.
file(GLOB entry_points capi/*.cpp)
set_source_files_properties(${entry_points} PROPERTIES COMPILE_OPTIONS -g)
set_target_properties(bayesmith_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(bayesmith_objects PUBLIC src include)
# SSSE3 adds nothing for doubles, and the kernels need vectors of a known size.
target_compile_definitions(bayesmith_objects
  PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)"
  PRIVATE BSM_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds are written out where they are meant: the extended-precision sums rely on it.
target_compile_options(bayesmith_objects PRIVATE -fno-math-errno -ffp-contract=off)
target_link_libraries(bayesmith_objects
  PUBLIC PkgConfig::BAYESMITH_NEEDS ${BAYESMITH_LBFGS} Boost::headers fmt::fmt spdlog::spdlog Threads::Threads)

add_library(bayesmith SHARED)
add_library(bayesmith::bayesmith ALIAS bayesmith)
target_link_libraries(bayesmith PRIVATE bayesmith_objects)
target_include_directories(bayesmith PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(bayesmith PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--as-needed)
set_target_properties(bayesmith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

include(cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL AND (BUILD_TESTING OR BAYESMITH_BENCHMARKS))
  add_library(bayesmith_harness STATIC tests/harness/api.cpp tests/harness/workloads.cpp)
  target_include_directories(bayesmith_harness PUBLIC tests include)
endif()
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(capi/examples)
  add_subdirectory(tests)
endif()
if(BAYESMITH_BENCHMARKS)
  add_subdirectory(bench)
endif()
