#include "options.h"

#include <unistd.h>

#include <array>
#include <cmath>

#include "support/error.h"
#include "support/text.h"

namespace bsm::capi {
namespace {

struct Option {
  const char* name;
  double Options::*value;
  double lowest;
  double highest;
  bool whole = true;
};

constexpr std::array kOptions{
    Option{"max_bytes", &Options::max_bytes, 1, kInfinity, false},
};

const Option& find_option(std::string_view name) {
  Names known;
  for (const Option& option : kOptions) {
    if (folded(option.name) == folded(name)) return option;
    known.emplace_back(option.name);
  }
  refuse(Status::kInvalidArgument, "option", "", "there is no option '{}'{}", name, suggestion(name, known));
}

}  // namespace

Options::Options() : max_bytes(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))) {}

double Options::get(std::string_view name) const { return this->*find_option(name).value; }

void Options::set(std::string_view name, double value) {
  const Option& option = find_option(name);
  if (!(value >= option.lowest && value <= option.highest) || (option.whole && value != std::floor(value))) {
    refuse(Status::kInvalidArgument, "option", "", "the option '{}' takes a {}number from {} to {}, not {}", option.name,
           option.whole ? "whole " : "", option.lowest, option.highest, value);
  }
  this->*option.value = value;
}

}  // namespace bsm::capi
