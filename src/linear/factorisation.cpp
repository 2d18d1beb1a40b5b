#include "linear/factorisation.h"

#include <algorithm>
#include <cmath>

#include "linalg/dense.h"
#include "sqrtinfo/term.h"

namespace bsm {
namespace {

// Below this, a pivot's square has lost digits to underflow.
constexpr double kSmallestPivot = 1e-140;
// Where a row magnifies the covariance's rounding by more than this, the backward pass is taken again in extended
// precision. A random walk with tiny steps does so, and a variance that is fitted to zero.
constexpr double kStiffMagnification = 1e5;

int64_t rows_in_root(const GaussianPlan& plan) {
  int64_t rows = plan.root_rows.columns.size();
  for (const Panel& panel : plan.panels) rows += panel.rows;
  return rows;
}

}  // namespace

Factorisation::Factorisation(std::shared_ptr<const GaussianPlan> plan, bool with_moments)
    : plan_(std::move(plan)),
      width_(std::ssize(plan_->root_columns)),
      cells_(plan_->cell_count * (with_moments && !plan_->batches.empty() ? 2 : 1)),
      adjoints_(with_moments ? plan_->operand_starts.back() : 0),
      sources_(2 * plan_->most_registers),
      homes_(plan_->most_registers),
      root_(width_, rows_in_root(*plan_)),
      inverse_(with_moments ? width_ : 0),
      root_mode_(width_),
      row_scratch_(2 * width_),
      norms_(plan_->tested.empty() ? 0 : plan_->columns) {}

Panel Factorisation::panel(size_t index, Ports in) const {
  const Ports ports = in.subspan(plan_->sparse_operands() + 3 * index);
  Panel result = plan_->panels[index];
  result.matrix = ports[0].value;
  result.weights = ports[1].value;
  result.targets = ports[2].value;
  return result;
}

void Factorisation::factorise_root(Ports in) {
  root_.clear();
  for (size_t i = 0; i < plan_->panels.size(); ++i) root_.add(panel(i, in));
  const SparseRows& rows = plan_->root_rows;
  for (int32_t row = 0; row < rows.columns.size(); ++row) {
    const std::span<const int32_t> columns = rows.columns[row];
    const int32_t* cells = &rows.cells[rows.columns.start(row)];
    double* to = root_.add_row(columns[0]);
    for (size_t e = 0; e < columns.size(); ++e) to[columns[e]] = cells_[cells[e]];
  }
  root_.flush();
}

void Factorisation::forward(Ports in, double* out) {
  const GaussianPlan& plan = *plan_;
  for (size_t i = 0; i < plan.sparse_operands(); ++i) {
    std::copy_n(in[i].value, plan.operand_starts[i + 1] - plan.operand_starts[i],
                cells_.data() + plan.operand_starts[i]);
  }
  std::fill_n(out, plan.parts, 0.0);
  const FrontWork work = front_work();
  FrontTotals totals;
  for (const FrontBatch& batch : plan.batches) factorise_fronts(plan.fronts[batch.front], batch, work, out, totals);
  sparse_residual_ = -totals.residual_squares / 2;
  if (width_ > 0) {
    factorise_root(in);
    // One logarithm serves many pivots.
    double value = plan.kept == 0 ? -root_.corner() * root_.corner() / 2 : 0;
    double product = 1;
    for (int64_t j = 0; j < width_ - plan.kept; ++j) {
      const double pivot = std::abs(root_.row(j)[j]);
      totals.smallest_pivot = std::min(totals.smallest_pivot, pivot);
      product *= pivot;
      if (product < kSmallestPivot || product > 1 / kSmallestPivot) value -= std::log(std::exchange(product, 1));
    }
    out[plan.root_part] += value - std::log(product);
  }
  unconstrained_ = plan.tested.empty() || pivot_stands(totals.smallest_pivot, column_norm_bound())
                       ? -1
                       : first_unconstrained_column();
  out_of_range_ = totals.smallest_pivot < kSmallestPivot ||
                  !std::all_of(out, out + plan.parts, [](double value) { return std::isfinite(value); });
  if (unconstrained_ >= 0 || out_of_range_) std::fill_n(out, plan.parts, kNaN);
}

// Far cheaper than the norms themselves, and usually enough.
double Factorisation::column_norm_bound() const {
  const double sparse =
      largest_size(cells_.data(), plan_->operand_starts.back()) * std::sqrt(static_cast<double>(plan_->sparse_rows));
  const double dense = plan_->panels.empty() ? 0
                                             : largest_size(root_.row(0), width_ * root_.stride()) *
                                                   std::sqrt(static_cast<double>(width_));
  return sparse + dense;
}

// Rotations keep each column's norm, so R has it.
const std::vector<double>& Factorisation::column_norms() {
  norms_.assign(plan_->columns, 0);
  double* const squares = row_scratch_.data();
  std::fill_n(squares, width_, 0.0);
  for (int64_t i = 0; i < width_; ++i) {
    const double* row = root_.row(i);
    for (int64_t j = i; j < width_; ++j) squares[j] += row[j] * row[j];
  }
  for (int64_t j = 0; j < width_; ++j) norms_[plan_->root_columns[j]] = squares[j];
  each_sparse_row([&](const SparseRow& row) {
    for (size_t j = 0; j < row.columns.size(); ++j) norms_[row.columns[j]] += row[j] * row[j];
  });
  for (double& norm : norms_) norm = std::sqrt(norm);
  return norms_;
}

int32_t Factorisation::first_unconstrained_column() {
  column_norms();
  int32_t first = -1;
  const auto judge = [&](int32_t column, double pivot) {
    if (plan_->tested[column] && std::isfinite(norms_[column]) && !pivot_stands(std::abs(pivot), norms_[column]))
      first = column;
  };
  for (int64_t j = width_ - plan_->kept - 1; j >= 0; --j) judge(plan_->root_columns[j], root_.row(j)[j]);
  each_sparse_row([&](const SparseRow& row) { judge(row.columns[0], row[0]); });
  return first;
}

std::optional<Error> Factorisation::failure() const {
  if (unconstrained_ >= 0) {
    const auto [name, element] = element_at(plan_->latents, unconstrained_);
    return Error(Status::kDomainError, "unconstrained", name,
                 fmt::format("nothing constrains {}, so the integral over it diverges", element));
  }
  if (!out_of_range_) return std::nullopt;
  return Error(Status::kDomainError, "not_finite", "",
               "a design, offset or noise is not finite at this point, or is beyond 1e140 in scale");
}

void Factorisation::prepare_root_moments() {
  if (width_ == 0) return;
  for (int64_t j = 0; j < width_; ++j) root_mode_[j] = root_.row(j)[width_];
  back_substitute(root_, width_, root_mode_.data());
  inverse_.compute(root_);
}

FrontWork Factorisation::front_work() {
  return {cells_.data(), cells_.data() + plan_->first_register, sources_.data(), homes_.data()};
}

void Factorisation::share_root_moments(bool extended) {
  double* const covariance = cells_.data() + plan_->root_covariance;
  if (width_ > 0 && !extended) inverse_.covariance(covariance);
  for (int64_t j = 0; j < width_; ++j) {
    cells_[plan_->root_modes + j] = root_mode_[j];
    for (int64_t k = j; extended && k < width_; ++k) {
      double* const cell = covariance + j * inverse_.stride() + k;
      std::tie(*cell, cell[plan_->cell_count]) = extended_dot(inverse_.row(j) + k, inverse_.row(k) + k, width_ - k);
    }
  }
}

double Factorisation::pull_back_steps(bool extended, const double* seeds) {
  const GaussianPlan& plan = *plan_;
  std::fill_n(adjoints_.data(), adjoints_.size(), 0.0);
  if (plan.batches.empty()) return 0;
  share_root_moments(extended);
  FrontWork work = front_work();
  work.low = extended ? plan.cell_count : 0;
  work.adjoints = adjoints_.data();
  work.seeds = seeds;
  double magnification = 0;
  for (auto batch = plan.batches.rbegin(); batch != plan.batches.rend(); ++batch) {
    const Front& front = plan.fronts[batch->front];
    if (front.has_backward_work()) magnification = std::max(magnification, solve_fronts(front, *batch, work));
  }
  return magnification;
}

void Factorisation::pull_back_root_rows(double seed) {
  const SparseRows& rows = plan_->root_rows;
  double* const entries = row_scratch_.data();
  double* const spread = entries + width_;
  for (const int32_t row : plan_->moving_root_rows) {
    const std::span<const int32_t> cells = rows.cells_of(row);
    const bool has_target = rows.columns[row].back() == width_;
    const std::span<const int32_t> columns = rows.columns[row].first(cells.size() - static_cast<size_t>(has_target));
    double residual = has_target ? cells_[cells.back()] : 0;
    for (size_t e = 0; e < columns.size(); ++e) {
      entries[e] = cells_[cells[e]];
      residual -= entries[e] * root_mode_[columns[e]];
    }
    inverse_.times_covariance(columns, entries, spread);
    for (size_t e = 0; e < columns.size(); ++e)
      adjoints_[cells[e]] += seed * (residual * root_mode_[columns[e]] - spread[e]);
    if (has_target) adjoints_[cells.back()] -= seed * residual;
  }
}

void Factorisation::backward(Ports in, const double* /*out*/, const double* seed) {
  const GaussianPlan& plan = *plan_;
  prepare_root_moments();
  if (pull_back_steps(false, seed) > kStiffMagnification) pull_back_steps(true, seed);
  pull_back_root_rows(seed[plan.root_part]);
  for (size_t i = 0; i < plan.sparse_operands(); ++i) {
    if (in[i].adjoint == nullptr) continue;
    std::copy_n(adjoints_.data() + plan.operand_starts[i], plan.operand_starts[i + 1] - plan.operand_starts[i],
                in[i].adjoint);
  }
  for (size_t i = 0; i < plan.panels.size(); ++i) {
    const Ports ports = in.subspan(plan.sparse_operands() + 3 * i, 3);
    if (std::ranges::count(ports, nullptr, &Port::adjoint) == 3) continue;
    inverse_.pull_back(panel(i, in), root_mode_.data(), seed[plan.root_part],
                       {ports[0].adjoint, ports[1].adjoint, ports[2].adjoint});
  }
}

// Solves R x = z + noise.
void Factorisation::substitute(Random* random, double* out) {
  const auto noise = [&] { return random != nullptr ? random->normal() : 0; };
  for (int64_t j = 0; j < width_; ++j) root_mode_[j] = root_.row(j)[width_] + noise();
  back_substitute(root_, width_, root_mode_.data());
  for (int64_t j = 0; j < width_; ++j) out[plan_->root_columns[j]] = root_mode_[j];
  each_sparse_row([&](const SparseRow& row) {
    double rest = row[row.columns.size()] + noise();
    for (size_t j = 1; j < row.columns.size(); ++j) rest -= row[j] * out[row.columns[j]];
    out[row.columns[0]] = rest / row[0];
  });
}

void Factorisation::draw(Random& random, double* out) { substitute(&random, out); }

void Factorisation::mean(double* out) { substitute(nullptr, out); }

void Factorisation::variances(double* out) {
  const GaussianPlan& plan = *plan_;
  prepare_root_moments();
  const double one = 1;
  for (int32_t j = 0; j < width_; ++j) inverse_.times_covariance(std::span(&j, 1), &one, out + plan.root_columns[j]);
  if (plan.batches.empty()) return;
  share_root_moments(true);
  FrontWork work = front_work();
  work.low = plan.cell_count;
  Indices batch_of;
  for (const GaussianPlan::Step& step : plan.steps) batch_of.push_back(step.batch);
  const Lists steps = Lists::positions_by_key(batch_of, std::ssize(plan.batches));
  // Each batch's moments are read at once, since a later one may take their cells.
  for (int32_t number = steps.size() - 1; number >= 0; --number) {
    const FrontBatch& batch = plan.batches[number];
    const Front& front = plan.fronts[batch.front];
    if (front.pivots > 0) solve_fronts(front, batch, work);
    for (const int32_t step : steps[number]) {
      for (int32_t j = 0; j < front.pivots; ++j) {
        const int64_t cell = batch.first_moment + front.place(j, j) * batch.stride + plan.steps[step].lane;
        out[plan.step_columns[step][j]] = cells_[cell] + cells_[cell + work.low];
      }
    }
  }
}

void Factorisation::covariance(double* out) {
  const int64_t size = plan_->columns;
  prepare_root_moments();
  Buffer upper(round_up(width_, kMaxLanes) * inverse_.stride());
  inverse_.covariance(upper.data());
  Indices done = plan_->root_columns;
  for (int64_t j = 0; j < width_; ++j) {
    for (int64_t k = j; k < width_; ++k)
      out[done[j] * size + done[k]] = out[done[k] * size + done[j]] = upper[j * inverse_.stride() + k];
  }
  each_sparse_row([&](const SparseRow& row) {
    const int64_t pivot = done.emplace_back(row.columns[0]);
    for (const int64_t other : done) {
      double rest = other == pivot ? 1 / row[0] : 0;
      for (size_t j = 1; j < row.columns.size(); ++j) rest -= row[j] * out[row.columns[j] * size + other];
      out[pivot * size + other] = out[other * size + pivot] = rest / row[0];
    }
  });
}

}  // namespace bsm
