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
  return columns_among(block.options().latents, block.graph.latents());
}

// In the member's shape; for a chain, of each step alone.
Exprs moments_of(Pool& pool, const Node& member, double flat_deviation) {
  const Exprs arguments = pool.at(member.arguments);
  const Family& family = *member.family;
  Exprs moments{pool.number(0), pool.number(flat_deviation)};
  if (family.is("normal")) moments = arguments;
  if (family.is("multi_normal")) moments = {arguments[0], map(Fn::kSqrt, {diagonal(arguments[1])})};
  if (family.is("multi_normal_cholesky")) moments = {arguments[0], map(Fn::kSqrt, {sum_last(square(arguments[1]))})};
  if (family.is("ar1") && element_count(member.shape) > 0) {
    const auto chain = [&](size_t start) {
      return concat({reshape(arguments[start], joined(arguments[start].shape(), {1})), arguments[start + 2]});
    };
    moments = {chain(0), chain(1)};
  }
  for (Expr& moment : moments) moment = broadcast(moment, member.shape);
  return moments;
}

// Draws of the outside latents that a user function has no answer for are taken again, up to this many times.
constexpr int kMostRedraws = 30;

class Prober {
 public:
  Prober(const BlockAnalysis& block, const ProbeOptions& options)
      : block_(block), options_(options), places_(block_places(block)), random_(options.seed) {
    Pool& pool = block.graph.pool;
    const Exprs members = block.member_inputs();
    Exprs flat;
    std::ranges::transform(members, std::back_inserter(flat), flatten);
    const Expr x = concat(flat);
    Exprs outputs;
    for (const BlockAnalysis::Rows& rows : block.rows) {
      for (const Expr side : pool.at(Ids{rows.form->location, rows.form->subject})) {
        if (!block.dependent[side.id] || side->kind == Kind::kInput) continue;
        sides_.push_back({rows.node, rows.claimed, outputs.size()});
        outputs.push_back(sum(equal(is_finite(side), 0)));
        // A proof holds at every point, so it leaves only that to look at.
        if (!rows.claimed) continue;
        const Affine form = affine_forms({side}, members, block.trusts_user_functions)[0];
        const auto applied = [&](bool absolute) {
          return form.design.empty() ? filled(pool, side.shape(), 0) : apply(form.design, x, absolute);
        };
        outputs.insert(outputs.end(),
                       {side, form.offset, applied(false), applied(true), pool.at(rows.form->deviation)});
      }
    }
    program_ = Program(pool, block.graph.latent_inputs(), outputs);
  }

  std::vector<double> run() {
    std::vector<double> departures;
    for (const std::vector<double>& point : options_.points) probe_point(point, departures);
    const std::vector<double> first =
        options_.points.empty() ? std::vector<double>(program_.input_size(), 1) : options_.points[0];
    for (int64_t done = 0, redraws = 0; done < options_.draws;) {
      try {
        probe_point(draw_from_priors(block_.graph, first, random_), departures);
        ++done;
      } catch (const Error& error) {
        if (error.status != Status::kDomainError || ++redraws > kMostRedraws) throw;
      }
    }
    return departures;
  }

 private:
  struct Side {
    const Node* node;
    bool claimed;
    size_t first_output;
  };

  void probe_point(std::vector<double> point, std::vector<double>& departures) {
    const PriorMoments prior = prior_moments(block_, point, 1);
    if (!std::ranges::all_of(prior.deviation, [](double deviation) { return std::isfinite(deviation); })) {
      refuse(Status::kDomainError, "not_finite", "", "the block's prior is not finite at this point");
    }
    const bool centred = std::ranges::count(prior.mean, 0.0) == std::ssize(prior.mean);
    std::vector<double> found(options_.scales.size());
    for (size_t k = 0; k < (block_.claimed() ? found.size() : 1); ++k) {
      const double scale = options_.scales[k];
      for (int about_mean = 0; about_mean < (centred || !block_.claimed() ? 1 : 2); ++about_mean) {
        for (size_t j = 0; j < places_.size(); ++j)
          point[places_[j]] = about_mean * prior.mean[j] + scale * prior.deviation[j] * random_.normal();
        program_.run(point.data());
        for (const Side& side : sides_) found[k] = std::max(found[k], judge(side, scale));
      }
    }
    departures.insert(departures.end(), found.begin(), found.end());
  }

  double judge(const Side& side, double scale) const {
    const std::string& name = side.node->name;
    const auto output = [&](size_t which) { return program_.output(side.first_output + which); };
    const auto require_finite = [&](bool finite) {
      if (!finite)
        refuse(Status::kStructureError, "not_affine", name,
               "the prediction of '{}' is not finite at a probe of scale {}", name, scale);
    };
    require_finite(output(0)[0] == 0);
    double largest = 0;
    for (size_t i = 0; side.claimed && i < output(1).size(); ++i) {
      const double value = output(1)[i];
      const double origin = output(2)[i];
      const double miss = std::abs(value - origin - output(3)[i]);
      require_finite(std::isfinite(miss));
      const double roundoff = kEpsilon * std::max({std::abs(value), std::abs(origin), output(4)[i]});
      const double relative = miss > 1e4 * roundoff ? miss / std::abs(value - origin) : 0;
      largest = std::max(largest, relative);
      if (relative > options_.rtol || (miss > 1e2 * roundoff && miss > 1e-3 * std::abs(output(5)[i]))) {
        refuse(Status::kStructureError, "not_affine", name,
               "'{}' is not affine in the block: at a probe of scale {}, a user function makes "
               "it miss by {:.3g}, in a change of {:.3g}",
               name, scale, miss, value - origin);
      }
    }
    return largest;
  }

  const BlockAnalysis& block_;
  const ProbeOptions& options_;
  Indices places_;
  Random random_;
  std::vector<Side> sides_;
  Program program_;
};

}  // namespace

std::vector<double> probe_affinity(const BlockAnalysis& block, const ProbeOptions& options) {
  return Prober(block, options).run();
}

PriorMoments prior_moments(const BlockAnalysis& block, std::vector<double> point, double flat_deviation) {
  const Indices places = block_places(block);
  const Exprs inputs = block.graph.latent_inputs();
  PriorMoments prior;
  for (const Node* member : block.members) {
    const std::vector<Array> moments =
        evaluate(inputs, point.data(), moments_of(block.graph.pool, *member, flat_deviation));
    const int64_t steps = member->family->is("ar1") ? member->shape.back() : 1;
    for (int64_t i = 0; i < moments[0].size(); ++i) {
      // Past a chain's first step, the first moment is the coefficient.
      const bool follows = i % steps > 0;
      prior.deviation.push_back(follows ? std::hypot(moments[0][i] * prior.deviation.back(), moments[1][i])
                                        : moments[1][i]);
      prior.mean.push_back(follows ? moments[0][i] * prior.mean.back() : moments[0][i]);
      point[places[prior.mean.size() - 1]] = prior.mean.back();
    }
  }
  return prior;
}

}  // namespace bsm
