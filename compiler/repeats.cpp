#include "compiler/repeats.h"

#include <map>

namespace tensim::compiler {
namespace {

constexpr int64_t kKeptLayers = 3;
constexpr llvm::StringLiteral kMiddleLayer = "a repeated layer";

struct RunOfLayers {
  int64_t first = 0;
  int64_t length = 0;  // Of a layer, in ops.
  int64_t count = 0;

  [[nodiscard]] int64_t ops_saved() const { return (count - kKeptLayers) * length; }
};

class RepeatFinder {
 public:
  explicit RepeatFinder(ArrayRef<Operation*> ops) : ops_(ops) {
    for (auto [place, op] : llvm::enumerate(ops)) {
      places_[op] = static_cast<int64_t>(place);
      kinds_.push_back(llvm::hash_combine(op->getName(), op->getAttrDictionary(),
                                          llvm::hash_combine_range(op->getOperandTypes()),
                                          llvm::hash_combine_range(op->getResultTypes())));
    }
  }

  // A layer's length is a distance between ops of one kind, and the rarest kinds have the fewest to try.
  [[nodiscard]] RunOfLayers longest() const {
    constexpr size_t kKindsTried = 8;
    constexpr size_t kDistancesTried = 8;
    std::map<size_t, std::vector<int64_t>> by_kind;
    for (auto [place, kind] : llvm::enumerate(kinds_)) by_kind[kind].push_back(static_cast<int64_t>(place));
    auto lists = llvm::to_vector_of<std::vector<int64_t>, 0>(llvm::make_second_range(by_kind));
    llvm::erase_if(lists, [](const std::vector<int64_t>& list) { return std::ssize(list) <= 2 * kKeptLayers; });
    llvm::sort(lists,
               [](const auto& a, const auto& b) { return std::pair(a.size(), a[0]) < std::pair(b.size(), b[0]); });
    RunOfLayers best;
    for (const std::vector<int64_t>& list : ArrayRef(lists).take_front(kKindsTried)) {
      const int64_t middle = list[list.size() / 2];
      for (const int64_t later : ArrayRef(list).drop_front(list.size() / 2 + 1).take_front(kDistancesTried)) {
        if (const RunOfLayers run = around(middle, later - middle); run.ops_saved() > best.ops_saved()) best = run;
      }
    }
    return best;
  }

 private:
  [[nodiscard]] RunOfLayers around(int64_t place, int64_t length) const {
    int64_t first = place;
    int64_t end = place;
    while (first > 0 && repeats(first - 1, length)) --first;
    while (end + length < std::ssize(ops_) && repeats(end, length)) ++end;
    return {first, length, (end - first) / length + 1};
  }

  // Each operand is the same one, an argument in both, or made as much later.
  [[nodiscard]] bool repeats(int64_t place, int64_t length) const {
    const auto corresponds = [&](Value own, Value later) {
      if (own == later || !own.getDefiningOp() || !later.getDefiningOp())
        return !own.getDefiningOp() == !later.getDefiningOp();
      return places_.at(later.getDefiningOp()) - places_.at(own.getDefiningOp()) == length;
    };
    return kinds_[place] == kinds_[place + length] &&
           llvm::equal(ops_[place]->getOperands(), ops_[place + length]->getOperands(), corresponds);
  }

  ArrayRef<Operation*> ops_;
  llvm::DenseMap<Operation*, int64_t> places_;
  std::vector<size_t> kinds_;
};

}  // namespace

bool stands_for_cut_layers(Operation* op) {
  Location location = op->getLoc();
  while (const auto fused = dyn_cast<mlir::FusedLoc>(location)) location = fused.getLocations().front();
  const auto name = dyn_cast<mlir::NameLoc>(location);
  return name && name.getName() == kMiddleLayer;
}

std::optional<ShortenedModel> shortened(FuncOp function, int64_t kept) {
  const auto ops_of = [](FuncOp whole) { return llvm::to_vector(llvm::make_pointer_range(whole.front())); };
  const SmallVector<Operation*> all = ops_of(function);
  const RunOfLayers run = RepeatFinder(all).longest();
  if (3 * run.ops_saved() < std::ssize(all)) return std::nullopt;
  ShortenedModel model{function.clone(), run.count - kept};
  const SmallVector<Operation*> ops = ops_of(*model.function);
  const int64_t last_kept = run.first + (kept - 1) * run.length;
  for (int64_t place = run.first + run.count * run.length; place-- > last_kept + run.length;) {
    ops[place]->replaceAllUsesWith(ops[last_kept + (place - run.first) % run.length]);
    ops[place]->erase();
  }
  for (Operation* op : ArrayRef(ops).slice(run.first + kept / 2 * run.length, run.length))
    op->setLoc(mlir::NameLoc::get(mlir::StringAttr::get(function.getContext(), kMiddleLayer), op->getLoc()));
  return model;
}

}  // namespace tensim::compiler
