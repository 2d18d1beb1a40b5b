// The functions that model text can call.
#pragma once

#include "expr/user_function.h"

namespace bsm {

bool is_builtin(std::string_view name);
Expr call_function(std::string_view name, const Exprs& arguments, const UserFunctions& user_functions);

// The value of a scalar that must be known now, such as a size or a bound. `what` names it in a refusal.
double constant_scalar(Expr a, std::string_view what);
int64_t size_from(Expr a);

}  // namespace bsm
