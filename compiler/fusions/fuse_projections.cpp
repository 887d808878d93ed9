// Three or more products of one input, as attention's query, key and value are, become one product and its slices.
// The two halves of a gated layer go the other way.
#include <llvm/ADT/SetVector.h>

#include "compiler/emit/emit.h"
#include "compiler/fusions/head_views.h"
#include "compiler/locations.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/weight_formats.h"
#include "compiler/placement/search_space.h"

namespace tensim::compiler {
namespace {

// As in tt-mlir. The width keeps a row of the joined bias within L1.
constexpr size_t kFewestProjections = 3;
constexpr int64_t kWidestJoined = 262144;

int64_t width_of(Operation* product) { return shape_of(product->getResult(0)).back(); }

SmallVector<Operation*> projections_of(Value input) {
  SmallVector<Operation*> found;
  for (Operation* user : input.getUsers()) {
    if (isa<ttir::MatmulOp, ttir::LinearOp>(user) && user->getOperand(0) == input &&
        rank_of(user->getOperand(1)) == 2 && llvm::all_of(user->getOperands().drop_front(), is_constant)) {
      found.push_back(user);
    }
  }
  // The widest is the query.
  llvm::sort(found, [](Operation* a, Operation* b) {
    return width_of(a) != width_of(b) ? width_of(a) > width_of(b) : a->isBeforeInBlock(b);
  });
  return found;
}

void hoist(Value constant, Operation* before) {
  Operation* op = constant.getDefiningOp();
  if (op == nullptr || op->isBeforeInBlock(before)) return;
  for (const Value operand : op->getOperands()) hoist(operand, before);
  op->moveBefore(before);
}

// One product has one format and one fidelity.
bool share_arithmetic(ArrayRef<Operation*> products, const WeightFormats& formats, const CompileOptions& options) {
  const auto agree = [&](const auto& property) { return llvm::all_equal(llvm::map_to_vector(products, property)); };
  const auto format = [&](Operation* op) {
    const auto own = formats.find(op->getOperand(1));
    return own != formats.end() ? own->second : options.weight_dtype ? options.weight_dtype : options.block_format();
  };
  return agree(format) && llvm::all_of(options.overrides, [&](const Override& pin) {
           return !pins_arithmetic(pin) || agree([&](Operation* op) { return is_named(source_of(op), pin.match); });
         });
}

void fuse(ArrayRef<Operation*> products, const WeightFormats& formats, const Target& target) {
  Operation* first = *llvm::min_element(products, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
  mlir::OpBuilder builder(first);
  Fusion fusion(GraphBuilder(builder, fused_location(products[0], products)), "qkv", products[0], target);
  const Type element = element_of(first->getResult(0));
  const auto differs = [&](Operation* op) {
    const bool has_wider_bias =
        op->getNumOperands() > 2 && wider_element(op->getOperand(2), op->getResult(0)) != element;
    return has_wider_bias || element_of(op->getResult(0)) != element ||
           element_of(op->getOperand(1)) != element_of(first->getOperand(1));
  };
  if (llvm::any_of(products, differs)) return;
  if (!target.options.const_eval ||
      llvm::any_of(products, [](Operation* op) { return width_of(op) % kernels::kTileSide != 0; })) {
    fusion.refuse(target.options.const_eval ? "the results are not whole tiles wide, so slicing them would be slow"
                                            : "the weights are not evaluated once");
    return;
  }
  int64_t width = 0;
  for (Operation* op : products) width += width_of(op);
  if (width > kWidestJoined) {
    fusion.refuse("the joined product would be more than " + llvm::Twine(kWidestJoined) + " wide");
    return;
  }
  if (!share_arithmetic(products, formats, target.options)) {
    fusion.refuse("the products are given different formats or fidelities");
    return;
  }
  if (!fusion.allowed()) return;
  fusion.record_made();

  const bool has_bias = llvm::any_of(products, [](Operation* op) { return op->getNumOperands() > 2; });
  SmallVector<Value> weights;
  SmallVector<Value> biases;
  for (Operation* op : products) {
    for (const Value operand : op->getOperands().drop_front()) hoist(operand, first);
    weights.push_back(op->getOperand(1));
    if (!has_bias) continue;
    biases.push_back(op->getNumOperands() > 2
                         ? fusion.typecast(fusion.reshape(op->getOperand(2), width_of(op)), element)
                         : fusion.full(width_of(op), element, 0));
  }
  const Value joined = fusion.concat(weights, 1);
  const Value input = first->getOperand(0);
  const Type type = type_of(first->getResult(0)).clone(join({shape_of(input).drop_back(), shape_of(joined).back()}));
  const Value all = has_bias ? Value(fusion.make<ttir::LinearOp>(type, input, joined, fusion.concat(biases, 0)))
                             : Value(fusion.make<ttir::MatmulOp>(type, input, joined));
  int64_t column = 0;
  for (Operation* op : products) {
    op->getResult(0).replaceAllUsesWith(fusion.slice(all, rank_of(all) - 1, {column, width_of(op)}));
    column += width_of(op);
  }
  for (Operation* op : products) op->erase();
}

// One op splits three sets of heads. More, such as every layer's keys and values of one context, would need slices.
SmallVector<SmallVector<Operation*>> groups_of(ArrayRef<Operation*> products) {
  SmallVector<SmallVector<Operation*>> groups(1);
  for (Operation* op : products) {
    const bool is_apart = products.size() > kFewestProjections && only_split_of(op->getResult(0));
    if (is_apart && (groups.size() == 1 || groups.back().size() == kFewestProjections)) groups.emplace_back();
    (is_apart ? groups.back() : groups.front()).push_back(op);
  }
  return groups;
}

// A half of a projection that is read only as its two halves. As a product, it can also take its activation.
Value own_product(ttir::SliceOp op, Fusion& fusion) {
  Value whole = op.getInput();
  const int64_t half = rank_of(op) > 1 ? shape_of(op).back() : 1;
  const auto is_half = [&](Operation* user) {
    auto slice = dyn_cast<ttir::SliceOp>(user);
    return slice && shape_of(slice) == shape_of(op) && slice.getStep().back() == 1 &&
           (slice.getBegins().back() == 0 || slice.getBegins().back() == half);
  };
  if (half % kernels::kTileSide != 0 || shape_of(whole) != DimsRef(join({shape_of(op).drop_back(), 2 * half})) ||
      !llvm::all_of(whole.getUsers(), is_half)) {
    return nullptr;
  }
  if (auto reshape = whole.getDefiningOp<ttir::ReshapeOp>(); reshape && reshape.getInput().hasOneUse())
    whole = reshape.getInput();
  Operation* product = whole.getDefiningOp();
  if (!is_projection(product, fusion.target()) || width_of(product) != 2 * half) return nullptr;
  fusion.name_after(product);
  if (!fusion.allowed()) return nullptr;
  const auto columns = [&](GraphBuilder& graph, Value tensor) {
    return graph.slice(tensor, rank_of(tensor) - 1, {op.getBegins().back(), half});
  };
  return fusion.reshape(with_columns(product, fusion.builder(), columns), shape_of(op));
}

}  // namespace

LogicalResult split_gates(FuncOp function, const Target& target) {
  return Fuser(function, target).add("gates", own_product).apply();
}

LogicalResult fuse_projections(FuncOp function, const Target& target) {
  const FailureOr<WeightFormats> formats = requested_formats(function, constant_values(function));
  if (failed(formats)) return failure();
  llvm::SetVector<Value> inputs;
  for (Operation& op : function.front()) {
    if (isa<ttir::MatmulOp, ttir::LinearOp>(op) && !is_constant(op.getOperand(0))) inputs.insert(op.getOperand(0));
  }
  // From the last, since an input may itself be one of the products that an earlier group erases.
  for (const Value input : llvm::reverse(inputs)) {
    for (const SmallVector<Operation*>& products : groups_of(projections_of(input))) {
      if (products.size() >= kFewestProjections) fuse(products, *formats, target);
    }
  }
  return success();
}

}  // namespace tensim::compiler
