// Where an optimiser or a chain begins.
#pragma once

#include "graph/evaluator.h"

namespace bsm {

// Returns false to cancel. It is given the fraction that is done.
using Progress = std::function<bool(double)>;

// In unconstrained space, with NaN for each latent that `given` lacks.
std::vector<double> given_start(const Graph& graph, const Values& given, MemoryLimit memory);

// Fills the gaps with draws within `spread` of zero, widening that until the density and its gradient are finite.
std::vector<double> find_start(Evaluator& evaluator, const std::vector<double>& given, double spread, Random& random);

}  // namespace bsm
