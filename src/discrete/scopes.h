// Which sites each element of an expression depends on.
#pragma once

#include <memory>

#include "discrete/sites.h"
#include "support/lists.h"

namespace bsm {

// A scope is a number: kNone, a site, or one of the sets that follow the sites. A site of one state is in no scope.
class Scopes {
 public:
  static constexpr int32_t kNone = -1;

  Scopes(const Sites& sites, const std::vector<bool>& dependent);

  // For each root, the scope of each element.
  std::vector<std::shared_ptr<const Indices>> of(const Exprs& roots);
  // Ascending. A set too large for any table is cut short, and is still too large.
  std::span<const int32_t> sites_of(int32_t scope) const;

 private:
  using ByElement = std::shared_ptr<const Indices>;

  ByElement trace(Expr node, const std::vector<ByElement>& operands);
  int32_t joined(Indices& scopes);

  const Sites& sites_;
  const std::vector<bool>& dependent_;
  Indices singles_;
  Lists sets_;
  Indices merged_;
};

}  // namespace bsm
