// A family of distributions: its parameters, its support, its log density as expressions, and a draw.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "expr/pool.h"
#include "support/random.h"

namespace bsm {

// What a parameter's values must be.
enum class Domain { kReal, kPositive, kNonNegative, kProbability, kCount, kSimplex };

// A parameter's own last axes, after those that broadcast with the batch. D is the last size of the value.
enum class Axes { kNone, kVector /* D */, kSteps /* D - 1 */, kMatrix /* D, D */, kStates /* any */, kTransitions };

struct Parameter {
  const char* name;
  Domain domain = Domain::kReal;
  Axes axes = Axes::kNone;
};

enum class Support {
  kReal,
  kNonNegative,
  kPositive,
  kUnitInterval,
  kBetweenArguments,
  kAngle,
  kSimplex,
  kCorrelationFactor,
  kStates,  // 0, 1, ... below a bound that Family::states gives
  kCounts,
};

// Rows  residual * weight ~ N(0, 1). The weight broadcasts to the residual.
struct GaussianRows {
  Expr residual;
  Expr weight;
  Expr normaliser;  // the rest of the log density
  // For a probe, in the residual's shape: the two sides before whitening, and each element's noise.
  Expr location;
  Expr subject;
  Expr deviation;
  Expr spread;  // the scale or factor, which must be free of a block
};

// What a family's density is given, and what it adds to. The value is [batch..., event...].
struct Density {
  Expr value;
  Exprs arguments;
  Expr present{};  // where a mask drops single elements of an event, 1 for those kept; else null

  Exprs terms{};  // their elements add up to the log density
  std::vector<GaussianRows> gaussian{};
  std::vector<std::pair<Expr, std::string>>
      requirements{};  // true wherever the parameters are valid; the rule in words

  Pool& pool() const { return *value.pool; }
};

// One event's arguments, and where its draw goes.
struct DrawCall {
  Random& random;
  std::span<const std::span<const double>> arguments;
  std::span<double> out;

  double operator[](size_t argument) const { return arguments[argument][0]; }
};

struct Family {
  const char* name;
  std::vector<Parameter> parameters;
  Support support;
  void (*density)(Density&);
  void (*draw)(const DrawCall&);  // null for an improper family
  int event_rank = 0;
  Expr (*states)(const Exprs& arguments) = nullptr;  // the number of states, where it is finite
  bool masks_elements = false;                       // can integrate out single elements of an event

  bool is(std::string_view other) const { return other == name; }
  bool is_discrete() const { return support == Support::kStates || support == Support::kCounts; }
};

std::span<const Family> scalar_families();
std::span<const Family> array_families();
// Ignores case and underscores. An unknown name is a GraphError.
const Family& find_family(std::string_view name);

// Adds rows  subject ~ N(location, scale).
void add_normal_rows(Density& density, Expr subject, Expr location, Expr scale);

}  // namespace bsm
