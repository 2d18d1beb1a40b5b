#include "collapse/collapse.h"
#include "linear/to_term.h"
#include "shim.h"
#include "sqrtinfo/accumulator.h"
#include "sqrtinfo/storage.h"

using namespace bsm;
using namespace bsm::capi;

struct bsm_accumulator : Handle<Accumulator, 7> {};

bsm_status bsm_compress_epoch(bsm_context* context, const bsm_graph* graph, const char* global_names,
                              const bsm_values* at, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context& state) {
    const Names globals = names_in(global_names, "global_names");
    find_latents(*use(graph, "graph"), globals);
    return epoch_term(declared_graph(graph->content)->working_copy(state.memory()), globals,
                      at != nullptr ? use(at, "at") : Values());
  });
}

bsm_status bsm_attach_evidence(bsm_context* context, const bsm_graph* graph, const char* name, const bsm_sqrtinfo* info,
                               bsm_graph** out) {
  return created(context, out, [&](Context& state) {
    const GraphPtr& model = use(graph, "graph");
    return reduce_like(with_term(declared_graph(model), name_in(name), use(info, "info"), state.memory()), *model,
                       state.memory());
  });
}

bsm_status bsm_accumulator_create(bsm_context* context, const char* latents, bsm_accumulator** out) {
  return created(context, out, [&](Context& state) {
    std::vector<Variable> variables = parse_variables(text_in(latents, "latents"));
    require_square_room(state, total_size(variables));
    return Accumulator(std::move(variables));
  });
}

void bsm_accumulator_destroy(bsm_accumulator* accumulator) { destroy(accumulator); }

bsm_status bsm_accumulator_width(bsm_context* context, const bsm_accumulator* accumulator, int64_t* width) {
  return guarded(context, [&](Context&) { result(width, "width") = use(accumulator, "accumulator").width(); });
}

bsm_status bsm_accumulator_add(bsm_context* context, bsm_accumulator* accumulator, const bsm_sqrtinfo* info) {
  return guarded(context, [&](Context&) { use(accumulator, "accumulator").add(use(info, "info")); });
}

bsm_status bsm_accumulator_add_rows(bsm_context* context, bsm_accumulator* accumulator, int64_t rows,
                                    const double* factor, int32_t layout, const double* target, double offset) {
  return guarded(context, [&](Context&) {
    Accumulator& running = use(accumulator, "accumulator");
    numbers_in(factor, size_in(rows, "rows") * running.width(), "factor");
    running.add_rows(rows, factor, layout_in(layout), numbers_in(target, rows, "target").data(), offset);
  });
}

bsm_status bsm_accumulator_term(bsm_context* context, bsm_accumulator* accumulator, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context&) { return use(accumulator, "accumulator").term(); });
}

bsm_status bsm_sqrtinfo_save(bsm_context* context, const bsm_sqrtinfo* info, void* bytes, int64_t capacity,
                             int64_t* size) {
  return guarded(context, [&](Context&) {
    const std::string saved = save_term(use(info, "info"));
    result(size, "size") = std::ssize(saved);
    if (bytes == nullptr && capacity == 0) return;
    require_capacity(bytes, capacity, *size, "bytes");
    saved.copy(static_cast<char*>(bytes), saved.size());
  });
}

bsm_status bsm_sqrtinfo_load(bsm_context* context, const void* bytes, int64_t size, bsm_sqrtinfo** out) {
  return created(context, out, [&](Context& state) {
    if (size < 0 || (size > 0 && bytes == nullptr)) bad_argument("bytes", size < 0 ? "has a negative size" : "is NULL");
    state.memory().require(2 * static_cast<double>(size), "a stored term");
    return load_term({static_cast<const char*>(bytes), static_cast<size_t>(size)});
  });
}

bsm_status bsm_sqrtinfo_pack(bsm_context* context, const bsm_sqrtinfo* info, double* out, int64_t capacity,
                             int64_t* size) {
  return guarded(context, [&](Context& state) {
    require_square_room(state, use(info, "info").width());
    result(size, "size") = packed_size(info->content.width());
    if (out != nullptr || capacity != 0) numbers_out(pack_term(info->content), out, capacity);
  });
}

bsm_status bsm_sqrtinfo_unpack(bsm_context* context, const char* latents, const double* packed, int64_t size,
                               bsm_sqrtinfo** out) {
  return created(context, out, [&](Context&) {
    return unpack_term(parse_variables(text_in(latents, "latents")), numbers_in(packed, size, "packed"));
  });
}

bsm_status bsm_packed_combine(bsm_context* context, const double* addend, double* total, int64_t size) {
  return guarded(context, [&](Context&) {
    const std::span<const double> other = numbers_in(addend, size, "addend");
    combine_packed(other, buffer_out(total, size, size, "total"));
  });
}
