// RMSNorm from x over the root of its mean square, and LayerNorm from the same of x less its mean. Each then takes in
// the weight and bias that follow it, on either side of a cast. GroupNorm is a LayerNorm of each group, between
// reshapes.
#include <cmath>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// As reduced_along, for the last `count` dimensions.
template <typename Reduction>
Value reduced_over(Value value, DimsRef whole, int64_t count) {
  const int64_t rank = std::ssize(whole);
  if (count == 1) return reduced_along<Reduction>(value, whole, rank - 1);
  auto op = bare(value).template getDefiningOp<Reduction>();
  return op && shape_of(op.getInput()) == whole &&
                 reduced_axes(op.getDimArg(), rank) == other_axes(rank, other_axes(rank - count))
             ? op.getInput()
             : nullptr;
}

// Whether `statistic` is broadcast along just the last `count` dimensions of `whole`.
bool spreads_over(Value statistic, Value whole, int64_t count) {
  if (count == 1) return spread_dim(statistic, whole) == rank_of(whole) - 1;
  return with_rank(shape_of(statistic), rank_of(whole)) == join({shape_of(whole).drop_back(count), Dims(count, 1)});
}

// The tensor of shape `whole` whose rows `value` is the mean of. A row spans the last `dims` dimensions.
Value averaged(Value value, DimsRef whole, int64_t dims = 1) {
  if (const auto scaled = scaling(bare(value).getDefiningOp())) {
    // n or 1 / n is rounded to the op's type. No more is allowed, since a variance may be over n - 1.
    const auto count = static_cast<double>(volume(whole.take_back(dims)));
    const Type element = element_of(bare(value));
    const bool divides =
        scaled->second == rounded_to(element, 1 / count) || scaled->second == 1 / rounded_to(element, count);
    return divides ? reduced_over<ttir::SumOp>(scaled->first, whole, dims) : nullptr;
  }
  return reduced_over<ttir::MeanOp>(value, whole, dims);
}

bool is_square_of(Value value, Value x) {
  Operation* op = uncast(value).getDefiningOp();
  if (!llvm::isa_and_present<ttir::SquareOp, ttir::PowerOp, ttir::MultiplyOp>(op) ||
      uncast(op->getOperand(0)) != uncast(x))
    return false;
  return isa<ttir::PowerOp>(op) ? number_in(op->getOperand(1)) == 2 : uncast(op->getOperands().back()) == uncast(x);
}

// What `value` is the root of, or if `inverse` one over the root of.
Value rooted(Value value, bool inverse) {
  Operation* op = bare(value).getDefiningOp();
  if (op == nullptr) return nullptr;
  if (inverse ? isa<ttir::RsqrtOp>(op) : isa<ttir::SqrtOp>(op)) return op->getOperand(0);
  if (isa<ttir::PowerOp>(op) && number_in(op->getOperand(1)) == (inverse ? -0.5 : 0.5)) return op->getOperand(0);
  const bool inverts = isa<ttir::ReciprocalOp>(op) || (isa<ttir::DivideOp>(op) && number_in(op->getOperand(0)) == 1);
  return inverts && inverse ? rooted(op->getOperands().back(), false) : nullptr;
}

// The tensor that `value` is, less the mean of each row.
Value centred(Value value, int64_t dims = 1) {
  auto op = uncast(value).getDefiningOp<ttir::SubtractOp>();
  if (!op || !spreads_over(op.getRhs(), op, dims)) return nullptr;
  const Value source = averaged(op.getRhs(), shape_of(op), dims);
  return source && uncast(source) == uncast(op.getLhs()) ? op.getLhs() : nullptr;
}

// Whether `value` is the mean square of `x` less its squared mean, as Flax computes a variance. It may be held above 0.
bool is_quick_variance(Value value, Value x) {
  if (auto relu = bare(value).getDefiningOp<ttir::ReluOp>()) value = relu.getInput();
  for (const auto& [other, floor] : either_way<ttir::MaximumOp>(value)) {
    if (number_in(floor) == 0) value = other;
  }
  auto difference = bare(value).getDefiningOp<ttir::SubtractOp>();
  Operation* square = difference ? uncast(difference.getRhs()).getDefiningOp() : nullptr;
  if (square == nullptr || square->getNumOperands() == 0 || !is_square_of(difference.getRhs(), square->getOperand(0)))
    return false;
  const Value squares = averaged(difference.getLhs(), shape_of(x));
  const Value source = averaged(square->getOperand(0), shape_of(x));
  return squares && source && is_square_of(squares, x) && uncast(source) == uncast(x);
}

template <typename Norm>
Value normalize(Value result, Value x, Value deviation, bool inverse, Fusion& fusion) {
  const Value radicand = rooted(deviation, inverse);
  if (!radicand || !is_float(x) || !is_float(result) || shape_of(x) != shape_of(result) ||
      spread_dim(deviation, x) != rank_of(x) - 1)
    return nullptr;
  for (const auto& [mean, added] : either_way<ttir::AddOp>(radicand)) {
    const std::optional<double> epsilon = number_in(added);
    const Value squares = epsilon ? averaged(mean, shape_of(x)) : nullptr;
    const Value uncentred = centred(x);
    if (!(squares && is_square_of(squares, x)) && !(epsilon && uncentred && is_quick_variance(mean, uncentred)))
      continue;
    if (static_cast<bool>(uncentred) != std::is_same_v<Norm, ttir::LayerNormOp> || !fusion.allowed()) return nullptr;
    const Value source = uncentred ? uncentred : x;
    const Value input = fusion.typecast(source, wider_element(source, result));
    return fusion.typecast(
        fusion.make<Norm>(input.getType(), input, nullptr, nullptr, *epsilon, shape_of(x).take_back()),
        element_of(result));
  }
  return nullptr;
}

template <typename Norm>
Value from_product(ttir::MultiplyOp op, Fusion& fusion) {
  for (const auto& [x, deviation] : either_way<ttir::MultiplyOp>(op)) {
    if (const Value norm = normalize<Norm>(op, x, deviation, true, fusion)) return norm;
    // Flax multiplies the weight into the deviation first.
    for (const auto& [inner, row] : either_way<ttir::MultiplyOp>(deviation)) {
      const Value norm = is_row_of(row, op) && bare(deviation) == uncast(deviation)
                             ? normalize<Norm>(op, x, inner, true, fusion)
                             : nullptr;
      if (norm) return fusion.binary<ttir::MultiplyOp>(norm, row);
    }
  }
  return nullptr;
}

template <typename Norm>
Value from_quotient(ttir::DivideOp op, Fusion& fusion) {
  return normalize<Norm>(op, op.getLhs(), op.getRhs(), false, fusion);
}

// A multiply becomes the weight, and an add the bias. TTNN takes no bias without a weight.
template <typename Norm, typename Op>
Value take_in(Op op, Fusion& fusion) {
  constexpr bool kIsBias = std::is_same_v<Op, ttir::AddOp>;
  for (const auto& [normed, row] : either_way<Op>(op)) {
    auto norm = uncast(normed).template getDefiningOp<Norm>();
    if (!norm || !is_private(normed) || shape_of(norm) != shape_of(op) || !is_row_of(row, norm) || !is_float(row) ||
        norm.getBias() || static_cast<bool>(norm.getWeight()) != kIsBias) {
      continue;
    }
    fusion.name_after(norm);
    const auto is_bias = [&](Operation* user) {
      return !kIsBias && isa<ttir::AddOp>(user) &&
             llvm::any_of(user->getOperands(), [&](Value operand) { return is_row_of(operand, norm); });
    };
    if (element_of(norm).isBF16() && !ends_in_bf16(op, is_bias))
      return fusion.refuse("the norm gives bfloat16, and its weight or bias is applied in float32");
    if (!fusion.allowed()) return nullptr;
    const Value vector = fusion.reshape(row, shape_of(row).back());
    const Value fused = fusion.make<Norm>(norm.getType(), norm.getInput(), kIsBias ? norm.getWeight() : vector,
                                          kIsBias ? vector : nullptr, norm.getEpsilon(), norm.getNormalizedShape());
    return fusion.typecast(fused, element_of(op));
  }
  return nullptr;
}

// From [N, G, C / G, ...] back to [N, C, ...]. TTNN's group norm takes only bf16, in whole tiles.
Value from_groups(ttir::ReshapeOp op, Fusion& fusion) {
  const DimsRef image = shape_of(op);
  const DimsRef groups = shape_of(op.getInput());
  const int64_t dims = std::ssize(groups) - 2;
  if (image.size() < 3 || dims < 2 || image[0] != groups[0] || image[1] != groups[1] * groups[2] ||
      !uncast(op.getInput()).getDefiningOp<ttir::MultiplyOp>()) {
    return nullptr;
  }
  for (const auto& [x, deviation] : either_way<ttir::MultiplyOp>(op.getInput())) {
    const Value radicand = rooted(deviation, true);
    const Value source = radicand && shape_of(x) == groups ? centred(x, dims) : nullptr;
    if (!source || !spreads_over(deviation, x, dims)) continue;
    for (const auto& [mean, added] : either_way<ttir::AddOp>(radicand)) {
      const std::optional<double> epsilon = number_in(added);
      const Value squares = epsilon ? averaged(mean, groups, dims) : nullptr;
      if (!squares || !is_square_of(squares, x)) continue;
      const auto is_affine = [](Operation* user) {
        return isa<ttir::MultiplyOp, ttir::AddOp>(user) && llvm::any_of(user->getOperands(), is_constant);
      };
      if (!element_of(bare(source)).isBF16() || !ends_in_bf16(op, is_affine))
        return fusion.refuse("TTNN's group norm works in bfloat16, and this one is used in float32");
      if (image[1] % kernels::kTileSide != 0 || volume(image.drop_front(2)) % kernels::kTileSide != 0)
        return fusion.refuse("TTNN's group norm needs channels and pixels in multiples of 32");
      if (!fusion.allowed()) return nullptr;
      const Value input = fusion.reshape(bare(source), image);
      return fusion.typecast(
          fusion.make<ttir::GroupNormOp>(input.getType(), input, nullptr, nullptr, *epsilon, groups[1], 1),
          element_of(op));
    }
  }
  return nullptr;
}

// As take_in, for one number to each channel of [N, C, ...].
template <typename Op>
Value take_in_channels(Op op, Fusion& fusion) {
  constexpr bool kIsBias = std::is_same_v<Op, ttir::AddOp>;
  for (const auto& [normed, each] : either_way<Op>(op)) {
    auto norm = uncast(normed).template getDefiningOp<ttir::GroupNormOp>();
    if (!norm || norm.getChannelDim() != 1 || !is_private(normed) || shape_of(norm) != shape_of(op) || norm.getBias() ||
        static_cast<bool>(norm.getWeight()) != kIsBias || !element_of(bare(each)).isBF16()) {
      continue;
    }
    const int64_t channels = shape_of(norm)[1];
    if (volume(shape_of(each)) != channels || with_rank(shape_of(each), rank_of(norm))[1] != channels) continue;
    fusion.name_after(norm);
    if (!fusion.allowed()) return nullptr;
    const Value vector = fusion.reshape(bare(each), channels);
    return fusion.typecast(
        fusion.make<ttir::GroupNormOp>(norm.getType(), norm.getInput(), kIsBias ? norm.getWeight() : vector,
                                       kIsBias ? vector : nullptr, norm.getEpsilon(), norm.getNumGroups(), 1),
        element_of(op));
  }
  return nullptr;
}

template <typename Norm>
void add_rules(Fuser& fuser, StringRef name) {
  fuser.add(name, from_product<Norm>).add(name, from_quotient<Norm>);
  fuser.add(name, take_in<Norm, ttir::MultiplyOp>).add(name, take_in<Norm, ttir::AddOp>);
}

}  // namespace

LogicalResult fuse_norms(FuncOp function, const Target& target) {
  Fuser fuser(function, target);
  add_rules<ttir::RmsNormOp>(fuser, "rms-norm");
  add_rules<ttir::LayerNormOp>(fuser, "layer-norm");
  fuser.add("group-norm", from_groups);
  fuser.add("group-norm", take_in_channels<ttir::MultiplyOp>).add("group-norm", take_in_channels<ttir::AddOp>);
  return fuser.apply();
}

}  // namespace tensim::compiler
