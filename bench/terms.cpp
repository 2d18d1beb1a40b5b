// Square-root terms at widths 4 to 512, and the accumulator beside LAPACK on the same rows.
#include <benchmark/benchmark.h>
#include <lapacke.h>

#include "harness/api.h"

namespace {

using namespace harness;

Term square_term(const Api& api, int64_t width) {
  Draws draws(width);
  const std::string half = "[" + std::to_string(width / 2) + "]";
  return api.term("a" + half + ", b" + half, draws.normals(width * width), draws.normals(width));
}

void combine(benchmark::State& state) {
  const Api api;
  const Term term = square_term(api, state.range(0));
  const Term triangular = api.combine(term, term);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(api.combine(triangular, triangular));
}

void marginalise(benchmark::State& state) {
  const Api api;
  const Term term = square_term(api, state.range(0));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(api.marginalise(term, "b"));
}

void accumulate_rows(benchmark::State& state) {
  const Api api;
  const int64_t width = state.range(0);
  const int64_t rows = state.range(1);
  const std::string latents = "x[" + std::to_string(width) + "]";
  const auto accumulator = api.make(bsm_accumulator_destroy, bsm_accumulator_create, latents.c_str());
  const Numbers numbers = Draws(1).normals(rows * (width + 1));
  for ([[maybe_unused]] auto _ : state) {
    api.call(bsm_accumulator_add_rows, accumulator, rows, numbers.data(), BSM_COLUMN_MAJOR, &numbers[rows * width], 0);
  }
}

// The running triangle, with the new rows under it and the target as a last column.
void stacked_dgeqrf(benchmark::State& state) {
  const auto columns = static_cast<lapack_int>(state.range(0) + 1);
  const auto rows = static_cast<lapack_int>(state.range(1));
  const lapack_int height = columns + rows;
  const Numbers numbers = Draws(1).normals(int64_t{rows} * columns);
  Numbers stack(int64_t{height} * columns);
  Numbers scalars(columns);
  Numbers work(int64_t{64} * columns);
  for ([[maybe_unused]] auto _ : state) {
    for (int64_t j = 0; j < columns; ++j) {
      std::fill_n(&stack[j * height + j + 1], columns - j - 1, 0);
      std::copy_n(&numbers[j * rows], rows, &stack[j * height + columns]);
    }
    LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, height, columns, stack.data(), height, scalars.data(), work.data(),
                        64 * columns);
  }
}

void widths_and_rows(benchmark::internal::Benchmark* benchmark) {
  for (const int64_t width : {4, 16, 64, 512}) benchmark->Args({width, width})->Args({width, 1000});
}

BENCHMARK(combine)->RangeMultiplier(2)->Range(4, 512);
BENCHMARK(marginalise)->RangeMultiplier(2)->Range(4, 512);
BENCHMARK(accumulate_rows)->Apply(widths_and_rows);
BENCHMARK(stacked_dgeqrf)->Apply(widths_and_rows);

}  // namespace
