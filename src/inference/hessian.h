// Second derivatives, from differences of the exact gradient.
#pragma once

#include <vector>

#include "graph/evaluator.h"

namespace bsm {

// Symmetric, size x size. Each step is fitted to the curvature that it finds, so the units do not matter.
std::vector<double> hessian(Evaluator& evaluator, std::span<const double> theta, MemoryLimit memory);

void symmetrise(std::vector<double>& matrix, int64_t size);

}  // namespace bsm
