#include "sqrtinfo/storage.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cmath>

#include "sqrtinfo/algebra.h"
#include "support/limits.h"

namespace bsm {
namespace {

constexpr std::string_view kMagic = "BSMTERM\n";
constexpr uint64_t kVersion = 1;
constexpr size_t kWord = 8;
// After the magic: the version, the length of the whole, the length of the latents' text, the rows and the width.
constexpr size_t kHeaderBytes = 6 * kWord;

uint64_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void append_word(std::string& bytes, uint64_t word) {
  bytes.resize(bytes.size() + kWord);
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(&bytes[bytes.size() - kWord]), word);
}

uint64_t word_at(std::string_view bytes, size_t at) {
  return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(&bytes[at]));
}

[[noreturn]] void refuse_bytes(std::string_view reason, std::string_view why) {
  refuse(Status::kBadBytes, reason, "", "the bytes {}", why);
}

// A term's own checks, as a refusal of the bytes.
template <class Make>
Term checked_term(std::span<const double> norms, Make make) {
  try {
    Term term = make();
    if (!std::ranges::all_of(norms, [](double norm) { return norm >= 0; }))
      refuse_bytes("corrupt", "hold a norm that is not one");
    term.column_norms.assign(norms.begin(), norms.end());
    return term;
  } catch (const Error& error) {
    refuse_bytes("corrupt", "do not hold a term: " + error.message);
  }
}

// Packed: the width, a checksum of the latents, the offset, the column norms, and each row of R from its diagonal to
// its target.
constexpr int64_t kPackedHeader = 3;

double signature(std::span<const Variable> latents) { return static_cast<double>(checksum(variables_text(latents))); }

int64_t packed_width(std::span<const double> packed) {
  const bool plausible =
      std::ssize(packed) >= kPackedHeader && packed[0] >= 0 && packed[0] < static_cast<double>(packed.size());
  if (!plausible || packed_size(static_cast<int64_t>(packed[0])) != std::ssize(packed))
    refuse_bytes("corrupt", "are not a packed term of this size");
  return static_cast<int64_t>(packed[0]);
}

Term unpacked(std::vector<Variable> latents, std::span<const double> packed) {
  const int64_t width = packed_width(packed);
  Buffer factor(element_count({width, width}));
  Buffer target(width);
  const double* next = packed.data() + kPackedHeader + width;
  for (int64_t row = 0; row < width; ++row) {
    std::copy_n(next, width - row, factor.data() + row * (width + 1));
    next += width - row;
    target[row] = *next++;
  }
  return checked_term(packed.subspan(kPackedHeader, width), [&] {
    return make_term(std::move(latents), Array({width, width}, std::move(factor)), Array({width}, std::move(target)),
                     packed[2]);
  });
}

}  // namespace

std::string save_term(const Term& term) {
  std::string text = variables_text(term.latents);
  const size_t text_bytes = text.size();
  text.resize(round_up(std::ssize(text), kWord));
  const size_t numbers = 1 + term.width() + term.rows() + term.factor.size();
  const size_t total = kHeaderBytes + text.size() + (numbers + 1) * kWord;
  std::string bytes(kMagic);
  bytes.reserve(total);
  for (const uint64_t word :
       {kVersion, total, text_bytes, static_cast<uint64_t>(term.rows()), static_cast<uint64_t>(term.width())})
    append_word(bytes, word);
  bytes += text;
  for (const std::span<const double> part :
       std::initializer_list<std::span<const double>>{{&term.offset, 1}, term.column_norms, term.target, term.factor}) {
    for (const double number : part) append_word(bytes, std::bit_cast<uint64_t>(number));
  }
  append_word(bytes, checksum(bytes));
  return bytes;
}

Term load_term(std::string_view bytes) {
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size())))
    refuse_bytes("not_a_term", "do not start as a stored term does");
  if (bytes.size() >= 2 * kWord && word_at(bytes, kWord) > kVersion) {
    refuse_bytes("newer_version",
                 fmt::format("are of format version {}; this library reads up to {}", word_at(bytes, kWord), kVersion));
  }
  if (bytes.size() < kHeaderBytes + kWord || bytes.size() < word_at(bytes, 2 * kWord))
    refuse_bytes("truncated", "end before the term does");
  if (bytes.size() > word_at(bytes, 2 * kWord)) refuse_bytes("corrupt", "go on after the term's end");
  const size_t end = bytes.size() - kWord;
  if (word_at(bytes, kWord) == 0 || word_at(bytes, end) != checksum(bytes.substr(0, end)))
    refuse_bytes("corrupt", "do not match their checksum");
  const uint64_t text_bytes = word_at(bytes, 3 * kWord);
  const uint64_t rows = word_at(bytes, 4 * kWord);
  const uint64_t width = word_at(bytes, 5 * kWord);
  const bool countable =
      text_bytes <= end && rows <= kMaxElements && width <= kMaxElements && rows * width <= kMaxElements;
  const size_t first = countable ? kHeaderBytes + round_up(static_cast<int64_t>(text_bytes), kWord) : 0;
  if (!countable || first + (1 + width + rows + rows * width) * kWord != end)
    refuse_bytes("corrupt", "have sizes that do not add up");
  std::vector<double> numbers;
  for (size_t at = first; at < end; at += kWord) numbers.push_back(std::bit_cast<double>(word_at(bytes, at)));
  const std::span<const double> all = numbers;
  return checked_term(all.subspan(1, width), [&] {
    std::vector<Variable> latents = parse_variables(bytes.substr(kHeaderBytes, text_bytes));
    const Shape shape{static_cast<int64_t>(rows), static_cast<int64_t>(width)};
    if (total_size(latents) != shape[1]) refuse(Status::kBadBytes, "", "", "the latents do not have its width");
    return make_term(std::move(latents), Array(shape, all.subspan(1 + width + rows)),
                     Array({shape[0]}, all.subspan(1 + width, rows)), all[0]);
  });
}

int64_t packed_size(int64_t width) { return kPackedHeader + width + width * (width + 3) / 2; }

std::vector<double> pack_term(const Term& term) {
  const Term square = marginalise(term, {});
  const int64_t width = square.width();
  std::vector<double> packed{static_cast<double>(width), signature(square.latents), square.offset};
  packed.insert(packed.end(), square.column_norms.begin(), square.column_norms.end());
  for (int64_t row = 0; row < width; ++row) {
    packed.insert(packed.end(), square.factor.begin() + row * (width + 1), square.factor.begin() + (row + 1) * width);
    packed.push_back(square.target[row]);
  }
  return packed;
}

Term unpack_term(std::vector<Variable> latents, std::span<const double> packed) {
  if (packed_width(packed) != total_size(latents) || packed[1] != signature(latents)) {
    refuse(Status::kStructureError, "shape", "", "the packed term is not over {}", variables_text(latents));
  }
  return unpacked(std::move(latents), packed);
}

void combine_packed(std::span<const double> addend, std::span<double> total) {
  const std::vector<Variable> columns{{"column", {packed_width(total)}}};
  if (packed_width(addend) != columns[0].shape[0] || addend[1] != total[1]) {
    refuse(Status::kStructureError, "shape", "", "the packed terms are over different latents");
  }
  std::vector<double> sum = pack_term(combine(unpacked(columns, addend), unpacked(columns, total)));
  sum[1] = total[1];
  std::ranges::copy(sum, total.begin());
}

}  // namespace bsm
