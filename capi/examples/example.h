/* What the examples share: stopping at a refusal, and simulated noise. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <bayesmith/bayesmith.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(const bsm_context* context, bsm_status status) {
  if (status == BSM_OK) return;
  fprintf(stderr, "%s: %s\n", bsm_status_name(status), bsm_context_message(context));
  exit(1); /* NOLINT(concurrency-mt-unsafe) */
}

/* Calls function(context, ...). */
#define CALL(function, ...) check(context, function(context, __VA_ARGS__))

static inline double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return ((double)(*state >> 12) + 0.5) / 4503599627370496.0;
}

static inline double normal(uint64_t* state) {
  const double radius = sqrt(-2 * log(uniform(state)));
  return radius * cos(6.283185307179586 * uniform(state));
}

#endif
