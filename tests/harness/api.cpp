#include "harness/api.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace harness {
namespace {

template <class Function, class Handle>
Tensor empty_like(const Api& api, Function shape_of, const Handle& handle, const std::string& name) {
  Sizes shape(BSM_MAX_RANK);
  shape.resize(api.get<int32_t>(shape_of, handle, name.c_str(), shape.data(), BSM_MAX_RANK));
  return {shape, Numbers(std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()))};
}

template <class Generate>
Numbers generated(int64_t count, Generate generate) {
  Numbers numbers(count);
  std::ranges::generate(numbers, generate);
  return numbers;
}

}  // namespace

Api::Api() {
  bsm_context* context = nullptr;
  if (bsm_context_create(&context) != BSM_OK) throw std::bad_alloc();
  context_.handle.reset(context, bsm_context_destroy);
}

Values Api::values(const Data& data) const {
  Values result = make(bsm_values_destroy, bsm_values_create);
  for (const auto& [name, tensor] : data) {
    call(bsm_values_set, result, name.c_str(), tensor.numbers.data(), static_cast<int32_t>(tensor.shape.size()),
         tensor.shape.data(), BSM_ROW_MAJOR);
  }
  return result;
}

Tensor Api::read(const Values& values, const std::string& name) const {
  Tensor result = empty_like(*this, bsm_values_shape, values, name);
  call(bsm_values_get, values, name.c_str(), result.numbers.data(), std::ssize(result.numbers), BSM_ROW_MAJOR);
  return result;
}

Graph Api::graph(const std::string& model, const Data& data) const {
  return make(bsm_graph_destroy, bsm_graph_create, model.c_str(), values(data));
}

Graph Api::collapse(const Graph& graph, const std::string& block) const {
  return make(bsm_graph_destroy, bsm_collapse_graph, graph, block.c_str(), nullptr);
}

Graph Api::sum(const Graph& graph, int64_t budget) const {
  return make(bsm_graph_destroy, bsm_sum_discrete, graph, budget);
}

Term Api::term(const std::string& latents, const Numbers& factor, const Numbers& target, double offset) const {
  return make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_create, latents.c_str(), std::ssize(target), factor.data(),
              BSM_ROW_MAJOR, target.data(), offset);
}

Term Api::combine(const Term& first, const Term& second) const {
  return make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_combine, first, second);
}

Term Api::marginalise(const Term& term, const std::string& block) const {
  return make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_marginalise, term, block.c_str());
}

Owned<bsm_evaluator> Api::evaluator(const Graph& graph, int32_t space) const {
  return make(bsm_evaluator_destroy, bsm_evaluator_create, graph, space);
}

double Api::log_joint(const Graph& graph, const Data& at) const { return get(bsm_log_joint, graph, values(at)); }

double Api::log_prob(const Term& term, const Data& at) const { return get(bsm_sqrtinfo_log_prob, term, values(at)); }

Tensor Api::node(const Graph& graph, const std::string& name, const Data& at) const {
  Tensor result = empty_like(*this, bsm_graph_node_shape, graph, name);
  call(bsm_graph_node_value, graph, name.c_str(), values(at), result.numbers.data(), std::ssize(result.numbers),
       BSM_ROW_MAJOR);
  return result;
}

Evaluation Api::evaluate(bsm_evaluator* evaluator, const Numbers& theta) const {
  Evaluation result{0, Numbers(theta.size())};
  call(bsm_evaluator_log_density, evaluator, theta.data(), std::ssize(theta), &result.value, result.gradient.data());
  return result;
}

Numbers Draws::normals(int64_t count, double mean, double scale) {
  return generated(count, [&] { return mean + scale * normal(); });
}

Numbers Draws::uniforms(int64_t count, double low, double high) {
  return generated(count, [&] { return uniform(low, high); });
}

Numbers Draws::indices(int64_t count, int64_t end) {
  return generated(count, [&] { return static_cast<double>(below(end)); });
}

Numbers ramp(int64_t count, double first, double step) {
  return generated(count, [&, i = 0.0]() mutable { return first + step * i++; });
}

}  // namespace harness
