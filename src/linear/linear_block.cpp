#include "linear/linear_block.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/gradient.h"
#include "expr/operations.h"
#include "linear/to_term.h"

namespace bsm {
namespace {

bool is_correlated(const Node& node) { return node.family->masks_elements; }

// The elements of the node that a form's rows are: whole events that the mask keeps, or a chain's first or later steps.
Indices form_elements(Pool& pool, const Node& node, const GaussianForm& form, int64_t first) {
  const int64_t length = element_count(last_axes(node.shape, node.family->event_rank));
  const bool chain = node.gaussian.size() > 1;
  const int64_t begin = chain && &form != node.gaussian.data() ? 1 : 0;
  const int64_t end = chain && begin == 0 ? 1 : length;
  const double* mask = node.mask >= 0 ? pool.value(node.mask).data() : nullptr;
  Indices elements;
  for (int64_t event = 0; event < element_count(node.shape); event += length) {
    if (mask != nullptr && std::count(mask + event, mask + event + length, 0.0) == length) continue;
    for (int64_t i = begin; i < end; ++i)
      elements.push_back(mask != nullptr && mask[event + i] == 0 ? -1 : static_cast<int32_t>(first + event + i));
  }
  return elements;
}

}  // namespace

std::vector<double> point_outside(const Graph& graph, const Names& block, const Values& at) {
  Values all = at;
  for (const Node* member : find_latents(graph, block))
    all[member->name] = Array(member->shape, Buffer(element_count(member->shape)));
  return graph.point(all);
}

LinearBlock::LinearBlock(Graph graph, const Names& names, const Values& at)
    : graph_(std::make_unique<Graph>(std::move(graph))), point_(point_outside(*graph_, names, at)) {
  analysis_ = std::make_unique<BlockAnalysis>(*graph_, names);
  latents_ = analysis_->options().latents;
  for (const Node* node : analysis_->densities) {
    if (!analysis_->is_member(*node)) row_nodes_.push_back({node->name, node->shape});
  }
  sum_at_point(*graph_, {}, analysis_->checks, point_);
}

const std::vector<LinearBlock::Rows>& LinearBlock::row_forms() {
  if (!row_forms_.empty()) return row_forms_;
  Pool& pool = graph_->pool;
  std::vector<Rows> forms;
  int64_t first = 0;
  auto rows = analysis_->rows.begin();
  for (const Node* node : analysis_->densities) {
    for (; rows != analysis_->rows.end() && rows->node == node; ++rows) {
      if (analysis_->is_member(*node)) continue;
      std::vector<Affine> sides =
          affine_forms(pool.at(Ids{rows->form->location, rows->form->subject}), analysis_->member_inputs());
      forms.push_back(
          {&*rows, form_elements(pool, *node, *rows->form, first), std::move(sides[0]), std::move(sides[1])});
    }
    if (!analysis_->is_member(*node)) first += element_count(node->shape);
  }
  return row_forms_ = std::move(forms);
}

Expr LinearBlock::over_rows(const std::function<Expr(const Rows&)>& part) {
  Exprs parts{filled(graph_->pool, {rows()}, 0)};
  for (const Rows& each : row_forms()) {
    if (const Expr values = part(each)) parts.push_back(scatter(flatten(values), each.places, {rows()}));
  }
  return add_all(std::move(parts));
}

Array LinearBlock::at_point(Expr value) const { return evaluate(graph_->latent_inputs(), point_.data(), {value})[0]; }

Array LinearBlock::offset() {
  return at_point(over_rows([](const Rows& each) { return each.location.offset; }));
}

Array LinearBlock::data() {
  return at_point(over_rows([](const Rows& each) { return each.subject.offset; }));
}

Array LinearBlock::precision() {
  return at_point(over_rows([](const Rows& each) {
    const Node& node = *each.source->node;
    if (is_correlated(node)) {
      refuse(Status::kStructureError, "correlated_noise", node.name,
             "the noise of '{}' is correlated, so its precision is not diagonal; apply it as an operator", node.name);
    }
    return square(each.source->group.weight);
  }));
}

Array LinearBlock::design() {
  const Shape shape{rows(), width()};
  graph_->pool.memory.require_doubles(3 * static_cast<double>(element_count(shape)), "the dense design");
  Buffer matrix(element_count(shape));
  for (const Rows& each : row_forms()) {
    for (const auto& [side, sign] : {std::pair(&each.location, 1), std::pair(&each.subject, -1)}) {
      if (side->design.empty()) continue;
      const Array part = at_point(dense_matrix(side->design, shape[1], [](int32_t column) { return column; }));
      for (int64_t row = 0; row < side->design.rows; ++row) {
        for (int64_t j = 0; j < shape[1] && each.places[row] >= 0; ++j)
          matrix[each.places[row] * shape[1] + j] += sign * part[row * shape[1] + j];
      }
    }
  }
  return {shape, std::move(matrix)};
}

Program LinearBlock::compile(Operator which) {
  Pool& pool = graph_->pool;
  const Expr columns = pool.input({width()});
  const Expr by_row = pool.input({rows()});
  Expr output;
  if (which == Operator::kPrecision) {
    Exprs squares{pool.number(0)};
    for (const Rows& each : row_forms()) {
      const std::vector<double> places(each.places.begin(), each.places.end());
      const Expr own = where(less(pool.data(places), 0), 0, gather(by_row, each.places));
      const bool correlated = is_correlated(*each.source->node);
      squares.push_back(
          sum(square(correlated ? whiten(pool.at(each.source->form->spread), reshape(own, each.subject.offset.shape()))
                                : own * each.source->group.weight)));
    }
    output = gradient({add_all(squares)}, {pool.number(0.5)}, {by_row})[0];
  } else {
    output = over_rows([&](const Rows& each) {
      const Expr subject = bsm::apply(each.subject.design, columns);
      return add_all({bsm::apply(each.location.design, columns), subject ? -subject : subject});
    });
    if (which == Operator::kAdjoint) output = gradient({output}, {by_row}, {columns})[0];
  }
  Exprs inputs = graph_->latent_inputs();
  inputs.insert(inputs.end(),
                {which == Operator::kDesign ? columns : by_row, which == Operator::kDesign ? by_row : columns});
  Program program(pool, inputs, {output});
  std::ranges::copy(point_, program.inputs());
  return program;
}

void LinearBlock::apply(Operator which, const double* in, double* out) {
  if (!operators_.contains(which)) operators_.emplace(which, compile(which));
  Program& program = operators_.at(which);
  std::copy_n(in, which == Operator::kDesign ? width() : rows(), program.inputs() + point_.size());
  program.run();
  program.copy_outputs(0, out);
}

Factorisation& LinearBlock::posterior() {
  if (!solver_) {
    const Integral integral =
        integrate(graph_->pool, analysis_->groups([](const Node&) { return true; }), analysis_->options());
    solver_ = solved_at(*graph_, integral, point_, true);
  }
  return solver_->kernel<Factorisation>();
}

Term LinearBlock::term(bool with_priors) {
  return block_term(
      *analysis_, names_of(latents_), [&](const Node& node) { return with_priors || !analysis_->is_member(node); }, {},
      point_);
}

}  // namespace bsm
