find_package(benchmark REQUIRED)

file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_executable(bench_${name} ${program})
  target_link_libraries(bench_${name} PRIVATE bayesmith_harness bayesmith benchmark::benchmark_main PkgConfig::BAYESMITH_NEEDS)
endforeach()
