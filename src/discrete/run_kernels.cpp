// A run on scaled probabilities, with the states along the lanes. What underflows inside a step is negligible as long
// as every entry of the step's result is far from underflow. A step where one is not is taken again in logs.
#include <algorithm>
#include <cmath>

#include "discrete/table_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "discrete/run_kernels.cpp"
#include <hwy/foreach_target.h>

#include "linalg/block_product-inl.h"
#include "linalg/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

using Inputs = std::vector<TableRun::Input>;

constexpr double kSmallestExact = 1e-250;
// A message is scaled back to 1 when it leaves this range.
constexpr double kLow = 1e-100;
constexpr double kHigh = 1e20;
constexpr int64_t kStepsAhead = 8;

// kStates is the number of states where they fit one vector, and otherwise 0.
template <int64_t kStates>
class RunPass {
 public:
  RunPass(const TableRun& run, const TableSpaces& spaces, double* registers)
      : run_(run),
        spaces_(spaces),
        states_(run.states),
        padded_(round_up(run.states, kMaxLanes)),
        log_pairs_(registers),
        pairs_(log_pairs_ + states_ * padded_),
        transposed_(pairs_ + states_ * padded_),
        outer_(transposed_ + states_ * padded_),
        direct_(outer_ + states_ * padded_),
        carry_(direct_ + states_ * padded_),
        scratch_(carry_ + padded_),
        chunk_(scratch_ + 2 * padded_) {}

  void forward(RunMemory& memory, double* message) {
    std::fill_n(carry_, padded_, 1.0);
    int64_t step = 0;
    for (const TableRun::Segment& segment : run_.segments) {
      const int64_t chunk = shares_pairs(segment) ? kChunkSteps : 1;
      for (int64_t at = 0; at < segment.length; at += chunk) {
        const int64_t count = std::min(chunk, segment.length - at);
        load_pairs(segment, at);
        forward_chunk(segment, at, count, step + at, memory);
      }
      step += segment.length;
    }
    for (int64_t j = 0; j < states(); ++j) message[j] = (carry_in_logs_ ? carry_[j] : std::log(carry_[j])) + log_scale_;
  }

  void backward(const RunMemory& memory, const double* seeds, const PivotPosteriors& posteriors) {
    std::fill_n(outer_, 2 * states_ * padded_ + padded_, 0.0);
    std::copy_n(seeds, states(), carry_);
    int64_t end = run_.length;
    for (auto segment = run_.segments.rbegin(); segment != run_.segments.rend(); end -= segment++->length) {
      const int64_t chunk = shares_pairs(*segment) ? segment->length : 1;
      for (int64_t at = segment->length - chunk; at >= 0; at -= chunk) {
        if (!has_pairs(*segment, at)) flush_pairs();
        load_pairs(*segment, at);
        backward_chunk(*segment, at, chunk, end - segment->length + at, memory, posteriors);
      }
    }
    flush_pairs();
  }

 private:
  HWY_INLINE int64_t states() const { return kStates > 0 ? kStates : states_; }
  static bool shares_pairs(const TableRun::Segment& segment) {
    return std::ranges::count(segment.pairs, 0, &TableRun::Input::advance) == std::ssize(segment.pairs);
  }
  static int64_t first_at(const TableRun::Input& input, int64_t at) { return input.first + at * input.advance; }

  bool has_pairs(const TableRun::Segment& segment, int64_t at) const {
    return loaded_ != nullptr &&
           std::ranges::equal(*loaded_, segment.pairs, [&](const TableRun::Input& ours, const TableRun::Input& theirs) {
             return ours.space == theirs.space && first_at(ours, loaded_at_) == first_at(theirs, at) &&
                    ours.pivot_stride == theirs.pivot_stride && ours.next_stride == theirs.next_stride;
           });
  }

  // Calls visit(the input's port, an entry's place there, its place in our padded matrices).
  template <class Visit>
  void each_pair_entry(Visit visit) const {
    for (const TableRun::Input& input : *loaded_) {
      for (int64_t i = 0; i < states(); ++i) {
        for (int64_t j = 0; j < states(); ++j)
          visit(spaces_[input.space], first_at(input, loaded_at_) + i * input.pivot_stride + j * input.next_stride,
                i * padded_ + j);
      }
    }
  }

  void load_pairs(const TableRun::Segment& segment, int64_t at) {
    if (has_pairs(segment, at)) return;
    loaded_ = &segment.pairs;
    loaded_at_ = at;
    for (int64_t i = 0; i < states(); ++i)
      std::fill(std::fill_n(log_pairs_ + i * padded_, states(), 0.0), log_pairs_ + (i + 1) * padded_, -kInfinity);
    each_pair_entry([&](const Port& port, int64_t theirs, int64_t ours) { log_pairs_[ours] += port.value[theirs]; });
    pair_peak_ = finite_peak(log_pairs_, states() * padded_);
    each_vector(states() * padded_,
                [&](int64_t i) HWY_ATTR { store(vector_exp(load(log_pairs_ + i) - splat(pair_peak_)), pairs_ + i); });
    for (int64_t j = 0; j < states(); ++j) {
      for (int64_t i = 0; i < padded_; ++i) transposed_[j * padded_ + i] = i < states() ? pairs_[i * padded_ + j] : 0;
    }
  }

  void flush_pairs() {
    if (loaded_ == nullptr) return;
    each_pair_entry([&](const Port& port, int64_t theirs, int64_t ours) {
      if (port.adjoint != nullptr) port.adjoint[theirs] += pairs_[ours] * outer_[ours] + direct_[ours];
    });
    std::fill_n(outer_, 2 * states_ * padded_, 0.0);
  }

  static HWY_INLINE double finite_peak(const double* logs, int64_t count) {
    double peak = logs[0];
    for (int64_t i = 1; i < count; ++i) peak = std::max(peak, logs[i]);
    return peak == -kInfinity ? 0 : peak;
  }

  HWY_INLINE void add_singles(const TableRun::Segment& segment, int64_t at, int64_t count,
                              double* HWY_RESTRICT logs) const {
    if (segment.singles.empty()) std::fill_n(logs, count * states(), 0.0);
    for (size_t number = 0; number < segment.singles.size(); ++number) {
      const TableRun::Input input = segment.singles[number];
      const double* from = spaces_[input.space].value + first_at(input, at);
      const bool first = number == 0;
      for (int64_t t = 0; t < count; ++t, from += input.advance) {
        for (int64_t i = 0; i < states(); ++i)
          logs[t * states() + i] = (first ? 0 : logs[t * states() + i]) + from[i * input.pivot_stride];
      }
    }
  }

  // Numbers by state. Each step waits for the one before, so where they fit a register they are read from one.
  struct StateVector {
    static constexpr bool kHeld = kStates > 0 && kStates <= kLanes;

    HWY_INLINE void set(int64_t first, Vec lanes) { store(held = lanes, numbers + first); }
    HWY_INLINE void reload() { held = load(numbers); }
    HWY_INLINE Vec from(int64_t first) const { return kHeld ? held : load(numbers + first); }
    HWY_INLINE Vec repeated(int64_t state) const {
      if (!kHeld) return splat(numbers[state]);
      return hn::TableLookupLanes(held, hn::IndicesFromVec(Tag(), hn::Set(hn::RebindToSigned<Tag>(), state)));
    }

    double* numbers;
    Vec held = load(numbers);
  };

  // out = the sum over i of factors[i] * matrix[i, :], given to visit(first lane, vector).
  template <class Visit>
  HWY_INLINE void times_matrix(const StateVector& factors, const double* matrix, Visit visit) const {
    const int64_t count = states();
    const int64_t padded = kStates > 0 ? kMaxLanes : padded_;
    each_vector(count, [&](int64_t j) HWY_ATTR {
      Vec even = factors.repeated(0) * load(matrix + j);
      Vec odd = count > 1 ? factors.repeated(1) * load(matrix + padded + j) : zeros();
      int64_t i = 2;
#pragma GCC unroll 4
      for (; i + 1 < count; i += 2) {
        even = hn::MulAdd(factors.repeated(i), load(matrix + i * padded + j), even);
        odd = hn::MulAdd(factors.repeated(i + 1), load(matrix + (i + 1) * padded + j), odd);
      }
      if (i < count) even = hn::MulAdd(factors.repeated(i), load(matrix + i * padded + j), even);
      visit(j, even + odd);
    });
  }

  HWY_INLINE void forward_chunk(const TableRun::Segment& segment, int64_t at, int64_t count, int64_t step,
                                RunMemory& memory) {
    const int64_t k = states();
    double* const likelihoods = chunk_;
    double* const peaks = likelihoods + kChunkSteps * k + kMaxLanes;
    add_singles(segment, at, count, likelihoods);
    double log_scale = 0;
    for (int64_t t = 0; t < count; ++t) {
      const double peak = peaks[t] = finite_peak(likelihoods + t * k, k);
      for (int64_t i = 0; i < k; ++i) likelihoods[t * k + i] -= peak;
      log_scale += peak;
    }
    each_padded(likelihoods, count * k, zeros(),
                [=](int64_t i, Vec logs) HWY_ATTR { store(exp_in_range(logs), likelihoods + i); });
    log_scale_ += log_scale + static_cast<double>(count) * pair_peak_;

    StateVector carry{carry_};
    StateVector weights{scratch_};
    double* const came_in = scratch_ + padded_;
    const double* const pairs = pairs_;
    double* const kept_weights = memory.weights.data() + step * k;
    double* const kept_sums = memory.sums.data() + step * k;
    uint8_t* const in_logs = memory.in_logs.data() + step;
    std::fill_n(in_logs, count, 0);
    for (int64_t t = 0; t < count; ++t) {
      bool in_range = !carry_in_logs_;
      if (HWY_LIKELY(in_range)) {
        each_vector(k, [&](int64_t i) HWY_ATTR {
          const Vec weight = carry.from(i) * load(likelihoods + t * k + i);
          weights.set(i, weight);
          store(weight, kept_weights + t * k + i);
          store(carry.from(i), came_in + i);
        });
        times_matrix(weights, pairs, [&](int64_t j, Vec sum) HWY_ATTR {
          carry.set(j, sum);
          store(sum, kept_sums + t * k + j);
          in_range = in_range && hn::AllFalse(Tag(), hn::AndNot(hn::And(sum > splat(kLow), sum < splat(kHigh)),
                                                                first_lanes(std::min(k - j, kLanes))));
        });
      }
      if (HWY_LIKELY(in_range)) continue;
      in_logs[t] = carry_in_logs_ || !rescale();
      if (in_logs[t] != 0) step_in_logs(segment, at + t, peaks[t], kept_weights + t * k, kept_sums + t * k);
      carry.reload();
    }
  }

  // False, with the message that came in put back, if the one going out has lost digits.
  HWY_NOINLINE bool rescale() {
    if (!std::all_of(carry_, carry_ + states(), [](double sum) { return sum >= kSmallestExact; })) {
      std::copy_n(scratch_ + padded_, states(), carry_);
      return false;
    }
    const double largest = *std::max_element(carry_, carry_ + states());
    for (int64_t j = 0; j < states(); ++j) carry_[j] /= largest;
    log_scale_ += std::log(largest);
    return true;
  }

  // The step's peaks are in log_scale_ already.
  HWY_NOINLINE void step_in_logs(const TableRun::Segment& segment, int64_t at, double peak, double* log_weights,
                                 double* log_sums) {
    add_singles(segment, at, 1, log_weights);
    for (int64_t i = 0; i < states(); ++i) log_weights[i] += (carry_in_logs_ ? carry_[i] : std::log(carry_[i])) - peak;
    each_vector(states(), [&](int64_t j) HWY_ATTR {
      const auto joint = [&](int64_t i) HWY_ATTR { return splat(log_weights[i]) + load(log_pairs_ + i * padded_ + j); };
      Vec top = joint(0);
      for (int64_t i = 1; i < states(); ++i) top = hn::Max(top, joint(i));
      const auto impossible = top == splat(-kInfinity);
      top = hn::IfThenZeroElse(impossible, top);
      Vec sum = zeros();
      for (int64_t i = 0; i < states(); ++i) sum += vector_exp(joint(i) - top);
      const auto empty = sum == zeros();
      store(hn::IfThenElse(empty, splat(-kInfinity), vector_log(hn::IfThenElse(empty, splat(1), sum)) + top),
            log_sums + j);
    });
    const double top = finite_peak(log_sums, states());
    log_scale_ += top - pair_peak_;
    carry_in_logs_ = !std::all_of(log_sums, log_sums + states(), [&](double sum) {
      return sum - top > std::log(kSmallestExact) || sum == -kInfinity;
    });
    for (int64_t j = 0; j < states(); ++j) carry_[j] = carry_in_logs_ ? log_sums[j] - top : std::exp(log_sums[j] - top);
  }

  // The carry is the posterior of the step's separator, and becomes that of its pivot.
  HWY_INLINE void backward_chunk(const TableRun::Segment& segment, int64_t at, int64_t count, int64_t step,
                                 const RunMemory& memory, const PivotPosteriors& posteriors) {
    const int64_t k = states();
    const int64_t padded = kStates > 0 ? kMaxLanes : padded_;
    StateVector carry{carry_};
    const double* const transposed = transposed_;
    const double* const kept_weights = memory.weights.data() + step * k;
    const double* const kept_sums = memory.sums.data() + step * k;
    const uint8_t* const in_logs = memory.in_logs.data() + step;
    double* const done = chunk_;
    double* const kept_ratios = done + kChunkSteps * padded;
    for (int64_t end = count; end > 0; end -= kChunkSteps) {
      const int64_t begin = std::max<int64_t>(end - kChunkSteps, 0);
      int64_t counted_from = end;
      const auto count_pairs_from = [&](int64_t first) HWY_ATTR {
        add_outer_products(kept_weights + first * k, kept_ratios + (first - begin) * padded, counted_from - first);
      };
      for (int64_t t = end - 1; t >= begin; --t) {
        const double* const weights = kept_weights + t * k;
        // The processor does not foresee a walk that goes back by steps and forward within each.
        for (int64_t i = 0; kStates == 0 && t >= kStepsAhead && i < k; i += kMaxLanes) {
          __builtin_prefetch(weights - kStepsAhead * k + i);
          __builtin_prefetch(kept_sums + (t - kStepsAhead) * k + i);
        }
        if (HWY_UNLIKELY(in_logs[t] != 0)) {
          count_pairs_from(t + 1);
          counted_from = t;
          back_in_logs(weights, kept_sums + t * k);
          carry.reload();
        } else {
          StateVector ratios{kept_ratios + (t - begin) * padded, zeros()};
          each_padded(kept_sums + t * k, k, splat(1),
                      [&](int64_t j, Vec sum) HWY_ATTR { ratios.set(j, carry.from(j) * (splat(1) / sum)); });
          times_matrix(ratios, transposed, [&](int64_t i, Vec sum) HWY_ATTR {
            carry.set(i, hn::IfThenElseZero(first_lanes(std::min(k - i, kLanes)), sum * load(weights + i)));
          });
        }
        each_vector(k, [&](int64_t i) HWY_ATTR { store(carry.from(i), done + (t - begin) * padded + i); });
      }
      count_pairs_from(begin);
      spread_posteriors(segment, at + begin, end - begin, step + begin, done, posteriors);
    }
  }

  // For many steps at once, so that the sums stay in registers.
  HWY_NOINLINE void add_outer_products(const double* weights, const double* ratios, int64_t steps) const {
    for (int64_t first = 0; first < states() && steps > 0; first += kLanes) {
      each_vector(states(), [&](int64_t j) HWY_ATTR {
        Block<1> sums;
        sums.clear();
        sums.add_product(weights + first, 1, states(), ratios + j, padded_, steps);
        sums.each([&](Vec& sum, int64_t i, int64_t) HWY_ATTR {
          double* const to = outer_ + (first + i) * padded_ + j;
          if (first + i < states()) store(load(to) + sum, to);
        });
      });
    }
  }

  HWY_INLINE void spread_posteriors(const TableRun::Segment& segment, int64_t at, int64_t count, int64_t step,
                                    const double* HWY_RESTRICT done, const PivotPosteriors& posteriors) const {
    const int64_t padded = kStates > 0 ? kMaxLanes : padded_;
    for (const TableRun::Input input : segment.singles) {
      double* const adjoint = spaces_[input.space].adjoint;
      for (int64_t i = 0; adjoint != nullptr && i < states(); ++i) {
        double* const to = adjoint + first_at(input, at) + i * input.pivot_stride;
        for (int64_t t = 0; t < count; ++t) to[t * input.advance] += done[t * padded + i];
      }
    }
    for (int64_t t = 0; posteriors.out != nullptr && t < count; ++t) {
      std::copy_n(done + t * padded, states(), posteriors.out + posteriors.firsts[run_.first_step + step + t]);
    }
  }

  HWY_NOINLINE void back_in_logs(const double* log_weights, const double* log_sums) {
    for (int64_t i = 0; i < states(); ++i) {
      Vec total = zeros();
      each_padded(log_sums, states(), zeros(), [&](int64_t j, Vec log_sum) HWY_ATTR {
        const Vec reference = hn::IfThenZeroElse(log_sum == splat(-kInfinity), log_sum);
        const Vec joint =
            vector_exp(splat(log_weights[i]) + load(log_pairs_ + i * padded_ + j) - reference) * load(carry_ + j);
        store(load(direct_ + i * padded_ + j) + joint, direct_ + i * padded_ + j);
        total += joint;
      });
      scratch_[i] = lane_sum(total);
    }
    std::copy_n(scratch_, states(), carry_);
  }

  const TableRun& run_;
  const TableSpaces& spaces_;
  const int64_t states_;
  const int64_t padded_;
  // Matrices of the pivot's state by the next one's.
  double* const log_pairs_;
  double* const pairs_;
  double* const transposed_;
  double* const outer_;   // the pairs' posterior, over `pairs_`
  double* const direct_;  // the pairs' posterior from steps in logs
  double* const carry_;
  double* const scratch_;
  double* const chunk_;
  const Inputs* loaded_ = nullptr;
  int64_t loaded_at_ = 0;
  double pair_peak_ = 0;
  double log_scale_ = 0;
  bool carry_in_logs_ = false;
};

template <class Work>
HWY_INLINE void with_states(int64_t states, Work work) {
  if (states == 2) return work(std::integral_constant<int64_t, 2>());
  if (states == 3) return work(std::integral_constant<int64_t, 3>());
  if (states == 4) return work(std::integral_constant<int64_t, 4>());
  work(std::integral_constant<int64_t, 0>());
}

void sum_run(const TableRun& run, const TableSpaces& spaces, RunMemory& memory, double* messages, double* registers) {
  with_states(run.states, [&](auto fixed) HWY_ATTR {
    RunPass<fixed>(run, spaces, registers).forward(memory, messages + run.first_message);
  });
}

void pull_back_run(const TableRun& run, const TableSpaces& spaces, const RunMemory& memory, double* registers,
                   const PivotPosteriors& posteriors) {
  with_states(run.states, [&](auto fixed) HWY_ATTR {
    RunPass<fixed>(run, spaces, registers).backward(memory, spaces.messages.adjoint + run.first_message, posteriors);
  });
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(sum_run);
HWY_EXPORT(pull_back_run);

RunMemory::RunMemory(const TableRun& run)
    : weights(int64_t{run.length} * run.states), sums(weights.size()), in_logs(run.length) {}

void sum_run(const TableRun& run, const TableSpaces& spaces, RunMemory& memory, double* messages, double* registers) {
  HWY_DYNAMIC_DISPATCH(sum_run)(run, spaces, memory, messages, registers);
}

void pull_back_run(const TableRun& run, const TableSpaces& spaces, const RunMemory& memory, double* registers,
                   const PivotPosteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(pull_back_run)(run, spaces, memory, registers, posteriors);
}

}  // namespace bsm
#endif
