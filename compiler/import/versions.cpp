// The ways in which versions of Tenstorrent's compiler spell the same op.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <array>

#include "compiler/dialects/dialects.h"
#include "compiler/dialects/mesh.h"
#include "compiler/import/stages.h"

namespace tensim::compiler {
namespace {

constexpr StringRef kSegments = "operandSegmentSizes";

struct Rename {
  StringRef from;
  StringRef to;
};

constexpr std::array kOpNames = {
    Rename{"clamp", "clamp_scalar"},  Rename{"power", "pow"},       Rename{"select", "index_select"},
    Rename{"slice", "slice_static"},  Rename{"squeeze", "reshape"}, Rename{"unsqueeze", "reshape"},
    Rename{"upsample", "upsample2d"},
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
constexpr std::array<StringRef, 7> kReals = {"epsilon", "fill_value", "max", "min", "parameter", "scale", "value"};

mlir::Builder builder_for(const Draft& draft) { return mlir::Builder(draft.raw->getContext()); }

template <typename Kind>
Kind attribute(const Draft& draft, StringRef name) {
  return llvm::dyn_cast_if_present<Kind>(draft.attributes.get(name));
}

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
  mlir::Builder builder = builder_for(draft);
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
  const auto segments = attribute<mlir::DenseI64ArrayAttr>(draft, kSegments);
  if (segments && !segments.empty()) {
    draft.attributes.set(kSegments, builder_for(draft).getDenseI64ArrayAttr(segments.asArrayRef().drop_back()));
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
  draft.attributes.set(kSegments, builder_for(draft).getDenseI32ArrayAttr(sizes));
}

LogicalResult fault(const Draft& draft, const llvm::Twine& what) {
  return mlir::emitError(draft.raw->getLoc()) << "'ttir." << draft.name << "' op " << what;
}

// Input, weight and bias. A group norm may have TTNN's channel mask second, which its kernels make for themselves.
LogicalResult place_norm_operands(Draft& draft) {
  const auto given = attribute<mlir::DenseI64ArrayAttr>(draft, kSegments);
  const Dims sizes = given ? Dims(given.asArrayRef()) : Dims(draft.operands.size(), 1);
  const auto present = static_cast<size_t>(llvm::count(sizes, 1));
  if (present != draft.operands.size() || present + llvm::count(sizes, 0) != sizes.size() || sizes.empty() ||
      sizes[0] != 1 || sizes.size() > 4) {
    return fault(draft, "needs an input, then a weight and a bias as operandSegmentSizes says");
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
  if (draft.operands.size() < 3) return fault(draft, "needs a query, a key and a value");
  SmallVector<Value> slots(ArrayRef(draft.operands).take_front(3));
  slots.resize(Count);
  for (auto [place, operand] : llvm::drop_begin(llvm::enumerate(draft.operands), 3)) {
    const bool is_destination = paged && place == 4 && operand.getType() == draft.operands[0].getType();
    if (is_destination || is_empty_tensor(operand) || !is_supported_type(operand.getType())) continue;
    const bool is_index = element_of(operand).isInteger() && !element_of(operand).isInteger(1);
    const bool is_mask = rank_of(operand) > 2 && shape_of(operand).back() > 1;
    const bool is_plain_mask = rank_of(operand) == 2 && draft.name == "scaled_dot_product_attention";
    Slot slot = is_mask || is_plain_mask ? Mask : Sink;
    if (is_index) slot = paged && place == 3 ? PageTable : Positions;
    if (slots[slot]) return fault(draft, "takes at most one mask, one page table, one sink and one list of positions");
    slots[slot] = operand;
  }
  set_segments(draft, slots);
  return success();
}

// Older pools and convolutions have an attribute for each side.
void join_sides(Draft& draft) {
  const auto join_as = [&](StringRef name, std::initializer_list<StringRef> suffixes) {
    SmallVector<Attribute> sides;
    for (const StringRef suffix : suffixes) sides.push_back(draft.attributes.get((name + suffix).str()));
    if (const auto all = as_integers(sides)) draft.attributes.set(name, builder_for(draft).getDenseI64ArrayAttr(*all));
  };
  for (const StringRef name : {"kernel", "stride", "dilation", "padding", "output_padding"}) {
    join_as(name, {"_height", "_width"});
  }
  join_as("padding", {"_top", "_left", "_bottom", "_right"});
}

// The first group of `pattern` in the text of an attribute that no dialect here declares.
StringRef find_in(const Draft& draft, StringRef name, const std::string& pattern) {
  const auto opaque = attribute<mlir::OpaqueAttr>(draft, name);
  SmallVector<StringRef> groups;
  return opaque && llvm::Regex(pattern).match(opaque.getAttrData(), &groups) ? groups[1] : "";
}

void read_convolution_layout(Draft& draft) {
  if (!draft.attributes.get("convolution_layout")) return;
  const auto read_as = [&](StringRef name, std::initializer_list<std::string> fields) {
    Dims order;
    for (const std::string& field : fields) {
      for (const StringRef number : llvm::split(find_in(draft, "convolution_layout", field + " *= *([0-9x]+)"), 'x')) {
        if (!llvm::to_integer(number, order.emplace_back(), 10)) order.back() = -1;
      }
    }
    draft.attributes.set(name, builder_for(draft).getDenseI64ArrayAttr(order));
  };
  read_as("input_order", {"input_batch", "input_spatial_dimensions", "input_feature"});
  read_as("output_order", {"output_batch", "output_spatial_dimensions", "output_feature"});
  read_as("weight_order", {"kernel_output_feature", "kernel_input_feature", "kernel_spatial_dimensions"});
}

void respell_scatter(Draft& draft) {
  StringRef reduce = find_in(draft, "scatter_reduce_type", "<([a-z]+)>");
  // StableHLO's form combines the old and new values in a region.
  draft.raw->walk([&](Operation* inner) {
    const StringRef name = inner->getName().stripDialect();
    if (name == "add" || name == "multiply") reduce = name == "add" ? "sum" : "prod";
    if (name == "maximum" || name == "minimum") reduce = name.take_front(3);
  });
  if (!reduce.empty() && reduce != "invalid") draft.attributes.set("reduce", builder_for(draft).getStringAttr(reduce));
  if (!draft.attributes.get("index_vector_dim")) return;
  draft.name = "scatter_slices";
  for (const auto& [from, to] : kScatterNames) {
    if (const Attribute value = draft.attributes.get(from)) draft.attributes.set(to, value);
  }
}

// Where it is a matrix, as StableHLO has its lists of chips.
Dims flattened(const Draft& draft, StringRef name) {
  Dims all;
  const auto matrix = attribute<mlir::DenseIntElementsAttr>(draft, name);
  for (int64_t place = 0; matrix && place < std::min<int64_t>(matrix.size(), 1024); ++place)
    all.push_back(matrix.getValues<llvm::APInt>()[place].trySExtValue().value_or(-1));
  return all;
}

LogicalResult respell_collective(Draft& draft) {
  mlir::Builder builder = builder_for(draft);
  if (const StringRef reduce = find_in(draft, "reduce_type", "<([a-z]+)>"); !reduce.empty())
    draft.attributes.set("reduce", builder.getStringAttr(reduce));
  if (const Dims pairs = flattened(draft, "source_target_pairs"); !pairs.empty())
    draft.attributes.set("source_target_pairs", builder.getDenseI64ArrayAttr(pairs));
  if (const auto count = as_integer(draft.attributes.get("split_count"));
      count && !draft.attributes.get("cluster_axis")) {
    const std::optional<Dims> axes = axes_of_groups(mesh_of(draft.raw), flattened(draft, "replica_groups"), *count);
    if (!axes || axes->size() != 1)
      return fault(draft, "needs replica_groups that are the mesh's rows, or its columns");
    draft.attributes.set("cluster_axis", builder.getI64IntegerAttr(axes->front()));
  }
  const Attribute dims = draft.attributes.get("shard_dims");
  if (draft.name == "mesh_shard" && sharding_in(dims)) {
    draft.name = find_in(draft, "shard_direction", "(full_to_shard)").empty() ? "to_global" : "to_local";
    draft.attributes.set("sharding", dims);
  }
  return success();
}

// These attributes repeat what the types say, so the registered ops lack them. They must still agree.
LogicalResult check_restated_shape(const Draft& draft) {
  if (draft.results.size() != 1 || !is_supported_type(draft.results[0])) return success();
  const DimsRef result = cast<RankedTensorType>(draft.results[0]).getShape();
  const bool has_input = !draft.operands.empty() && is_supported_type(draft.operands[0].getType());
  for (const StringRef name : {"shape", "broadcast_dimensions", "repeat_dimensions"}) {
    if (!draft.attributes.get(name) || (name != "shape" && !has_input)) continue;
    Dims expected(result);
    if (name != "shape") {
      const Dims input = with_rank(shape_of(draft.operands[0]), std::ssize(result));
      for (auto [times, once] : llvm::zip(expected, input)) times /= once;
    }
    const auto given = attribute<mlir::DenseI64ArrayAttr>(draft, name);
    const auto agrees = [](int64_t said, int64_t is) { return said == is || said == -1; };
    if (given && llvm::equal(given.asArrayRef(), expected, agrees)) continue;
    return fault(draft,
                 "needs " + name + " to be a list of integers that agrees with its result, " + shape_text(result));
  }
  return success();
}

}  // namespace

LogicalResult respell(Draft& draft) {
  std::string& name = draft.name;
  for (const auto& [from, to] : kOpNames) {
    if (name == from) name = to;
  }
  for (const mlir::NamedAttribute given : llvm::to_vector(draft.attributes)) {
    draft.attributes.set(given.getName(), widened(draft, given.getName(), given.getValue()));
  }
  drop_destinations(draft);
  join_sides(draft);
  read_convolution_layout(draft);
  if (failed(respell_collective(draft))) return failure();

  mlir::Builder builder = builder_for(draft);
  if (name == "zeros" || name == "ones") {
    draft.attributes.set("fill_value", builder.getF64FloatAttr(name == "ones" ? 1 : 0));
    name = "full";
  }
  if (const StringRef method = find_in(draft, "pooling_method", "pooling_method[ <]*([A-Za-z]+)"); !method.empty()) {
    draft.attributes.set("pooling_method", builder.getStringAttr(method));
  }
  if (name == "batch_norm" && draft.attributes.get("training") != builder.getBoolAttr(true)) name += "_inference";
  if (name == "gather" && draft.attributes.get("dim")) name = "gather_dim";
  if (name == "scatter") respell_scatter(draft);
  if (name == "max_pool2d_with_indices" && draft.results.size() == 2 && draft.raw->getResult(1).use_empty()) {
    name = "max_pool2d";
    draft.results.pop_back();
  }
  if (StringRef(name).ends_with("_cache") && draft.results.empty() && !draft.operands.empty()) {
    draft.results.push_back(draft.operands[0].getType());
  }
  if (llvm::is_contained<StringRef>({"layer_norm", "rms_norm", "group_norm", "distributed_rms_norm"}, name))
    return place_norm_operands(draft);
  if (llvm::is_contained<StringRef>({"scaled_dot_product_attention", "scaled_dot_product_attention_decode",
                                     "paged_scaled_dot_product_attention_decode"},
                                    name)) {
    return place_attention_operands(draft);
  }
  return check_restated_shape(draft);
}

}  // namespace tensim::compiler
