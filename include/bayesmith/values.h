/* A set of named arrays: data, a point, or results. */
#ifndef BAYESMITH_VALUES_H
#define BAYESMITH_VALUES_H

#include "types.h"

BSM_API bsm_status bsm_values_create(BSM_INOUT bsm_context* context, BSM_NEW bsm_values** out);
BSM_API void bsm_values_destroy(BSM_FREED bsm_values* values);

/* Adds or replaces an array. A scalar has rank 0. */
BSM_API bsm_status bsm_values_set(BSM_INOUT bsm_context* context, BSM_INOUT bsm_values* values, BSM_IN const char* name,
                                  BSM_IN const double* data, int32_t rank, BSM_IN const int64_t* shape, int32_t layout);
BSM_API bsm_status bsm_values_set_scalar(BSM_INOUT bsm_context* context, BSM_INOUT bsm_values* values,
                                         BSM_IN const char* name, double value);
BSM_API bsm_status bsm_values_set_vector(BSM_INOUT bsm_context* context, BSM_INOUT bsm_values* values,
                                         BSM_IN const char* name, BSM_IN const double* data, int64_t size);
/* Integers that number things, such as groups or states, of which the first is numbered `base` (0 or 1). */
BSM_API bsm_status bsm_values_set_indices(BSM_INOUT bsm_context* context, BSM_INOUT bsm_values* values,
                                          BSM_IN const char* name, BSM_IN const int32_t* data, int32_t rank,
                                          BSM_IN const int64_t* shape, int32_t layout, int32_t base);
/* Integers that count things, taken as they are. */
BSM_API bsm_status bsm_values_set_counts(BSM_INOUT bsm_context* context, BSM_INOUT bsm_values* values,
                                         BSM_IN const char* name, BSM_IN const int32_t* data, int32_t rank,
                                         BSM_IN const int64_t* shape, int32_t layout);

BSM_API bsm_status bsm_values_get(BSM_INOUT bsm_context* context, BSM_IN const bsm_values* values,
                                  BSM_IN const char* name, BSM_OUT double* out, int64_t capacity, int32_t layout);
/* BSM_MAX_RANK is always enough capacity. NULL with capacity 0 asks for the rank alone. */
BSM_API bsm_status bsm_values_shape(BSM_INOUT bsm_context* context, BSM_IN const bsm_values* values,
                                    BSM_IN const char* name, BSM_OUT int64_t* shape, int64_t capacity,
                                    BSM_OUT int32_t* rank);
/* The names as a list, sorted. */
BSM_API bsm_status bsm_values_names(BSM_INOUT bsm_context* context, BSM_IN const bsm_values* values, BSM_OUT char* text,
                                    int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);

#endif
