// No attribute is dropped unread: it is declared by the op, agrees with the types, is listed here, or is an error.
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "compiler/dialects/attribute_text.h"
#include "compiler/import/ttir/raw_op.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {
namespace {

struct Harmless {
  StringRef ops;  // Empty for all.
  StringRef attributes;
};

// These change neither values nor calls. docs/compiler.md lists them, with the reasons.
constexpr std::array kHarmless = {
    Harmless{"", "operandSegmentSizes operand_segment_sizes resultSegmentSizes operand_constraints"},
    Harmless{"", "should_hoist ttir.should_hoist ttir.skip_qdq_commute ttcore.shard_status tt.shard_status"},
    Harmless{"typecast", "conservative_folding dtype"},
    Harmless{"permute", "decomposed"},
    Harmless{"sort", "stable"},
    Harmless{"topk", "sorted"},
    Harmless{"gather scatter_slices", "indices_are_sorted unique_indices"},
    Harmless{"mesh_shard to_local to_global", "shard_shape"},
    Harmless{"all_gather", "replica_groups"},
    Harmless{"all_reduce", "all_gather_dim scatter_dim"},
    Harmless{"linear", "batch_dims_lhs batch_dims_rhs contract_dims_lhs contract_dims_rhs"},
    Harmless{"convolution", "is_transposed"},
    Harmless{"conv2d", "output_height_transpose output_width_transpose stride_transpose"},
};
// Of the stages before TTIR, which have done their work.
constexpr std::array<StringRef, 4> kHarmlessPrefixes = {"mhlo.", "sdy.", "xla.", "reoutline."};

struct Flag {
  StringRef ops;
  StringRef attribute;
  bool modelled;  // The one value that is.
};

constexpr std::array kFlags = {
    Flag{"conv1d conv2d conv3d conv_transpose2d max_pool2d avg_pool2d upsample2d", "channel_last", true},
    Flag{"conv2d", "is_convtranspose2d", false},
    Flag{"batch_norm_inference", "training", false},
    Flag{"paged_update_cache", "share_cache", false},
};

bool applies(StringRef ops, const RawOp& raw) {
  return ops.empty() || llvm::is_contained(llvm::split(ops, ' '), raw.name);
}

LogicalResult check_flags(RawOp& raw) {
  for (const auto& [ops, attribute, modelled] : kFlags) {
    const Attribute given = applies(ops, raw) ? raw.take(attribute) : nullptr;
    const auto flag = llvm::dyn_cast_if_present<mlir::IntegerAttr>(given);
    if (given && (!flag || flag.getValue().isZero() == modelled))
      return raw.fault() << "is modelled only with " << attribute << " = " << (modelled ? "true" : "false");
  }
  return success();
}

LogicalResult check_list(RawOp& raw, StringRef attribute, DimsRef expected) {
  const Attribute given = raw.take(attribute);
  const auto list = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(given);
  const auto agrees = [](int64_t said, int64_t is) { return said == is || said == -1; };
  if (!given || (list && llvm::equal(list.asArrayRef(), expected, agrees))) return success();
  return raw.fault() << "needs " << attribute << " to be a list of integers that agrees with its result, "
                     << shape_text(cast<RankedTensorType>(raw.results[0]).getShape());
}

// Of a squeeze or an unsqueeze.
LogicalResult check_unit_dimension(RawOp& raw, DimsRef input, DimsRef result) {
  const Attribute given = raw.take("dim");
  const auto dim = llvm::dyn_cast_if_present<mlir::IntegerAttr>(given);
  if (!given) return success();
  Dims longer(input.size() > result.size() ? input : result);
  const int64_t place = dim ? dim.getValue().trySExtValue().value_or(kMaxRank) : kMaxRank;
  if (is_axis(place, std::ssize(longer))) {
    longer.erase(longer.begin() + axis(place, std::ssize(longer)));
    if (DimsRef(longer) == (input.size() > result.size() ? result : input)) return success();
  }
  return raw.fault() << "cannot make " << shape_text(result) << " from " << shape_text(input)
                     << " with dim = " << given;
}

LogicalResult check_heads(RawOp& raw, StringRef attribute, Type result) {
  const Attribute given = raw.take(attribute);
  const DimsRef shape = cast<RankedTensorType>(result).getShape();
  if (!given || shape.size() != 4 || given == raw.builder().getI64IntegerAttr(shape[1])) return success();
  return raw.fault() << "needs " << attribute << " to agree with its result, " << shape_text(shape);
}

// These attributes repeat what the types say, so the registered ops lack them. They must still agree.
LogicalResult check_restated(RawOp& raw) {
  if (raw.is({"split_query_key_value_and_split_heads"}) && raw.results.size() == 3) {
    return failure(failed(check_heads(raw, "num_heads", raw.results[0])) ||
                   failed(check_heads(raw, "num_kv_heads", raw.results[1])));
  }
  if (raw.results.size() != 1) return success();
  const DimsRef result = cast<RankedTensorType>(raw.results[0]).getShape();
  if (raw.is({"reshape", "full"}) && failed(check_list(raw, "shape", result))) return failure();
  if (raw.operands.empty()) return success();
  const DimsRef input = shape_of(raw.operands[0]);
  if (raw.parsed->getName().stripDialect().ends_with("squeeze")) return check_unit_dimension(raw, input, result);
  if (!raw.is({"broadcast", "repeat"})) return success();
  Dims repeats(result);
  for (auto [times, once] : llvm::zip(repeats, with_rank(input, std::ssize(result)))) times /= once;
  return check_list(raw, raw.name + "_dimensions", repeats);
}

// Case and underscores count for nothing, so that transposeB finds transpose_b.
unsigned distance(StringRef a, StringRef b) {
  const auto plain = [](StringRef name) {
    std::string letters = name.take_front(100).lower();
    std::erase(letters, '_');
    return letters;
  };
  return StringRef(plain(a)).edit_distance(plain(b));
}

void refuse_unknown(const RawOp& raw, StringRef given, ArrayRef<mlir::StringAttr> declared) {
  SmallVector<StringRef> names(declared.begin(), declared.end());
  llvm::erase(names, "operandSegmentSizes");
  SmallVector<StringRef> known = names;
  llvm::append_range(known, raw.asked);
  const auto* closest =
      llvm::min_element(known, [&](StringRef a, StringRef b) { return distance(a, given) < distance(b, given); });
  mlir::InFlightDiagnostic fault = raw.fault() << "has no attribute '" << given << "'";
  if (closest != known.end() && distance(*closest, given) <= std::max<size_t>(given.size() / 4, 1)) {
    fault << "; did you mean '" << *closest << "'?";
  } else if (!names.empty()) {
    fault << "; it has " << llvm::join(names, ", ");
  }
}

}  // namespace

std::optional<int64_t> as_integer(Attribute given) {
  const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(given);
  if (!integer || isa<mlir::BoolAttr>(given)) return std::nullopt;
  return integer.getType().isUnsignedInteger() ? static_cast<int64_t>(integer.getValue().getLimitedValue(INT64_MAX))
                                               : integer.getValue().trySExtValue();
}

FailureOr<StringRef> take_enumerator(RawOp& raw, StringRef attribute, ArrayRef<StringRef> allowed) {
  const Attribute given = raw.take(attribute);
  if (!given) return StringRef();
  const std::optional<Term> parsed = parse_named(given);
  const auto string = dyn_cast<mlir::StringAttr>(given);
  const StringRef value = string ? string.strref() : parsed ? parsed->enumerator() : "";
  if (llvm::is_contained(allowed, value)) return value;
  mlir::InFlightDiagnostic fault = raw.fault() << "has the " << attribute << " ";
  if (value.empty()) {
    fault << given;
  } else {
    fault << "'" << value << "'";
  }
  return fault << ", which is not supported; it may be " << llvm::join(allowed, ", ");
}

LogicalResult respell_enumerator(RawOp& raw, StringRef name, ArrayRef<StringRef> allowed, StringRef as) {
  const FailureOr<StringRef> value = take_enumerator(raw, name, allowed);
  if (succeeded(value) && !value->empty()) raw.attributes.set(as, raw.builder().getStringAttr(*value));
  return value;
}

LogicalResult check_attributes(RawOp& raw, ArrayRef<mlir::StringAttr> declared) {
  if (failed(check_flags(raw)) || failed(check_restated(raw))) return failure();
  for (const auto& [ops, attributes] : kHarmless) {
    for (const StringRef attribute : llvm::split(attributes, ' ')) {
      if (applies(ops, raw) && !llvm::is_contained(declared, attribute)) raw.take(attribute);
    }
  }
  bool valid = true;
  for (const mlir::NamedAttribute given : llvm::to_vector(raw.attributes)) {
    const StringRef name = given.getName();
    if (llvm::any_of(kHarmlessPrefixes, [&](StringRef prefix) { return name.starts_with(prefix); })) {
      raw.attributes.erase(name);
    } else if (!llvm::is_contained(declared, name)) {
      refuse_unknown(raw, name, declared);
      valid = false;
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
