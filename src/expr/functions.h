// The elementwise functions. Each one's value, vector loop, adjoint and affine rule are one entry in functions.cpp.
#pragma once

#include <cstdint>
#include <span>

namespace bsm {

struct Expr;

enum class Fn : uint8_t {
  kNegate,
  kExp,
  kLog,
  kLog1p,
  kExpm1,
  kLog10,
  kSqrt,
  kAbs,
  kFloor,
  kSin,
  kCos,
  kTanh,
  kLogistic,
  kLgamma,
  kIsFinite,
  kSquare,
  kSoftplus,
  kDigamma,
  kLogScaledI0,
  kBesselRatio,
  kScramble,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  kAtan2,
  kMin,
  kMax,
  kLess,
  kLessEqual,
  kEqual,
  kNotEqual,
  kAnd,
  kOr,
  kTimes,  // a product that is 0 wherever its first factor is, whatever the second holds
  kWhere,
};

// The operands that a function or operation is affine in.
struct Linearity {
  uint32_t operands = 0;  // a bit for each; the top bit stands for all later ones too
  bool product = false;   // in one of them at a time, and zero where that one is zero

  bool covers(size_t operand) const { return (operands >> (operand < 31 ? operand : 31) & 1U) != 0; }
};

// An operand of a vector loop. Element i is at data[i & mask]; with mask 0, `data` holds a vector of one value.
struct Stream {
  const double* data = nullptr;
  int64_t mask = -1;
};

// What an adjoint rule is given: the operands, the result, the result's adjoint, and which operand is asked for.
struct AdjointCall;

struct FunctionRules {
  const char* name;  // as the model text writes it
  int arity;
  Linearity linearity;
  double (*scalar)(double, double, double);
  // Works in whole vectors, so it reads and writes into the padding.
  void (*loop)(const Stream* operands, int64_t count, double* out);
  Expr (*adjoint)(const AdjointCall&);  // null where the derivative is zero
};

// Indexed by Fn, with the loops for this processor.
std::span<const FunctionRules> function_table();
using Loop = decltype(FunctionRules::loop);
// One loop for two cheap functions, where `inner` makes the operand `position` of `outer`; null if there is none. Its
// operands are inner's and then outer's other one.
Loop paired_loop(Fn outer, size_t position, Fn inner);
// A loop that adds the sum of a cheap function's values to *out; null if there is none.
Loop summed_loop(Fn function);

inline const FunctionRules& rules_of(Fn function) { return function_table()[static_cast<size_t>(function)]; }

}  // namespace bsm
