/* Summing latents of finite support exactly. `budget` bounds the largest table that a sum builds, and `at` holds the
 * latents that are not summed. */
#ifndef BAYESMITH_DISCRETE_H
#define BAYESMITH_DISCRETE_H

#include "types.h"

enum { BSM_ENUMERATION_BUDGET = 65536 };

/* The latents that a sum takes out, as a list. */
BSM_API bsm_status bsm_discrete_latents(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                        BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
/* Their joint assignments, and the largest table of the sum's plan. Neither call evaluates a density. The count stops
 * at INT64_MAX. */
BSM_API bsm_status bsm_enumeration_states(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                          BSM_OUT int64_t* count, BSM_OUT BSM_OPTIONAL double* log10_count);
BSM_API bsm_status bsm_largest_table(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                     BSM_OUT int64_t* count, BSM_OUT BSM_OPTIONAL double* log10_count);

/* The graph in which one BSM_EVIDENCE node, their sum, takes the place of those latents and of the densities that
 * mention them. Its log joint is bsm_marginal_log_likelihood. The calls below reuse its plan if they are given it with
 * the same budget. */
BSM_API bsm_status bsm_sum_discrete(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, int64_t budget,
                                    BSM_NEW bsm_graph** out);
/* The log of the sum of the whole joint; -inf for impossible evidence. */
BSM_API bsm_status bsm_marginal_log_likelihood(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                               BSM_IN const bsm_values* at, int64_t budget, BSM_OUT double* out);
/* Sets in `out` each summed latent's probabilities: its own shape, with the states as one more, last, axis. */
BSM_API bsm_status bsm_posterior_marginals(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                           BSM_IN const bsm_values* at, int64_t budget, BSM_INOUT bsm_values* out);
/* Sets in `out` the most probable joint assignment. */
BSM_API bsm_status bsm_most_probable(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                     BSM_IN const bsm_values* at, int64_t budget, BSM_INOUT bsm_values* out,
                                     BSM_OUT BSM_OPTIONAL double* log_joint);
/* Sets in `out` exact joint draws: each latent's own shape, with the draws as one more, first, axis. */
BSM_API bsm_status bsm_discrete_draws(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                      BSM_IN const bsm_values* at, int64_t budget, int64_t seed, int64_t count,
                                      BSM_INOUT bsm_values* out);

/* The same sum and marginals by brute force, which needs no structure; here `budget` bounds the joint assignments. */
BSM_API bsm_status bsm_enumerate(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                 BSM_IN const bsm_values* at, int64_t budget,
                                 BSM_INOUT BSM_OPTIONAL bsm_values* marginals, BSM_OUT double* log_likelihood);

#endif
