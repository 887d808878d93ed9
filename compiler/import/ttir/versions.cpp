// The ways in which versions of Tenstorrent's compiler spell the same op.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>

#include "compiler/dialects/attribute_text.h"
#include "compiler/dialects/geometry.h"
#include "compiler/import/ttir/raw_op.h"
#include "compiler/import/ttir/stages.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

constexpr StringRef kSegments = "operandSegmentSizes";

struct Rename {
  StringRef from;
  StringRef to;
};

constexpr std::array kOpNames = {
    Rename{"clamp", "clamp_scalar"},  Rename{"power", "pow"},
    Rename{"select", "index_select"}, Rename{"slice", "slice_static"},
    Rename{"squeeze", "reshape"},     Rename{"unsqueeze", "reshape"},
    Rename{"upsample", "upsample2d"}, Rename{"scatter_in_dim", "scatter"},
};

constexpr std::array kScatterNames = {
    Rename{"update_window_dims", "offset_dims"},
    Rename{"inserted_window_dims", "collapsed_slice_dims"},
    Rename{"input_batching_dims", "operand_batching_dims"},
    Rename{"scatter_indices_batching_dims", "start_indices_batching_dims"},
    Rename{"scatter_dims_to_operand_dims", "start_index_map"},
};

// Attributes that may be written as one integer.
constexpr std::array<StringRef, 7> kLists = {"dilation", "dim_arg",      "kernel", "output_padding",
                                             "padding",  "scale_factor", "stride"};
constexpr std::array<StringRef, 8> kReals = {"alpha", "epsilon",   "fill_value", "max",
                                             "min",   "parameter", "scale",      "value"};

std::optional<Dims> as_integers(llvm::ArrayRef<Attribute> list) {
  Dims integers;
  for (const Attribute element : list) {
    const std::optional<int64_t> integer = as_integer(element);
    if (!integer) return std::nullopt;
    integers.push_back(*integer);
  }
  return integers;
}

// Every number becomes 64 bits wide, and every list of integers a dense array. The rest is left to the verifier.
Attribute widened(const RawOp& raw, StringRef name, Attribute given) {
  mlir::Builder builder = raw.builder();
  const bool is_real = llvm::is_contained(kReals, name);
  if (const auto real = dyn_cast<mlir::FloatAttr>(given)) return builder.getF64FloatAttr(real.getValueAsDouble());
  if (const auto flag = dyn_cast<mlir::BoolAttr>(given); flag && is_real)
    return builder.getF64FloatAttr(flag.getValue());
  if (const auto integer = as_integer(given)) {
    if (is_real) return builder.getF64FloatAttr(static_cast<double>(*integer));
    if (llvm::is_contained(kLists, name) && raw.name != "index_select") return builder.getDenseI64ArrayAttr(*integer);
    return builder.getI64IntegerAttr(*integer);
  }
  if (const auto narrow = dyn_cast<mlir::DenseI32ArrayAttr>(given)) {
    return builder.getDenseI64ArrayAttr(Dims(narrow.asArrayRef().begin(), narrow.asArrayRef().end()));
  }
  const auto list = dyn_cast<mlir::ArrayAttr>(given);
  const std::optional<Dims> integers = list ? as_integers(list.getValue()) : std::nullopt;
  return integers ? builder.getDenseI64ArrayAttr(*integers) : given;
}

bool is_empty_tensor(Value value) { return value.getDefiningOp<ttir::EmptyOp>() != nullptr; }

// In the older form, an op's last operands are the tensors that receive its results.
void drop_destinations(RawOp& raw) {
  const size_t count = raw.results.size();
  if (count == 0 || raw.operands.size() <= count) return;
  const ValueRange last = ValueRange(raw.operands).take_back(count);
  if (!llvm::all_of(last, is_empty_tensor) || last.getTypes() != mlir::TypeRange(raw.results)) return;
  raw.operands.pop_back_n(count);
  const auto segments = raw.get<mlir::DenseI64ArrayAttr>(kSegments);
  if (segments && !segments.empty()) {
    raw.attributes.set(kSegments, raw.builder().getDenseI64ArrayAttr(segments.asArrayRef().drop_back()));
  }
}

// Null stands for an optional operand that is absent.
void set_segments(RawOp& raw, ArrayRef<Value> slots) {
  SmallVector<int32_t> sizes;
  raw.operands.clear();
  for (const Value slot : slots) {
    sizes.push_back(slot ? 1 : 0);
    if (slot) raw.operands.push_back(slot);
  }
  raw.attributes.set(kSegments, raw.builder().getDenseI32ArrayAttr(sizes));
}

// Input, weight and bias. A group norm may have TTNN's channel mask second, which its kernels make for themselves.
LogicalResult place_norm_operands(RawOp& raw) {
  const auto given = raw.get<mlir::DenseI64ArrayAttr>(kSegments);
  const Dims sizes = given ? Dims(given.asArrayRef()) : Dims(raw.operands.size(), 1);
  const auto present = static_cast<size_t>(llvm::count(sizes, 1));
  if (present != raw.operands.size() || present + llvm::count(sizes, 0) != sizes.size() || sizes.empty() ||
      sizes[0] != 1 || sizes.size() > 4) {
    return raw.fault() << "needs an input, then a weight and a bias as operandSegmentSizes says";
  }
  SmallVector<Value> slots;
  size_t next = 0;
  for (const int64_t size : sizes) slots.push_back(size == 1 ? raw.operands[next++] : nullptr);
  if (raw.name == "group_norm" && slots.size() == 4) slots.erase(slots.begin() + 1);
  slots.resize(3);
  set_segments(raw, slots);
  return success();
}

// The order of attention's optional operands has changed more than once, but their types tell them apart.
LogicalResult place_attention_operands(RawOp& raw) {
  enum Slot : uint8_t { Mask = 3, Positions, PageTable, Sink, Count };
  const bool paged = StringRef(raw.name).starts_with("paged_") || StringRef(raw.name).starts_with("chunked_");
  if (raw.operands.size() < 3) return raw.fault() << "needs a query, a key and a value";
  SmallVector<Value> slots(ArrayRef(raw.operands).take_front(3));
  slots.resize(Count);
  for (auto [place, operand] : llvm::drop_begin(llvm::enumerate(raw.operands), 3)) {
    const bool is_destination = paged && place == 4 && operand.getType() == raw.operands[0].getType();
    if (is_destination || is_empty_tensor(operand) || !is_supported_type(operand.getType())) continue;
    const bool is_index = element_of(operand).isInteger() && !element_of(operand).isInteger(1);
    const bool is_mask = rank_of(operand) > 2 && shape_of(operand).back() > 1;
    const bool is_plain_mask = rank_of(operand) == 2 && raw.name == "scaled_dot_product_attention";
    Slot slot = is_mask || is_plain_mask ? Mask : Sink;
    if (is_index) slot = paged && !slots[PageTable] && rank_of(operand) > 1 ? PageTable : Positions;
    if (slots[slot]) return raw.fault() << "takes at most one mask, one page table, one sink and one list of positions";
    slots[slot] = operand;
  }
  if (slots[Mask] && !raw.attributes.get("is_causal"))
    raw.attributes.set("is_causal", raw.builder().getBoolAttr(false));
  if (slots[Mask] && raw.name.ends_with("_decode") &&
      raw.attributes.get("is_causal") == raw.builder().getBoolAttr(true))
    return raw.fault() << "takes a mask only with is_causal = false";
  set_segments(raw, slots);
  return success();
}

// Older pools and convolutions have an attribute for each side.
void join_sides(RawOp& raw) {
  const auto join_as = [&](StringRef name, std::initializer_list<StringRef> suffixes) {
    SmallVector<Attribute> sides;
    for (const StringRef suffix : suffixes) sides.push_back(raw.attributes.get((name + suffix).str()));
    const std::optional<Dims> all = as_integers(sides);
    if (!all || raw.attributes.get(name)) return;
    for (const StringRef suffix : suffixes) raw.take((name + suffix).str());
    raw.attributes.set(name, raw.builder().getDenseI64ArrayAttr(*all));
  };
  for (const StringRef name : {"kernel", "stride", "dilation", "padding", "output_padding"}) {
    join_as(name, {"_height", "_width"});
  }
  join_as("padding", {"_top", "_left", "_bottom", "_right"});
}

// The integers of each field, in the order of `fields`. The attribute must have those and no others.
FailureOr<SmallVector<Dims>> read_fields(const RawOp& raw, StringRef name, Attribute given,
                                         ArrayRef<StringRef> fields) {
  const std::optional<Term> parsed = parse_named(given);
  SmallVector<Dims> values;
  for (const StringRef field : fields) {
    const ArrayRef<Term> terms = parsed ? parsed->field(field) : ArrayRef<Term>();
    if (const auto integers = terms.size() == 1 ? terms[0].integers() : std::nullopt) values.push_back(*integers);
  }
  if (values.size() == fields.size() && parsed->entries.size() == fields.size()) return values;
  return raw.fault() << "needs its " << name << " to give integers for just these: " << llvm::join(fields, ", ");
}

LogicalResult read_convolution_layout(RawOp& raw) {
  const Attribute layout = raw.take("convolution_layout");
  if (!layout) return success();
  const auto places = read_fields(
      raw, "convolution_layout", layout,
      {"input_batch", "input_spatial_dimensions", "input_feature", "output_batch", "output_spatial_dimensions",
       "output_feature", "kernel_output_feature", "kernel_input_feature", "kernel_spatial_dimensions"});
  if (failed(places)) return failure();
  ArrayRef<Dims> rest = *places;
  for (const StringRef name : {"input_order", "output_order", "weight_order"}) {
    raw.attributes.set(name, raw.builder().getDenseI64ArrayAttr(join({rest[0], rest[1], rest[2]})));
    rest = rest.drop_front(3);
  }
  return success();
}

Value reshaped_input(const RawOp& raw, DimsRef shape) {
  mlir::OpBuilder builder(raw.parsed);
  return GraphBuilder(builder, raw.parsed->getLoc()).reshape(raw.operands[0], shape);
}

bool has_sound_types(const RawOp& raw) {
  return !raw.operands.empty() && is_supported_type(raw.operands[0].getType()) && raw.results.size() == 1 &&
         is_supported_type(raw.results[0]);
}

// With flattened_compat_info, the input and the result are [1, 1, N*H*W, C].
LogicalResult unflatten_input(RawOp& raw) {
  const Attribute info = raw.take("flattened_compat_info");
  if (!info || !has_sound_types(raw)) return success();
  const auto sizes = read_fields(raw, "flattened_compat_info", info, {"batch_size", "input_height", "input_width"});
  if (failed(sizes)) return failure();
  const Dims pixels = join({(*sizes)[0], (*sizes)[1], (*sizes)[2]});
  const DimsRef flat = shape_of(raw.operands[0]);
  const auto is_size = [](int64_t size) { return size > 0 && size <= kMaxDimension; };
  if (pixels.size() != 3 || !llvm::all_of(pixels, is_size) || flat.size() != 4 ||
      flat.drop_back() != DimsRef({1, 1, volume(pixels)})) {
    return raw.fault() << "has a flattened_compat_info of " << shape_text(pixels) << " pixels, but its input is "
                       << shape_text(flat) << " and not [1, 1, N*H*W, C]";
  }
  for (const auto [place, name] : llvm::enumerate(std::array{"batch_dim", "height_dim", "width_dim", "channel_dim"})) {
    if (const auto dim = as_integer(raw.attributes.get(name)); dim && std::cmp_not_equal(*dim, place))
      return raw.fault() << "needs " << name << " = " << place << " with flattened_compat_info";
  }
  raw.operands[0] = reshaped_input(raw, join({pixels, flat.back()}));
  raw.marks.set(kFlatResult, raw.builder().getUnitAttr());
  return success();
}

// The oldest broadcast says, as StableHLO's does, where each dimension of a shorter input lies in the result.
LogicalResult place_broadcast_input(RawOp& raw) {
  const Attribute given = raw.take("dimension");
  if (!given || !has_sound_types(raw)) return success();
  const auto places = dyn_cast<mlir::DenseI64ArrayAttr>(given);
  const DimsRef input = shape_of(raw.operands[0]);
  Dims shape(cast<RankedTensorType>(raw.results[0]).getRank(), 1);
  if (!places || !are_distinct_axes(places, std::ssize(shape)) || !llvm::is_sorted(places.asArrayRef()))
    return raw.fault() << "needs dimension to list dimensions of its result, in order";
  if (places.size() != std::ssize(input)) return success();
  for (auto [place, size] : llvm::zip_equal(places.asArrayRef(), input)) shape[place] = size;
  raw.operands[0] = reshaped_input(raw, shape);
  return success();
}

// StableHLO's form combines the old and new values in a region. Empty if it does something that TTNN does not.
StringRef reduction_in(mlir::Region& region) {
  if (!region.hasOneBlock() || region.getNumArguments() != 2 || region.front().empty() ||
      region.front().back().getNumOperands() != 1) {
    return "";
  }
  const Value result = region.front().back().getOperand(0);
  if (result == region.getArgument(1)) return "invalid";
  Operation* op = result.getDefiningOp();
  if (op == nullptr || !llvm::is_contained(op->getOperands(), region.getArgument(0)) ||
      !llvm::is_contained(op->getOperands(), region.getArgument(1))) {
    return "";
  }
  return llvm::StringSwitch<StringRef>(op->getName().stripDialect())
      .Case("add", "sum")
      .Case("multiply", "prod")
      .Case("maximum", "max")
      .Case("minimum", "min")
      .Default("");
}

// The reduction `invalid` overwrites.
LogicalResult respell_scatter(RawOp& raw) {
  FailureOr<StringRef> reduce = take_enumerator(raw, raw.attributes.get("reduce") ? "reduce" : "scatter_reduce_type",
                                                {"sum", "prod", "max", "min", "invalid"});
  if (failed(reduce)) return failure();
  for (mlir::Region& region : raw.parsed->getRegions()) {
    reduce = reduction_in(region);
    if (reduce->empty())
      return raw.fault()
             << "needs a region that gives the update, or its sum, product, maximum or minimum with the old value";
  }
  if (!reduce->empty() && *reduce != "invalid") raw.attributes.set("reduce", raw.builder().getStringAttr(*reduce));
  if (!raw.attributes.get("index_vector_dim")) return success();
  raw.name = "scatter_slices";
  for (const auto& [from, to] : kScatterNames) {
    if (const Attribute value = raw.take(from)) raw.attributes.set(to, value);
  }
  return success();
}

// The graphs that tensim's first release saved leave out numericStable and mean true. In them `dimension` is a plain
// i64 attribute, which Tenstorrent's compiler does not take, and each op has a name.
bool is_softmax_of_first_release(Operation* parsed) {
  const auto dimension = llvm::dyn_cast_if_present<mlir::IntegerAttr>(parsed->getDiscardableAttr("dimension"));
  return parsed->getName().stripDialect() == "softmax" && llvm::hasSingleElement(parsed->getDiscardableAttrs()) &&
         !parsed->getPropertiesAsAttribute() && dimension && dimension.getType().isSignlessInteger(64) &&
         parsed->getLoc()->findInstanceOf<mlir::NameLoc>();
}

void rename(RawOp& raw) {
  std::string& name = raw.name;
  if (raw.is({"zeros", "ones"}) && !raw.attributes.get("fill_value")) {
    raw.attributes.set("fill_value", raw.builder().getF64FloatAttr(name == "ones" ? 1 : 0));
    name = "full";
  }
  if (name == "batch_norm" && raw.attributes.get("training") != raw.builder().getBoolAttr(true)) name += "_inference";
  if (name == "gather" && !raw.attributes.get("slice_sizes")) name = "gather_dim";
  if (name == "max_pool2d_with_indices" && raw.results.size() == 2 && raw.parsed->getResult(1).use_empty()) {
    name = "max_pool2d";
    raw.results.pop_back();
  }
}

}  // namespace

LogicalResult respell(RawOp& raw) {
  for (const auto& [from, to] : kOpNames) {
    if (raw.name == from) raw.name = to;
  }
  for (const mlir::NamedAttribute given : llvm::to_vector(raw.attributes)) {
    raw.attributes.set(given.getName(), widened(raw, given.getName(), given.getValue()));
  }
  drop_destinations(raw);
  rename(raw);
  if (is_softmax_of_first_release(raw.parsed)) raw.attributes.set("numericStable", raw.builder().getBoolAttr(true));
  if (raw.name.ends_with("_cache") && raw.results.empty() && !raw.operands.empty()) {
    raw.results.push_back(raw.operands[0].getType());
  }
  if (const Attribute format = raw.is({"matmul", "linear", "dot_general"}) ? raw.take(kWeightDtype) : nullptr)
    raw.marks.set(kWeightDtype, format);

  if (raw.is({"conv2d", "conv_transpose2d", "max_pool2d", "avg_pool2d"})) {
    join_sides(raw);
    return unflatten_input(raw);
  }
  if (raw.is({"conv3d"})) return respell_enumerator(raw, "padding_mode", {"zeros", "replicate"}, "padding_mode");
  if (raw.is({"convolution"})) return read_convolution_layout(raw);
  if (raw.is({"pooling"}))
    return respell_enumerator(raw, "pooling_method", {"Max", "Average", "Sum"}, "pooling_method");
  if (raw.is({"gelu"})) return respell_enumerator(raw, "approximate", {"none", "tanh"}, "approximate");
  if (raw.is({"broadcast"})) return place_broadcast_input(raw);
  if (raw.is({"scatter", "scatter_slices"})) return respell_scatter(raw);
  if (raw.is({"layer_norm", "rms_norm", "group_norm", "distributed_rms_norm"})) return place_norm_operands(raw);
  if (raw.is({"scaled_dot_product_attention", "scaled_dot_product_attention_decode",
              "paged_scaled_dot_product_attention_decode", "paged_flash_multi_latent_attention_decode",
              "chunked_scaled_dot_product_attention", "chunked_flash_mla_prefill"})) {
    return place_attention_operands(raw);
  }
  return respell_collective(raw);
}

}  // namespace tensim::compiler
