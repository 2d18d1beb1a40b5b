#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

namespace {

Shape shape_in(int32_t rank, const int64_t* sizes) {
  check_rank(size_in(rank, "rank"));
  if (rank > 0) result(sizes, "shape");
  Shape shape;
  for (const int64_t size : std::span(sizes, rank)) shape.push_back(size_in(size, "shape"));
  return shape;
}

void set(bsm_values* values, const char* name, Array array) {
  std::string key = name_in(name);
  if (key.empty()) bad_argument("name", "is empty");
  use(values, "values").insert_or_assign(std::move(key), std::move(array));
}

const Array& find(const bsm_values* values, const char* name) {
  const Values& all = use(values, "values");
  const std::string key = name_in(name);
  const auto found = all.find(key);
  if (found != all.end()) return found->second;
  refuse(Status::kGraphError, "missing_value", key, "there is no value called '{}'{}", key,
         suggestion(key, names_of(all)));
}

Array integers_in(const Context& state, const int32_t* data, const Shape& shape, int32_t layout, int32_t base) {
  const int64_t size = element_count(shape);
  if (size > 0) result(data, "data");
  state.memory().require_doubles(2 * static_cast<double>(size), "data");
  std::vector<double> numbers(data, data + size);
  for (double& number : numbers) number -= base;
  return array_in(state, numbers.data(), shape, layout_in(layout), "data");
}

}  // namespace

bsm_status bsm_values_create(bsm_context* context, bsm_values** out) {
  return created(context, out, [](Context&) { return Values(); });
}

void bsm_values_destroy(bsm_values* values) { destroy(values); }

bsm_status bsm_values_set(bsm_context* context, bsm_values* values, const char* name, const double* data, int32_t rank,
                          const int64_t* shape, int32_t layout) {
  return guarded(context, [&](Context& state) {
    set(values, name, array_in(state, data, shape_in(rank, shape), layout_in(layout), "data"));
  });
}

bsm_status bsm_values_set_scalar(bsm_context* context, bsm_values* values, const char* name, double value) {
  return bsm_values_set(context, values, name, &value, 0, nullptr, BSM_ROW_MAJOR);
}

bsm_status bsm_values_set_vector(bsm_context* context, bsm_values* values, const char* name, const double* data,
                                 int64_t size) {
  return bsm_values_set(context, values, name, data, 1, &size, BSM_ROW_MAJOR);
}

bsm_status bsm_values_set_indices(bsm_context* context, bsm_values* values, const char* name, const int32_t* data,
                                  int32_t rank, const int64_t* shape, int32_t layout, int32_t base) {
  return guarded(context, [&](Context& state) {
    set(values, name, integers_in(state, data, shape_in(rank, shape), layout, flag_in(base, "base") ? 1 : 0));
  });
}

bsm_status bsm_values_set_counts(bsm_context* context, bsm_values* values, const char* name, const int32_t* data,
                                 int32_t rank, const int64_t* shape, int32_t layout) {
  return bsm_values_set_indices(context, values, name, data, rank, shape, layout, 0);
}

bsm_status bsm_values_get(bsm_context* context, const bsm_values* values, const char* name, double* out,
                          int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context&) { array_out(find(values, name), out, capacity, layout); });
}

bsm_status bsm_values_shape(bsm_context* context, const bsm_values* values, const char* name, int64_t* shape,
                            int64_t capacity, int32_t* rank) {
  return guarded(context, [&](Context&) { shape_out(find(values, name).shape(), shape, capacity, rank); });
}

bsm_status bsm_values_names(bsm_context* context, const bsm_values* values, char* text, int64_t capacity,
                            int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(join_names(names_of(use(values, "values"))), text, capacity, length); });
}
