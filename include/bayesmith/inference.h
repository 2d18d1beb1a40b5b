/* From a model to its estimates: reduce it, and then optimise or sample what remains. */
#ifndef BAYESMITH_INFERENCE_H
#define BAYESMITH_INFERENCE_H

#include "types.h"

/* Is given the fraction that is done, on the thread that called the library. Anything but 0 cancels. */
typedef int32_t (*bsm_progress_callback)(BSM_INOUT void* user, double fraction);
BSM_API bsm_status bsm_context_set_progress(BSM_INOUT bsm_context* context,
                                            BSM_KEPT BSM_OPTIONAL bsm_progress_callback callback,
                                            BSM_KEPT BSM_OPTIONAL void* user);

/* Takes lognormal data to log space, sums the discrete latents that fit the option "budget", and collapses the largest
 * block that it finds, but for the latents listed in `held_back`. The new density is the graph's, summed and
 * integrated. Multiplicative noise goes to log space, which is an approximation, only if `first_order` is 1. */
BSM_API bsm_status bsm_reduce(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                              BSM_IN BSM_OPTIONAL const char* held_back, int32_t first_order, BSM_NEW bsm_graph** out);
/* A line for each latent of the model: what was done with it, or why nothing was. */
BSM_API bsm_status bsm_graph_report(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, BSM_OUT char* text,
                                    int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
enum { BSM_REMAINS = 0, BSM_COLLAPSED = 1, BSM_SUMMED = 2 };
BSM_API bsm_status bsm_graph_latent_fate(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                         BSM_IN const char* name, BSM_OUT int32_t* fate);
/* Of a graph with no latent left. `improper` is 1 if a flat prior was integrated over: the number then compares only
 * with those of models that share that prior. */
BSM_API bsm_status bsm_log_evidence(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, BSM_OUT double* out,
                                    BSM_OUT int32_t* improper);

/* size x size, from differences of the exact gradient. */
BSM_API bsm_status bsm_evaluator_hessian(BSM_INOUT bsm_context* context, BSM_INOUT bsm_evaluator* evaluator,
                                         BSM_IN const double* theta, int64_t size, BSM_OUT double* out,
                                         int64_t capacity);

/* Maximises the density in natural space, from `start`, which may hold any of the latents. With `with_priors` 0, the
 * remaining latents keep their supports but not their densities. */
BSM_API bsm_status bsm_optimise(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                BSM_IN BSM_OPTIONAL const bsm_values* start, int32_t with_priors,
                                BSM_NEW bsm_fit** out);
BSM_API void bsm_fit_destroy(BSM_FREED bsm_fit* fit);
/* The maximum; 1 if it was reached, else 0; and how many gradients that took. */
BSM_API bsm_status bsm_fit_result(BSM_INOUT bsm_context* context, BSM_IN const bsm_fit* fit,
                                  BSM_OUT double* log_density, BSM_OUT int32_t* converged,
                                  BSM_OUT BSM_OPTIONAL int64_t* evaluations);
/* Set in `out` the latents that remain. Unless some were summed, the collapsed ones are set too: their conditional mean
 * and standard deviation, given the estimates. */
BSM_API bsm_status bsm_fit_estimates(BSM_INOUT bsm_context* context, BSM_IN const bsm_fit* fit,
                                     BSM_INOUT bsm_values* out);
BSM_API bsm_status bsm_fit_standard_errors(BSM_INOUT bsm_context* context, BSM_INOUT bsm_fit* fit,
                                           BSM_INOUT bsm_values* out);
/* Of theta in natural space. */
BSM_API bsm_status bsm_fit_covariance(BSM_INOUT bsm_context* context, BSM_INOUT bsm_fit* fit, BSM_OUT double* out,
                                      int64_t capacity);

#endif
