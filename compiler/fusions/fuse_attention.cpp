// Scaled dot-product attention from softmax(Q K' * scale + mask) V, with the scale and the casts wherever they stand.
#include <array>
#include <cmath>

#include "compiler/fusions/fuser.h"
#include "compiler/passes/masks.h"

namespace tensim::compiler {
namespace {

bool keeps_matrices(Operation* reshape) {
  const DimsRef from = shape_of(reshape->getOperand(0));
  const DimsRef to = shape_of(reshape->getResult(0));
  if (from.size() < 2 || to.size() < 2) return false;
  // jax.vmap leaves a fifth dimension of 1, anywhere.
  const auto without_ones = [](DimsRef shape) {
    return llvm::filter_to_vector(shape, [](int64_t size) { return size > 1; });
  };
  return from.take_back(2) == to.take_back(2) ||
         (std::max(from.size(), to.size()) > 4 && from.back() == to.back() && without_ones(from) == without_ones(to));
}

// The dimensions of `shape` that are those of `product`, if the others are ones. Otherwise all of them.
Dims matching_dims(DimsRef shape, DimsRef product) {
  Dims dims;
  for (int64_t dim = 0; dim < std::ssize(shape); ++dim) {
    if (dims.size() < product.size() && shape[dim] == product[dims.size()]) dims.push_back(dim);
  }
  return dims.size() == product.size() && volume(shape) == volume(product) ? dims : other_axes(std::ssize(shape));
}

// Past casts, and reshapes that only regroup the batches.
Value as_matrices(Value value) {
  auto reshape = uncast(value).getDefiningOp<ttir::ReshapeOp>();
  return reshape && keeps_matrices(reshape) ? as_matrices(reshape.getInput()) : uncast(value);
}

// A query, key or value: its source, and what is done to it on the way to its product.
class Operand {
 public:
  explicit Operand(Value value, bool may_scale) : source_(value) {
    SmallVector<Operation*> moves;
    for (Operation* op = value.getDefiningOp(); op != nullptr; op = value.getDefiningOp()) {
      const auto scaled = may_scale ? scaling(op) : std::nullopt;
      const bool widens = isa<ttir::TypecastOp>(op) && element_of(op->getOperand(0)).isBF16();
      if (!scaled && !widens && !isa<ttir::ReshapeOp, ttir::PermuteOp, ttir::BroadcastOp>(op)) break;
      value = scaled ? scaled->first : op->getOperand(0);
      if (scaled || widens) {
        scale_ *= scaled ? scaled->second : 1;
        source_ = value;
        moves_ = moves;
      } else {
        moves.push_back(op);
      }
    }
  }

  [[nodiscard]] bool is_bf16() const { return element_of(source_).isBF16(); }
  [[nodiscard]] double scale() const { return scale_; }

  // Unscaled, and in the source's type.
  Value rebuild(GraphBuilder& graph) const {
    Value value = source_;
    for (Operation* move : llvm::reverse(moves_)) {
      value = graph.remake(move, value, shape_of(move->getResult(0)));
      value.setType(type_of(value).clone(element_of(source_)));
    }
    return value;
  }

 private:
  Value source_;
  double scale_ = 1;
  SmallVector<Operation*> moves_;  // The last first.
};

struct Mask {
  Value tensor;
  std::optional<double> fill;  // Unset: the tensor is added. Otherwise it is a condition, and this hides a score.
  Type element;                // Of the scores, once it has been applied.
  bool hides_if_true = false;
};

struct Scores {
  ttir::MatmulOp product;
  double scale = 1;
  SmallVector<Mask> masks;  // The last first.
  Dims shape;               // That which the masks broadcast to.
};

// Masks come after the scale, so from this end they are met first.
std::optional<Scores> find_scores(Value value, Scores found) {
  constexpr size_t kMostMasks = 3;
  value = as_matrices(value);
  Operation* op = value.getDefiningOp();
  if (op == nullptr) return std::nullopt;
  found.product = dyn_cast<ttir::MatmulOp>(op);
  if (found.product) return found;
  if (const auto scaled = scaling(op)) {
    found.scale *= scaled->second;
    return find_scores(scaled->first, found);
  }
  if (!isa<ttir::AddOp, ttir::WhereOp>(op) || found.scale != 1 || found.masks.size() == kMostMasks ||
      (!found.masks.empty() && DimsRef(found.shape) != shape_of(value))) {
    return std::nullopt;
  }
  found.shape = Dims(shape_of(value));
  const ValueRange pair = op->getOperands().take_back(2);
  for (const int side : {0, 1}) {
    const std::optional<double> fill = number_in(pair[1 - side]);
    if (shape_of(pair[side]) != shape_of(value) || (isa<ttir::WhereOp>(op) && fill.value_or(0) > -kHiding)) continue;
    Scores further = found;
    further.masks.push_back(isa<ttir::WhereOp>(op) ? Mask{op->getOperand(0), fill, element_of(value), side == 1}
                                                   : Mask{pair[1 - side], std::nullopt, element_of(value)});
    if (std::optional<Scores> whole = find_scores(pair[side], further)) return whole;
  }
  return std::nullopt;
}

// A condition's value on a row of scores that are all hidden, on one where some are, and on one where none is.
using Cases = std::array<std::array<bool, 2>, 3>;
std::optional<Cases> on_hidden_rows(Value condition, Value scores) {
  Operation* op = bare(condition).getDefiningOp();
  if (llvm::isa_and_present<ttir::EqualOp>(op) && uncast(op->getOperand(0)) == scores &&
      number_in(op->getOperand(1)) == -INFINITY) {
    return Cases{{{true, true}, {true, false}, {false, false}}};
  }
  if (!llvm::isa_and_present<ttir::LogicalNotOp, ttir::MaxOp, ttir::MinOp>(op)) return std::nullopt;
  const bool reduces = !isa<ttir::LogicalNotOp>(op);
  const int64_t last = rank_of(scores) - 1;
  if (reduces && !reduced_along<ttir::MaxOp>(op->getResult(0), shape_of(scores), last) &&
      !reduced_along<ttir::MinOp>(op->getResult(0), shape_of(scores), last)) {
    return std::nullopt;
  }
  std::optional<Cases> cases = on_hidden_rows(op->getOperand(0), scores);
  if (!cases) return std::nullopt;
  for (auto& [a, b] : *cases) {
    const bool both = isa<ttir::MaxOp>(op) ? a || b : a && b;
    std::tie(a, b) = reduces ? std::pair(both, both) : std::pair(!a, !b);
  }
  return cases;
}

// PyTorch gives zeros for a row that is wholly hidden, and so does the fused op.
ttir::SoftmaxOp find_softmax(Value weights) {
  auto guard = as_matrices(weights).getDefiningOp<ttir::WhereOp>();
  if (!guard) return as_matrices(weights).getDefiningOp<ttir::SoftmaxOp>();
  const bool zero_if_true = number_in(guard.getIfTrue()) == 0;
  auto softmax = uncast(zero_if_true ? guard.getIfFalse() : guard.getIfTrue()).getDefiningOp<ttir::SoftmaxOp>();
  if (!softmax || (!zero_if_true && number_in(guard.getIfFalse()) != 0)) return nullptr;
  const std::optional<Cases> cases = on_hidden_rows(guard.getCondition(), uncast(softmax.getInput()));
  // A score that is hidden has a weight of zero in any case.
  return cases && (*cases)[0][0] == zero_if_true && (*cases)[1][1] != zero_if_true && (*cases)[2][0] != zero_if_true
             ? softmax
             : nullptr;
}

// What the masks make of scores that are all zero, times `factor`.
Value added_mask(GraphBuilder& graph, ArrayRef<Mask> masks, double factor) {
  Value sum;
  for (const Mask& mask : llvm::reverse(masks)) {
    if (sum) sum = graph.typecast(sum, mask.element);
    if (mask.fill) {
      const Dims single(rank_of(mask.tensor), 1);
      const Value shown = sum ? sum : graph.full(single, mask.element, 0);
      const Value hidden = graph.full(single, mask.element, *mask.fill * factor);
      const Type type = RankedTensorType::get(*broadcast_shape(shape_of(mask.tensor), shape_of(shown)), mask.element);
      sum = graph.make<ttir::WhereOp>(type, mask.tensor, mask.hides_if_true ? hidden : shown,
                                      mask.hides_if_true ? shown : hidden);
    } else {
      Value term = graph.typecast(mask.tensor, mask.element);
      if (factor != 1) term = graph.binary<ttir::MultiplyOp>(term, graph.scalar(term, factor));
      sum = sum ? graph.binary<ttir::AddOp>(sum, term) : term;
    }
  }
  return sum;
}

// The ops are made apart from the graph, only to be looked at.
std::optional<Numbers> numbers_added(ArrayRef<Mask> masks, Location location) {
  mlir::Block scratch;
  mlir::OpBuilder builder(location.getContext());
  builder.setInsertionPointToEnd(&scratch);
  GraphBuilder graph(builder, location);
  return numbers_in(added_mask(graph, masks, 1));
}

constexpr double kSwamping = 0x1p40;
constexpr double kFactor = 0x1p32;

bool is_slight(double number) { return number <= -kHiding && number > -kSwamping; }

// In a row that is wholly hidden, a fill leaves nothing of the scores, and nor does adding a large number in bf16.
bool loses_scores(const Mask& mask) { return mask.fill || mask.element.isBF16(); }

// SDPA adds in float32, so its mask must be larger to lose the scores too. This factor goes into the mask's own
// numbers, and costs no op. Unset if no factor gives the graph's weights.
std::optional<double> mask_factor(ArrayRef<Mask> masks, const Numbers& numbers) {
  const auto may_grow = [](double number) {
    return number == 0 || number == -INFINITY || (number <= -kHiding && number > -kSwamping * kFactor);
  };
  const auto keeps_scores = [](const Mask& mask) {
    if (loses_scores(mask)) return false;
    const std::optional<Numbers> own = numbers_in(mask.tensor);
    return !own || llvm::any_of(own->listed, [](double number) { return number < 0 && number > -kSwamping; });
  };
  if (!numbers.any_bf16 && llvm::all_of(numbers.listed, may_grow) && llvm::none_of(masks, keeps_scores))
    return llvm::any_of(numbers.listed, is_slight) ? kFactor : 1;
  if (llvm::any_of(masks, [&](const Mask& mask) { return mask.fill && is_slight(*mask.fill); })) return std::nullopt;
  return 1;
}

// For a bf16 mask that may hold other numbers too, ops must grow only those that hide. The lowest stays finite.
Value with_hiding_grown(GraphBuilder& graph, Value mask) {
  constexpr double kLastKept = -kHiding * (1 - 0x1p-8);
  const Value hiding = graph.make<ttir::ClampOp>(mask.getType(), mask, -kSwamping * kSwamping, kLastKept);
  const Value excess = graph.binary<ttir::AddOp>(hiding, graph.scalar(mask, -kLastKept));
  return graph.binary<ttir::AddOp>(mask, graph.binary<ttir::MultiplyOp>(excess, graph.scalar(mask, kFactor)));
}

// A plain softmax gives NaN for a row of minus infinity, where SDPA would give zeros.
Value with_nan_in_hidden_rows(GraphBuilder& graph, Value mask) {
  Value largest = mask;
  if (rank_of(mask) > 0 && shape_of(mask).back() > 1) {
    largest = graph.make<ttir::MaxOp>(type_of(mask).clone(join({shape_of(mask).drop_back(), 1})), mask,
                                      graph.builder().getDenseI64ArrayAttr(rank_of(mask) - 1), true);
  }
  return graph.binary<ttir::AddOp>(mask, graph.binary<ttir::SubtractOp>(largest, largest));
}

Value attention(ttir::MatmulOp op, Fusion& fusion) {
  ttir::SoftmaxOp softmax = find_softmax(op.getA());
  if (!softmax || axis(softmax.getDimension(), rank_of(softmax)) != rank_of(softmax) - 1) return nullptr;
  const std::optional<Scores> scores = find_scores(softmax.getInput(), {.shape = Dims(shape_of(softmax))});
  if (!scores) return nullptr;
  ttir::MatmulOp product = scores->product;
  const Dims full = with_rank(scores->shape, 4);
  const Dims dims = matching_dims(full, shape_of(product));
  const Dims shape = full.size() > 4 ? pick(full, dims) : full;
  const int64_t depth = shape_of(product.getA()).back();
  const auto has_all_heads = [&](Value x) {
    return volume(shape_of(x).drop_back(2)) == volume(DimsRef(shape).drop_back(2));
  };
  const Operand query(product.getA(), true);
  const Operand key(product.getB(), true);
  const Operand value(op.getB(), false);
  const double scale = scores->scale * query.scale() * key.scale();

  fusion.name_after(softmax);
  if (shape.size() != 4 || !llvm::all_of(ValueRange{product.getA(), product.getB(), op.getB()}, has_all_heads) ||
      !(scale > 0)) {
    return fusion.refuse("SDPA takes a query, key and value of [batch, heads, sequence, size], and a positive scale");
  }
  if (!is_private(op.getA())) return fusion.refuse("the attention weights are used elsewhere");
  if (!query.is_bf16() || !key.is_bf16() || !value.is_bf16()) {
    return fusion.refuse("SDPA has no float32 form, so it would lose precision. Run it with --dtype bf16");
  }
  const bool will_be_padded = is_at_level(fusion.target(), "head-padding") &&
                              !is_switched_off(fusion.target().options, "head-padding") && shape[2] > 1;
  if ((depth % kernels::kTileSide != 0 && !will_be_padded) || shape_of(op).back() != depth) {
    return fusion.refuse("SDPA needs heads of one size, in whole tiles, and these have " + llvm::Twine(depth) +
                         " and " + llvm::Twine(shape_of(op).back()));
  }
  std::optional<Numbers> added = scores->masks.empty() ? Numbers() : numbers_added(scores->masks, op.getLoc());
  if (!survives_bf16(added))
    return fusion.refuse("SDPA takes its mask in bfloat16, which may not hold this float32 one");
  const std::optional<double> factor = mask_factor(scores->masks, *added);
  if (!factor) return fusion.refuse("SDPA adds its mask, which would change a row that these masks wholly hide");
  if (!ends_in_bf16(op)) return fusion.refuse("SDPA gives bfloat16, and the result is used in float32");
  if (!fusion.allowed()) return nullptr;

  const Value q = fusion.reshape(query.rebuild(fusion), {shape[0], shape[1], shape[2], depth});
  const Value transposed = key.rebuild(fusion);
  const int64_t rank = rank_of(transposed);
  const Dims keys = {shape[0], shape[1], shape[3], depth};
  const Value k = fusion.reshape(fusion.permute(transposed, join({other_axes(rank - 2), rank - 1, rank - 2})), keys);
  const Value v = fusion.reshape(value.rebuild(fusion), keys);
  Value mask = added_mask(fusion, scores->masks, *factor);
  for (double& number : added->listed) number *= *factor;
  if (mask) mask = mask_in_bf16(fusion, mask, *added);
  if (llvm::all_of(scores->masks, loses_scores) && llvm::any_of(added->listed, is_slight))
    mask = with_hiding_grown(fusion, mask);
  const bool is_guarded = as_matrices(op.getA()) != softmax.getResult();
  if (!is_guarded && llvm::is_contained(added->listed, -INFINITY)) mask = with_nan_in_hidden_rows(fusion, mask);
  if (mask && full.size() > 4) mask = fusion.reshape(mask, pick(with_rank(shape_of(mask), std::ssize(full)), dims));
  const Value attended = fusion.make<ttir::SdpaOp>(q.getType(), q, k, v, mask, nullptr, nullptr, nullptr, false,
                                                   fusion.builder().getF64FloatAttr(scale), nullptr);
  return fusion.typecast(fusion.reshape(attended, shape_of(op)), element_of(op));
}

}  // namespace

LogicalResult fuse_attention(FuncOp function, const Target& target) {
  return Fuser(function, target).add("attention", attention).apply();
}

}  // namespace tensim::compiler
