// libFuzzer: any text is refused or gives a graph that can be evaluated, reduced and printed.
#include <cmath>
#include <cstdlib>

#include "harness/api.h"

namespace {

using namespace harness;

template <class Work>
void allow_refusal(Work work) {
  try {
    work();
  } catch (const Refusal& refusal) {
    if (refusal.status == BSM_INTERNAL_ERROR || refusal.status == BSM_INVALID_ARGUMENT) std::abort();
  }
}

void evaluate(const Api& api, const Graph& graph) {
  for (const int32_t space : {BSM_NATURAL_SPACE, BSM_UNCONSTRAINED_SPACE}) {
    allow_refusal([&] {
      const Numbers theta(api.get<int64_t>(bsm_graph_size, graph, space), 1);
      if (std::isnan(api.evaluate(api.evaluator(graph, space), theta).value)) std::abort();
    });
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const Data data{{"y", Numbers{1, 2, 0.5}},
                         {"z", Numbers{1, NAN, 0}},
                         {"g", Numbers{0, 1, 1}},
                         {"t", ramp(40, 1)},
                         {"n", 3},
                         {"B", Tensor({3, 2}, ramp(6))},
                         {"C", Tensor({3, 3}, {2, 1, 0, 1, 2, 1, 0, 1, 2})},
                         {"e", Numbers{}}};
  const Api api;
  api.call(bsm_context_set_option, "max_bytes", 1e6);
  api.call(bsm_context_set_option, "budget", 256.0);
  allow_refusal([&] {
    const Graph graph = api.graph(std::string(bytes, bytes + size), data);
    evaluate(api, graph);
    const Graph reduced = api.make(bsm_graph_destroy, bsm_reduce, graph, nullptr, 1);
    evaluate(api, reduced);
    api.graph(api.text(bsm_graph_text, reduced), data);
  });
  return 0;
}
