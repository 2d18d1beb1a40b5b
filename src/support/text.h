// Names as users type them, and text that is safe to show.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/array.h"

namespace bsm {

using Names = std::vector<std::string>;

struct Character {
  int32_t code = -1;  // -1 for a byte that is not UTF-8
  int32_t bytes = 1;
};

Character first_character(std::string_view text);
bool is_blank(int32_t code);  // line ends are not blanks
bool starts_name(int32_t code);
bool continues_name(int32_t code);

// Without blanks around it and in Unicode's composed form, so that names that look alike are alike.
std::string clean_name(std::string_view name);
// Lower case without underscores: how keywords, families and functions are matched.
std::string folded(std::string_view word);
bool is_name(std::string_view name);

// "beta, u"; blank text is the empty list.
Names split_names(std::string_view list);
std::string join_names(std::span<const std::string> names);
Names names_of(std::span<const Variable> variables);
Names names_of(const Values& values);
// "a, b[3], c[2, 2]"
std::vector<Variable> parse_variables(std::string_view list);
std::string variables_text(std::span<const Variable> variables);

// "; did you mean 'sigma'?", or nothing where no known name is close.
std::string suggestion(std::string_view typo, std::span<const std::string> known);
// One line of valid UTF-8: control characters and stray bytes become escapes, and the middle of long text is cut.
std::string printable(std::string_view text, size_t max_bytes);

}  // namespace bsm
