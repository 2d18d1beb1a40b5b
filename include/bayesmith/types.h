/* Handles, statuses and codes, and the rules that every call follows.
 *
 * - A call takes the context first, returns a status, and writes its results through its last arguments.
 *   After a refusal every handle is as it was, and a handle that was to be made is NULL.
 * - The library copies what it is given, and writes only into buffers whose capacity it is told.
 * - Text is UTF-8 and ends in a NUL. Where a call gives text, `length` receives its bytes without the NUL and the
 *   capacity must be at least one more; NULL with capacity 0 asks for the length alone.
 * - A list of names is one string with commas: "beta, u". Indices and states count from 0.
 * - Handles may be destroyed in any order, the context too. Graphs and terms never change, and may be shared between
 *   threads. Every other handle serves one thread at a time.
 */
#ifndef BAYESMITH_TYPES_H
#define BAYESMITH_TYPES_H

#include <stdint.h>

#ifdef __cplusplus
#define BSM_API extern "C" __attribute__((visibility("default")))
#else
#define BSM_API extern
#endif

/* The direction and the owner of each pointer. */
#define BSM_IN       /* the caller's; read during the call only */
#define BSM_OUT      /* the caller's; written by the call */
#define BSM_INOUT    /* the caller's; read and changed by the call */
#define BSM_NEW      /* receives a handle that the caller then owns, and must destroy */
#define BSM_KEPT     /* the library holds on to it after the call */
#define BSM_FREED    /* the call ends its life; NULL is accepted */
#define BSM_OPTIONAL /* may be NULL; so may any array of no elements */

typedef struct bsm_context bsm_context;
typedef struct bsm_values bsm_values;
typedef struct bsm_graph bsm_graph;
typedef struct bsm_evaluator bsm_evaluator;
typedef struct bsm_sqrtinfo bsm_sqrtinfo;
typedef struct bsm_block bsm_block;
typedef struct bsm_accumulator bsm_accumulator;
typedef struct bsm_fit bsm_fit;
typedef struct bsm_posterior bsm_posterior;

typedef int32_t bsm_status;
enum {
  BSM_OK = 0,
  BSM_GRAPH_ERROR = 1,      /* a fault in the model, in its data, or in a name or value given for it */
  BSM_STRUCTURE_ERROR = 2,  /* not affine, not Gaussian, an integral that diverges, or a term's names */
  BSM_NOT_LOG_LINEAR = 3,   /* log space does not apply */
  BSM_OVER_BUDGET = 4,      /* past a stated limit */
  BSM_INVALID_ARGUMENT = 5, /* NULL, a handle of another type, a negative size, a short buffer, an unknown option */
  BSM_DOMAIN_ERROR = 6,     /* no answer at this point; another point may have one */
  BSM_OUT_OF_MEMORY = 7,
  BSM_CALLBACK_FAILED = 8,
  BSM_CANCELLED = 9,
  BSM_BAD_BYTES = 10, /* a stored term is cut short, damaged, or from a newer version */
  BSM_IO_ERROR = 11,
  BSM_INTERNAL_ERROR = 12
};

/* The order of a buffer's elements. A shape means the same in both. */
enum { BSM_ROW_MAJOR = 0, BSM_COLUMN_MAJOR = 1 };
/* A density in unconstrained space includes the log Jacobian. */
enum { BSM_NATURAL_SPACE = 0, BSM_UNCONSTRAINED_SPACE = 1 };
enum { BSM_MAX_RANK = 8 };

#endif
