// The C ABI with ownership and exceptions, for the tests and the benchmarks.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "bayesmith/bayesmith.h"

namespace harness {

using Numbers = std::vector<double>;
using Sizes = std::vector<int64_t>;

struct Tensor {
  Tensor() = default;
  Tensor(double value) : numbers{value} {}  // NOLINT(google-explicit-constructor)
  Tensor(Numbers vector)
      : shape{std::ssize(vector)}, numbers(std::move(vector)) {}  // NOLINT(google-explicit-constructor)
  Tensor(Sizes sizes, Numbers row_major) : shape(std::move(sizes)), numbers(std::move(row_major)) {}

  Sizes shape;
  Numbers numbers;
};
using Data = std::map<std::string, Tensor>;

struct Refusal : std::runtime_error {
  Refusal(bsm_status code, const bsm_context* context)
      : std::runtime_error(bsm_context_message(context)),
        status(code),
        reason(bsm_context_reason(context)),
        node(bsm_context_node(context)) {}
  bsm_status status;
  std::string reason;
  std::string node;
};

// Converts to the raw handle, so that it can be passed to any call.
template <class H>
struct Owned {
  operator H*() const { return handle.get(); }  // NOLINT(google-explicit-constructor)
  std::shared_ptr<H> handle;
};
using Graph = Owned<bsm_graph>;
using Values = Owned<bsm_values>;
using Term = Owned<bsm_sqrtinfo>;

struct Evaluation {
  double value = 0;
  Numbers gradient;
};

class Api {
 public:
  Api();
  bsm_context* context() const { return context_; }

  template <class Function, class... Arguments>
  void call(Function function, const Arguments&... arguments) const {
    if (const bsm_status status = function(context_, arguments...)) throw Refusal(status, context_);
  }
  // The last argument is the result.
  template <class T = double, class Function, class... Arguments>
  T get(Function function, const Arguments&... arguments) const {
    T result{};
    call(function, arguments..., &result);
    return result;
  }
  template <class H, class Function, class... Arguments>
  Owned<H> make(void (*destroy)(H*), Function function, const Arguments&... arguments) const {
    return {std::shared_ptr<H>(get<H*>(function, arguments...), destroy)};
  }
  // The last arguments are a buffer and its capacity.
  template <class Function, class... Arguments>
  Numbers numbers(int64_t size, Function function, const Arguments&... arguments) const {
    Numbers result(size);
    call(function, arguments..., result.data(), size);
    return result;
  }
  template <class Function, class... Arguments>
  std::string text(Function function, const Arguments&... arguments) const {
    std::string result(get<int64_t>(function, arguments..., nullptr, 0), ' ');
    call(function, arguments..., result.data(), std::ssize(result) + 1, nullptr);
    return result;
  }

  Values values(const Data& data = {}) const;
  Tensor read(const Values& values, const std::string& name) const;
  Graph graph(const std::string& model, const Data& data = {}) const;
  Graph collapse(const Graph& graph, const std::string& block) const;
  Graph sum(const Graph& graph, int64_t budget = 65536) const;
  Term term(const std::string& latents, const Numbers& factor, const Numbers& target, double offset = 0) const;
  Term combine(const Term& first, const Term& second) const;
  Term marginalise(const Term& term, const std::string& block) const;
  Owned<bsm_evaluator> evaluator(const Graph& graph, int32_t space = BSM_NATURAL_SPACE) const;

  double log_joint(const Graph& graph, const Data& at = {}) const;
  double log_prob(const Term& term, const Data& at = {}) const;
  Tensor node(const Graph& graph, const std::string& name, const Data& at = {}) const;
  Evaluation evaluate(bsm_evaluator* evaluator, const Numbers& theta) const;

 private:
  Owned<bsm_context> context_;
};

// Seeded data.
class Draws {
 public:
  explicit Draws(uint64_t seed) : engine_(seed) {}
  double normal() { return std::normal_distribution<double>()(engine_); }
  double uniform(double low, double high) { return std::uniform_real_distribution<double>(low, high)(engine_); }
  int64_t below(int64_t end) { return static_cast<int64_t>(engine_() % end); }
  Numbers normals(int64_t count, double mean = 0, double scale = 1);
  Numbers uniforms(int64_t count, double low, double high);
  Numbers indices(int64_t count, int64_t end);
  Tensor matrix(int64_t rows, int64_t columns) { return {{rows, columns}, normals(rows * columns)}; }

 private:
  std::mt19937_64 engine_;
};

// first, first + step, ...
Numbers ramp(int64_t count, double first = 0, double step = 1);

}  // namespace harness
