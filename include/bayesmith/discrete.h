/* Summing latents of finite support exactly. `budget` bounds the largest table that the sum builds. */
#ifndef BAYESMITH_DISCRETE_H
#define BAYESMITH_DISCRETE_H

#include "types.h"

enum { BSM_ENUMERATION_BUDGET = 65536 };

/* The graph in which one BSM_EVIDENCE node, their sum, takes the place of those latents and of the densities that mention
 * them. Its log joint is bsm_marginal_log_likelihood. */
BSM_API bsm_status bsm_sum_discrete(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, int64_t budget, BSM_NEW bsm_graph** out);

#endif
