find_package(GTest REQUIRED)

# One program holds the library's own objects, so that it can pick instruction sets and count allocations.
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_sources} harness/expect.cpp harness/allocations.cpp)
target_link_libraries(unit_tests PRIVATE bayesmith_harness bayesmith_objects GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h> <algorithm> <cmath> <functional> <numeric> <random>)
include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
