// Text to graph, and graph to text.
#pragma once

#include <string>
#include <string_view>

#include "expr/user_function.h"
#include "graph/graph.h"

namespace bsm {

// A refusal gives the line, the column, the node and the cause.
GraphPtr read_model(std::string_view text, const Values& data, const UserFunctions& functions, MemoryLimit memory);

// Text that, with the same data, declares the graph as it was before any reduction. Comments say what was taken out.
std::string model_text(const Graph& graph);

}  // namespace bsm
