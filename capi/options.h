// The context's options, by name.
#pragma once

#include <string_view>

namespace bsm::capi {

struct Options {
  Options();

  double get(std::string_view name) const;
  // Refuses a value out of the option's range.
  void set(std::string_view name, double value);

  double max_bytes;
};

}  // namespace bsm::capi
