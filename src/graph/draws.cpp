#include "graph/draws.h"

#include "expr/program.h"
#include "graph/density.h"

namespace bsm {

NodeDrawer::NodeDrawer(const Pool& pool, const Node& node)
    : family_(node.family),
      events_(element_count(without_last(node.shape, family_->event_rank))),
      event_size_(element_count(last_axes(node.shape, family_->event_rank))),
      event_(node.arguments.size()) {
  for (size_t i = 0; i < node.arguments.size(); ++i) {
    const Shape& shape = *pool[node.arguments[i]].shape;
    const int64_t own = own_rank(family_->parameters[i].axes);
    rows_.push_back(broadcast_indices(without_last(shape, own), without_last(node.shape, family_->event_rank)));
    row_sizes_.push_back(element_count(last_axes(shape, own)));
  }
}

std::span<const std::span<const double>> NodeDrawer::draw_event(Random& random,
                                                                std::span<const double* const> arguments, int64_t event,
                                                                double* out) {
  for (size_t i = 0; i < event_.size(); ++i)
    event_[i] = std::span(arguments[i] + rows_[i][event] * row_sizes_[i], row_sizes_[i]);
  family_->draw({random, event_, std::span(out, event_size_)});
  return event_;
}

std::vector<double> draw_from_priors(const Graph& graph, std::vector<double> point, Random& random) {
  const Exprs inputs = graph.latent_inputs();
  double* value = point.data();
  for (const Node& node : graph.nodes) {
    if (!node.is_latent()) continue;
    if (node.family->draw != nullptr && node.arguments.size() == node.family->parameters.size()) {
      const std::vector<Array> arguments = evaluate(inputs, point.data(), graph.pool.at(node.arguments));
      std::vector<const double*> numbers;
      for (const Array& argument : arguments) numbers.push_back(argument.data());
      NodeDrawer drawer(graph.pool, node);
      for (int64_t event = 0; event < drawer.events(); ++event)
        drawer.draw_event(random, numbers, event, value + event * drawer.event_size());
    }
    value += element_count(node.shape);
  }
  return point;
}

}  // namespace bsm
