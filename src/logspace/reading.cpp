#include "logspace/reading.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/program.h"
#include "graph/draws.h"
#include "logspace/product.h"

namespace bsm {
namespace {

constexpr double kRatioTolerance = 1e-6;
constexpr int kJointProbes = 6;

NodeInLogSpace skipped(const char* reason, std::string why) { return {{"skipped", reason, std::move(why)}}; }

NodeInLogSpace not_positive() { return skipped("prediction_not_positive", "its prediction is not positive"); }
NodeInLogSpace neither() {
  return skipped("noise_neither", "its noise is neither additive nor a fixed fraction of its prediction");
}

class NormalReader {
 public:
  NormalReader(const Graph& graph, const Node& node)
      : graph_(graph),
        pool_(graph.pool),
        node_(node),
        location_(pool_.at(node.arguments[0])),
        scale_(pool_.at(node.arguments[1])),
        mask_(node.mask >= 0 ? &pool_.value(node.mask) : nullptr) {}

  NodeInLogSpace run() {
    if (!location_->moves) return skipped("prediction_static", "its prediction depends on no latent");
    const std::vector<const Node*> of_location = latents_read_by(graph_, {location_.id});
    const std::vector<const Node*> of_scale = latents_read_by(graph_, {scale_.id});
    if (std::ranges::find_first_of(of_scale, of_location) == of_scale.end()) {
      return skipped("noise_additive", "its noise does not follow its prediction");
    }
    const std::vector<Product> products = as_products(graph_, {location_, scale_});
    const Product& location = products[0];
    const Product& scale = products[1];
    if (!location.rest && !all_kept(location.constant, [](double value) { return value > 0; })) return not_positive();
    const bool absolute = location.rest && scale.rest == abs(location.rest);
    const bool cancels = scale.exponent == location.exponent && (scale.rest == location.rest || absolute);
    Expr fractional = cancels ? scale.constant / (absolute ? abs(location.constant) : location.constant) : Expr{};
    if (location.rest || !cancels) {
      if (auto refusal = probe(cancels)) return *refusal;
      if (!cancels) fractional = pool_.data(Array(node_.shape, ratios_));
    }
    if (!all_kept(fractional, [](double value) { return value > 0; })) return neither();
    double largest = 0;
    all_kept(fractional, [&](double value) { return (largest = std::max(largest, value)) > 0; });
    // The slack is for the rounding of the ratio itself.
    if (largest > kFirstOrderMaxFractional * (1 + 8 * kEpsilon)) {
      return skipped("fractional_too_large",
                     fmt::format("its fractional noise {:.6g} is above {}, where first order stops holding", largest,
                                 kFirstOrderMaxFractional));
    }
    fractional = simplest(fractional);
    return {{"multiplicative", "", "", broadcast(fractional, node_.shape).id}, location.logarithm(), fractional};
  }

 private:
  bool kept(int64_t element) const { return mask_ == nullptr || (*mask_)[element] != 0; }

  template <class Test>
  bool all_kept(Expr constant, Test test) const {
    if (const auto plain = uniform_value(constant)) return test(*plain);
    const Array& values = value_of(broadcast(constant, node_.shape));
    for (int64_t i = 0; i < values.size(); ++i) {
      if (kept(i) && !test(values[i])) return false;
    }
    return true;
  }

  // One number, where the elements differ by rounding alone.
  Expr simplest(Expr fractional) const {
    double low = kInfinity;
    double high = 0;
    all_kept(fractional, [&](double value) {
      low = std::min(low, value);
      high = std::max(high, value);
      return true;
    });
    return low <= high && high - low <= 4 * kEpsilon * high ? pool_.number((low + high) / 2) : fractional;
  }

  // Draws of all the latents together, and then each moved on its own. A flat one is moved about 1.
  std::vector<std::vector<double>> probe_points() const {
    Random random(0);
    std::vector<std::vector<double>> points;
    for (int i = 0; i < kJointProbes; ++i) {
      std::vector<double> start(total_size(graph_.latents()));
      std::ranges::generate(start, [&] { return 0.5 + random.uniform(); });
      points.push_back(draw_from_priors(graph_, std::move(start), random));
    }
    const std::vector<const Node*> read = latents_read_by(graph_, {location_.id, scale_.id});
    int64_t first = 0;
    for (const Node& latent : graph_.nodes) {
      if (!latent.is_latent()) continue;
      const int64_t size = element_count(latent.shape);
      if (std::ranges::count(read, &latent) > 0) {
        std::vector<double> moved = points[0];
        std::copy_n(&points[1][first], size, &moved[first]);
        points.push_back(std::move(moved));
      }
      first += size;
    }
    return points;
  }

  std::optional<NodeInLogSpace> probe(bool ratio_is_known) {
    Program program(pool_, graph_.latent_inputs(), {broadcast(location_, node_.shape), broadcast(scale_, node_.shape)});
    ratios_.assign(element_count(node_.shape), kNaN);
    std::vector<std::vector<double>> points = probe_points();
    // Under a very wide prior every draw may overflow; then the same draws are taken nearer to zero.
    for (int shrinks = 0, informative = 0; shrinks < 3 && informative < std::ssize(points); ++shrinks) {
      informative = 0;
      for (std::vector<double>& point : points) {
        program.run(point.data());
        bool in_range = true;
        for (int64_t i = 0; i < std::ssize(ratios_); ++i) {
          const double location = program.output(0)[i];
          const double ratio = program.output(1)[i] / location;
          if (!kept(i)) continue;
          if (location < 0 || (location == 0 && shrinks == 2)) return not_positive();
          if (!std::isnormal(location) || !std::isnormal(program.output(1)[i])) {
            in_range = false;
          } else if (std::isnan(ratios_[i])) {
            ratios_[i] = ratio;
          } else if (!ratio_is_known && std::abs(ratio - ratios_[i]) > kRatioTolerance * std::abs(ratios_[i])) {
            return neither();
          }
        }
        informative += static_cast<int>(in_range);
        if (!in_range)
          std::ranges::transform(point, point.begin(),
                                 [](double value) { return value == std::floor(value) ? value : value / 100; });
      }
    }
    return std::nullopt;
  }

  const Graph& graph_;
  Pool& pool_;
  const Node& node_;
  Expr location_;
  Expr scale_;
  const Array* mask_;
  std::vector<double> ratios_;
};

}  // namespace

NodeInLogSpace read_in_log_space(const Graph& graph, const Node& node) {
  if (node.family->is("lognormal"))
    return {{"lognormal", "", ""}, graph.pool.at(node.arguments[0]), graph.pool.at(node.arguments[1])};
  if (node.family->is("normal")) return NormalReader(graph, node).run();
  return skipped("not_gaussian_family", fmt::format("it is {}, neither normal nor lognormal", node.family->name));
}

}  // namespace bsm
