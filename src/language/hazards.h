// Bad indices and NaN in the data are harmless behind a mask or in a branch that is never taken. They are noted as they
// are met, and refused only where they reach a density.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "expr/pool.h"
#include "support/text.h"

namespace bsm {

class Hazards {
 public:
  // The negative index that stands for this bad one in a gather.
  int32_t note_bad_index(double index, int64_t size, std::string_view expression);
  void note_data(Expr data, const std::string& name);

  void refuse_bad_indices(const Exprs& roots);
  void refuse_nan(const Exprs& roots);

 private:
  void trace(Pool& pool);

  std::map<std::tuple<uint64_t, int64_t, const char*>, int32_t> codes_;
  std::vector<std::tuple<double, int64_t, std::string_view>> bad_indices_;
  std::unordered_map<Id, std::string> data_with_nan_;
  // For each expression, whether one of them lies behind it.
  std::vector<bool> reads_bad_index_;
  std::vector<bool> reads_nan_;
};

}  // namespace bsm
