/* The host's own functions, for model text to call.
 *
 * A function must depend on its arguments alone. It is given `count` arguments; argument i has ranks[i] axes, whose
 * sizes start at shapes[i * BSM_MAX_RANK]. A callback returns 0; or BSM_DOMAIN_ERROR if it has no answer at this point
 * only; or anything else, which becomes BSM_CALLBACK_FAILED. It runs with floating-point traps off, and must not
 * evaluate a graph that calls it. */
#ifndef BAYESMITH_FUNCTIONS_H
#define BAYESMITH_FUNCTIONS_H

#include "types.h"

/* Gives the result's rank and shape, which has room for BSM_MAX_RANK sizes. */
typedef int32_t (*bsm_shape_callback)(BSM_INOUT void* user, int32_t count, BSM_IN const int32_t* ranks,
                                      BSM_IN const int64_t* shapes, BSM_OUT int32_t* rank, BSM_OUT int64_t* shape);
/* Writes the result's `size` elements. */
typedef int32_t (*bsm_value_callback)(BSM_INOUT void* user, int32_t count, BSM_IN const int32_t* ranks,
                                      BSM_IN const int64_t* shapes, BSM_IN const double* const* arguments,
                                      BSM_OUT double* out, int64_t size);
/* Given the derivative of some scalar with respect to the result, writes that with respect to argument i into
 * adjoints[i], which starts as zeros, or is NULL if it is not wanted. */
typedef int32_t (*bsm_pullback_callback)(BSM_INOUT void* user, int32_t count, BSM_IN const int32_t* ranks,
                                         BSM_IN const int64_t* shapes, BSM_IN const double* const* arguments,
                                         BSM_IN const double* seed, int64_t size, BSM_OUT double* const* adjoints);
typedef void (*bsm_release_callback)(BSM_FREED void* user);

/* Registers a function for the graphs that this context makes from now on, in place of any of that name.
 * `layout` is that of every buffer. Unless `thread_safe` is 1, the calls take turns. Bit i of `linear_arguments` claims
 * that the function is linear in argument i, plus at most a constant; a probe checks that before a block is taken
 * through it. If this call succeeds, `release` runs once, when the context and every graph have let the function go. */
BSM_API bsm_status bsm_register_function(BSM_INOUT bsm_context* context, BSM_IN const char* name,
                                         BSM_KEPT bsm_shape_callback shape, BSM_KEPT bsm_value_callback value,
                                         BSM_KEPT BSM_OPTIONAL bsm_pullback_callback pullback,
                                         BSM_KEPT BSM_OPTIONAL void* user,
                                         BSM_KEPT BSM_OPTIONAL bsm_release_callback release, int32_t layout,
                                         int32_t thread_safe, int32_t linear_arguments);

#endif
