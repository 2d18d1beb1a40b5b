/* Calibrates a simulated radiometer in log space:  radiometer [CHANNELS SAMPLES]
 * Each channel has a gain of its own, all share a smooth drift, and a tenth of the samples are flagged. */
#include "example.h"

enum { kModes = 6 };

static const double fractional_noise = 0.004;
static const char* const model =
    "gain[size(d, 0)] ~ normal(0, 0.5)\n"
    "modes[size(basis, 1)] ~ normal(0, 0.05)\n"
    "power = exp(gain[:, None] + basis @ modes) * sky\n"
    "observe d ~ normal(power, f * power) where isfinite(d)";

/* Fills `data`, and `gains` with the truth. */
static void simulate(bsm_context* context, int64_t channels, int64_t samples, double* gains, bsm_values* data) {
  double* basis = calloc(samples * (kModes + 1 + 2 * channels), sizeof(double));
  if (basis == NULL) check(NULL, BSM_OUT_OF_MEMORY);
  double* drift = basis + samples * kModes;
  double* sky = drift + samples;
  double* d = sky + channels * samples;
  uint64_t state = 1;
  for (int mode = 0; mode < kModes; ++mode) {
    const double amplitude = 0.05 * normal(&state);
    for (int64_t t = 0; t < samples; ++t) {
      basis[t * kModes + mode] = cos(3.141592653589793 * (mode + 1) * ((double)t + 0.5) / (double)samples);
      drift[t] += amplitude * basis[t * kModes + mode];
    }
  }
  for (int64_t channel = 0; channel < channels; ++channel) {
    gains[channel] = 0.5 * normal(&state);
    for (int64_t t = 0, at = channel * samples; t < samples; ++t, ++at) {
      sky[at] = 20 + 3 * sin(0.02 * (double)(t + channel));
      d[at] = exp(gains[channel] + drift[t]) * sky[at] * (1 + fractional_noise * normal(&state));
      if (uniform(&state) < 0.1) d[at] = NAN;
    }
  }
  CALL(bsm_values_set, data, "d", d, 2, (int64_t[]){channels, samples}, BSM_ROW_MAJOR);
  CALL(bsm_values_set, data, "sky", sky, 2, (int64_t[]){channels, samples}, BSM_ROW_MAJOR);
  CALL(bsm_values_set, data, "basis", basis, 2, (int64_t[]){samples, kModes}, BSM_ROW_MAJOR);
  CALL(bsm_values_set_scalar, data, "f", fractional_noise);
  free(basis);
}

int main(int count, char** arguments) {
  const int64_t channels = count == 3 ? strtol(arguments[1], NULL, 10) : 64;
  const int64_t samples = count == 3 ? strtol(arguments[2], NULL, 10) : 1000;
  const int64_t width = channels + kModes;
  double* truth = channels > 0 && samples > 0 ? calloc(3 * width, sizeof(double)) : NULL;
  if (truth == NULL) return 2;
  double* mean = truth + width;
  double* variance = mean + width;
  bsm_context* context = NULL;
  bsm_values* data = NULL;
  bsm_graph* graph = NULL;
  bsm_block* block = NULL;
  check(NULL, bsm_context_create(&context));
  CALL(bsm_values_create, &data);
  simulate(context, channels, samples, truth, data);
  CALL(bsm_graph_create, model, data, &graph);
  CALL(bsm_log_linear_operator, graph, "gain, modes", NULL, NULL, NULL, 0, NULL, 0, 0, 1, NULL, &block);
  CALL(bsm_block_mean, block, mean, width);
  CALL(bsm_block_variances, block, variance, width);

  double chi_square = 0;
  for (int64_t channel = 0; channel < channels; ++channel) {
    chi_square += pow(mean[channel] - truth[channel], 2) / variance[channel];
    if (channel < 4)
      printf("gain[%d] = %9.5f +- %.5f, simulated with %9.5f\n", (int)channel, mean[channel], sqrt(variance[channel]),
             truth[channel]);
  }
  printf("chi-square of the gains: %.1f for %d channels\n", chi_square, (int)channels);

  bsm_block_destroy(block);
  bsm_graph_destroy(graph);
  bsm_values_destroy(data);
  bsm_context_destroy(context);
  free(truth);
  return !(fabs(chi_square - (double)channels) < 4 * sqrt(2 * (double)channels));
}
