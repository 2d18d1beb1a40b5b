/* Sampling, and the draws that it gives. The context's options set the chains, the draws and the rest. */
#ifndef BAYESMITH_POSTERIOR_H
#define BAYESMITH_POSTERIOR_H

#include "types.h"

/* Runs NUTS on the graph's latents, and completes each draw with exact draws of what was taken out. It keeps the
 * latents that remain and the nodes listed in `names`; NULL means every latent, every deterministic node that moves,
 * and all masked data. `start` may hold any of the latents. A cancelled run succeeds, with the draws that it has made.
 */
BSM_API bsm_status bsm_sample(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                              BSM_IN BSM_OPTIONAL const bsm_values* start, BSM_IN BSM_OPTIONAL const char* names,
                              int64_t seed, BSM_NEW bsm_posterior** out);
/* bsm_graph_create, bsm_reduce and bsm_sample in one. */
BSM_API bsm_status bsm_infer(BSM_INOUT bsm_context* context, BSM_IN const char* model, BSM_IN const bsm_values* data,
                             int64_t seed, BSM_NEW bsm_posterior** out);
BSM_API void bsm_posterior_destroy(BSM_FREED bsm_posterior* posterior);

enum { BSM_ALL_CHAINS = -1 };

/* The nodes that were kept, as a list. The sampler's own numbers can be asked for as scalars too: "lp__",
 * "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__" and "energy__". */
BSM_API bsm_status bsm_posterior_names(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                       BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
/* Of one draw, as bsm_values_shape. */
BSM_API bsm_status bsm_posterior_shape(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                       BSM_IN const char* name, BSM_OUT int64_t* shape, int64_t capacity,
                                       BSM_OUT int32_t* rank);
BSM_API bsm_status bsm_posterior_chains(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                        BSM_OUT int64_t* count);
BSM_API bsm_status bsm_posterior_draw_count(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                            int64_t chain, BSM_OUT int64_t* count);
/* The draws are the first axis, and the node's own follow. BSM_ALL_CHAINS gives one chain after another. */
BSM_API bsm_status bsm_posterior_draws(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                       BSM_IN const char* name, int64_t chain, BSM_OUT double* out, int64_t capacity,
                                       int32_t layout);

/* In the node's shape. `statistic` is "mean", "sd", "r_hat", "ess_bulk" or "ess_tail". */
BSM_API bsm_status bsm_posterior_summary(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                         BSM_IN const char* name, BSM_IN const char* statistic, BSM_OUT double* out,
                                         int64_t capacity, int32_t layout);
BSM_API bsm_status bsm_posterior_quantile(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                          BSM_IN const char* name, double probability, BSM_OUT double* out,
                                          int64_t capacity, int32_t layout);
/* `converged` is 1 if the run was not cancelled, nothing diverged, and every sampled element has an R-hat of at
 * most 1.01 and 100 effective draws for each chain, in bulk and in tail. */
BSM_API bsm_status bsm_posterior_diagnostics(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                             BSM_OUT int32_t* converged, BSM_OUT BSM_OPTIONAL int64_t* divergences,
                                             BSM_OUT BSM_OPTIONAL int32_t* cancelled);
/* A row for each element of the listed nodes, or with NULL of all; and a last line if the run has not converged. */
BSM_API bsm_status bsm_posterior_table(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                       BSM_IN BSM_OPTIONAL const char* names, BSM_OUT char* text, int64_t capacity,
                                       BSM_OUT BSM_OPTIONAL int64_t* length);
/* One chain as a Stan CSV file, in place of any file at `path`. */
BSM_API bsm_status bsm_posterior_write_csv(BSM_INOUT bsm_context* context, BSM_IN const bsm_posterior* posterior,
                                           int64_t chain, BSM_IN const char* path);

#endif
