#include <algorithm>

#include "shim.h"
#include "sqrtinfo/algebra.h"
#include "sqrtinfo/arrays.h"

using namespace bsm;
using namespace bsm::capi;

namespace {

const Term& term_in(const Context& state, const bsm_sqrtinfo* info) {
  require_square_room(state, use(info, "info").width());
  return info->content;
}

Term arrays_in(const Context& state, std::vector<Variable> latents, int64_t rows, const double* factor, int32_t layout,
               const double* target, double offset) {
  const Shape shape{size_in(rows, "rows"), total_size(latents)};
  state.memory().require_doubles(static_cast<double>(shape[1]), "a term");
  return make_term(std::move(latents), array_in(state, factor, shape, layout_in(layout), "factor"),
                   array_in(state, target, {rows}, Layout::kRowMajor, "target"), offset);
}

std::vector<Variable> bare_columns(const Context& state, int64_t width, int64_t block) {
  require_square_room(state, size_in(width, "width"));
  if (size_in(block, "block") > width) bad_argument("block", "is larger than the width");
  return {{"column", {width}}};
}

}  // namespace

bsm_status bsm_sqrtinfo_create(bsm_context* context, const char* latents, int64_t rows, const double* factor,
                               int32_t layout, const double* target, double offset, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context& state) {
    return arrays_in(state, parse_variables(text_in(latents, "latents")), rows, factor, layout, target, offset);
  });
}

bsm_status bsm_sqrtinfo_null(bsm_context* context, const char* latents, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context& state) {
    std::vector<Variable> variables = parse_variables(text_in(latents, "latents"));
    require_square_room(state, total_size(variables));
    return null_term(std::move(variables));
  });
}

void bsm_sqrtinfo_destroy(bsm_sqrtinfo* info) { destroy(info); }

bsm_status bsm_sqrtinfo_width(bsm_context* context, const bsm_sqrtinfo* info, int64_t* width) {
  return guarded(context, [&](Context&) { result(width, "width") = use(info, "info").width(); });
}

bsm_status bsm_sqrtinfo_rows(bsm_context* context, const bsm_sqrtinfo* info, int64_t* rows) {
  return guarded(context, [&](Context&) { result(rows, "rows") = use(info, "info").rows(); });
}

bsm_status bsm_sqrtinfo_names(bsm_context* context, const bsm_sqrtinfo* info, char* text, int64_t capacity,
                              int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(join_names(names_of(use(info, "info").latents)), text, capacity, length); });
}

bsm_status bsm_sqrtinfo_latents(bsm_context* context, const bsm_sqrtinfo* info, char* text, int64_t capacity,
                                int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(variables_text(use(info, "info").latents), text, capacity, length); });
}

bsm_status bsm_sqrtinfo_shape(bsm_context* context, const bsm_sqrtinfo* info, const char* name, int64_t* shape,
                              int64_t capacity, int32_t* rank) {
  return guarded(context, [&](Context&) {
    const std::vector<Variable>& latents = use(info, "info").latents;
    const std::string wanted = name_in(name);
    const auto found = std::ranges::find(latents, wanted, &Variable::name);
    if (found == latents.end())
      refuse(Status::kStructureError, "unknown_name", wanted, "'{}' is not among the term's latents", wanted);
    shape_out(found->shape, shape, capacity, rank);
  });
}

bsm_status bsm_sqrtinfo_factor(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity,
                               int32_t layout) {
  return guarded(context, [&](Context&) { array_out(use(info, "info").factor, out, capacity, layout); });
}

bsm_status bsm_sqrtinfo_target(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(info, "info").target, out, capacity); });
}

bsm_status bsm_sqrtinfo_offset(bsm_context* context, const bsm_sqrtinfo* info, double* offset) {
  return guarded(context, [&](Context&) { result(offset, "offset") = use(info, "info").offset; });
}

bsm_status bsm_sqrtinfo_ravel(bsm_context* context, const bsm_sqrtinfo* info, const bsm_values* at, double* out,
                              int64_t capacity) {
  return guarded(context,
                 [&](Context&) { numbers_out(ravel(use(info, "info").latents, use(at, "at")), out, capacity); });
}

bsm_status bsm_sqrtinfo_log_prob(bsm_context* context, const bsm_sqrtinfo* info, const bsm_values* at, double* out) {
  return guarded(context, [&](Context&) {
    const Term& term = use(info, "info");
    result(out, "out") = log_prob(term, ravel(term.latents, use(at, "at")));
  });
}

bsm_status bsm_sqrtinfo_information(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) { numbers_out(information(term_in(state, info)), out, capacity); });
}

bsm_status bsm_sqrtinfo_mean(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) { numbers_out(mean(term_in(state, info)), out, capacity); });
}

bsm_status bsm_sqrtinfo_covariance(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) { numbers_out(covariance(term_in(state, info)), out, capacity); });
}

bsm_status bsm_sqrtinfo_combine(bsm_context* context, const bsm_sqrtinfo* first, const bsm_sqrtinfo* second,
                                bsm_sqrtinfo** out) {
  return created(context, out, [&](Context& state) {
    require_square_room(state, std::max(use(first, "first").width(), use(second, "second").width()));
    return combine(first->content, second->content);
  });
}

bsm_status bsm_sqrtinfo_marginalise(bsm_context* context, const bsm_sqrtinfo* info, const char* block,
                                    bsm_sqrtinfo** out) {
  return created(context, out,
                 [&](Context& state) { return marginalise(term_in(state, info), names_in(block, "block")); });
}

bsm_status bsm_marginalise_arrays(bsm_context* context, int64_t rows, int64_t width, const double* factor,
                                  int32_t layout, const double* target, double offset, int64_t block,
                                  double* kept_factor, int64_t factor_capacity, double* kept_target,
                                  int64_t target_capacity, double* kept_offset, double* pivots,
                                  int64_t pivots_capacity) {
  return guarded(context, [&](Context& state) {
    const Retained kept = marginalise_arrays(
        arrays_in(state, bare_columns(state, width, block), rows, factor, layout, target, offset), block);
    array_out(kept.term.factor, kept_factor, factor_capacity, layout, "kept_factor");
    numbers_out(kept.term.target, kept_target, target_capacity, "kept_target");
    result(kept_offset, "kept_offset") = kept.term.offset;
    numbers_out(kept.pivots, pivots, pivots_capacity, "pivots");
  });
}

bsm_status bsm_marginalise_arrays_pullback(bsm_context* context, int64_t rows, int64_t width, const double* factor,
                                           int32_t layout, const double* target, int64_t block,
                                           const double* kept_factor_adjoint, const double* kept_target_adjoint,
                                           double kept_offset_adjoint, double* factor_adjoint, int64_t factor_capacity,
                                           double* target_adjoint, int64_t target_capacity) {
  return guarded(context, [&](Context& state) {
    const Term term = arrays_in(state, bare_columns(state, width, block), rows, factor, layout, target, 0);
    const int64_t kept = width - block;
    const TermAdjoint adjoint = pull_back_arrays(
        term, block,
        {array_in(state, kept_factor_adjoint, {kept, kept}, layout_in(layout), "kept_factor_adjoint"),
         array_in(state, kept_target_adjoint, {kept}, Layout::kRowMajor, "kept_target_adjoint"), kept_offset_adjoint});
    array_out(adjoint.factor, factor_adjoint, factor_capacity, layout, "factor_adjoint");
    numbers_out(adjoint.target, target_adjoint, target_capacity, "target_adjoint");
  });
}

bsm_status bsm_pivots_are_finite(bsm_context* context, const double* pivots, int64_t size, int32_t* answer) {
  return guarded(context, [&](Context&) {
    result(answer, "answer") = pivots_are_finite(numbers_in(pivots, size, "pivots")) ? 1 : 0;
  });
}

bsm_status bsm_pivots_constrain_block(bsm_context* context, const double* pivots, int64_t size, int64_t block,
                                      int32_t* answer) {
  return guarded(context, [&](Context&) {
    if (size_in(block, "block") > size) bad_argument("block", "is larger than the number of pivots");
    result(answer, "answer") = pivots_constrain_block(numbers_in(pivots, size, "pivots"), block) ? 1 : 0;
  });
}
