// An expression read as a product, so that its logarithm can be taken factor by factor.
#pragma once

#include "graph/graph.h"

namespace bsm {

// constant * exp(exponent) * rest. All three broadcast to the expression's shape.
struct Product {
  Expr constant;
  Expr exponent;  // the logs of the factors that are positive at every point; null if there are none
  Expr rest;      // the moving factors whose sign is not known; null if there are none

  Expr logarithm() const;
};

std::vector<Product> as_products(const Graph& graph, const Exprs& roots);

}  // namespace bsm
