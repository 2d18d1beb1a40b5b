#pragma once

#include "graph/evaluator.h"
#include "shim.h"

struct bsm_evaluator : bsm::capi::Handle<bsm::Evaluator, 5> {};

namespace bsm::capi {

inline Space space_in(int32_t space) {
  if (space != BSM_NATURAL_SPACE && space != BSM_UNCONSTRAINED_SPACE)
    bad_argument("space", "is neither BSM_NATURAL_SPACE nor BSM_UNCONSTRAINED_SPACE");
  return static_cast<Space>(space);
}

}  // namespace bsm::capi
