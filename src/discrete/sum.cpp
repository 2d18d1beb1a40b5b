#include "discrete/sum.h"
namespace bsm { GraphPtr sum_discrete(const GraphPtr& graph, int64_t, MemoryLimit) { return graph; } }
