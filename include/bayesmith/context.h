/* The context holds the last refusal, the options, the logger and the host's callbacks. Nothing is global. */
#ifndef BAYESMITH_CONTEXT_H
#define BAYESMITH_CONTEXT_H

#include "types.h"

/* The library's version, as "major.minor.patch". The library owns the text, as it does that of a status's name. */
BSM_API const char* bsm_version(void);
BSM_API const char* bsm_status_name(bsm_status status);

BSM_API bsm_status bsm_context_create(BSM_NEW bsm_context** out);
BSM_API void bsm_context_destroy(BSM_FREED bsm_context* context);

/* The last refusal: a sentence, a word to branch on, and the node concerned. Each is "" where there is none. The
 * context owns the text, which lasts until its next call that returns a status. */
BSM_API const char* bsm_context_message(BSM_IN const bsm_context* context);
BSM_API const char* bsm_context_reason(BSM_IN const bsm_context* context);
BSM_API const char* bsm_context_node(BSM_IN const bsm_context* context);

/* docs/c-api.md lists the options. */
BSM_API bsm_status bsm_context_set_option(BSM_INOUT bsm_context* context, BSM_IN const char* name, double value);
BSM_API bsm_status bsm_context_get_option(BSM_INOUT bsm_context* context, BSM_IN const char* name,
                                          BSM_OUT double* value);

/* For a language that knows its arrays' sizes: refuses the argument `name` unless `size` is `expected`. */
BSM_API bsm_status bsm_require_size(BSM_INOUT bsm_context* context, BSM_IN const char* name, int64_t size,
                                    int64_t expected);

enum { BSM_LOG_DEBUG = 1, BSM_LOG_INFO = 2, BSM_LOG_WARNING = 3 };
/* Gets one line at a time, on the thread that called the library. */
typedef void (*bsm_log_callback)(BSM_INOUT void* user, int32_t level, BSM_IN const char* line);
/* Sends lines of `level` and above to the callback. With none, which is the default, the library is silent. */
BSM_API bsm_status bsm_context_set_logger(BSM_INOUT bsm_context* context, int32_t level,
                                          BSM_KEPT BSM_OPTIONAL bsm_log_callback callback,
                                          BSM_KEPT BSM_OPTIONAL void* user);

#endif
