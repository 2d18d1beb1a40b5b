/* Integrating a linear-Gaussian block out of a graph. */
#ifndef BAYESMITH_COLLAPSE_H
#define BAYESMITH_COLLAPSE_H

#include "types.h"

/* The log of the integral, over the listed latents, of each density that mentions them. `at` holds the other latents.
 */
BSM_API bsm_status bsm_marginal_log_density(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                            BSM_IN const char* exact_names, BSM_IN const bsm_values* at,
                                            BSM_OUT double* out);
/* A graph in which one BSM_EVIDENCE node, that integral, takes the place of the block and those densities.
 * `nuts_names`, unless NULL, is checked to be exactly the latents that remain. */
BSM_API bsm_status bsm_collapse_graph(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                      BSM_IN const char* exact_names, BSM_IN BSM_OPTIONAL const char* nuts_names,
                                      BSM_NEW bsm_graph** out);
/* The observed nodes whose likelihood would move into that integral, as a list. */
BSM_API bsm_status bsm_observed_descendants(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                            BSM_IN const char* names, BSM_OUT char* text, int64_t capacity,
                                            BSM_OUT BSM_OPTIONAL int64_t* length);

/* Of a BSM_EVIDENCE node, as lists: the latents that it took out, and those that it still depends on. */
BSM_API bsm_status bsm_evidence_exact_names(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                            BSM_IN const char* name, BSM_OUT char* text, int64_t capacity,
                                            BSM_OUT BSM_OPTIONAL int64_t* length);
BSM_API bsm_status bsm_evidence_over(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                     BSM_IN const char* name, BSM_OUT char* text, int64_t capacity,
                                     BSM_OUT BSM_OPTIONAL int64_t* length);
/* One node's share of the log joint; for a BSM_EVIDENCE node, the marginal likelihood. */
BSM_API bsm_status bsm_graph_node_log_density(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                              BSM_IN const char* name, BSM_IN const bsm_values* at,
                                              BSM_OUT double* out);

#endif
