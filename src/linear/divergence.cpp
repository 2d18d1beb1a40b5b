// No real point can be trusted to be typical: a line profile is zero unless its centre is close. So the latents, and
// every function of them that is not rational, are replaced by arbitrary numbers that are equal only where their
// arguments are. A design that lacks rank then lacks it everywhere.
#include "linear/divergence.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/call_runner.h"
#include "linear/integral.h"
#include "linear/plan.h"

namespace bsm {
namespace {

Expr generic(Expr node, const Exprs& inputs, double unit) {
  Pool& pool = *node.pool;
  const auto scrambled = [&](Expr a) { return map(Fn::kScramble, {a}); };
  const auto arbitrary = [&] {
    const Indices elements = iota(node.size());
    const Expr positions = reshape(pool.data(std::vector<double>(elements.begin(), elements.end())), node.shape());
    return unit * scrambled(positions + scrambled(pool.number(node.id)));
  };
  if (node->kind == Kind::kInput) return arbitrary();
  if (node->kind == Kind::kMap) {
    if (rules_of(node->function).linearity.operands != 0 && node->function != Fn::kWhere) return {};
    Expr mixed = pool.number(static_cast<double>(node->function));
    for (const Expr input : inputs) mixed = scrambled(mixed + scrambled(input));
    return unit * broadcast(mixed, node.shape());
  }
  if (node->kind != Kind::kCall) return {};
  const std::string& name = node->operation->name();
  // A well-conditioned factor: whitening does not change the rank.
  if (name == "cholesky") return unit * broadcast(identity(pool, node.shape().back()), node.shape());
  return name == "@" || name == "concat" || name == "solve_lower" ? Expr{} : arbitrary();
}

}  // namespace

void refuse_if_always_divergent(Expr integral) {
  if (plan_of(integral)->tested.empty()) return;
  std::optional<Error> verdict;
  // The data's own units decide which weights let a pivot stand.
  for (const double unit : {1.0, 1e-6, 1e6, 1e-12, 1e12}) {
    const Exprs operands =
        rewrite(integral.inputs(), [&](Expr node, const Exprs& inputs) { return generic(node, inputs, unit); });
    const std::optional<Error> failure = CallRunner(rebuild(integral, operands), {}, false).run(nullptr);
    if (!failure || failure->reason != "unconstrained") return;
    if (!verdict) verdict = failure;
    if (!integral->moves) break;
  }
  throw Error(Status::kStructureError, verdict->reason, verdict->node, verdict->message);
}

}  // namespace bsm
