#include <bayesmith/bayesmith.h>
#include <stdio.h>

#include "sleepstudy_data.h" /* sleep_reaction: 18 subjects by 10 days */

static const char* const model =
    "sigma ~ half_normal(50); tau[2] ~ half_normal(50); beta[2] ~ normal(0, 500)\n"
    "u[18, 2] ~ normal(0, tau)  # each subject's own intercept and slope\n"
    "days = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n"
    "observe reaction ~ normal(beta[0] + u[:, :1] + (beta[1] + u[:, 1:]) * days, sigma)";

static int32_t draw_bar(void* stream, double done) {
  fprintf(stream, "\r[%-30.*s]%s", (int)(30 * done), "==============================", done < 1 ? "" : "\n");
  return 0;
}

int main(void) {
  bsm_context* context = NULL;
  bsm_values* data = NULL;
  bsm_posterior* posterior = NULL;
  char table[2048];
  const int failed = bsm_context_create(&context) || bsm_values_create(context, &data) ||
                     bsm_values_set(context, data, "reaction", sleep_reaction, 2, (int64_t[]){18, 10}, BSM_ROW_MAJOR) ||
                     bsm_context_set_progress(context, draw_bar, stderr) ||
                     bsm_infer(context, model, data, 1, &posterior) ||
                     bsm_posterior_table(context, posterior, "beta, tau, sigma", table, sizeof table, NULL);
  puts(failed ? bsm_context_message(context) : table);
  bsm_posterior_destroy(posterior);
  bsm_values_destroy(data);
  bsm_context_destroy(context);
  return failed;
}
