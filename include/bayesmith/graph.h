/* Graphs, and their log densities. docs/model-text.md describes the text. */
#ifndef BAYESMITH_GRAPH_H
#define BAYESMITH_GRAPH_H

#include "types.h"

BSM_API bsm_status bsm_graph_create(BSM_INOUT bsm_context* context, BSM_IN const char* model,
                                    BSM_IN const bsm_values* data, BSM_NEW bsm_graph** out);
/* The same model, with the same functions and the same things taken out, over other data. */
BSM_API bsm_status bsm_graph_with_data(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const bsm_values* data, BSM_NEW bsm_graph** out);
BSM_API void bsm_graph_destroy(BSM_FREED bsm_graph* graph);

enum { BSM_LATENT = 0, BSM_DETERMINISTIC = 1, BSM_OBSERVED = 2, BSM_CONSTRAINT = 3, BSM_FACTOR = 4, BSM_EVIDENCE = 5 };

/* Nodes are numbered in declaration order. */
BSM_API bsm_status bsm_graph_node_count(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                        BSM_OUT int64_t* count);
BSM_API bsm_status bsm_graph_node_name(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, int64_t index,
                                       BSM_OUT char* text, int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);
BSM_API bsm_status bsm_graph_node_kind(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const char* name, BSM_OUT int32_t* kind);
/* As bsm_values_shape. */
BSM_API bsm_status bsm_graph_node_shape(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                        BSM_IN const char* name, BSM_OUT int64_t* shape, int64_t capacity,
                                        BSM_OUT int32_t* rank);
/* A latent's places in theta: `count` of them from `first`. */
BSM_API bsm_status bsm_graph_node_place(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                        BSM_IN const char* name, int32_t space, BSM_OUT int64_t* first,
                                        BSM_OUT int64_t* count);
/* The size of theta. */
BSM_API bsm_status bsm_graph_size(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, int32_t space,
                                  BSM_OUT int64_t* size);
/* A node's value. `at` needs only the latents that the node reads. */
BSM_API bsm_status bsm_graph_node_value(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                        BSM_IN const char* name, BSM_IN const bsm_values* at, BSM_OUT double* out,
                                        int64_t capacity, int32_t layout);
/* The graph as model text, for the same data. What a reduced graph has had taken out is said in comments. */
BSM_API bsm_status bsm_graph_text(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, BSM_OUT char* text,
                                  int64_t capacity, BSM_OUT BSM_OPTIONAL int64_t* length);

/* theta holds the latents in declaration order, each row-major. These map it from one space to the other, and to and
 * from named values in natural space. */
BSM_API bsm_status bsm_graph_unconstrain(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                         BSM_IN const double* theta, int64_t size, BSM_OUT double* out,
                                         int64_t capacity);
BSM_API bsm_status bsm_graph_constrain(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const double* theta, int64_t size, BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_graph_ravel(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                   BSM_IN const bsm_values* at, BSM_OUT double* out, int64_t capacity);
BSM_API bsm_status bsm_graph_unravel(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                     BSM_IN const double* theta, int64_t size, BSM_INOUT bsm_values* out);

/* The log density at one point. It compiles the graph each time; for many points, make an evaluator. */
BSM_API bsm_status bsm_log_joint(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                 BSM_IN const bsm_values* at, BSM_OUT double* out);

BSM_API bsm_status bsm_evaluator_create(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph, int32_t space,
                                        BSM_NEW bsm_evaluator** out);
BSM_API void bsm_evaluator_destroy(BSM_FREED bsm_evaluator* evaluator);
/* Allocates nothing, unless it refuses. `gradient` has `size` elements, and is zero where the value is -inf. */
BSM_API bsm_status bsm_evaluator_log_density(BSM_INOUT bsm_context* context, BSM_INOUT bsm_evaluator* evaluator,
                                             BSM_IN const double* theta, int64_t size, BSM_OUT double* value,
                                             BSM_OUT BSM_OPTIONAL double* gradient);

#endif
