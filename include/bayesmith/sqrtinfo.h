/* Square-root information terms:  log L(x) = offset - |R x - z|^2 / 2  over named latents. */
#ifndef BAYESMITH_SQRTINFO_H
#define BAYESMITH_SQRTINFO_H

#include "types.h"

/* `latents` gives the names and shapes in column order, as "a, b[3], c[2, 2]". The factor R is rows x width. */
BSM_API bsm_status bsm_sqrtinfo_create(BSM_INOUT bsm_context* context, BSM_IN const char* latents, int64_t rows,
                                       BSM_IN const double* factor, int32_t layout, BSM_IN const double* target,
                                       double offset, BSM_NEW bsm_sqrtinfo** out);
/* The term that says nothing: square, and zero everywhere. */
BSM_API bsm_status bsm_sqrtinfo_null(BSM_INOUT bsm_context* context, BSM_IN const char* latents,
                                     BSM_NEW bsm_sqrtinfo** out);
BSM_API void bsm_sqrtinfo_destroy(BSM_FREED bsm_sqrtinfo* info);

BSM_API bsm_status bsm_sqrtinfo_width(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                      BSM_OUT int64_t* width);
BSM_API bsm_status bsm_sqrtinfo_rows(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                     BSM_OUT int64_t* rows);
BSM_API bsm_status bsm_sqrtinfo_names(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                      BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
/* The names with their shapes, as bsm_sqrtinfo_create takes them. */
BSM_API bsm_status bsm_sqrtinfo_latents(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                        BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
/* As bsm_values_shape. */
BSM_API bsm_status bsm_sqrtinfo_shape(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                      BSM_IN const char* name, BSM_OUT int64_t* shape, int64_t capacity,
                                      BSM_OUT int32_t* rank);
BSM_API bsm_status bsm_sqrtinfo_factor(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                       BSM_OUT double* out, int64_t capacity, int32_t layout);
BSM_API bsm_status bsm_sqrtinfo_target(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                       BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_sqrtinfo_offset(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                       BSM_OUT double* offset);

/* The term's latents in column order. Both calls ignore any other values in `at`. */
BSM_API bsm_status bsm_sqrtinfo_ravel(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                      BSM_IN const bsm_values* at, BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_sqrtinfo_log_prob(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                         BSM_IN const bsm_values* at, BSM_OUT double* out);
/* R'R, width x width. */
BSM_API bsm_status bsm_sqrtinfo_information(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                            BSM_OUT double* out, int64_t capacity);
/* By column. Both are a BSM_STRUCTURE_ERROR unless the term constrains every direction. */
BSM_API bsm_status bsm_sqrtinfo_mean(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                     BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_sqrtinfo_covariance(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                           BSM_OUT double* out, int64_t capacity);

/* The sum of the two log densities, over the union of their latents, those of the first term first. */
BSM_API bsm_status bsm_sqrtinfo_combine(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* first,
                                        BSM_IN const bsm_sqrtinfo* second, BSM_NEW bsm_sqrtinfo** out);
/* The integral over the listed latents, which may be none or all. */
BSM_API bsm_status bsm_sqrtinfo_marginalise(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                            BSM_IN const char* block, BSM_NEW bsm_sqrtinfo** out);

/* Integrates over the first `block` of `width` columns, and reports the pivots, one a column, without judging them.
 * With kept = width - block, the new factor is kept x kept, in the same layout, and the new target has kept elements.
 */
BSM_API bsm_status bsm_marginalise_arrays(BSM_INOUT bsm_context* context, int64_t rows, int64_t width,
                                          BSM_IN const double* factor, int32_t layout, BSM_IN const double* target,
                                          double offset, int64_t block, BSM_OUT double* kept_factor,
                                          int64_t factor_capacity, BSM_OUT double* kept_target, int64_t target_capacity,
                                          BSM_OUT double* kept_offset, BSM_OUT double* pivots, int64_t pivots_capacity);
/* Takes the derivatives of any function of the kept density back to the factor and the target; the offset's derivative
 * passes through unchanged. If the kept factor lacks rank, give its derivative under the diagonal too. */
BSM_API bsm_status bsm_marginalise_arrays_pullback(BSM_INOUT bsm_context* context, int64_t rows, int64_t width,
                                                   BSM_IN const double* factor, int32_t layout,
                                                   BSM_IN const double* target, int64_t block,
                                                   BSM_IN const double* kept_factor_adjoint,
                                                   BSM_IN const double* kept_target_adjoint, double kept_offset_adjoint,
                                                   BSM_OUT double* factor_adjoint, int64_t factor_capacity,
                                                   BSM_OUT double* target_adjoint, int64_t target_capacity);
/* Each gives 1 or 0. The second asks whether the first `block` pivots all exceed sqrt(eps) times the largest pivot. */
BSM_API bsm_status bsm_pivots_are_finite(BSM_INOUT bsm_context* context, BSM_IN const double* pivots, int64_t size,
                                         BSM_OUT int32_t* answer);
BSM_API bsm_status bsm_pivots_constrain_block(BSM_INOUT bsm_context* context, BSM_IN const double* pivots, int64_t size,
                                              int64_t block, BSM_OUT int32_t* answer);

#endif
