// Chooses between tiles and rows for each op that only moves elements, by simulated time over the whole graph. In rows
// nothing is padded and most reshapes are views, but each way in or out costs an untilize or a tilize. An input is
// uploaded in rows if all of its readers take them.
#include <llvm/ADT/MapVector.h>

#include <cmath>

#include "compiler/dialects/calls.h"
#include "compiler/fusions/fuser.h"
#include "compiler/passes/constants.h"
#include "compiler/placement/search.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::Layout;

// An op's options are the first two. A tensor's are the layouts in which it is held.
enum Option : uint8_t { InTiles, InRows, InBoth };

bool has_images(FuncOp function) {
  return llvm::any_of(function.front(), [](Operation& op) {
    return isa<plan::PrepareConvWeightsOp, plan::PrepareConvTranspose2dWeightsOp, plan::MaxPool2dOp, plan::AvgPool2dOp,
               plan::UpsampleOp>(op);
  });
}

bool gives_rows(Operation* op) {
  auto call = llvm::dyn_cast_if_present<DeviceCall>(op);
  return call && call.gives_rows();
}

// A window's halo reads either layout. Rows are worth timing only where something before it has them.
bool may_read_rows(Operation* op) {
  if (!isa<plan::Conv2dOp, plan::MaxPool2dOp, plan::AvgPool2dOp>(op) || cast<DeviceCall>(op).takes_rows(0))
    return false;
  if (auto conv = dyn_cast<plan::Conv2dOp>(op); conv && window_of(conv).is_pointwise()) return false;
  // Rows of less than a tile have no padding.
  if (shape_of(op->getOperand(0)).back() < kernels::kTileSide) return true;
  Operation* source = op->getOperand(0).getDefiningOp();
  while (source != nullptr && !gives_rows(source) && only_moves_elements(source))
    source = source->getOperand(0).getDefiningOp();
  return gives_rows(source) && shape_of(op->getOperand(0)).back() % kernels::kTileSide == 0;
}

class LayoutSearch {
 public:
  LayoutSearch(FuncOp function, const Target& target) : costs_(*target.costs) {
    if (target.options.const_eval) constants_ = constant_values(function);
    for (DeviceCall op : function.getOps<DeviceCall>()) {
      if (constants_.contains(op->getResult(0)) || op.gives_rows()) continue;
      if (only_moves_elements(op) ? is_float(op->getResult(0)) : may_read_rows(op)) add_op(op);
    }
    llvm::DenseSet<Value> seen;
    for (const auto& [op, node] : nodes_) {
      for (const Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
        const bool follows = only_moves_elements(op) || value == op->getOperand(0);
        if (follows && !constants_.contains(value) && seen.insert(value).second) add_tensor(value);
      }
    }
  }

  // A call starts at its lower bound, and is simulated once the best plan uses it.
  SmallVector<Operation*> ops_in_rows() {
    std::vector<size_t> picks;
    do {
      for (const Term& term : terms_) cost_of(term) = time_of(term.call) + (term.option == InRows ? kTieNs : 0);
      picks = cheapest_picks(problem_);
      if (std::isinf(problem_.total(picks))) return {};
      for (const Term& term : terms_) {
        if (picks[term.node] == term.option && (!term.edge || picks[problem_.edges[*term.edge].to] == InBoth))
          request(term.call);
      }
    } while (costs_.simulate());
    SmallVector<Operation*> chosen;
    for (const auto& [op, node] : nodes_) {
      if (picks[node] == InRows) chosen.push_back(op);
    }
    return chosen;
  }

 private:
  // Between two views, tiles win.
  static constexpr double kTieNs = 1;

  // A call that an option of a node needs. On an edge, it converts that node's result for a tensor that is held in
  // both.
  struct Term {
    Call call;
    size_t node = 0;
    size_t option = 0;
    std::optional<size_t> edge;
  };

  double& cost_of(const Term& term) {
    return term.edge ? problem_.edges[*term.edge].costs[3 * term.option + InBoth]
                     : problem_.costs[term.node][term.option];
  }

  size_t add_node(std::vector<double> costs) {
    problem_.costs.push_back(std::move(costs));
    return problem_.costs.size() - 1;
  }

  void add_op(DeviceCall op) {
    const size_t node = nodes_[op] = add_node({0, 0});
    Call call = op.call();
    terms_.push_back({call, node, InTiles});
    call.inputs[0].layout = Layout::RowMajor;
    if (only_moves_elements(op)) {
      for (kernels::TensorSpec& tensor : llvm::concat<kernels::TensorSpec>(call.inputs, call.outputs))
        tensor.layout = Layout::RowMajor;
    }
    terms_.push_back({call, node, InRows});
  }

  void add_tensor(Value value) {
    const size_t tensor = add_node({0, 0, 0});
    add_source(value, tensor);
    for (mlir::OpOperand& use : value.getUses()) {
      Operation* user = use.getOwner();
      if (nodes_.contains(user) && (only_moves_elements(user) || use.getOperandNumber() == 0)) {
        problem_.edges.push_back({nodes_[user], tensor, {0, INFINITY, 0, INFINITY, 0, 0}});
      } else if (auto call = dyn_cast<DeviceCall>(user)) {
        problem_.costs[tensor][call.takes_rows(use.getOperandNumber()) ? InTiles : InRows] = INFINITY;
      }
    }
  }

  void add_source(Value value, size_t tensor) {
    const kernels::TensorSpec tiles = spec_of(value);
    kernels::TensorSpec rows = tiles;
    rows.layout = Layout::RowMajor;
    const Call untilize{kernels::Untilize(), {tiles}, {rows}};
    Operation* producer = value.getDefiningOp();
    if (!llvm::isa_and_present<DeviceCall>(producer)) {
      terms_.push_back({untilize, tensor, InBoth});
      return;
    }
    const bool is_free = nodes_.contains(producer) && only_moves_elements(producer);
    const size_t node = is_free                ? nodes_[producer]
                        : gives_rows(producer) ? add_node({INFINITY, 0})
                                               : add_node({0, INFINITY});
    terms_.push_back({untilize, node, InTiles, problem_.edges.size()});
    terms_.push_back({{kernels::Tilize(), {rows}, {tiles}}, node, InRows, problem_.edges.size()});
    problem_.edges.push_back({node, tensor, {0, INFINITY, 0, INFINITY, 0, 0}});
  }

  // Planning an op takes time that grows with its size, so one that cannot fit is not asked about.
  const kernels::Launches* launches_of(const Call& call) {
    const auto fits = [&](const kernels::TensorSpec& tensor) { return tensor.size() <= costs_.board().dram_size(); };
    return llvm::all_of(call.inputs, fits) && llvm::all_of(call.outputs, fits) ? costs_.try_launches(call) : nullptr;
  }

  double time_of(const Call& call) {
    const kernels::Launches* launches = launches_of(call);
    if (launches == nullptr) return INFINITY;
    const sim::DispatchConfig& dispatch = costs_.board().dispatch;
    double ns = 0;
    for (const kernels::DeviceOp& op : launches->ops)
      ns += costs_.cost(op).ns + (costs_.timing().traced ? dispatch.kernel_gap_ns : dispatch.host_enqueue_ns);
    return ns;
  }

  void request(const Call& call) {
    for (const kernels::DeviceOp& op : launches_of(call)->ops) costs_.request(op);
  }

  CostModel& costs_;
  llvm::DenseSet<Value> constants_;
  llvm::MapVector<Operation*, size_t> nodes_;
  SearchProblem problem_;
  std::vector<Term> terms_;
};

}  // namespace

bool only_moves_elements(Operation* op) {
  return isa<plan::ReshapeOp, plan::PermuteOp, plan::PadOp, plan::ConcatOp>(op) ||
         (isa<plan::SliceOp>(op) && op->getNumOperands() == 1);
}

// A graph without images has its tensors in whole tiles almost throughout, so the search would only cost time.
LogicalResult choose_layouts(FuncOp function, const Target& target) {
  constexpr StringRef kName = "row-major";
  if (!is_at_level(target, kName) || !has_images(function)) return success();
  mlir::OpBuilder builder(function.getContext());
  for (Operation* op : LayoutSearch(function, target).ops_in_rows()) {
    Fusion fusion(GraphBuilder(builder, op->getLoc()), kName, op, target);
    if (!fusion.allowed()) continue;
    fusion.record_made();
    op->setAttr(kInRows, builder.getUnitAttr());
  }
  return success();
}

}  // namespace tensim::compiler
