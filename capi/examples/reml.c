/* Integrates the coefficients out of a mixed model of the sleepstudy data, and evaluates what is left at lme4's fit. */
#include "example.h"
#include "sleepstudy_data.h"

static const char* const model =
    "sigma ~ half_flat(); tau[2] ~ half_flat(); rho ~ flat(); beta[2] ~ flat()\n"
    "u[18, 2] ~ multi_normal(0, diag(tau) @ [[1, rho], [rho, 1]] @ diag(tau))\n"
    "observe reaction ~ normal(beta[0] + u[subject, 0] + (beta[1] + u[subject, 1]) * days, sigma)";

int main(void) {
  double subject[180];
  double days[180];
  for (int i = 0; i < 180; ++i) {
    subject[i] = floor(i / 10.0);
    days[i] = i % 10;
  }
  bsm_context* context = NULL;
  bsm_values* data = NULL;
  bsm_graph* graph = NULL;
  bsm_graph* reduced = NULL;
  bsm_evaluator* evaluator = NULL;
  check(NULL, bsm_context_create(&context));
  CALL(bsm_values_create, &data);
  CALL(bsm_values_set_vector, data, "reaction", sleep_reaction, 180);
  CALL(bsm_values_set_vector, data, "subject", subject, 180);
  CALL(bsm_values_set_vector, data, "days", days, 180);
  CALL(bsm_graph_create, model, data, &graph);
  CALL(bsm_collapse_graph, graph, "beta, u", "sigma, tau, rho", &reduced);
  CALL(bsm_evaluator_create, reduced, BSM_NATURAL_SPACE, &evaluator);

  const double theta[4] = {25.5917957216753, 24.7406579949841, 5.92213765889808, 0.0655512382381282};
  double value = 0;
  double gradient[4];
  CALL(bsm_evaluator_log_density, evaluator, theta, 4, &value, gradient);
  printf("REML criterion: %.6f\n", -2 * value);
  printf("gradient of the log density in sigma, tau and rho: %.3g %.3g %.3g %.3g\n", gradient[0], gradient[1],
         gradient[2], gradient[3]);

  bsm_evaluator_destroy(evaluator);
  bsm_graph_destroy(reduced);
  bsm_graph_destroy(graph);
  bsm_values_destroy(data);
  bsm_context_destroy(context);
  return !(fabs(-2 * value - 1743.628272) < 1e-6);
}
