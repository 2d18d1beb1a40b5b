/* Fits a hidden Markov model of two regimes to the Nile's yearly flow, and decodes when it changed.
 * The flows at Aswan, 1871 to 1970, are from Cobb (1978), as R's package datasets ships them. */
#include "example.h"

static const double flow[100] = {
    1120, 1160, 963,  1210, 1160, 1160, 813,  1230, 1370, 1140, 995,  935,  1110, 994, 1020, 960,  1180,
    799,  958,  1140, 1100, 1210, 1150, 1250, 1260, 1220, 1030, 1100, 774,  840,  874, 694,  940,  833,
    701,  916,  692,  1020, 1050, 969,  831,  726,  456,  824,  702,  1120, 1100, 832, 764,  821,  768,
    845,  864,  862,  698,  845,  744,  796,  1040, 759,  781,  865,  845,  944,  984, 897,  822,  1010,
    771,  676,  649,  846,  812,  742,  801,  1040, 860,  874,  848,  890,  744,  749, 838,  1050, 918,
    986,  797,  923,  975,  815,  1020, 906,  901,  1170, 912,  746,  919,  718,  714, 740};

static const char* const model =
    "level[2] ~ normal([1100, 850], 200); spread[2] ~ half_normal(200); moves[2, 2] ~ dirichlet(1.1)\n"
    "regime[100] ~ markov([0.5, 0.5], moves)\n"
    "observe flow ~ normal(level[regime], spread[regime])";

int main(void) {
  bsm_context* context = NULL;
  bsm_values* values = NULL;
  bsm_values* estimates = NULL;
  bsm_graph* graph = NULL;
  bsm_graph* summed = NULL;
  bsm_fit* fit = NULL;
  check(NULL, bsm_context_create(&context));
  CALL(bsm_values_create, &values);
  CALL(bsm_values_create, &estimates);
  CALL(bsm_values_set_vector, values, "flow", flow, 100);
  CALL(bsm_graph_create, model, values, &graph);
  CALL(bsm_sum_discrete, graph, BSM_ENUMERATION_BUDGET, &summed);
  CALL(bsm_values_set_vector, estimates, "level", (double[]){1100, 850}, 2);
  CALL(bsm_optimise, summed, estimates, 1, &fit);
  CALL(bsm_fit_estimates, fit, estimates);

  double level[2];
  double path[100];
  double chances[100][2];
  CALL(bsm_values_get, estimates, "level", level, 2, BSM_ROW_MAJOR);
  CALL(bsm_most_probable, summed, estimates, BSM_ENUMERATION_BUDGET, values, NULL);
  CALL(bsm_values_get, values, "regime", path, 100, BSM_ROW_MAJOR);
  CALL(bsm_posterior_marginals, summed, estimates, BSM_ENUMERATION_BUDGET, values);
  CALL(bsm_values_get, values, "regime", &chances[0][0], 200, BSM_ROW_MAJOR);
  int last_change = 0;
  for (int year = 0; year < 100; ++year) {
    const int regime = (int)path[year];
    if (year > 0 && path[year] == path[year - 1]) continue;
    last_change = 1871 + year;
    printf("from %d the level is %.0f, with probability %.2f in that year\n", last_change, level[regime],
           chances[year][regime]);
  }

  bsm_fit_destroy(fit);
  bsm_graph_destroy(summed);
  bsm_graph_destroy(graph);
  bsm_values_destroy(estimates);
  bsm_values_destroy(values);
  bsm_context_destroy(context);
  return last_change != 1899;
}
