#include "linear/probe.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/operations.h"
#include "expr/program.h"
#include "graph/draws.h"

namespace bsm {
namespace {

// Where each column of the block lies in a point over all latents.
Indices block_places(const BlockAnalysis& block) {
  Indices places;
  int64_t first = 0;
  for (const Node& node : block.graph.nodes) {
    if (!node.is_latent()) continue;
    if (block.is_member(node)) std::ranges::copy(iota(element_count(node.shape), first), std::back_inserter(places));
    first += element_count(node.shape);
  }
  return places;
}

// In the member's shape; for a chain, of each step alone.
Exprs moments_of(Pool& pool, const Node& member) {
  const Exprs arguments = pool.at(member.arguments);
  const Family& family = *member.family;
  Exprs moments{pool.number(0), pool.number(1)};
  if (family.is("normal")) moments = arguments;
  if (family.is("multi_normal")) moments = {arguments[0], map(Fn::kSqrt, {diagonal(arguments[1])})};
  if (family.is("multi_normal_cholesky")) moments = {arguments[0], map(Fn::kSqrt, {sum_last(square(arguments[1]))})};
  if (family.is("ar1") && element_count(member.shape) > 0) {
    const auto chain = [&](size_t start) { return concat({reshape(arguments[start], joined(arguments[start].shape(), {1})), arguments[start + 2]}); };
    moments = {chain(0), chain(1)};
  }
  for (Expr& moment : moments) moment = broadcast(moment, member.shape);
  return moments;
}

class Prober {
 public:
  Prober(const BlockAnalysis& block, const ProbeOptions& options) : block_(block), options_(options), places_(block_places(block)), random_(options.seed) {
    Pool& pool = block.graph.pool;
    Exprs members = block.member_inputs();
    Exprs sides;
    Exprs deviations;
    for (const BlockAnalysis::Rows& rows : block.rows) {
      for (const Id side : {rows.form->location, rows.form->subject}) {
        if (!block.dependent[side] || pool[side].kind == Kind::kInput) continue;
        sides.push_back(pool.at(side));
        deviations.push_back(pool.at(rows.form->deviation));
        nodes_.push_back(rows.node);
      }
    }
    const std::vector<Affine> forms = affine_forms(sides, members, block.trusts_user_functions);
    std::ranges::transform(members, members.begin(), flatten);
    const Expr x = concat(members);
    Exprs outputs;
    for (size_t i = 0; i < sides.size(); ++i) {
      const auto applied = [&](bool absolute) {
        return forms[i].design.empty() ? filled(pool, {sides[i].size()}, 0) : apply(forms[i].design, x, absolute);
      };
      outputs.insert(outputs.end(), {sides[i], forms[i].offset, applied(false), applied(true), deviations[i]});
      claimed_.push_back(forms[i].claimed);
    }
    program_ = Program(pool, block.graph.latent_inputs(), outputs);
  }

  std::vector<double> run() {
    std::vector<std::vector<double>> points = options_.points;
    const std::vector<double> first = points.empty() ? std::vector<double>(program_.input_size(), 1) : points[0];
    for (int64_t i = 0; i < options_.draws; ++i) {
      points.push_back(draw_from_priors(block_.graph, first, [](const Node&) { return true; }, random_));
    }
    std::vector<double> departures;
    for (std::vector<double>& point : points) {
      const PriorMoments prior = prior_moments(block_, point);
      const bool centred = std::ranges::count(prior.mean, 0.0) == std::ssize(prior.mean);
      for (const double scale : options_.scales) {
        double departure = 0;
        for (int about_mean = 0; about_mean < (centred ? 1 : 2); ++about_mean) {
          for (size_t j = 0; j < places_.size(); ++j) point[places_[j]] = about_mean * prior.mean[j] + scale * prior.deviation[j] * random_.normal();
          departure = std::max(departure, probe(point, scale));
        }
        departures.push_back(departure);
      }
    }
    return departures;
  }

 private:
  double probe(const std::vector<double>& point, double scale) {
    program_.run(point.data());
    double largest = 0;
    for (size_t side = 0; side < nodes_.size(); ++side) {
      const auto output = [&](size_t which) { return program_.output(5 * side + which).data(); };
      const double *value = output(0), *origin = output(1), *linear = output(2), *reach = output(3), *noise = output(4);
      for (size_t i = 0; i < program_.output(5 * side).size(); ++i) {
        const double change = value[i] - origin[i];
        const double miss = std::abs(change - linear[i]);
        const double roundoff = kEpsilon * std::max({std::abs(value[i]), std::abs(origin[i]), reach[i]});
        if (miss <= 1e2 * roundoff && std::isfinite(value[i])) continue;
        const double relative = miss > 1e4 * roundoff ? miss / std::abs(change) : 0;
        const bool finite = std::isfinite(miss);
        if (finite) largest = std::max(largest, relative);
        // A proof holds at every point, whatever cancellation does to a probe.
        const bool fails = claimed_[side] && (relative > options_.rtol || miss > 1e-3 * noise[i]);
        const std::string& name = nodes_[side]->name;
        if (!finite) refuse(Status::kStructureError, "not_affine", name, "the prediction of '{}' is not finite at a probe of scale {}", name, scale);
        if (!fails) continue;
        refuse(Status::kStructureError, "not_affine", name, "'{}' is not affine in the block: at a probe of scale {}, a user function makes "
               "it miss by {:.3g}, in a change of {:.3g}", name, scale, miss, change);
      }
    }
    return largest;
  }

  const BlockAnalysis& block_;
  const ProbeOptions& options_;
  Indices places_;
  Random random_;
  std::vector<const Node*> nodes_;
  std::vector<bool> claimed_;
  Program program_;
};

}  // namespace

std::vector<double> probe_affinity(const BlockAnalysis& block, const ProbeOptions& options) { return Prober(block, options).run(); }

PriorMoments prior_moments(const BlockAnalysis& block, std::vector<double> point) {
  const Indices places = block_places(block);
  const Exprs inputs = block.graph.latent_inputs();
  PriorMoments prior;
  for (const Node* member : block.members) {
    const std::vector<Array> moments = evaluate(inputs, point.data(), moments_of(block.graph.pool, *member));
    const int64_t steps = member->family->is("ar1") ? member->shape.back() : 1;
    for (int64_t i = 0; i < moments[0].size(); ++i) {
      // Past a chain's first step, the first moment is the coefficient.
      const bool follows = i % steps > 0;
      prior.deviation.push_back(follows ? std::hypot(moments[0][i] * prior.deviation.back(), moments[1][i]) : moments[1][i]);
      prior.mean.push_back(follows ? moments[0][i] * prior.mean.back() : moments[0][i]);
      point[places[prior.mean.size() - 1]] = prior.mean.back();
    }
  }
  return prior;
}

}  // namespace bsm
