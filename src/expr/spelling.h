// Expressions as model text.
#pragma once

#include <string>
#include <string_view>

#include "expr/pool.h"

namespace bsm {

// Model text on one line, without its comments.
std::string tidy(std::string_view text);
// Text that reads back as the same expression, given the same data and the nodes before it.
std::string spelled(const Pool& pool, Id id);
// A few words of that, for a message.
std::string spelled_briefly(Expr node);

}  // namespace bsm
