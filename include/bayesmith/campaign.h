/* Long campaigns: each epoch becomes a term over the global latents, and the terms add up. */
#ifndef BAYESMITH_CAMPAIGN_H
#define BAYESMITH_CAMPAIGN_H

#include "types.h"

/* The graph's density as a term over `global_names`. The latents in `at` are held there, and all others are integrated
 * out. The priors of the global and held latents are left out, so that a campaign counts them once. */
BSM_API bsm_status bsm_compress_epoch(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                      BSM_IN const char* global_names, BSM_IN BSM_OPTIONAL const bsm_values* at,
                                      BSM_NEW bsm_sqrtinfo** out);
/* The graph with the term's log density added, under a new node's name. The term's latents must be the graph's. */
BSM_API bsm_status bsm_attach_evidence(BSM_INOUT bsm_context* context, BSM_IN const bsm_graph* graph,
                                       BSM_IN const char* name, BSM_IN const bsm_sqrtinfo* info,
                                       BSM_NEW bsm_graph** out);

/* A running term over `latents` ("a, b[3]"), in constant memory. Adding to it allocates nothing. */
BSM_API bsm_status bsm_accumulator_create(BSM_INOUT bsm_context* context, BSM_IN const char* latents,
                                          BSM_NEW bsm_accumulator** out);
BSM_API void bsm_accumulator_destroy(BSM_FREED bsm_accumulator* accumulator);
BSM_API bsm_status bsm_accumulator_width(BSM_INOUT bsm_context* context, BSM_IN const bsm_accumulator* accumulator,
                                         BSM_OUT int64_t* width);
/* A term over any of those latents. */
BSM_API bsm_status bsm_accumulator_add(BSM_INOUT bsm_context* context, BSM_INOUT bsm_accumulator* accumulator,
                                       BSM_IN const bsm_sqrtinfo* info);
/* Rows over all of them, as bsm_sqrtinfo_create takes them. */
BSM_API bsm_status bsm_accumulator_add_rows(BSM_INOUT bsm_context* context, BSM_INOUT bsm_accumulator* accumulator,
                                            int64_t rows, BSM_IN const double* factor, int32_t layout,
                                            BSM_IN const double* target, double offset);
/* The sum so far. The accumulator can go on. */
BSM_API bsm_status bsm_accumulator_term(BSM_INOUT bsm_context* context, BSM_INOUT bsm_accumulator* accumulator,
                                        BSM_NEW bsm_sqrtinfo** out);

/* The term as bytes that every later version loads exactly. NULL with capacity 0 asks for the size alone. */
BSM_API bsm_status bsm_sqrtinfo_save(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                     BSM_OUT void* bytes, int64_t capacity, BSM_OUT int64_t* size);
BSM_API bsm_status bsm_sqrtinfo_load(BSM_INOUT bsm_context* context, BSM_IN const void* bytes, int64_t size,
                                     BSM_NEW bsm_sqrtinfo** out);

/* The term as doubles whose number depends on its width alone, for a reduction between processes. NULL with capacity 0
 * asks for that number. */
BSM_API bsm_status bsm_sqrtinfo_pack(BSM_INOUT bsm_context* context, BSM_IN const bsm_sqrtinfo* info,
                                     BSM_OUT double* out, int64_t capacity, BSM_OUT int64_t* size);
BSM_API bsm_status bsm_sqrtinfo_unpack(BSM_INOUT bsm_context* context, BSM_IN const char* latents,
                                       BSM_IN const double* packed, int64_t size, BSM_NEW bsm_sqrtinfo** out);
/* Combines one packed term into another over the same latents, as the function given to MPI_Op_create must. */
BSM_API bsm_status bsm_packed_combine(BSM_INOUT bsm_context* context, BSM_IN const double* addend,
                                      BSM_INOUT double* total, int64_t size);

#endif
