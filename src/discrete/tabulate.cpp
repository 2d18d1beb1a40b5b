#include "discrete/tabulate.h"

#include <algorithm>
#include <map>

#include "expr/build.h"
#include "expr/gradient.h"
#include "expr/program.h"

namespace bsm {
namespace {

// An expression of the colours' states and of stand-ins for the operands, which are worked out once for all settings.
struct Body {
  Id setting;
  Ids stand_ins;
  Id value;
  Shape states;
};

class SettingsKernel final : public Kernel {
 public:
  SettingsKernel(Pool& pool, const Body& body, const std::vector<bool>& wanted)
      : states_(body.states), settings_(element_count(states_)), size_(pool[body.value].size) {
    const Exprs stand_ins = pool.at(body.stand_ins);
    Exprs inputs{pool.at(body.setting)};
    for (const Expr stand_in : stand_ins) sizes_.push_back(inputs.emplace_back(stand_in).size());
    values_ = std::make_unique<Program>(pool, inputs, Exprs{pool.at(body.value)});
    value_ = {*values_, values_->output(0)};
    if (std::ranges::count(wanted, true) == 0) return;
    const Expr seed = inputs.emplace_back(pool.input(*pool[body.value].shape));
    Exprs adjoints = gradient({pool.at(body.value)}, {seed}, stand_ins);
    for (size_t i = 0; i < adjoints.size(); ++i) adjoints[i] = wanted[i] ? adjoints[i] : pool.number(0);
    adjoints_ = Program(pool, inputs, adjoints);
    seed_ = {adjoints_, std::span(adjoints_.inputs(), adjoints_.input_size()).last(size_)};
  }

  void forward(Ports in, double* out) override {
    share(in, *values_);
    for (int64_t setting = 0; setting < settings_; ++setting) {
      value_.write_to(out + setting * size_);
      run(*values_, setting);
      value_.collect(out + setting * size_);
    }
  }

  void backward(Ports in, const double* /*out*/, const double* seed) override {
    share(in, adjoints_);
    for (int64_t setting = 0; setting < settings_; ++setting) {
      seed_.read_from(seed + setting * size_);
      run(adjoints_, setting);
      for (size_t i = 0; i < sizes_.size(); ++i) {
        const std::span<const double> part = adjoints_.output(i);
        for (size_t j = 0; in[i].adjoint != nullptr && j < part.size(); ++j)
          in[i].adjoint[j] = (setting > 0 ? in[i].adjoint[j] : 0) + part[j];
      }
    }
  }

  std::optional<Error> failure() const override {
    for (int64_t setting = 0; setting < settings_; ++setting) {
      run(*values_, setting);
      if (auto error = values_->failure()) return error;
    }
    return std::nullopt;
  }

 private:
  void share(Ports in, Program& program) const {
    double* next = program.inputs() + states_.size();
    for (size_t i = 0; i < sizes_.size(); ++i) next = std::copy_n(in[i].value, sizes_[i], next);
  }

  void run(Program& program, int64_t setting) const {
    for (size_t colour = states_.size(); colour-- > 0; setting /= states_[colour])
      program.inputs()[colour] = static_cast<double>(setting % states_[colour]);
    program.run();
  }

  Shape states_;
  int64_t settings_;
  int64_t size_;
  Shape sizes_;
  std::unique_ptr<Program> values_;
  Program adjoints_;
  Program::Movable value_;
  Program::Movable seed_;
};

class Settings final : public Operation {
 public:
  explicit Settings(Body body) : Operation("table"), body_(std::move(body)) {}
  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const override {
    return std::make_unique<SettingsKernel>(*node.pool, body_, wanted);
  }

 private:
  Body body_;
};

// A latent's elements, each in the state of its colour, or in its own last state if it has fewer.
Expr coloured(Expr latent, Expr setting, const Sites& sites, const Colouring& colouring) {
  const int32_t first = sites.first_site.at(latent.id);
  Indices colours(latent.size());
  bool fewer = false;
  for (int32_t i = 0; i < latent.size(); ++i) {
    colours[i] = colouring.colour_of(first + i);
    fewer = fewer || sites.states[first + i] < colouring.states[colours[i]];
  }
  const Expr states = gather(setting, std::move(colours), latent.shape());
  if (!fewer) return states;
  const std::vector<double> counts(sites.states.begin() + first, sites.states.begin() + first + latent.size());
  return map(Fn::kMin, {states, reshape(latent.pool->data(counts), latent.shape()) - 1});
}

}  // namespace

Colouring::Colouring(const Sites& sites, const Scopes& scopes, std::span<const int32_t> distinct_scopes,
                     const Indices& position)
    : states{1} {
  std::unordered_map<int32_t, Indices> shared_scopes;  // by site
  for (const int32_t scope : distinct_scopes) {
    for (const int32_t site : scopes.sites_of(scope)) {
      if (scopes.sites_of(scope).size() > 1) shared_scopes[site].push_back(scope);
    }
  }
  Indices order;
  for (const auto& [site, own] : shared_scopes) order.push_back(site);
  std::ranges::sort(order, std::greater(), [&](int32_t site) { return position[site]; });
  std::vector<bool> taken;
  for (const int32_t site : order) {
    taken.assign(states.size() + 1, false);
    for (const int32_t scope : shared_scopes[site]) {
      for (const int32_t other : scopes.sites_of(scope)) {
        if (const auto found = colours_.find(other); found != colours_.end()) taken[found->second] = true;
      }
    }
    // The free colour that this site enlarges least.
    const Indices candidates = iota(std::ssize(taken));
    const int32_t colour = *std::ranges::min_element(candidates, {}, [&](int32_t each) {
      const auto size = static_cast<double>(each < std::ssize(states) ? states[each] : 1);
      return std::pair(taken[each] ? kInfinity : std::max(sites.states[site] / size, 1.0), size);
    });
    states.resize(std::max<size_t>(states.size(), colour + 1), 1);
    states[colour] = std::max<int64_t>(states[colour], sites.states[site]);
    colours_[site] = colour;
  }
  for (const int32_t scope : distinct_scopes) {
    for (const int32_t site : scopes.sites_of(scope))
      states[colour_of(site)] = std::max<int64_t>(states[colour_of(site)], sites.states[site]);
  }
}

int32_t Colouring::colour_of(int32_t site) const {
  const auto found = colours_.find(site);
  return found == colours_.end() ? 0 : found->second;
}

Table tabulate(Expr body, const Sites& sites, const std::vector<bool>& dependent, const Colouring& colouring) {
  Pool& pool = *body.pool;
  const auto depends = [&](Id id) { return dependent[id]; };
  std::map<Id, Expr> stand_ins;
  for (const Expr node : pool.at(pool.reachable(std::span(&body.id, 1), [&](Id id) { return !depends(id); }))) {
    if (node->moves && !depends(node.id))
      stand_ins.try_emplace(unrepeated(node).id, pool.input(unrepeated(node).shape()));
  }
  const Expr setting = pool.input({std::ssize(colouring.states)});
  const Expr whole = rewrite({body}, [&](Expr node, const Exprs& /*inputs*/) {
    if (const auto found = stand_ins.find(node.id); found != stand_ins.end()) return found->second;
    return sites.first_site.contains(node.id) ? coloured(node, setting, sites, colouring) : Expr{};
  })[0];
  const Expr value = unrepeated(whole);
  Body parts{setting.id, {}, value.id, colouring.states};
  Exprs operands;
  for (const auto& [id, stand_in] : stand_ins) {
    operands.push_back(pool.at(id));
    parts.stand_ins.push_back(stand_in.id);
  }
  // A call needs an operand. This one has no stand-in, and is not read.
  if (operands.empty()) operands.push_back(pool.number(0));
  const Shape shape{element_count(colouring.states), value.size()};
  pool.memory.require_doubles(2 * static_cast<double>(element_count(shape)), "a table");
  return {call(std::make_shared<Settings>(std::move(parts)), operands, shape),
          value == whole ? Indices{} : broadcast_indices(value.shape(), whole.shape())};
}

}  // namespace bsm
