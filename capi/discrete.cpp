#include "discrete/sum.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

bsm_status bsm_sum_discrete(bsm_context* context, const bsm_graph* graph, int64_t budget, bsm_graph** out) {
  return created(context, out, [&](Context& state) { return sum_discrete(use(graph, "graph"), budget, state.memory()); });
}
