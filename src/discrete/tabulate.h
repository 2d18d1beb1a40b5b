// An array expression under every joint state of the sites that each of its elements reads.
//
// The sites are coloured so that no element reads two of one colour. One evaluation of the whole array, with all sites
// of a colour in one state, then fills one entry of every element's table: a mixture takes K evaluations, a chain K^2.
#pragma once

#include "discrete/scopes.h"

namespace bsm {

struct Colouring {
  // `position` gives each site's place in the order of elimination; its reverse needs no more colours than a table has
  // sites.
  Colouring(const Sites& sites, const Scopes& scopes, std::span<const int32_t> distinct_scopes,
            const Indices& position);

  int32_t colour_of(int32_t site) const;

  Shape states;  // of each colour; the last colour changes fastest from setting to setting

 private:
  std::unordered_map<int32_t, int32_t> colours_;  // a site that is not here has colour 0
};

struct Table {
  Expr values;      // [settings, elements]
  Indices element;  // of the table, for each of the expression's; empty if they are the same
};

Table tabulate(Expr body, const Sites& sites, const std::vector<bool>& dependent, const Colouring& colouring);

}  // namespace bsm
