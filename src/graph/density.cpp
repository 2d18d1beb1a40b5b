#include "graph/density.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/operations.h"
#include "graph/supports.h"

namespace bsm {
namespace {

void require_arity(const Family& family, const Exprs& arguments) {
  if (arguments.size() == family.parameters.size()) return;
  Names names;
  for (const Parameter& parameter : family.parameters) names.emplace_back(parameter.name);
  refuse(Status::kGraphError, "arguments", "", "{}({}) takes {} argument{}, not {}", family.name, join_names(names),
         names.size(), names.size() == 1 ? "" : "s", arguments.size());
}

// The parameter's own axes, given the value's shape.
Shape own_axes(Axes axes, const Shape& value, const Exprs& arguments, Expr argument) {
  const int64_t states = arguments[0].rank() == 0 ? 0 : arguments[0].shape().back();
  switch (axes) {
    case Axes::kNone:
      return {};
    case Axes::kVector:
      return {value.back()};
    case Axes::kSteps:
      return {std::max<int64_t>(value.back() - 1, 0)};
    case Axes::kMatrix:
      return {value.back(), value.back()};
    case Axes::kStates:
      return {std::max<int64_t>(states, 1)};
    case Axes::kTransitions:
      if (argument.rank() == 3 && value.size() > 1 && element_count(without_last(value, 1)) > 1) {
        refuse(Status::kGraphError, "shape", "",
               "with several chains a transition of rank 3 is ambiguous; "
               "give it the shape [chains or 1, steps - 1 or 1, K, K]");
      }
      const bool varies = argument.rank() > 2 && argument.shape()[argument.rank() - 3] != 1;
      return {varies ? std::max<int64_t>(value.back() - 1, 0) : 1, states, states};
  }
  return {};
}

Exprs aligned(const Family& family, const Shape& value, Exprs arguments) {
  const bool square = family.event_rank < 2 || (value.size() >= 2 && value.back() == value[value.size() - 2]);
  if (std::ssize(value) < family.event_rank || !square) {
    refuse(Status::kGraphError, "shape", "", "{} is over {}, but the shape is {}", family.name,
           family.event_rank == 1 ? "a last axis" : "square matrices", shape_text(value));
  }
  const Shape batch = without_last(value, family.event_rank);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = family.parameters[i];
    Expr& argument = arguments[i];
    const Shape own = own_axes(parameter.axes, value, arguments, argument);
    // A chain's first step may be written with the chain's own axis, of length 1.
    if (own.empty() && family.event_rank == 1 && argument.rank() == std::ssize(value) && argument.shape().back() == 1) {
      argument = reshape(argument, without_last(argument.shape(), 1));
    }
    const int64_t exact = parameter.axes == Axes::kStates ? 1 : own.size() > 1 ? 2 : 0;
    if (!broadcasts_to(argument.shape(), joined(batch, own)) ||
        last_axes(argument.shape(), exact) != last_axes(own, exact)) {
      refuse(Status::kGraphError, "shape", "", "the {} of {} has shape {}, which does not fit {}", parameter.name,
             family.name, shape_text(argument.shape()), shape_text(joined(batch, own)));
    }
    argument = broadcast(argument, joined(without_last(argument.shape(), std::ssize(own)), own));
  }
  return arguments;
}

// The rows of `a` that belong to the kept positions of the batch.
Expr kept_rows(Expr a, const Shape& batch, int64_t own_axes, const Indices& kept) {
  const Shape own = last_axes(a.shape(), own_axes);
  const Shape leading = without_last(a.shape(), own_axes);
  if (element_count(leading) == 1 && leading != batch) return reshape(a, own);
  const Shape shape = joined({std::ssize(kept)}, own);
  const auto length = static_cast<int32_t>(element_count(own));
  const Indices rows = leading == batch ? kept : picked(broadcast_indices(leading, batch), kept);
  Indices places;
  places.reserve(element_count(shape));
  for (const int32_t row : rows) {
    for (int32_t i = 0; i < length; ++i) places.push_back(row * length + i);
  }
  return gather(a, std::move(places), shape);
}

// Drops the events that the mask removes whole, and returns the positions of the others.
Indices apply_mask(Density& density, const Family& family, Expr mask) {
  const Shape batch = without_last(density.value.shape(), family.event_rank);
  const int64_t length = element_count(last_axes(density.value.shape(), family.event_rank));
  const Array& keep = value_of(mask);
  Indices kept;
  bool partial = false;
  for (int32_t event = 0; event * length < keep.size(); ++event) {
    const auto dropped = std::count(keep.begin() + event * length, keep.begin() + (event + 1) * length, 0.0);
    if (dropped < length) kept.push_back(event);
    partial = partial || (dropped > 0 && dropped < length);
  }
  if (partial && !family.masks_elements) {
    refuse(Status::kGraphError, "mask", "",
           "a mask on {} must drop whole rows; for gaps, declare a latent chain and observe that", family.name);
  }
  for (size_t i = 0; i < density.arguments.size(); ++i) {
    density.arguments[i] = kept_rows(density.arguments[i], batch, own_rank(family.parameters[i].axes), kept);
  }
  density.value = kept_rows(density.value, batch, family.event_rank, kept);
  if (partial) density.present = map(Fn::kNotEqual, {kept_rows(mask, batch, family.event_rank, kept), 0});
  return kept;
}

void require_finite_data(const Node& node, const Array& data, Expr mask) {
  const Array* keep = mask ? &value_of(mask) : nullptr;
  for (int64_t i = 0; i < data.size(); ++i) {
    if (keep != nullptr && std::isnan((*keep)[i])) {
      refuse(Status::kGraphError, "mask", "", "the mask of {} is NaN", element_text(node.name, node.shape, i));
    }
    if (std::isfinite(data[i]) || (keep != nullptr && (*keep)[i] == 0)) continue;
    refuse(Status::kGraphError, "not_finite", "", "{} is {}; to leave such elements out, add 'where isfinite({})'",
           element_text(node.name, node.shape, i), data[i], node.name);
  }
}

std::optional<int64_t> first_false(Expr condition) {
  const Array& holds = value_of(unrepeated(condition));
  if (std::ranges::find(holds, 0.0) == holds.end()) return std::nullopt;
  const Array& whole = value_of(condition);
  return std::ranges::find(whole, 0.0) - whole.begin();
}

// For each event, whether all the conditions that move hold. Data that breaks a fixed one is refused.
Expr inside_support(const Node& node, const Density& density, const Indices& kept) {
  const Family& family = *node.family;
  const Expr value = density.value;
  const Shape batch = without_last(value.shape(), family.event_rank);
  const int64_t length = element_count(last_axes(value.shape(), family.event_rank));
  Expr inside;
  for (const auto& [holds, rule] : support_conditions(family, value, density.arguments, node.is_latent())) {
    if (holds->moves) {
      const Expr broken = reshape(equal(holds, 0), {element_count(batch), holds.size() / element_count(batch)});
      const Expr whole = holds.shape() == batch ? holds : equal(reshape(sum(broken, 1), batch), 0);
      inside = inside ? both(inside, whole) : whole;
    } else if (const auto position = first_false(holds)) {
      const int64_t element = *position * (value.size() / holds.size());
      const int64_t original = kept.empty() ? element : kept[element / length] * length + element % length;
      refuse(Status::kGraphError, "outside_support", "", "{} is {}, but for {} it {}",
             element_text(node.name, node.shape, original), value_of(value)[element], family.name, rule);
    }
  }
  return inside;
}

Expr sums_to_one(Expr a, int64_t axis) { return at_most(abs(sum(a, axis) - 1), kUnitTolerance); }

// Whether these are rows of a fixed table, all of whose rows are probabilities.
bool is_valid_in_every_state(Expr probabilities) {
  const auto rows = chosen_rows(probabilities);
  return rows && !rows->table->moves && !first_false(at_most(0, rows->table)) &&
         !first_false(sums_to_one(rows->table, rows->axis()));
}

void require_domain(Density& density, const Family& family, size_t index) {
  const Parameter& parameter = family.parameters[index];
  const Expr a = density.arguments[index];
  const auto require = [&](Expr holds, std::string_view rule) {
    density.requirements.emplace_back(holds, fmt::format("the {} of {} must {}", parameter.name, family.name, rule));
  };
  // What moves and is not finite shows in the density itself.
  if (!a->moves && !density.present) require(is_finite(a), "be finite");
  const bool plainly_positive = a->moves && is_map(unrepeated(a), Fn::kExp);
  switch (parameter.domain) {
    case Domain::kReal:
      return;
    case Domain::kPositive:
      if (!plainly_positive) require(less(0, a), "be positive");
      return;
    case Domain::kProbability:
      if (!is_map(unrepeated(a), Fn::kLogistic)) require(both(at_most(0, a), at_most(a, 1)), "lie between 0 and 1");
      return;
    case Domain::kCount:
      require(equal(a, map(Fn::kFloor, {a})), "be a whole number");
      break;
    case Domain::kSimplex:
      if (is_valid_in_every_state(a)) return;
      require(sums_to_one(a, a.rank() - 1), "sum to 1");
      break;
    case Domain::kNonNegative:
      break;
  }
  if (!plainly_positive) require(at_most(0, a), "not be negative");
}

}  // namespace

int64_t own_rank(Axes axes) {
  if (axes == Axes::kTransitions) return 3;
  return axes == Axes::kMatrix ? 2 : static_cast<int64_t>(axes != Axes::kNone);
}

Shape shape_of_one_draw(const Family& family, const Exprs& arguments) {
  require_arity(family, arguments);
  Shape batch;
  Shape event;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Axes axes = family.parameters[i].axes;
    batch = broadcast_shapes(batch, without_last(arguments[i].shape(), own_rank(axes)));
    if ((axes == Axes::kVector || axes == Axes::kMatrix) && arguments[i].rank() > 0)
      event = {arguments[i].shape().back()};
  }
  if (std::ssize(event) != family.event_rank) {
    refuse(Status::kGraphError, "shape", "", "{} needs its shape in brackets after the name", family.name);
  }
  return joined(batch, event);
}

void set_density(Pool& pool, Node& node, const Family& family, Exprs arguments, Expr mask) {
  require_arity(family, arguments);
  Density density{pool.at(node.value), aligned(family, node.shape, std::move(arguments))};
  if (mask) mask = broadcast(mask, node.shape);
  if (!density.value->moves && !node.is_latent()) require_finite_data(node, value_of(density.value), mask);
  if (mask && !first_false(mask)) mask = {};
  node.family = &family;
  node.arguments = ids_of(density.arguments);
  node.mask = mask.id;
  node.drop_density();
  const Indices kept = mask ? apply_mask(density, family, mask) : Indices{};
  if (density.value.size() == 0) return;

  node.inside = inside_support(node, density, kept).id;
  for (size_t i = 0; i < density.arguments.size(); ++i) require_domain(density, family, i);
  family.density(density);
  for (const auto& [residual, weight, normaliser, location, subject, deviation, spread] : density.gaussian) {
    node.gaussian.push_back({residual.id, weight.id, normaliser.id, location.id, subject.id, deviation.id, spread.id});
    density.terms.push_back(-0.5 * square(residual * weight));
    density.terms.push_back(normaliser);
  }
  node.terms = ids_of(density.terms);
  for (auto& [holds, rule] : density.requirements)
    node.checks.push_back({unrepeated(holds).id, node.name, std::move(rule)});
}

void settle_constant_checks(Pool& pool, Node& node) {
  std::erase_if(node.checks, [&](const Check& check) {
    const Expr holds = pool.at(check.holds);
    if (holds->moves) return false;
    const std::optional<double> plain = uniform_value(holds);
    if (plain ? *plain == 0 : first_false(holds).has_value())
      refuse(Status::kGraphError, "invalid_parameter", "", "{}", check.rule);
    return true;
  });
}

}  // namespace bsm
