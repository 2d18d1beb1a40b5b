/* A campaign across MPI ranks:  mpirun -n 3 campaign_mpi
 * Each epoch sees a shared sinusoid above a baseline of its own. Every rank compresses its epochs to one term over the
 * sinusoid, MPI reduces those, and rank 0 compares the result with doing all the epochs itself. */
#include <mpi.h>

#include "example.h"

enum { kEpochs = 300, kSamples = 24, kMostPacked = 16 };

static const char* const globals = "wave[2]";
static const char* const model =
    "wave[2] ~ flat(); baseline[2] ~ normal(0, 5)\n"
    "observe y ~ normal(wave[0] * sin(t) + wave[1] * cos(t) + baseline[0] + baseline[1] * t, 0.5)";

/* MPI gives its operations no pointer of ours. */
static bsm_context* context = NULL;
static int64_t packed_size = 0;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature */
static void combine(void* addends, void* totals, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i)
    CALL(bsm_packed_combine, (double*)addends + i * packed_size, (double*)totals + i * packed_size, packed_size);
}

static bsm_sqrtinfo* epoch_term(int epoch) {
  double t[kSamples];
  double y[kSamples];
  uint64_t state = 1000003U * (uint64_t)epoch;
  const double baseline = 5 * normal(&state);
  for (int i = 0; i < kSamples; ++i) {
    t[i] = 6 * uniform(&state);
    y[i] = 2 * sin(t[i]) - cos(t[i]) + baseline + 0.5 * normal(&state);
  }
  bsm_values* data = NULL;
  bsm_graph* graph = NULL;
  bsm_sqrtinfo* term = NULL;
  CALL(bsm_values_create, &data);
  CALL(bsm_values_set_vector, data, "t", t, kSamples);
  CALL(bsm_values_set_vector, data, "y", y, kSamples);
  CALL(bsm_graph_create, model, data, &graph);
  CALL(bsm_compress_epoch, graph, "wave", NULL, &term);
  bsm_graph_destroy(graph);
  bsm_values_destroy(data);
  return term;
}

/* The epochs first, first + step, ... as one packed term. */
static void accumulate(int first, int step, double* packed) {
  bsm_accumulator* running = NULL;
  bsm_sqrtinfo* term = NULL;
  CALL(bsm_accumulator_create, globals, &running);
  for (int epoch = first; epoch < kEpochs; epoch += step) {
    term = epoch_term(epoch);
    CALL(bsm_accumulator_add, running, term);
    bsm_sqrtinfo_destroy(term);
  }
  CALL(bsm_accumulator_term, running, &term);
  CALL(bsm_sqrtinfo_pack, term, packed, kMostPacked, &packed_size);
  bsm_sqrtinfo_destroy(term);
  bsm_accumulator_destroy(running);
}

int main(int count, char** arguments) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  check(NULL, bsm_context_create(&context));
  double own[kMostPacked];
  double total[kMostPacked];
  accumulate(rank, ranks, own);

  /* A whole term is one element, so that MPI never splits it. */
  MPI_Datatype term_type = MPI_DATATYPE_NULL;
  MPI_Op add_terms = MPI_OP_NULL;
  MPI_Type_contiguous((int)packed_size, MPI_DOUBLE, &term_type);
  MPI_Type_commit(&term_type);
  MPI_Op_create(combine, 1, &add_terms);
  MPI_Reduce(own, total, 1, term_type, add_terms, 0, MPI_COMM_WORLD);

  int differs = 0;
  if (rank == 0) {
    accumulate(0, 1, own);
    for (int64_t i = 0; i < packed_size; ++i) differs |= !(fabs(total[i] - own[i]) <= 1e-11 * (1 + fabs(own[i])));
    bsm_sqrtinfo* term = NULL;
    double wave[2];
    CALL(bsm_sqrtinfo_unpack, globals, total, packed_size, &term);
    CALL(bsm_sqrtinfo_mean, term, wave, 2);
    printf("%d ranks: wave = %.4f, %.4f, which %s the serial result\n", ranks, wave[0], wave[1],
           differs ? "is NOT" : "is");
    bsm_sqrtinfo_destroy(term);
  }
  bsm_context_destroy(context);
  MPI_Op_free(&add_terms);
  MPI_Type_free(&term_type);
  MPI_Finalize();
  return differs;
}
