#include "language/builtins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "expr/build.h"
#include "expr/operations.h"
#include "support/text.h"

namespace bsm {
namespace {

constexpr size_t kAny = SIZE_MAX;
using Arguments = const Exprs&;

struct Builtin {
  const char* name;
  size_t fewest;
  size_t most;
  Expr (*build)(Arguments);
};

template <Fn kFunction>
Expr elementwise(Arguments arguments) {
  return map(kFunction, arguments);
}

// As in NumPy, a negative axis counts from the last.
int64_t axis_of(Expr array, Expr axis) {
  const double value = constant_scalar(axis, "an axis");
  const auto rank = static_cast<double>(array.rank());
  if (!(value >= -rank && value < rank && value == std::floor(value))) {
    refuse(Status::kGraphError, "axis", "", "an array of shape {} has no axis {}; axes count from 0",
           shape_text(array.shape()), value);
  }
  return static_cast<int64_t>(value < 0 ? value + rank : value);
}

Expr build_sum(Arguments a) { return a.size() == 1 ? sum(a[0]) : sum(a[0], axis_of(a[0], a[1])); }

Expr build_size(Arguments a) {
  return a[0].pool->number(static_cast<double>(a.size() == 1 ? a[0].size() : a[0].shape()[axis_of(a[0], a[1])]));
}

// As in NumPy, one size may be -1 for whatever is left.
Expr build_reshape(Arguments a) {
  Shape shape;
  std::optional<size_t> open;
  for (const Expr size : std::span(a).subspan(1)) {
    const bool inferred = !open && constant_scalar(size, "a size") == -1;
    if (inferred) open = shape.size();
    shape.push_back(inferred ? 1 : size_from(size));
  }
  if (open) shape[*open] = a[0].size() / std::max<int64_t>(element_count(shape), 1);
  return reshape(a[0], shape);
}

Expr build_transpose(Arguments a) {
  Shape order(a[0].rank());
  std::iota(order.rbegin(), order.rend(), 0);
  return permute(a[0], order);
}

Expr build_diag(Arguments a) {
  const Shape& shape = a[0].shape();
  if (shape.size() == 2 && shape[0] == shape[1]) return diagonal(a[0]);
  if (shape.size() != 1)
    refuse(Status::kGraphError, "shape", "", "diag needs a vector, not the shape {}", shape_text(shape));
  const Shape square{shape[0], shape[0]};
  element_count(square);
  return scatter(a[0], strided_indices(shape, {shape[0] + 1}), square);
}

constexpr std::array<Builtin, 29> kBuiltins{{
    {"exp", 1, 1, elementwise<Fn::kExp>},
    {"log", 1, 1, elementwise<Fn::kLog>},
    {"log1p", 1, 1, elementwise<Fn::kLog1p>},
    {"expm1", 1, 1, elementwise<Fn::kExpm1>},
    {"log10", 1, 1, elementwise<Fn::kLog10>},
    {"sqrt", 1, 1, elementwise<Fn::kSqrt>},
    {"abs", 1, 1, elementwise<Fn::kAbs>},
    {"floor", 1, 1, elementwise<Fn::kFloor>},
    {"sin", 1, 1, elementwise<Fn::kSin>},
    {"cos", 1, 1, elementwise<Fn::kCos>},
    {"tanh", 1, 1, elementwise<Fn::kTanh>},
    {"logistic", 1, 1, elementwise<Fn::kLogistic>},
    {"lgamma", 1, 1, elementwise<Fn::kLgamma>},
    {"isfinite", 1, 1, elementwise<Fn::kIsFinite>},
    {"atan2", 2, 2, elementwise<Fn::kAtan2>},
    {"min", 2, 2, elementwise<Fn::kMin>},
    {"max", 2, 2, elementwise<Fn::kMax>},
    {"where", 3, 3, elementwise<Fn::kWhere>},
    {"sum", 1, 2, build_sum},
    {"size", 1, 2, build_size},
    {"reshape", 1, kAny, build_reshape},
    {"transpose", 1, 1, build_transpose},
    {"diag", 1, 1, build_diag},
    {"eye", 1, 1, [](Arguments a) { return identity(*a[0].pool, size_from(a[0])); }},
    {"cholesky", 1, 1, [](Arguments a) { return cholesky(a[0]); }},
    {"solve", 2, 2, [](Arguments a) { return solve(a[0], a[1]); }},
    {"softmax", 1, 1, [](Arguments a) { return exp(log_softmax(a[0])); }},
    {"cumsum", 1, 1, [](Arguments a) { return cumsum(a[0]); }},
    {"concat", 1, kAny, [](Arguments a) { return concat(a); }},
}};

const Builtin* find_builtin(std::string_view name) {
  const auto* found = std::ranges::find(kBuiltins, folded(name), &Builtin::name);
  return found == kBuiltins.end() ? nullptr : found;
}

}  // namespace

bool is_builtin(std::string_view name) { return find_builtin(name) != nullptr; }

Expr call_function(std::string_view name, Arguments arguments, const UserFunctions& user_functions) {
  if (const Builtin* builtin = find_builtin(name)) {
    if (arguments.size() < builtin->fewest || arguments.size() > builtin->most) {
      const size_t bound = arguments.size() < builtin->fewest ? builtin->fewest : builtin->most;
      const char* how = builtin->fewest == builtin->most ? "" : bound == builtin->fewest ? "at least " : "at most ";
      refuse(Status::kGraphError, "arguments", "", "{} takes {}{} argument{}, not {}", builtin->name, how, bound,
             bound == 1 ? "" : "s", arguments.size());
    }
    return builtin->build(arguments);
  }
  if (const auto found = user_functions.find(folded(name)); found != user_functions.end()) {
    if (arguments.empty()) refuse(Status::kGraphError, "arguments", "", "{} needs at least one argument", name);
    return call(found->second, arguments, found->second->result_shape(arguments));
  }
  Names known;
  for (const Builtin& builtin : kBuiltins) known.emplace_back(builtin.name);
  for (const auto& [key, function] : user_functions) known.push_back(function->name());
  refuse(Status::kGraphError, "unknown_function", "", "there is no function '{}'{}", name, suggestion(name, known));
}

double constant_scalar(Expr a, std::string_view what) {
  if (a->moves) refuse(Status::kGraphError, "not_constant", "", "{} must not depend on a latent", what);
  if (a.size() != 1)
    refuse(Status::kGraphError, "shape", "", "{} must be one number, not the shape {}", what, shape_text(a.shape()));
  return a->kind == Kind::kNumber ? a->number : value_of(a)[0];
}

int64_t size_from(Expr a) {
  const double value = constant_scalar(a, "a size");
  if (!(value >= 0 && value == std::floor(value))) {
    refuse(Status::kGraphError, "shape", "", "a size must be a whole number that is not negative, not {}", value);
  }
  return checked_count(value, "an axis");
}

}  // namespace bsm
