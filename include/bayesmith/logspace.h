/* Taking observations to log space, where multiplicative noise is additive. */
#ifndef BAYESMITH_LOGSPACE_H
#define BAYESMITH_LOGSPACE_H

#include "types.h"

/* Above this fraction, multiplicative noise is not taken to be lognormal. */
#define BSM_FIRST_ORDER_MAX_FRACTIONAL 0.06

/* The graph with each observed node that allows it turned into a normal on the log of its data.
 * log joint (original) = log joint (new) + log_jacobian: exactly for lognormal nodes, to first order for multiplicative
 * ones. */
BSM_API bsm_status bsm_log_space(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, BSM_NEW bsm_graph** out,
                                 BSM_OUT BSM_OPTIONAL double* log_jacobian);

/* These are asked of the new graph, about an observed node. The kind is "lognormal", "multiplicative" or "skipped". */
BSM_API bsm_status bsm_log_space_kind(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                      BSM_IN const char* name, BSM_OUT char* text, int64_t capacity,
                                      BSM_OUT BSM_OPTIONAL int64_t* length);
/* Why it was skipped, as one word and as a sentence; "" if it was not. */
BSM_API bsm_status bsm_log_space_skipped_reason(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                                BSM_IN const char* name, BSM_OUT char* text, int64_t capacity,
                                                BSM_OUT BSM_OPTIONAL int64_t* length);
BSM_API bsm_status bsm_log_space_skipped_why(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                             BSM_IN const char* name, BSM_OUT char* text, int64_t capacity,
                                             BSM_OUT BSM_OPTIONAL int64_t* length);
/* A multiplicative node's noise as a fraction of its prediction, in the node's shape. */
BSM_API bsm_status bsm_log_space_fractional(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                            BSM_IN const char* name, BSM_OUT double* out, int64_t capacity,
                                            int32_t layout);
/* Of any graph: its log Jacobian, 0 if it is not in log space; and 1 if its density is a first-order approximation. */
BSM_API bsm_status bsm_log_space_jacobian(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                          BSM_OUT double* log_jacobian);
BSM_API bsm_status bsm_graph_is_first_order(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                            BSM_OUT int32_t* answer);

/* log(observed) + fractional^2 / 2, and the noise that goes with it. `fractional` has 1 element or `size`. Nothing is
 * checked for being positive. */
BSM_API bsm_status bsm_multiplicative_log_data(BSM_INOUT bsm_context* context, BSM_IN const double* observed,
                                               int64_t size, BSM_IN const double* fractional, int64_t fractional_size,
                                               BSM_OUT double* log_data, int64_t log_data_capacity,
                                               BSM_OUT double* noise, int64_t noise_capacity);

#endif
