// The ways in which versions of Tenstorrent's compiler spell the same op.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>

#include "compiler/dialects/attribute_text.h"
#include "compiler/dialects/geometry.h"
#include "compiler/dialects/mesh.h"
#include "compiler/import/ttir/draft.h"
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

std::optional<int64_t> as_integer(Attribute given) {
  const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(given);
  if (!integer || isa<mlir::BoolAttr>(given)) return std::nullopt;
  return integer.getType().isUnsignedInteger() ? static_cast<int64_t>(integer.getValue().getLimitedValue(INT64_MAX))
                                               : integer.getValue().trySExtValue();
}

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
Attribute widened(const Draft& draft, StringRef name, Attribute given) {
  mlir::Builder builder = draft.builder();
  const bool is_real = llvm::is_contained(kReals, name);
  if (const auto real = dyn_cast<mlir::FloatAttr>(given)) return builder.getF64FloatAttr(real.getValueAsDouble());
  if (const auto flag = dyn_cast<mlir::BoolAttr>(given); flag && is_real)
    return builder.getF64FloatAttr(flag.getValue());
  if (const auto integer = as_integer(given)) {
    if (is_real) return builder.getF64FloatAttr(static_cast<double>(*integer));
    if (llvm::is_contained(kLists, name) && draft.name != "index_select") return builder.getDenseI64ArrayAttr(*integer);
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
void drop_destinations(Draft& draft) {
  const size_t count = draft.results.size();
  if (count == 0 || draft.operands.size() <= count) return;
  const ValueRange last = ValueRange(draft.operands).take_back(count);
  if (!llvm::all_of(last, is_empty_tensor) || last.getTypes() != mlir::TypeRange(draft.results)) return;
  draft.operands.pop_back_n(count);
  const auto segments = draft.get<mlir::DenseI64ArrayAttr>(kSegments);
  if (segments && !segments.empty()) {
    draft.attributes.set(kSegments, draft.builder().getDenseI64ArrayAttr(segments.asArrayRef().drop_back()));
  }
}

// Null stands for an optional operand that is absent.
void set_segments(Draft& draft, ArrayRef<Value> slots) {
  SmallVector<int32_t> sizes;
  draft.operands.clear();
  for (const Value slot : slots) {
    sizes.push_back(slot ? 1 : 0);
    if (slot) draft.operands.push_back(slot);
  }
  draft.attributes.set(kSegments, draft.builder().getDenseI32ArrayAttr(sizes));
}

// Input, weight and bias. A group norm may have TTNN's channel mask second, which its kernels make for themselves.
LogicalResult place_norm_operands(Draft& draft) {
  const auto given = draft.get<mlir::DenseI64ArrayAttr>(kSegments);
  const Dims sizes = given ? Dims(given.asArrayRef()) : Dims(draft.operands.size(), 1);
  const auto present = static_cast<size_t>(llvm::count(sizes, 1));
  if (present != draft.operands.size() || present + llvm::count(sizes, 0) != sizes.size() || sizes.empty() ||
      sizes[0] != 1 || sizes.size() > 4) {
    return draft.fault() << "needs an input, then a weight and a bias as operandSegmentSizes says";
  }
  SmallVector<Value> slots;
  size_t next = 0;
  for (const int64_t size : sizes) slots.push_back(size == 1 ? draft.operands[next++] : nullptr);
  if (draft.name == "group_norm" && slots.size() == 4) slots.erase(slots.begin() + 1);
  slots.resize(3);
  set_segments(draft, slots);
  return success();
}

// The order of attention's optional operands has changed more than once, but their types tell them apart.
LogicalResult place_attention_operands(Draft& draft) {
  enum Slot : uint8_t { Mask = 3, Positions, PageTable, Sink, Count };
  const bool paged = StringRef(draft.name).starts_with("paged_");
  if (draft.operands.size() < 3) return draft.fault() << "needs a query, a key and a value";
  SmallVector<Value> slots(ArrayRef(draft.operands).take_front(3));
  slots.resize(Count);
  for (auto [place, operand] : llvm::drop_begin(llvm::enumerate(draft.operands), 3)) {
    const bool is_destination = paged && place == 4 && operand.getType() == draft.operands[0].getType();
    if (is_destination || is_empty_tensor(operand) || !is_supported_type(operand.getType())) continue;
    const bool is_index = element_of(operand).isInteger() && !element_of(operand).isInteger(1);
    const bool is_mask = rank_of(operand) > 2 && shape_of(operand).back() > 1;
    const bool is_plain_mask = rank_of(operand) == 2 && draft.name == "scaled_dot_product_attention";
    Slot slot = is_mask || is_plain_mask ? Mask : Sink;
    if (is_index) slot = paged && !slots[PageTable] && rank_of(operand) > 1 ? PageTable : Positions;
    if (slots[slot])
      return draft.fault() << "takes at most one mask, one page table, one sink and one list of positions";
    slots[slot] = operand;
  }
  if (slots[Mask] && !draft.attributes.get("is_causal"))
    draft.attributes.set("is_causal", draft.builder().getBoolAttr(false));
  if (slots[Mask] && draft.name.ends_with("_decode") &&
      draft.attributes.get("is_causal") == draft.builder().getBoolAttr(true))
    return draft.fault() << "takes a mask only with is_causal = false";
  set_segments(draft, slots);
  return success();
}

// Older pools and convolutions have an attribute for each side.
void join_sides(Draft& draft) {
  const auto join_as = [&](StringRef name, std::initializer_list<StringRef> suffixes) {
    SmallVector<Attribute> sides;
    for (const StringRef suffix : suffixes) sides.push_back(draft.attributes.get((name + suffix).str()));
    const std::optional<Dims> all = as_integers(sides);
    if (!all || draft.attributes.get(name)) return;
    for (const StringRef suffix : suffixes) draft.take((name + suffix).str());
    draft.attributes.set(name, draft.builder().getDenseI64ArrayAttr(*all));
  };
  for (const StringRef name : {"kernel", "stride", "dilation", "padding", "output_padding"}) {
    join_as(name, {"_height", "_width"});
  }
  join_as("padding", {"_top", "_left", "_bottom", "_right"});
}

// The integers of each field, in the order of `fields`. The attribute must have those and no others.
FailureOr<SmallVector<Dims>> read_fields(const Draft& draft, StringRef name, Attribute given,
                                         ArrayRef<StringRef> fields) {
  const std::optional<Term> parsed = parse_named(given);
  SmallVector<Dims> values;
  for (const StringRef field : fields) {
    const ArrayRef<Term> terms = parsed ? parsed->field(field) : ArrayRef<Term>();
    if (const auto integers = terms.size() == 1 ? terms[0].integers() : std::nullopt) values.push_back(*integers);
  }
  if (values.size() == fields.size() && parsed->entries.size() == fields.size()) return values;
  return draft.fault() << "needs its " << name << " to give integers for just these: " << llvm::join(fields, ", ");
}

LogicalResult read_convolution_layout(Draft& draft) {
  const Attribute layout = draft.take("convolution_layout");
  if (!layout) return success();
  const auto places = read_fields(
      draft, "convolution_layout", layout,
      {"input_batch", "input_spatial_dimensions", "input_feature", "output_batch", "output_spatial_dimensions",
       "output_feature", "kernel_output_feature", "kernel_input_feature", "kernel_spatial_dimensions"});
  if (failed(places)) return failure();
  ArrayRef<Dims> rest = *places;
  for (const StringRef name : {"input_order", "output_order", "weight_order"}) {
    draft.attributes.set(name, draft.builder().getDenseI64ArrayAttr(join({rest[0], rest[1], rest[2]})));
    rest = rest.drop_front(3);
  }
  return success();
}

Value reshaped_input(const Draft& draft, DimsRef shape) {
  mlir::OpBuilder builder(draft.raw);
  return GraphBuilder(builder, draft.raw->getLoc()).reshape(draft.operands[0], shape);
}

bool has_sound_types(const Draft& draft) {
  return !draft.operands.empty() && is_supported_type(draft.operands[0].getType()) && draft.results.size() == 1 &&
         is_supported_type(draft.results[0]);
}

// With flattened_compat_info, the input and the result are [1, 1, N*H*W, C].
LogicalResult unflatten_input(Draft& draft) {
  const Attribute info = draft.take("flattened_compat_info");
  if (!info || !has_sound_types(draft)) return success();
  const auto sizes = read_fields(draft, "flattened_compat_info", info, {"batch_size", "input_height", "input_width"});
  if (failed(sizes)) return failure();
  const Dims pixels = join({(*sizes)[0], (*sizes)[1], (*sizes)[2]});
  const DimsRef flat = shape_of(draft.operands[0]);
  const auto is_size = [](int64_t size) { return size > 0 && size <= kMaxDimension; };
  if (pixels.size() != 3 || !llvm::all_of(pixels, is_size) || flat.size() != 4 ||
      flat.drop_back() != DimsRef({1, 1, volume(pixels)})) {
    return draft.fault() << "has a flattened_compat_info of " << shape_text(pixels) << " pixels, but its input is "
                         << shape_text(flat) << " and not [1, 1, N*H*W, C]";
  }
  for (const auto [place, name] : llvm::enumerate(std::array{"batch_dim", "height_dim", "width_dim", "channel_dim"})) {
    if (const auto dim = as_integer(draft.attributes.get(name)); dim && std::cmp_not_equal(*dim, place))
      return draft.fault() << "needs " << name << " = " << place << " with flattened_compat_info";
  }
  draft.operands[0] = reshaped_input(draft, join({pixels, flat.back()}));
  draft.marks.set(kFlatResult, draft.builder().getUnitAttr());
  return success();
}

// The oldest broadcast says, as StableHLO's does, where each dimension of a shorter input lies in the result.
LogicalResult place_broadcast_input(Draft& draft) {
  const Attribute given = draft.take("dimension");
  if (!given || !has_sound_types(draft)) return success();
  const auto places = dyn_cast<mlir::DenseI64ArrayAttr>(given);
  const DimsRef input = shape_of(draft.operands[0]);
  Dims shape(cast<RankedTensorType>(draft.results[0]).getRank(), 1);
  if (!places || !are_distinct_axes(places, std::ssize(shape)) || !llvm::is_sorted(places.asArrayRef()))
    return draft.fault() << "needs dimension to list dimensions of its result, in order";
  if (places.size() != std::ssize(input)) return success();
  for (auto [place, size] : llvm::zip_equal(places.asArrayRef(), input)) shape[place] = size;
  draft.operands[0] = reshaped_input(draft, shape);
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
LogicalResult respell_scatter(Draft& draft) {
  FailureOr<StringRef> reduce =
      take_enumerator(draft, draft.attributes.get("reduce") ? "reduce" : "scatter_reduce_type",
                      {"sum", "prod", "max", "min", "invalid"});
  if (failed(reduce)) return failure();
  for (mlir::Region& region : draft.raw->getRegions()) {
    reduce = reduction_in(region);
    if (reduce->empty())
      return draft.fault()
             << "needs a region that gives the update, or its sum, product, maximum or minimum with the old value";
  }
  if (!reduce->empty() && *reduce != "invalid") draft.attributes.set("reduce", draft.builder().getStringAttr(*reduce));
  if (!draft.attributes.get("index_vector_dim")) return success();
  draft.name = "scatter_slices";
  for (const auto& [from, to] : kScatterNames) {
    if (const Attribute value = draft.take(from)) draft.attributes.set(to, value);
  }
  return success();
}

// Where it is a matrix, as StableHLO has its lists of chips.
Dims flattened(Attribute given) {
  Dims all;
  const auto matrix = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(given);
  for (int64_t place = 0; matrix && place < std::min<int64_t>(matrix.size(), 1024); ++place)
    all.push_back(matrix.getValues<llvm::APInt>()[place].trySExtValue().value_or(-1));
  return all;
}

// An enumerator becomes a string, under the name `as`.
LogicalResult respell_enumerator(Draft& draft, StringRef name, ArrayRef<StringRef> allowed, StringRef as) {
  const FailureOr<StringRef> value = take_enumerator(draft, name, allowed);
  if (succeeded(value) && !value->empty()) draft.attributes.set(as, draft.builder().getStringAttr(*value));
  return value;
}

LogicalResult read_replica_groups(Draft& draft) {
  const std::optional<int64_t> count = as_integer(draft.take("split_count"));
  const Attribute groups = draft.take("replica_groups");
  if (!count && !groups) return success();
  const std::optional<Dims> axes = axes_of_groups(mesh_of(draft.raw), flattened(groups), count.value_or(0));
  if (!axes || axes->size() != 1)
    return draft.fault() << "needs replica_groups of split_count chips that are the mesh's rows, or its columns";
  draft.attributes.set("cluster_axis", draft.builder().getI64IntegerAttr(axes->front()));
  return success();
}

// The types say how large the parts are, whether the host or the graph cuts them.
LogicalResult respell_mesh_shard(Draft& draft) {
  const auto direction = take_enumerator(draft, "shard_direction", {"full_to_shard", "shard_to_full"});
  if (failed(direction) || failed(take_enumerator(draft, "shard_type", {"devices", "identity", "manual", "replicate"})))
    return failure();
  const Attribute dims = draft.take("shard_dims");
  if (!sharding_in(dims)) return success();
  if (direction->empty()) return draft.fault() << "needs a shard_direction";
  draft.name = *direction == "full_to_shard" ? "to_local" : "to_global";
  draft.attributes.set("sharding", dims);
  return success();
}

LogicalResult respell_collective(Draft& draft) {
  if (draft.is({"all_reduce", "reduce_scatter"}))
    return respell_enumerator(draft, "reduce_type", {"sum", "mean", "max", "min"}, "reduce");
  if (draft.is({"all_to_all"})) return read_replica_groups(draft);
  if (draft.is({"mesh_shard"})) return respell_mesh_shard(draft);
  if (const Dims pairs = flattened(draft.attributes.get("source_target_pairs")); !pairs.empty())
    draft.attributes.set("source_target_pairs", draft.builder().getDenseI64ArrayAttr(pairs));
  // Without an axis it splits over the whole mesh.
  if (const MeshShape mesh = mesh_of(draft.raw);
      draft.is({"mesh_partition"}) && !draft.attributes.get("cluster_axis") && std::min(mesh.rows, mesh.columns) == 1) {
    draft.attributes.set("cluster_axis", draft.builder().getI64IntegerAttr(mesh.rows == 1 ? 1 : 0));
  }
  return success();
}

// The graphs that tensim's first release saved leave out numericStable and mean true. In them `dimension` is a plain
// i64 attribute, which Tenstorrent's compiler does not take, and each op has a name.
bool is_softmax_of_first_release(Operation* raw) {
  const auto dimension = llvm::dyn_cast_if_present<mlir::IntegerAttr>(raw->getDiscardableAttr("dimension"));
  return raw->getName().stripDialect() == "softmax" && llvm::hasSingleElement(raw->getDiscardableAttrs()) &&
         !raw->getPropertiesAsAttribute() && dimension && dimension.getType().isSignlessInteger(64) &&
         raw->getLoc()->findInstanceOf<mlir::NameLoc>();
}

void rename(Draft& draft) {
  std::string& name = draft.name;
  if (draft.is({"zeros", "ones"}) && !draft.attributes.get("fill_value")) {
    draft.attributes.set("fill_value", draft.builder().getF64FloatAttr(name == "ones" ? 1 : 0));
    name = "full";
  }
  if (name == "batch_norm" && draft.attributes.get("training") != draft.builder().getBoolAttr(true))
    name += "_inference";
  if (name == "gather" && !draft.attributes.get("slice_sizes")) name = "gather_dim";
  if (name == "max_pool2d_with_indices" && draft.results.size() == 2 && draft.raw->getResult(1).use_empty()) {
    name = "max_pool2d";
    draft.results.pop_back();
  }
}

}  // namespace

LogicalResult respell(Draft& draft) {
  for (const auto& [from, to] : kOpNames) {
    if (draft.name == from) draft.name = to;
  }
  for (const mlir::NamedAttribute given : llvm::to_vector(draft.attributes)) {
    draft.attributes.set(given.getName(), widened(draft, given.getName(), given.getValue()));
  }
  drop_destinations(draft);
  rename(draft);
  if (is_softmax_of_first_release(draft.raw)) draft.attributes.set("numericStable", draft.builder().getBoolAttr(true));
  if (draft.name.ends_with("_cache") && draft.results.empty() && !draft.operands.empty()) {
    draft.results.push_back(draft.operands[0].getType());
  }
  if (const Attribute format = draft.is({"matmul", "linear", "dot_general"}) ? draft.take(kWeightDtype) : nullptr)
    draft.marks.set(kWeightDtype, format);

  if (draft.is({"conv2d", "conv_transpose2d", "max_pool2d", "avg_pool2d"})) {
    join_sides(draft);
    return unflatten_input(draft);
  }
  if (draft.is({"conv3d"})) return respell_enumerator(draft, "padding_mode", {"zeros", "replicate"}, "padding_mode");
  if (draft.is({"convolution"})) return read_convolution_layout(draft);
  if (draft.is({"pooling"}))
    return respell_enumerator(draft, "pooling_method", {"Max", "Average", "Sum"}, "pooling_method");
  if (draft.is({"gelu"})) return respell_enumerator(draft, "approximate", {"none", "tanh"}, "approximate");
  if (draft.is({"broadcast"})) return place_broadcast_input(draft);
  if (draft.is({"scatter", "scatter_slices"})) return respell_scatter(draft);
  if (draft.is({"layer_norm", "rms_norm", "group_norm", "distributed_rms_norm"})) return place_norm_operands(draft);
  if (draft.is({"scaled_dot_product_attention", "scaled_dot_product_attention_decode",
                "paged_scaled_dot_product_attention_decode"})) {
    return place_attention_operands(draft);
  }
  return respell_collective(draft);
}

}  // namespace tensim::compiler
