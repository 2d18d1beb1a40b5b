#include "options.h"

#include <unistd.h>

#include <array>
#include <cmath>
#include <thread>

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
    Option{"budget", &Options::budget, 1, 1e18},
    Option{"max_evaluations", &Options::max_evaluations, 1, 1e9},
    Option{"chains", &Options::chains, 1, 1e4},
    Option{"threads", &Options::threads, 1, 1e4},
    Option{"warmup", &Options::warmup, 0, 1e9},
    Option{"draws", &Options::draws, 1, 1e9},
    Option{"max_depth", &Options::max_depth, 1, 30},
    Option{"target_accept", &Options::target_accept, 0.01, 0.9999, false},
    Option{"dense_metric", &Options::dense_metric, 0, 1},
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

Options::Options()
    : max_bytes(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))),
      threads(std::max(1U, std::thread::hardware_concurrency())) {}

double Options::get(std::string_view name) const { return this->*find_option(name).value; }

void Options::set(std::string_view name, double value) {
  const Option& option = find_option(name);
  if (!(value >= option.lowest && value <= option.highest) || (option.whole && value != std::floor(value))) {
    refuse(Status::kInvalidArgument, "option", "", "the option '{}' takes a {}number from {} to {}, not {}",
           option.name, option.whole ? "whole " : "", option.lowest, option.highest, value);
  }
  this->*option.value = value;
}

}  // namespace bsm::capi
