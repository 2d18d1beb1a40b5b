// A chain as CmdStan writes one: settings in comments, the sampler's columns, and elements column-major, counted
// from 1.
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "inference/posterior.h"

namespace bsm {
namespace {

// The header, and for each of the variables' columns its place in a draw.
std::pair<std::string, Indices> columns_of(const std::vector<Variable>& variables) {
  Names header;
  for (const auto& [name, member] : kSamplerColumns) header.emplace_back(name);
  Indices places;
  for (const auto& [name, shape] : variables) {
    if (name.ends_with("__"))
      refuse(Status::kGraphError, "bad_name", name,
             "Stan CSV keeps names that end in '__' for the sampler; rename '{}'", name);
    const Shape strides = broadcast_strides(shape, shape);
    const int64_t first = std::ssize(places);
    for (int64_t element = 0; element < element_count(shape); ++element) {
      header.push_back(name);
      int64_t place = first;
      for (int64_t axis = 0, rest = element; axis < std::ssize(shape); rest /= shape[axis++]) {
        header.back() += fmt::format(".{}", rest % shape[axis] + 1);
        place += rest % shape[axis] * strides[axis];
      }
      places.push_back(static_cast<int32_t>(place));
    }
  }
  return {fmt::format("{}\n", fmt::join(header, ",")), std::move(places)};
}

}  // namespace

void Posterior::write_stan_csv(int64_t chain, const std::string& path) const {
  const auto [header, places] = columns_of(variables);
  const Chain& own = chains[chain];
  const auto require = [&](bool done) {
    if (!done)
      refuse(Status::kIoError, "io", "", "cannot write '{}': {}", path, std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "we"), &std::fclose);
  require(file != nullptr);
  const auto write = [&](std::string_view text) {
    require(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size());
  };
  write(
      fmt::format("# model = bayesmith\n# method = sample\n#   num_samples = {}\n#   num_warmup = {}\n#   save_warmup "
                  "= 0\n#   thin = 1\n"
                  "#   algorithm = hmc\n#   engine = nuts\n#   max_depth = {}\n# id = {}\n# seed = {}\n",
                  own.transitions.size(), warmup, max_depth, chain + 1, seed));
  if (first_order) write(fmt::format("# note = {}\n", kFirstOrderNotice));
  write(header);
  std::vector<double> row;
  for (size_t draw = 0; draw < own.transitions.size(); ++draw) {
    row.clear();
    for (const auto& [name, member] : kSamplerColumns) row.push_back(own.transitions[draw].*member);
    for (const int32_t place : places) row.push_back(own.draws[draw * places.size() + place]);
    write(fmt::format("{}\n", fmt::join(row, ",")));
  }
  require(std::fflush(file.get()) == 0);
}

}  // namespace bsm
