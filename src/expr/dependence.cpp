#include "expr/dependence.h"

#include "expr/build.h"

namespace bsm {

ElementReads::ElementReads(Expr node) : node_(node) {
  if (node->kind == Kind::kReduce && node.size() > 1) {
    sources_ = Lists::positions_by_key(broadcast_indices(node.shape(), node.input(0).shape()), node.size());
  } else if (node->kind == Kind::kScatter) {
    sources_ = Lists::positions_by_key(*node->indices, node.size());
  } else if (is_map(node, Fn::kWhere) && !node.input(0)->moves) {
    condition_ = &value_of(node.input(0));
  }
}

const Reads& ElementReads::operator()(int64_t element) {
  reads_.clear();
  const auto own = [&](size_t operand) { return node_.input(operand).size() == 1 ? 0 : element; };
  switch (node_->kind) {
    case Kind::kView:
      reads_.push_back({0, node_->offset + element});
      break;
    case Kind::kMap:
      if (condition_ != nullptr) {
        const size_t taken = (*condition_)[own(0)] != 0 ? 1 : 2;
        reads_.push_back({0, own(0), 1, 1, false});
        reads_.push_back({taken, own(taken)});
        break;
      }
      for (size_t i = 0; i < node_->inputs.size(); ++i) {
        // A comparison makes a number even of NaN, and where() may pass it by.
        const bool certain = rules_of(node_->function).adjoint != nullptr || node_->function == Fn::kFloor;
        reads_.push_back({i, own(i), 1, 1, certain && node_->function != Fn::kWhere});
      }
      break;
    case Kind::kBroadcast:
      reads_.push_back({0, broadcast_source(node_.input(0).shape(), node_.shape(), element)});
      break;
    case Kind::kGather:
      if ((*node_->indices)[element] >= 0) reads_.push_back({0, (*node_->indices)[element]});
      break;
    case Kind::kReduce:
    case Kind::kScatter:
      if (sources_.size() == 0) {
        reads_.push_back({0, 0, node_.input(0).size()});
      } else {
        for (const int32_t source : sources_[element]) reads_.push_back({0, source});
      }
      break;
    case Kind::kCall:
      node_->operation->reads(node_, element, reads_);
      break;
    default:
      break;
  }
  return reads_;
}

void visit_live_elements(const Exprs& roots, Liveness liveness, const std::function<bool(Id)>& matters,
                         const std::function<void(Expr, int64_t)>& visit) {
  Pool& pool = *roots[0].pool;
  std::unordered_map<Id, std::vector<bool>> live;
  for (const Expr root : roots) {
    if (matters(root.id)) live[root.id].assign(root.size(), true);
  }
  const Ids order = pool.reachable(ids_of(roots), [&](Id id) { return !matters(id); });
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const auto entry = live.extract(*id);
    if (entry.empty()) continue;
    const Expr node = pool.at(*id);
    std::vector<std::vector<bool>*> operands;
    for (const Expr input : node.inputs()) {
      operands.push_back(matters(input.id) ? &live.try_emplace(input.id, input.size()).first->second : nullptr);
    }
    std::vector<Read> marked(operands.size(), Read{.count = 0});
    ElementReads reads(node);
    for (int64_t element = 0; element < node.size(); ++element) {
      if (!entry.mapped()[element]) continue;
      visit(node, element);
      for (const Read& read : reads(element)) {
        if (liveness == Liveness::kCertain && !read.certain) continue;
        if (operands[read.operand] == nullptr || std::exchange(marked[read.operand], read) == read) continue;
        for (int64_t i = 0; i < read.count; ++i) (*operands[read.operand])[read.first + i * read.stride] = true;
      }
    }
  }
}

}  // namespace bsm
