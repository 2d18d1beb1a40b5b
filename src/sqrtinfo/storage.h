// A term outside the library: as bytes to keep, and as doubles of a fixed count to reduce across processes.
// docs/stored-format.md gives both layouts.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sqrtinfo/term.h"

namespace bsm {

std::string save_term(const Term& term);
// Bytes that are cut short, damaged or of a newer version are refused.
Term load_term(std::string_view bytes);

int64_t packed_size(int64_t width);
std::vector<double> pack_term(const Term& term);
Term unpack_term(std::vector<Variable> latents, std::span<const double> packed);
// total = total combined with addend
void combine_packed(std::span<const double> addend, std::span<double> total);

}  // namespace bsm
