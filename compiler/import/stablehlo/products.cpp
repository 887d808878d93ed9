// dot_general and convolution.
#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

struct Factor {
  Factor(Lowering& op, Value given, DimsRef batch_dims, DimsRef summed_dims) {
    const Dims named = join({batch_dims, summed_dims});
    free = pick(shape_of(given), other_axes(rank_of(given), named));
    const Dims kept = without_spare_ones(shape_of(given), named);
    value = op.reshape(given, pick(shape_of(given), kept));
    for (const int64_t dim : batch_dims) batch.push_back(llvm::find(kept, dim) - kept.begin());
    for (const int64_t dim : summed_dims) summed.push_back(llvm::find(kept, dim) - kept.begin());
  }

  [[nodiscard]] Dims rest() const { return pick(shape_of(value), other_axes(rank_of(value), join({batch, summed}))); }
  [[nodiscard]] bool sums_rows() const { return llvm::is_contained(summed, rank_of(value) - 1); }

  Value value;
  Dims batch, summed;
  Dims free;  // The sizes of its other dimensions, as it was given.
};

// The matrix unit takes any float, and gives any. Other operands are first given the result's type.
Value product(Lowering& op, Factor a, Factor b) {
  const Type element = op.element().isInteger(1) ? op.i32() : op.element();
  if (element_of(a.value) != element_of(b.value) || !is_float(element_of(a.value)) || !is_float(element)) {
    a.value = op.convert(a.value, element);
    b.value = op.convert(b.value, element);
  }
  // jnp.einsum may put the factors either way round. The other way, neither has its matrices transposed.
  const bool swaps = !a.batch.empty() && !a.sums_rows() && b.sums_rows();
  if (swaps) std::swap(a, b);
  const Dims batch = pick(shape_of(a.value), a.batch);
  Value made = op.make<ttir::DotGeneralOp>(RankedTensorType::get(join({batch, a.rest(), b.rest()}), element), a.value,
                                           b.value, a.batch, a.summed, b.batch, b.summed);
  made = op.reshape(op.typecast(made, op.element()), join({batch, a.free, b.free}));
  if (!swaps) return made;
  Dims order = other_axes(rank_of(made));
  std::rotate(order.begin() + batch.size(), order.end() - b.free.size(), order.end());
  return op.transpose(made, order);
}

Value zeros(Lowering& op) { return op.full(op.result().getShape(), op.element(), 0); }

Value dot_general(Lowering& op) {
  if (!op.in[0]) return zeros(op);
  const auto dims = [&](StringRef name) { return field(op.op, "dot_dimension_numbers", name); };
  return product(op, {op, op.in[0], dims("lhs_batching_dimensions"), dims("lhs_contracting_dimensions")},
                 {op, op.in[1], dims("rhs_batching_dimensions"), dims("rhs_contracting_dimensions")});
}

Value dot(Lowering& op) {
  return op.in[0] ? product(op, {op, op.in[0], {}, rank_of(op.in[0]) - 1}, {op, op.in[1], {}, int64_t{0}}) : zeros(op);
}

// From the nth list of "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]", the places of `first`, 0, 1 and so on, and `last`.
Dims order_in(const std::optional<Term>& layout, size_t nth, StringRef first, StringRef last) {
  SmallVector<StringRef> words;
  if (layout && layout->entries.size() == 1 && layout->entries[0].size() > 2 * nth) {
    for (const Term::Entry& entry : layout->entries[0][2 * nth].entries) words.push_back(entry[0].text);
  }
  const auto place = [&](StringRef word) { return llvm::find(words, word) - words.begin(); };
  Dims order = {place(first)};
  for (size_t dim = 0; dim + 2 < words.size(); ++dim) order.push_back(place(std::to_string(dim)));
  order.push_back(place(last));
  if (!are_distinct_axes(order, std::ssize(words))) throw Refusal("its dimension numbers cannot be read");
  return order;
}

// With the image as N, its dimensions and C, and the weights as O, their dimensions and I.
struct Convolution {
  explicit Convolution(Lowering& op) {
    const std::optional<Term> layout = parse_named(attribute(op.op, "dimension_numbers"));
    output_order = order_in(layout, 2, "b", "f");
    output = pick(op.result().getShape(), output_order);
    axes = output.size() - 2;
    image = op.permute(op.in[0], order_in(layout, 0, "b", "f"));
    Dims reversed;
    for (auto [dim, flag] : llvm::enumerate(integers(op.op, "window_reversal"))) {
      if (flag != 0) reversed.push_back(static_cast<int64_t>(dim) + 1);
    }
    weights = op.reverse(op.permute(op.in[1], order_in(layout, 1, "o", "i")), reversed);
    kernel = Dims(shape_of(weights).slice(1, axes));
    strides = integers(op.op, "window_strides", axes, 1);
    padding = integers(op.op, "padding", 2 * axes, 0);
    spacing = integers(op.op, "lhs_dilation", axes, 1);
    dilation = integers(op.op, "rhs_dilation", axes, 1);
    groups = integer(op.op, "feature_group_count", 1);
    // A group of the batch is a group of features by another name.
    if (const int64_t batches = integer(op.op, "batch_group_count", 1); batches > 1) {
      const DimsRef shape = shape_of(image);
      const Value split = op.reshape(image, {batches, volume(shape.drop_back()) / batches, shape.back()});
      image = op.reshape(op.permute(split, {1, 0, 2}),
                         join({shape[0] / batches, shape.slice(1, axes), batches * shape.back()}));
      groups = batches;
    }
  }

  void pad_image(Lowering& op) {
    Dims between = join({int64_t{0}, spacing, int64_t{0}});
    for (size_t dim = 0; dim < axes; ++dim) --between[dim + 1];
    image = op.pad(image, op.scalar(image, 0), join({int64_t{0}, of_pairs(padding, 0), int64_t{0}}),
                   join({int64_t{0}, of_pairs(padding, 1), int64_t{0}}), between);
    padding.assign(2 * axes, 0);
    spacing.assign(axes, 1);
  }

  [[nodiscard]] DimsRef pixels() const { return DimsRef(output).slice(1, axes); }

  Value image;
  Value weights;
  size_t axes = 0;
  int64_t groups = 1;
  Dims output_order, output, kernel, strides, padding, spacing, dilation;
};

Value by_convolution_op(Lowering& op, Convolution& conv) {
  if (std::ranges::min(conv.padding) < 0 || (volume(conv.spacing) > 1 && volume(conv.strides) > 1)) conv.pad_image(op);
  const Dims order = other_axes(std::ssize(conv.output));
  return op.make<ttir::ConvolutionOp>(op.result().clone(conv.output), conv.image, conv.weights, nullptr, order,
                                      join({int64_t{0}, order.back(), DimsRef(order).slice(1, conv.axes)}), order,
                                      conv.strides, conv.padding, conv.spacing, conv.dilation, nullptr, conv.groups,
                                      int64_t{1});
}

Value by_conv3d(Lowering& op, Convolution& conv) {
  if (std::ranges::min(conv.padding) < 0 || volume(conv.spacing) > 1) conv.pad_image(op);
  mlir::Builder& builder = op.builder();
  mlir::NamedAttrList attributes;
  attributes.set("stride", builder.getDenseI64ArrayAttr(conv.strides));
  attributes.set("dilation", builder.getDenseI64ArrayAttr(conv.dilation));
  attributes.set("padding", builder.getDenseI64ArrayAttr(join({of_pairs(conv.padding, 0), of_pairs(conv.padding, 1)})));
  attributes.set("groups", builder.getI64IntegerAttr(conv.groups));
  const Values operands = {conv.image, op.permute(conv.weights, {0, 4, 1, 2, 3})};
  return op.make<ttir::Conv3dOp>(op.result().clone(conv.output), operands, attributes.getAttrs());
}

// A product with the image's patches. They are cut out one tap at a time, or one pixel if there are fewer of those.
Value by_patches(Lowering& op, Convolution& conv) {
  constexpr int64_t kMostSlices = 4096;
  conv.pad_image(op);
  const int64_t taps = volume(conv.kernel);
  const int64_t pixels = volume(conv.pixels());
  if (std::min(taps, pixels) > kMostSlices)
    throw Refusal("both its kernel and its result have more than 4,096 positions");
  const bool by_tap = taps <= pixels;
  const int64_t batch = conv.output[0];
  const int64_t channels = shape_of(conv.weights).back();
  Values slices;
  for (int64_t index = 0; index < std::min(taps, pixels); ++index) {
    SmallVector<Range> ranges(conv.axes + 2);
    ranges.front() = {0, batch};
    ranges.back() = {0, conv.groups * channels};
    for (int64_t dim = static_cast<int64_t>(conv.axes) - 1, rest = index; dim >= 0; --dim) {
      const int64_t size = (by_tap ? DimsRef(conv.kernel) : conv.pixels())[dim];
      ranges[dim + 1] = by_tap ? Range{rest % size * conv.dilation[dim], conv.pixels()[dim], conv.strides[dim]}
                               : Range{rest % size * conv.strides[dim], conv.kernel[dim], conv.dilation[dim]};
      rest /= size;
    }
    slices.push_back(
        op.reshape(op.slice(conv.image, ranges), {1, batch, std::max(taps, pixels), conv.groups * channels}));
  }
  const Value all =
      op.reshape(op.concat(slices, 0), {std::min(taps, pixels), batch, std::max(taps, pixels), conv.groups, channels});
  const Value patches = op.permute(all, by_tap ? Dims{3, 1, 2, 0, 4} : Dims{3, 1, 0, 2, 4});
  const Value weights = op.reshape(conv.weights, {conv.groups, conv.output.back() / conv.groups, taps, channels});
  return op.reshape(
      op.permute(product(op, {op, patches, int64_t{0}, {3, 4}}, {op, weights, int64_t{0}, {2, 3}}), {1, 2, 0, 3}),
      conv.output);
}

Value convolution(Lowering& op) {
  if (!op.in[0] || !op.in[1]) return zeros(op);
  constexpr int64_t kUsualTaps = 64;
  Convolution conv(op);
  // The gradient of weights has a kernel as large as an image, which TTNN's convolution cannot hold in L1.
  const bool is_huge =
      volume(conv.strides) == 1 && volume(conv.kernel) > std::max(kUsualTaps, 4 * volume(conv.pixels()));
  const bool is_native =
      is_float(element_of(conv.image)) && is_float(op.element()) && conv.axes >= 1 && conv.axes <= 3 && !is_huge;
  const auto lower = !is_native ? by_patches : conv.axes == 3 ? by_conv3d : by_convolution_op;
  return op.permute(lower(op, conv), inverse(conv.output_order));
}

}  // namespace

void add_products(RuleTable& rules) {
  rules.add("convolution", convolution);
  rules.add("dot", dot);
  rules.add("dot_general", dot_general);
}

}  // namespace tensim::compiler::stablehlo
