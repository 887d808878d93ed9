#include "compiler/passes/masks.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <cmath>
#include <cstring>

#include "kernels/values/formats.h"

namespace tensim::compiler {
namespace {

using Known = std::optional<Numbers>;

constexpr double kLargestBf16 = 0x1.fep127;
constexpr size_t kMostListed = 16;

double in_bf16(double number) { return kernels::to_bfloat16<kernels::Rounding::Host>(static_cast<float>(number)); }

double saturated(double number) {
  return std::isinf(number) ? number : in_bf16(std::clamp(number, -kLargestBf16, kLargestBf16));
}

bool is_exact(double number) { return in_bf16(number) == number; }

bool is_within(const Numbers& numbers, ArrayRef<double> allowed) {
  return !numbers.any_bf16 && llvm::all_of(numbers.listed, [&](double x) { return llvm::is_contained(allowed, x); });
}

// A long list is kept only as `any_bf16`, if it can be.
void include(Known& numbers, double number) {
  if (!numbers || (numbers->any_bf16 && is_exact(number)) || llvm::is_contained(numbers->listed, number)) return;
  numbers->listed.push_back(number);
  if (numbers->listed.size() <= kMostListed && !std::isnan(number)) return;
  numbers = llvm::all_of(numbers->listed, is_exact) ? Known(Numbers{.any_bf16 = true}) : std::nullopt;
}

Known either(Known first, const Known& second) {
  if (!first || !second) return std::nullopt;
  first->any_bf16 |= second->any_bf16;
  for (const double number : second->listed) include(first, number);
  return first;
}

// NaN for an integer that would wrap.
double stored(double number, Type element) {
  if (!element.isInteger()) return element.isBF16() ? in_bf16(number) : static_cast<float>(number);
  return number >= (element.isUnsignedInteger() ? 0 : INT8_MIN) && number <= INT8_MAX ? std::trunc(number) : NAN;
}

Known of_pairs(const Known& first, const Known& second, Type element, double (*function)(double, double)) {
  if (!first || !second || first->any_bf16 || second->any_bf16) return std::nullopt;
  Known results = Numbers();
  for (const double a : first->listed) {
    for (const double b : second->listed) include(results, stored(function(a, b), element));
  }
  return results;
}

Known in_constant(mlir::ElementsAttr elements) {
  const Type element = elements.getElementType();
  if (element.isInteger(1)) return Numbers{{0, 1}};
  const auto dense = dyn_cast<mlir::DenseElementsAttr>(elements);
  if (dense && dense.isSplat()) {
    return Numbers{{element.isInteger() ? dense.getSplatValue<llvm::APInt>().roundToDouble(!element.isUnsignedInteger())
                                        : dense.getSplatValue<mlir::FloatAttr>().getValueAsDouble()}};
  }
  if (!element.isF32()) return std::nullopt;
  const ArrayRef<char> bytes = dense ? dense.getRawData() : cast<mlir::DenseResourceElementsAttr>(elements).getData();
  // The data may have been left out of the file.
  if (bytes.empty()) return std::nullopt;
  Known numbers = Numbers();
  for (size_t place = 0; numbers && place + sizeof(float) <= bytes.size(); place += sizeof(float)) {
    float number = 0;
    std::memcpy(&number, &bytes[place], sizeof(float));
    include(numbers, number);
  }
  return numbers;
}

// The operand that all of the result's elements come from, if there is one.
Value picked_from(Operation* op) {
  if (llvm::isa_and_present<ttir::EmbeddingOp>(op)) return op->getOperand(1);
  const bool picks =
      llvm::isa_and_present<ttir::ReshapeOp, ttir::PermuteOp, ttir::TransposeOp, ttir::BroadcastOp, ttir::RepeatOp,
                            ttir::RepeatInterleaveOp, ttir::SliceOp, ttir::SliceDynamicOp, ttir::IndexOp,
                            ttir::IndexSelectOp, ttir::ReverseOp, ttir::GatherOp, ttir::GatherDimOp, ttir::MaxOp,
                            ttir::MinOp, ttir::AllGatherOp, ttir::MeshPartitionOp>(op);
  return picks ? op->getOperand(0) : nullptr;
}

// Past the ops that pick elements and those that cast them. It stops at integers.
Value source_of_elements(Value value) {
  Operation* op = value.getDefiningOp();
  const Value from = llvm::isa_and_present<ttir::TypecastOp>(op) ? op->getOperand(0) : picked_from(op);
  return from && !element_of(value).isInteger() ? source_of_elements(from) : value;
}

template <typename Op>
Value before(Value value) {
  while (auto op = value.getDefiningOp<Op>()) value = op.getInput();
  return value;
}

class Analysis {
 public:
  Known of(Value value) {
    constexpr int kDeepest = 64;
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    ++depth_;
    Known numbers = depth_ < kDeepest ? worked_out(value) : std::nullopt;
    --depth_;
    if (!numbers && element_of(value).isBF16()) numbers = Numbers{.any_bf16 = true};
    return known_[value] = numbers;
  }

 private:
  Known worked_out(Value value) {
    const Type element = element_of(value);
    Operation* op = value.getDefiningOp();
    if (op == nullptr) {
      const auto argument = cast<BlockArgument>(value);
      auto function = cast<FuncOp>(argument.getOwner()->getParentOp());
      return function.getArgAttr(argument.getArgNumber(), kHoldsTruth) ? Known(Numbers{{0, 1}}) : std::nullopt;
    }
    if (const Value from = picked_from(op)) return of(from);
    const auto pairs = [&](double (*function)(double, double)) {
      return of_pairs(of(op->getOperand(0)), of(op->getOperands().back()), element, function);
    };
    return llvm::TypeSwitch<Operation*, Known>(op)
        .Case([&](ttir::FullOp full) { return as_constant(Numbers{{full.getFillValue()}}, element); })
        .Case([&](ttir::ConstantOp constant) { return as_constant(in_constant(constant.getValue()), element); })
        .Case<ttir::EqualOp, ttir::NotEqualOp, ttir::LessOp, ttir::LessEqualOp, ttir::GreaterOp, ttir::GreaterEqualOp,
              ttir::LogicalAndOp, ttir::LogicalOrOp, ttir::LogicalXorOp, ttir::LogicalNotOp, ttir::IsFiniteOp>(
            [](auto) { return Numbers{{0, 1}}; })
        .Case([&](ttir::TypecastOp cast) { return converted(of(cast.getInput()), element); })
        .Case(
            [&](ttir::PadOp pad) { return either(of(pad.getInput()), converted(Numbers{{pad.getValue()}}, element)); })
        .Case([&](ttir::ConcatOp) { return any_of(op->getOperands()); })
        .Case<ttir::MaximumOp, ttir::MinimumOp>([&](auto) { return any_of(op->getOperands()); })
        .Case([&](ttir::WhereOp where) { return chosen(where); })
        .Case([&](ttir::NegOp) { return pairs([](double a, double) { return -a; }); })
        .Case([&](ttir::LogOp) { return pairs([](double a, double) { return std::log(a); }); })
        .Case([&](ttir::SubtractOp) { return pairs([](double a, double b) { return a - b; }); })
        .Case([&](ttir::AddOp) {
          const Known sums = pairs([](double a, double b) { return a + b; });
          return sums ? sums : kept_or_replaced(op, 0, -INFINITY);
        })
        .Case([&](ttir::MultiplyOp) {
          Known products = pairs([](double a, double b) { return a * b; });
          if (!products) products = from_integer_mask(op);
          return products ? products : kept_or_replaced(op, 1, 0);
        })
        .Default([](Operation*) { return std::nullopt; });
  }

  static Known converted(const Known& numbers, Type element) {
    if (numbers && numbers->any_bf16) return element.isF32() ? numbers : std::nullopt;
    return of_pairs(numbers, Numbers{{0.0}}, element, [](double a, double) { return a; });
  }

  // A wider type's lowest number becomes the element type's own.
  static Known as_constant(Known numbers, Type element) {
    if (!numbers) return numbers;
    const double largest = element.isBF16() ? kLargestBf16 : std::numeric_limits<float>::max();
    for (double& number : numbers->listed) number = std::isinf(number) ? number : std::clamp(number, -largest, largest);
    return converted(numbers, element);
  }

  Known any_of(ValueRange values) {
    Known numbers = Numbers();
    for (const Value value : values) numbers = either(numbers, of(value));
    return numbers;
  }

  bool is_number(Value value, double number) {
    const Known numbers = of(value);
    return numbers && is_within(*numbers, number);
  }

  // Where x != 0 chooses between something and x, what is left of x is 0.
  Known chosen(ttir::WhereOp where) {
    const Value condition = before<ttir::TypecastOp>(before<ttir::BroadcastOp>(where.getCondition()));
    auto test = condition.getDefiningOp<ttir::NotEqualOp>();
    const bool leaves_zeros = test && is_number(test.getRhs(), 0) &&
                              before<ttir::BroadcastOp>(test.getLhs()) == before<ttir::BroadcastOp>(where.getIfFalse());
    return either(of(where.getIfTrue()), leaves_zeros ? Known(Numbers{{0.0}}) : of(where.getIfFalse()));
  }

  // Where one operand either leaves the other's element as it is, or takes its place.
  Known kept_or_replaced(Operation* op, double keeping, double replacing) {
    for (const int side : {0, 1}) {
      const Known switches = of(op->getOperand(side));
      if (switches && is_within(*switches, {keeping, replacing}))
        return either(of(op->getOperand(1 - side)), Numbers{{replacing}});
    }
    return std::nullopt;
  }

  // (1 - m) * lowest or (m - 1) * highest, for a tokenizer's integers. Other small integers than 0 and 1 would give
  // multiples of the same number, which are as far apart.
  Known from_integer_mask(Operation* product) {
    for (const int side : {0, 1}) {
      auto flip = source_of_elements(product->getOperand(side)).getDefiningOp<ttir::SubtractOp>();
      const Known factor = of(product->getOperand(1 - side));
      if (!flip || !factor || factor->any_bf16 || factor->listed.size() != 1) continue;
      const bool from_one = is_number(flip.getLhs(), 1);
      const double hidden = from_one ? factor->listed[0] : -factor->listed[0];
      if ((from_one || is_number(flip.getRhs(), 1)) && hidden <= -kHiding && std::isfinite(hidden) &&
          element_of(source_of_elements(from_one ? flip.getRhs() : flip.getLhs())).isInteger()) {
        return Numbers{{0, hidden}};
      }
    }
    return std::nullopt;
  }

  llvm::DenseMap<Value, Known> known_;
  int depth_ = 0;
};

}  // namespace

std::optional<Numbers> numbers_in(Value mask) { return Analysis().of(mask); }

bool survives_bf16(const std::optional<Numbers>& numbers) {
  const auto survives = [&](double number) {
    const auto stays_apart = [&](double other) {
      return other == number ||
             2 * std::min(std::abs(other - number), std::abs(saturated(other) - saturated(number))) >= kHiding;
    };
    return is_exact(number) || (number <= -kHiding && !numbers->any_bf16 && llvm::all_of(numbers->listed, stays_apart));
  };
  return numbers && llvm::all_of(numbers->listed, survives);
}

Value mask_in_bf16(GraphBuilder& graph, Value mask, const Numbers& numbers) {
  const Type bf16 = graph.builder().getBF16Type();
  if (auto where = mask.getDefiningOp<ttir::WhereOp>(); where && !element_of(mask).isBF16()) {
    auto if_true = where.getIfTrue().getDefiningOp<ttir::FullOp>();
    auto if_false = where.getIfFalse().getDefiningOp<ttir::FullOp>();
    const auto narrow = [&](ttir::FullOp full) {
      return graph.full(shape_of(full), bf16, saturated(full.getFillValue()));
    };
    if (if_true && if_false)
      return graph.make<ttir::WhereOp>(type_of(mask).clone(bf16), where.getCondition(), narrow(if_true),
                                       narrow(if_false));
  }
  if (llvm::all_of(numbers.listed, [](double number) { return in_bf16(number) == saturated(number); }))
    return graph.typecast(mask, bf16);
  Value finite = graph.make<ttir::ClampOp>(mask.getType(), mask, -kLargestBf16, kLargestBf16);
  if (llvm::is_contained(numbers.listed, -INFINITY)) {
    const Value is_lowest = graph.binary<ttir::EqualOp>(mask, graph.scalar(mask, -INFINITY));
    finite = graph.make<ttir::WhereOp>(mask.getType(), is_lowest, mask, finite);
  }
  return graph.typecast(finite, bf16);
}

}  // namespace tensim::compiler
