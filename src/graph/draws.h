// Draws from a node's family, given its arguments.
#pragma once

#include "graph/graph.h"

namespace bsm {

class NodeDrawer {
 public:
  NodeDrawer(const Pool& pool, const Node& node);
  // `arguments` holds the values of the node's arguments. Returns those of them that the event used.
  std::span<const std::span<const double>> draw_event(Random& random, std::span<const double* const> arguments,
                                                      int64_t event, double* out);

  int64_t events() const { return event_size_ == 0 ? 0 : events_; }

  int64_t event_size() const { return event_size_; }

 private:
  const Family* family_;
  int64_t events_;
  int64_t event_size_;
  std::vector<Indices> rows_;  // for each argument, the row that each event reads
  Shape row_sizes_;
  std::vector<std::span<const double>> event_;
};

// The point with each latent drawn from its prior, in order. An improper one keeps its value.
std::vector<double> draw_from_priors(const Graph& graph, std::vector<double> point, Random& random);

}  // namespace bsm
