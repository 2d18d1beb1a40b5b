#include "support/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <new>

#include "support/limits.h"

namespace bsm {
namespace {

constexpr int32_t kByteOrderMark = 0xFEFF;
constexpr int32_t kZeroWidthSpace = 0x200B;

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string_view trimmed(std::string_view text) {
  size_t begin = text.size();
  size_t end = text.size();
  for (size_t at = 0; at < text.size();) {
    const auto [code, bytes] = first_character(text.substr(at));
    if (!is_blank(code) && code != '\n' && code != '\r') {
      begin = std::min(begin, at);
      end = at + bytes;
    }
    at += bytes;
  }
  return text.substr(begin, end - begin);
}

// Splits at the commas that no bracket encloses. A last comma is allowed.
std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  size_t begin = 0;
  int depth = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    depth += static_cast<int>(list[at] == '[') - static_cast<int>(list[at] == ']');
    if (list[at] != ',' || depth > 0) continue;
    items.push_back(trimmed(list.substr(begin, at - begin)));
    begin = at + 1;
  }
  if (const std::string_view last = trimmed(list.substr(begin)); !last.empty()) items.push_back(last);
  return items;
}

Variable parse_variable(std::string_view item) {
  const size_t bracket = item.find('[');
  Variable variable{clean_name(item.substr(0, bracket)), {}};
  bool valid = is_name(variable.name) && (bracket == std::string_view::npos || item.back() == ']');
  if (valid && bracket != std::string_view::npos) {
    for (const std::string_view digits : split_list(item.substr(bracket + 1, item.size() - bracket - 2))) {
      int64_t size = -1;
      const char* end = digits.data() + digits.size();
      valid = valid && std::from_chars(digits.data(), end, size).ptr == end && size >= 0;
      variable.shape.push_back(size);
    }
  }
  if (!valid) {
    refuse(Status::kStructureError, "bad_name", variable.name, "'{}' is not a name with a shape, such as c[2, 2]",
           item);
  }
  check_rank(std::ssize(variable.shape));
  return variable;
}

// Edits, counting a swap of neighbours as one.
size_t edit_distance(std::string_view first, std::string_view second) {
  const size_t width = second.size() + 1;
  std::vector<size_t> cost((first.size() + 1) * width);
  for (size_t i = 0; i <= first.size(); ++i) {
    for (size_t j = 0; j < width; ++j) {
      size_t& here = cost[i * width + j];
      here = i + j;
      if (i == 0 || j == 0) continue;
      here = std::min({cost[(i - 1) * width + j] + 1, cost[i * width + j - 1] + 1,
                       cost[(i - 1) * width + j - 1] + static_cast<size_t>(first[i - 1] != second[j - 1])});
      if (i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1]) {
        here = std::min(here, cost[(i - 2) * width + j - 2] + 1);
      }
    }
  }
  return cost.back();
}

}  // namespace

Character first_character(std::string_view text) {
  if (static_cast<unsigned char>(text[0]) < 0x80) return {text[0], 1};
  int32_t code = -1;
  const auto bytes = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  return bytes > 0 ? Character{code, static_cast<int32_t>(bytes)} : Character{};
}

bool is_blank(int32_t code) {
  if (code < 0x80) return code == ' ' || code == '\t' || code == '\f' || code == '\v';
  return code == kByteOrderMark || code == kZeroWidthSpace || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

bool starts_name(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return code == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO);
}

bool continues_name(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  const bool subscript_digit = code >= 0x2080 && code <= 0x2089;
  return code == '_' || subscript_digit || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
}

std::string clean_name(std::string_view name) {
  name = trimmed(name);
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return std::string(name);
  utf8proc_uint8_t* composed = nullptr;
  const auto bytes = utf8proc_map(bytes_of(name), std::ssize(name), &composed,
                                  static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(composed, &std::free);
  if (bytes == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (bytes < 0) refuse(Status::kGraphError, "encoding", "", "the name '{}' is not UTF-8", name);
  return {reinterpret_cast<const char*>(composed), static_cast<size_t>(bytes)};
}

std::string folded(std::string_view word) {
  std::string result;
  for (const char letter : word) {
    if (letter != '_') result += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return result;
}

bool is_name(std::string_view name) {
  for (size_t at = 0; at < name.size();) {
    const auto [code, bytes] = first_character(name.substr(at));
    if (!(at == 0 ? starts_name(code) : continues_name(code))) return false;
    at += bytes;
  }
  return !name.empty();
}

Names split_names(std::string_view list) {
  Names names;
  for (const std::string_view item : split_list(list)) names.push_back(clean_name(item));
  return names;
}

std::string join_names(std::span<const std::string> names) { return fmt::format("{}", fmt::join(names, ", ")); }

Names names_of(std::span<const Variable> variables) {
  Names names;
  for (const Variable& variable : variables) names.push_back(variable.name);
  return names;
}

Names names_of(const Values& values) {
  Names names;
  for (const auto& [name, array] : values) names.push_back(name);
  return names;
}

std::vector<Variable> parse_variables(std::string_view list) {
  std::vector<Variable> variables;
  for (const std::string_view item : split_list(list)) variables.push_back(parse_variable(item));
  return variables;
}

std::string variables_text(std::span<const Variable> variables) {
  Names items;
  for (const auto& [name, shape] : variables) items.push_back(name + (shape.empty() ? "" : shape_text(shape)));
  return join_names(items);
}

std::string suggestion(std::string_view typo, std::span<const std::string> known) {
  constexpr size_t kLongestCompared = 64;
  const std::string wanted = folded(typo.substr(0, kLongestCompared));
  const std::string* nearest = nullptr;
  size_t least = (wanted.size() + 1) / 3 + 1;
  for (const std::string& name : known) {
    const size_t distance = edit_distance(wanted, folded(name.substr(0, kLongestCompared)));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

std::string printable(std::string_view text, size_t max_bytes) {
  std::string result;
  bool cut = false;
  for (size_t at = 0; at < text.size();) {
    const auto [code, bytes] = first_character(text.substr(at));
    const utf8proc_category_t category = utf8proc_category(code);
    if (text.size() > max_bytes && at >= max_bytes / 2 && at < text.size() - max_bytes / 2) {
      if (!std::exchange(cut, true)) result += " ... ";
    } else if (code < 0) {
      result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[at]));
    } else if (category >= UTF8PROC_CATEGORY_ZL && category <= UTF8PROC_CATEGORY_CF) {
      result += fmt::format("\\u{:04X}", code);
    } else {
      result += text.substr(at, bytes);
    }
    at += bytes;
  }
  return result;
}

}  // namespace bsm
