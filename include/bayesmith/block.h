/* The check that a block of latents is linear, and the block as a linear model:  data = offset + design x + noise.
 *
 * The check takes these arguments. `at` holds the latents outside the block. It looks there and at two draws of those
 * latents from their priors; or, if any are given, at `points` instead. It probes at each of `scales` times the prior's
 * deviation; none means the default scales. An `rtol` of 0 means 1e4 eps. */
#ifndef BAYESMITH_BLOCK_H
#define BAYESMITH_BLOCK_H

#include "types.h"

/* The default scales: 3 of them, or 4 in log space. */
BSM_API bsm_status bsm_default_scales(BSM_INOUT bsm_context* context, int32_t in_log_space, BSM_OUT double* out,
                                      int64_t capacity, BSM_OUT int64_t* count);

/* Gives the largest relative departure for each point, then each scale; 0 where affinity is proved. NULL with capacity
 * 0 makes the check alone. A departure is a BSM_STRUCTURE_ERROR. Without `at` or `points`, all three points are draws.
 */
BSM_API bsm_status bsm_check_linearity(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const char* names, BSM_IN BSM_OPTIONAL const bsm_values* at,
                                       BSM_IN const bsm_values* const* points, int64_t point_count,
                                       BSM_IN const double* scales, int64_t scale_count, double rtol, int64_t seed,
                                       BSM_OUT double* departures, int64_t capacity,
                                       BSM_OUT BSM_OPTIONAL int64_t* count);
/* The same of the graph in log space. A departure is BSM_NOT_LOG_LINEAR. */
BSM_API bsm_status bsm_check_log_linearity(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                           BSM_IN const char* names, BSM_IN BSM_OPTIONAL const bsm_values* at,
                                           BSM_IN const bsm_values* const* points, int64_t point_count,
                                           BSM_IN const double* scales, int64_t scale_count, double rtol, int64_t seed,
                                           BSM_OUT double* departures, int64_t capacity,
                                           BSM_OUT BSM_OPTIONAL int64_t* count);

/* Makes the check, and gives the block at `at`. `nuts_names`, unless NULL, is checked to be exactly the latents outside
 * it. */
BSM_API bsm_status bsm_linear_operator(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const char* names, BSM_IN BSM_OPTIONAL const bsm_values* at,
                                       BSM_IN BSM_OPTIONAL const char* nuts_names,
                                       BSM_IN const bsm_values* const* points, int64_t point_count,
                                       BSM_IN const double* scales, int64_t scale_count, double rtol, int64_t seed,
                                       BSM_NEW bsm_block** out);
/* The same of the graph in log space, which is given too. */
BSM_API bsm_status bsm_log_linear_operator(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                           BSM_IN const char* names, BSM_IN BSM_OPTIONAL const bsm_values* at,
                                           BSM_IN BSM_OPTIONAL const char* nuts_names,
                                           BSM_IN const bsm_values* const* points, int64_t point_count,
                                           BSM_IN const double* scales, int64_t scale_count, double rtol, int64_t seed,
                                           BSM_NEW BSM_OPTIONAL bsm_graph** log_graph, BSM_NEW bsm_block** out);
BSM_API void bsm_block_destroy(BSM_FREED bsm_block* block);

/* The columns are the block's latents in declaration order, each row-major. The rows are likewise the other nodes whose
 * densities mention it; a masked row is zero in everything. Both lists are names with shapes: "a, b[3]". */
BSM_API bsm_status bsm_block_size(BSM_INOUT bsm_context* context, BSM_IN const bsm_block* block, BSM_OUT int64_t* rows,
                                  BSM_OUT int64_t* width);
BSM_API bsm_status bsm_block_latents(BSM_INOUT bsm_context* context, BSM_IN const bsm_block* block, BSM_OUT char* text,
                                     int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
BSM_API bsm_status bsm_block_row_nodes(BSM_INOUT bsm_context* context, BSM_IN const bsm_block* block,
                                       BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);

/* By row. Correlated noise has no diagonal precision, and is a BSM_STRUCTURE_ERROR there; apply it instead. */
BSM_API bsm_status bsm_block_offset(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                    int64_t capacity);
BSM_API bsm_status bsm_block_data(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                  int64_t capacity);
BSM_API bsm_status bsm_block_precision(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                       int64_t capacity);
/* By column, with each member's parents in the block at their own means. A flat member has mean 0 and an infinite
 * scale. */
BSM_API bsm_status bsm_block_prior(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* mean,
                                   int64_t mean_capacity, BSM_OUT double* scale, int64_t scale_capacity);
/* rows x width. */
BSM_API bsm_status bsm_block_design(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                    int64_t capacity, int32_t layout);

/* Operators that never build the dense design: columns to rows, rows to columns, and rows to rows. */
BSM_API bsm_status bsm_block_apply(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block,
                                   BSM_IN const double* vector, int64_t size, BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_block_apply_adjoint(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block,
                                           BSM_IN const double* vector, int64_t size, BSM_OUT double* out,
                                           int64_t capacity);
BSM_API bsm_status bsm_block_apply_precision(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block,
                                             BSM_IN const double* vector, int64_t size, BSM_OUT double* out,
                                             int64_t capacity);

/* The block's distribution given the data and `at`. The first of these calls factorises; the others reuse that. */
BSM_API bsm_status bsm_block_mean(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                  int64_t capacity);
BSM_API bsm_status bsm_block_variances(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                       int64_t capacity);
BSM_API bsm_status bsm_block_covariance(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, BSM_OUT double* out,
                                        int64_t capacity);
/* `count` exact draws, one after another. */
BSM_API bsm_status bsm_block_draws(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, int64_t seed,
                                   int64_t count, BSM_OUT double* out, int64_t capacity);
/* The rows' log density as a term over the block; with `with_priors` 1, the members' own densities too. */
BSM_API bsm_status bsm_block_compress(BSM_INOUT bsm_context* context, BSM_INOUT bsm_block* block, int32_t with_priors,
                                      BSM_NEW bsm_sqrtinfo** out);

#endif
