#include <algorithm>
#include <cmath>

#include "collapse/collapse.h"
#include "logspace/linearity.h"
#include "logspace/log_space.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

struct bsm_block : Handle<LinearBlock, 6> {};

namespace {

// The arguments that the four checking calls share.
struct CheckArguments {
  const bsm_graph* graph;
  const char* names;
  const bsm_values* at;
  const bsm_values* const* points;
  int64_t point_count;
  const double* scales;
  int64_t scale_count;
  double rtol;
  int64_t seed;
  bool in_log_space;

  LinearityRequest request() const {
    LinearityRequest made{.block = names_in(names, "names"),
                          .at = at != nullptr ? &use(at, "at") : nullptr,
                          .seed = seed,
                          .in_log_space = in_log_space};
    if (size_in(point_count, "point_count") > 0) result(points, "points");
    for (const bsm_values* point : std::span(points, point_count)) made.points.push_back(&use(point, "points"));
    for (const double scale : numbers_in(scales, scale_count, "scales")) {
      if (!(made.scales.emplace_back(scale) > 0 && std::isfinite(scale)))
        bad_argument("scales", "must be positive and finite");
    }
    if (!(rtol >= 0)) bad_argument("rtol", "must not be negative");
    if (rtol > 0) made.rtol = rtol;
    return made;
  }

  GraphPtr graph_in(const Context& state, const LinearityRequest& request) const {
    find_latents(*use(graph, "graph"), request.block);
    return in_log_space ? log_space(graph->content, {}, state.memory()) : graph->content;
  }
};

bsm_status check(bsm_context* context, const CheckArguments& arguments, double* departures, int64_t capacity,
                 int64_t* count) {
  return guarded(context, [&](Context& state) {
    const LinearityRequest request = arguments.request();
    const std::vector<double> found = check_linearity(*arguments.graph_in(state, request), request, state.memory());
    if (count != nullptr) *count = std::ssize(found);
    if (departures != nullptr || capacity != 0) numbers_out(found, departures, capacity, "departures");
  });
}

bsm_status export_block(bsm_context* context, const CheckArguments& arguments, const char* nuts_names, bsm_graph** used,
                        bsm_block** out) {
  if (used != nullptr) *used = nullptr;
  std::unique_ptr<bsm_graph> handle;
  const bsm_status status = created(context, out, [&](Context& state) {
    const LinearityRequest request = arguments.request();
    handle.reset(new bsm_graph{{.content = arguments.graph_in(state, request)}});
    if (nuts_names != nullptr) require_witness(*handle->content, request.block, names_in(nuts_names, "nuts_names"));
    return linear_operator(*handle->content, request, state.memory());
  });
  if (status == BSM_OK && used != nullptr) *used = handle.release();
  return status;
}

bsm_status apply(bsm_context* context, bsm_block* block, LinearBlock::Operator which, const double* vector,
                 int64_t size, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) {
    LinearBlock& model = use(block, "block");
    const auto in =
        exactly_in(vector, size, which == LinearBlock::Operator::kDesign ? model.width() : model.rows(), "vector");
    model.apply(
        which, in.data(),
        buffer_out(out, capacity, which == LinearBlock::Operator::kAdjoint ? model.width() : model.rows()).data());
  });
}

}  // namespace

bsm_status bsm_default_scales(bsm_context* context, int32_t in_log_space, double* out, int64_t capacity,
                              int64_t* count) {
  return guarded(context, [&](Context&) {
    const auto scales = flag_in(in_log_space, "in_log_space") ? std::span<const double>(kLogDefaultScales)
                                                              : std::span<const double>(kDefaultScales);
    result(count, "count") = std::ssize(scales);
    if (out != nullptr || capacity != 0) numbers_out(scales, out, capacity);
  });
}

bsm_status bsm_check_linearity(bsm_context* context, const bsm_graph* graph, const char* names, const bsm_values* at,
                               const bsm_values* const* points, int64_t point_count, const double* scales,
                               int64_t scale_count, double rtol, int64_t seed, double* departures, int64_t capacity,
                               int64_t* count) {
  return check(context, {graph, names, at, points, point_count, scales, scale_count, rtol, seed, false}, departures,
               capacity, count);
}

bsm_status bsm_check_log_linearity(bsm_context* context, const bsm_graph* graph, const char* names,
                                   const bsm_values* at, const bsm_values* const* points, int64_t point_count,
                                   const double* scales, int64_t scale_count, double rtol, int64_t seed,
                                   double* departures, int64_t capacity, int64_t* count) {
  return check(context, {graph, names, at, points, point_count, scales, scale_count, rtol, seed, true}, departures,
               capacity, count);
}

bsm_status bsm_linear_operator(bsm_context* context, const bsm_graph* graph, const char* names, const bsm_values* at,
                               const char* nuts_names, const bsm_values* const* points, int64_t point_count,
                               const double* scales, int64_t scale_count, double rtol, int64_t seed, bsm_block** out) {
  return export_block(context, {graph, names, at, points, point_count, scales, scale_count, rtol, seed, false},
                      nuts_names, nullptr, out);
}

bsm_status bsm_log_linear_operator(bsm_context* context, const bsm_graph* graph, const char* names,
                                   const bsm_values* at, const char* nuts_names, const bsm_values* const* points,
                                   int64_t point_count, const double* scales, int64_t scale_count, double rtol,
                                   int64_t seed, bsm_graph** log_graph, bsm_block** out) {
  return export_block(context, {graph, names, at, points, point_count, scales, scale_count, rtol, seed, true},
                      nuts_names, log_graph, out);
}

void bsm_block_destroy(bsm_block* block) { destroy(block); }

bsm_status bsm_block_size(bsm_context* context, const bsm_block* block, int64_t* rows, int64_t* width) {
  return guarded(context, [&](Context&) {
    result(rows, "rows") = use(block, "block").rows();
    result(width, "width") = block->content.width();
  });
}

bsm_status bsm_block_latents(bsm_context* context, const bsm_block* block, char* text, int64_t capacity,
                             int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(variables_text(use(block, "block").latents()), text, capacity, length); });
}

bsm_status bsm_block_row_nodes(bsm_context* context, const bsm_block* block, char* text, int64_t capacity,
                               int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(variables_text(use(block, "block").row_nodes()), text, capacity, length); });
}

bsm_status bsm_block_offset(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(block, "block").offset(), out, capacity); });
}

bsm_status bsm_block_data(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(block, "block").data(), out, capacity); });
}

bsm_status bsm_block_precision(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(block, "block").precision(), out, capacity); });
}

bsm_status bsm_block_prior(bsm_context* context, bsm_block* block, double* mean, int64_t mean_capacity, double* scale,
                           int64_t scale_capacity) {
  return guarded(context, [&](Context&) {
    const LinearBlock& model = use(block, "block");
    const PriorMoments prior = prior_moments(model.analysis(), model.point(), kInfinity);
    numbers_out(prior.mean, mean, mean_capacity, "mean");
    numbers_out(prior.deviation, scale, scale_capacity, "scale");
  });
}

bsm_status bsm_block_design(bsm_context* context, bsm_block* block, double* out, int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context&) {
    LinearBlock& model = use(block, "block");
    buffer_out(out, capacity, element_count({model.rows(), model.width()}));
    array_out(model.design(), out, capacity, layout);
  });
}

bsm_status bsm_block_apply(bsm_context* context, bsm_block* block, const double* vector, int64_t size, double* out,
                           int64_t capacity) {
  return apply(context, block, LinearBlock::Operator::kDesign, vector, size, out, capacity);
}

bsm_status bsm_block_apply_adjoint(bsm_context* context, bsm_block* block, const double* vector, int64_t size,
                                   double* out, int64_t capacity) {
  return apply(context, block, LinearBlock::Operator::kAdjoint, vector, size, out, capacity);
}

bsm_status bsm_block_apply_precision(bsm_context* context, bsm_block* block, const double* vector, int64_t size,
                                     double* out, int64_t capacity) {
  return apply(context, block, LinearBlock::Operator::kPrecision, vector, size, out, capacity);
}

bsm_status bsm_block_mean(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) {
    double* const to = buffer_out(out, capacity, use(block, "block").width()).data();
    block->content.posterior().mean(to);
  });
}

bsm_status bsm_block_variances(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) {
    double* const to = buffer_out(out, capacity, use(block, "block").width()).data();
    block->content.posterior().variances(to);
  });
}

bsm_status bsm_block_covariance(bsm_context* context, bsm_block* block, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) {
    const int64_t width = use(block, "block").width();
    double* const to = buffer_out(out, capacity, element_count({width, width})).data();
    block->content.posterior().covariance(to);
  });
}

bsm_status bsm_block_draws(bsm_context* context, bsm_block* block, int64_t seed, int64_t count, double* out,
                           int64_t capacity) {
  return guarded(context, [&](Context&) {
    const int64_t width = use(block, "block").width();
    double* const to = buffer_out(out, capacity, element_count({size_in(count, "count"), width})).data();
    Random random(seed);
    for (int64_t draw = 0; draw < count; ++draw) block->content.posterior().draw(random, to + draw * width);
  });
}

bsm_status bsm_block_compress(bsm_context* context, bsm_block* block, int32_t with_priors, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context&) { return use(block, "block").term(flag_in(with_priors, "with_priors")); });
}
