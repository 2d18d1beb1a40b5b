// Indexing by values that move, such as a discrete latent's.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "expr/build.h"
#include "expr/operation.h"
#include "expr/operations.h"

namespace bsm {
namespace {

// The options are [leading..., choices...]; the indices have the result's shape or one element.
struct Layout {
  explicit Layout(Expr node)
      : choices(last_axes(node.input(0).shape(), std::ssize(node->inputs) - 1)),
        count(element_count(choices)),
        leading(without_last(node.input(0).shape(), std::ssize(choices))) {}

  // The row of options that each element of the result picks from.
  Indices rows(Expr node) const { return broadcast_indices(leading, node.shape()); }

  Shape choices;
  int64_t count;
  Shape leading;
};

class ChooseKernel final : public Kernel {
 public:
  explicit ChooseKernel(Expr node)
      : layout_(node), options_(node.input(0).size()), rows_(layout_.rows(node)), places_(node.size()) {
    for (size_t i = 1; i < node->inputs.size(); ++i) steps_.push_back(node.input(i).size() == 1 ? 0 : 1);
  }

  void forward(Ports in, double* out) override {
    bad_index_.reset();
    for (int64_t i = 0; i < std::ssize(rows_); ++i) {
      int64_t place = rows_[i];
      for (size_t axis = 0; axis < steps_.size() && place >= 0; ++axis) {
        const double index = in[axis + 1].value[i * steps_[axis]];
        const int64_t size = layout_.choices[axis];
        const bool valid = index >= 0 && index < static_cast<double>(size) && index == static_cast<int32_t>(index);
        if (!valid) bad_index_ = {index, size};
        place = valid ? place * size + static_cast<int64_t>(index) : -1;
      }
      places_[i] = static_cast<int32_t>(place);
      out[i] = place < 0 ? kNaN : in[0].value[place];
    }
  }

  void backward(Ports in, const double* /*out*/, const double* seed) override {
    std::fill_n(in[0].adjoint, options_, 0.0);
    for (size_t i = 0; i < places_.size(); ++i) {
      if (places_[i] >= 0) in[0].adjoint[places_[i]] += seed[i];
    }
  }

  std::optional<Error> failure() const override {
    if (!bad_index_) return std::nullopt;
    return Error(Status::kGraphError, "index", "", bad_index_text(bad_index_->first, bad_index_->second));
  }

 private:
  Layout layout_;
  int64_t options_;
  Indices rows_;
  Indices places_;
  Shape steps_;
  std::optional<std::pair<double, int64_t>> bad_index_;
};

class Choose final : public PlainOperation {
 public:
  Choose() : PlainOperation("[]") {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<ChooseKernel>(node);
  }
  bool differentiable(size_t operand) const override { return operand == 0; }

  Expr rebuild(Expr node, const Exprs& operands) const override {
    return broadcast(choose(operands[0], {operands.begin() + 1, operands.end()}), node.shape());
  }

  void reads(Expr node, int64_t element, Reads& out) const override {
    const Shape& options = node.input(0).shape();
    const size_t leading = options.size() - (node->inputs.size() - 1);
    int64_t count = 1;
    for (size_t axis = leading; axis < options.size(); ++axis) count *= options[axis];
    out.push_back(
        {0, broadcast_source(std::span(options).first(leading), node.shape(), element) * count, count, 1, false});
    for (size_t i = 1; i < node->inputs.size(); ++i) out.push_back({i, node.input(i).size() == 1 ? 0 : element});
  }

  Linearity linearity() const override { return {1}; }

  // An entry for every option, which is 1 where it is chosen.
  std::optional<Entries> sparse_jacobian(Expr node, size_t /*operand*/) const override {
    const Layout layout(node);
    const Shape pairs{node.size(), layout.count};
    node.pool->memory.require_doubles(3 * static_cast<double>(element_count(pairs)), "the design of an index");
    Entries entries{strided_indices(pairs, {1, 0}), strided_indices(pairs, {0, 1}), {}};
    const Indices rows = layout.rows(node);
    for (size_t i = 0; i < entries.rows.size(); ++i)
      entries.columns[i] += static_cast<int32_t>(rows[entries.rows[i]] * layout.count);
    // Choosing from the options' own positions keeps a bad index NaN.
    const Indices whole = iota(layout.count);
    const Expr positions = node.pool->data(std::vector<double>(whole.begin(), whole.end()));
    const Exprs operands = node.inputs();
    const Expr chosen = choose(reshape(positions, layout.choices), {operands.begin() + 1, operands.end()});
    const Expr column = reshape(broadcast(chosen, node.shape()), {node.size(), 1});
    entries.values = flatten(equal(column, positions) + 0 * column);
    return entries;
  }
};

}  // namespace

Expr choose(Expr options, const Exprs& indices) {
  const Shape leading = without_last(options.shape(), std::ssize(indices));
  Shape whole = leading;
  Shape needed = leading;
  for (const Expr index : indices) {
    whole = broadcast_shapes(whole, index.shape());
    needed = broadcast_shapes(needed, unrepeated(index).shape());
  }
  Exprs operands{options};
  for (const Expr index : indices) {
    operands.push_back(unrepeated(index).size() == 1 ? unrepeated(index) : broadcast(unrepeated(index), needed));
  }
  return broadcast(call(std::make_shared<Choose>(), operands, needed), whole);
}

std::optional<ChosenRows> chosen_rows(Expr vectors) {
  if (!is_choice(vectors)) return std::nullopt;
  ChosenRows rows{vectors.input(0), {}};
  for (size_t i = 1; i < vectors->inputs.size(); ++i) {
    const Expr index = unrepeated(vectors.input(i));
    if (index.rank() > 0 && index.shape().back() != 1) return std::nullopt;
    rows.indices.push_back(reshape(index, without_last(index.shape(), 1)));
  }
  return rows.axis() >= 0 ? std::optional(rows) : std::nullopt;
}

Expr ChosenRows::entries(Expr place) const {
  // Fixed places are looked up now, at the price of storing every choice for each.
  constexpr int64_t kMostChoicesStored = 256;
  const Shape choices = last_axes(table.shape(), std::ssize(indices));
  const int64_t count = element_count(choices);
  if (place->moves || count > kMostChoicesStored) {
    Exprs all{place};
    all.insert(all.end(), indices.begin(), indices.end());
    return choose(table, all);
  }
  const Shape leading = without_last(table.shape(), std::ssize(indices) + 1);
  const Shape batch = broadcast_shapes(leading, place.shape());
  const Shape shape = joined(batch, choices);
  table.pool->memory.require_doubles(2 * static_cast<double>(element_count(shape)), "a table");
  const Array& places = value_of(broadcast(place, batch));
  const Indices rows = broadcast_indices(leading, batch);
  Indices sources(element_count(shape));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const int64_t first = (rows[i] * table.shape()[axis()] + static_cast<int64_t>(places[i])) * count;
    std::iota(sources.begin() + i * count, sources.begin() + (i + 1) * count, static_cast<int32_t>(first));
  }
  return choose(gather(table, std::move(sources), shape), indices);
}

bool is_choice(Expr node) {
  return node->kind == Kind::kCall && dynamic_cast<const Choose*>(node->operation.get()) != nullptr;
}

}  // namespace bsm
