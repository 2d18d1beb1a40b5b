// Rows that move only by a few scales are factorised once, so that an evaluation costs nothing in their number.
#pragma once

#include "linear/integral.h"

namespace bsm {

// Groups whose squares add up to those of `group` at every point: fewer rows where that is possible, else the group.
std::vector<RowGroup> compressed(RowGroup group);

}  // namespace bsm
