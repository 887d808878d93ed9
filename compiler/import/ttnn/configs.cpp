// The TTNN dialect's configs and enumerators, as the objects that a script would pass.
#include <llvm/ADT/StringExtras.h>

#include "compiler/import/ttnn/attribute_reader.h"

namespace tensim::compiler {
namespace {

using kernels::Argument;
using kernels::Record;
using kernels::Symbol;

struct ConfigClass {
  StringRef mnemonic;
  StringRef python;
  StringRef fields;  // Those of every version.
};

constexpr StringRef kMatmulFields =
    "compute_with_storage_grid_size in0_block_w out_subblock_h out_subblock_w out_block_h out_block_w per_core_m "
    "per_core_n transpose_mcast fused_activation fuse_batch mcast_in0 gather_in0 hop_cores num_global_cb_receivers "
    "untilize_out";

constexpr std::array kClasses = {
    ConfigClass{"matmul_multi_core_reuse_program_config", "MatmulMultiCoreReuseProgramConfig", kMatmulFields},
    ConfigClass{"matmul_multi_core_reuse_multi_cast_program_config", "MatmulMultiCoreReuseMultiCastProgramConfig",
                kMatmulFields},
    ConfigClass{"matmul_multi_core_reuse_multi_cast_1d_program_config", "MatmulMultiCoreReuseMultiCast1DProgramConfig",
                kMatmulFields},
    ConfigClass{"matmul_multi_core_reuse_multi_cast_dram_sharded_program_config",
                "MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig", kMatmulFields},
    ConfigClass{"sdpa_program_config", "SDPAProgramConfig",
                "compute_with_storage_grid_size sub_core_grids q_chunk_size k_chunk_size exp_approx_mode "
                "max_cores_per_head_batch"},
    ConfigClass{"layernorm_sharded_multicore_program_config", "LayerNormShardedMultiCoreProgramConfig",
                "compute_with_storage_grid_size subblock_w block_h block_w inplace"},
    ConfigClass{"conv2d_config", "Conv2dConfig",
                "weights_dtype activation deallocate_activation reallocate_halo_output act_block_h_override "
                "act_block_w_div reshard_if_not_optimal override_sharding_config shard_layout core_grid "
                "transpose_shards output_layout enable_act_double_buffer enable_weights_double_buffer "
                "enable_split_reader in_place enable_kernel_stride_folding config_tensors_in_dram"},
    ConfigClass{"conv3d_config", "Conv3dConfig",
                "weights_dtype t_out_block w_out_block h_out_block c_out_block c_in_block "
                "compute_with_storage_grid_size"},
};

StringRef word_of(const Term& value) { return value.kind == Term::Kind::Brackets ? value.enumerator() : value.text; }

Argument scalar_of(const Term& value) {
  if (value.is("true") || value.is("false")) return value.is("true");
  if (int64_t whole = 0; llvm::to_integer(value.text, whole, 10)) return whole;
  throw Error("'{:.40}' is neither an integer, true nor false", value.text.str());
}

kernels::Layout layout_named(StringRef name) {
  if (name != "tile" && name != "row_major") throw Error("the layout '{:.40}' is unknown", name.str());
  return name == "tile" ? kernels::Layout::Tile : kernels::Layout::RowMajor;
}

// Of <op_type = relu, params = [1.0e+00 : f32]>. Older files have a name alone.
Argument activation_of(const Term& value) {
  if (value.kind == Term::Kind::String) return kernels::only_if(!value.text.empty(), value.text.str());
  const ArrayRef<Term> type = value.field("op_type");
  if (type.empty()) throw Error("an activation needs an op_type");
  // TTNN spells a few as one word.
  std::string name = word_of(type.back()).upper();
  if (name.starts_with("IS_") || name == "SOFT_PLUS") std::erase(name, '_');
  kernels::List parts{{Symbol{name}}};
  for (const Term& list : value.field("params")) {
    for (const Term::Entry& entry : list.entries) {
      std::string digits;
      for (const Term& part : ArrayRef(entry).take_until([](const Term& each) { return each.is(":"); }))
        digits += part.text;
      double number = 0;
      if (!llvm::to_float(digits, number)) throw Error("an activation's parameter '{:.40}' is no number", digits);
      parts.items.emplace_back(number);
    }
  }
  return parts;
}

Argument field_of(StringRef name, const Term& value) {
  if (name.ends_with("activation") && name != "deallocate_activation") return activation_of(value);
  if (name.ends_with("_dtype")) return data_type_named(word_of(value));
  if (name == "output_layout") return layout_named(word_of(value));
  if (name == "shard_layout") return memory_layout_named(word_of(value));
  if (name == "core_grid" || name == "hop_cores" || name == "sub_core_grids") {
    const kernels::Cores cores = core_ranges_in(value);
    return kernels::only_if(!cores.empty(), cores);
  }
  if (name != "compute_with_storage_grid_size") return scalar_of(value);
  // A #ttcore.grid has its rows first.
  if (const std::optional<Dims> grid = Term{.text = value.enumerator()}.integers())
    return kernels::integer_list(Dims(grid->rbegin(), grid->rend()));
  kernels::List sides;
  for (const Term::Entry& entry : value.entries) sides.items.push_back(scalar_of(entry[0]));
  return sides;
}

// Python spells the sides of a matrix or a volume in capitals.
std::string python_name(StringRef field) {
  std::string name = field.str();
  if (field.starts_with("per_core_")) name.back() = llvm::toUpper(name.back());
  if (field.ends_with("_block") && field.size() > 1 && field[1] == '_') name[0] = llvm::toUpper(name[0]);
  return name;
}

// Throws an Error that lists those that are not among `known`.
void check_fields(const Term& config, StringRef known) {
  std::vector<std::string> unknown;
  for (const Term::Entry& entry : config.entries) {
    if (entry.size() < 3 || !llvm::is_contained(llvm::split(known, ' '), entry[0].text))
      unknown.push_back(fmt::format("'{:.40}'", entry[0].text.str()));
  }
  if (!unknown.empty()) throw Error("{} has no field {}", config.text.str(), fmt::join(unknown, " or "));
}

kernels::ComputeConfig compute_config_of(const Term& config) {
  check_fields(config, "math_fidelity math_approx_mode fp32_dest_acc_en packer_l1_acc dst_full_sync_en");
  const auto flag = [&](StringRef name, bool usual) {
    const ArrayRef<Term> value = config.field(name);
    return value.empty() ? usual : value[0].is("true");
  };
  // What is left out keeps the value that TTNN's struct starts with.
  kernels::ComputeConfig compute{kernels::MathFidelity::LoFi, flag("fp32_dest_acc_en", false),
                                 flag("packer_l1_acc", false), flag("math_approx_mode", true),
                                 flag("dst_full_sync_en", false)};
  const ArrayRef<Term> fidelity = config.field("math_fidelity");
  if (fidelity.empty()) return compute;
  for (const auto& [name, value] : kernels::named_fidelities()) {
    if (!word_of(fidelity.back()).equals_insensitive(name)) continue;
    compute.fidelity = value;
    return compute;
  }
  throw Error("the fidelity '{:.40}' is unknown", word_of(fidelity.back()).str());
}

Argument slice_config_of(const Term& config) {
  const StringRef type = config.entries.size() == 2 ? word_of(config.entries[0].back()) : "";
  const char* python = type == "l1_full"       ? "Conv2dL1Full"
                       : type == "dram_height" ? "Conv2dDRAMSliceHeight"
                       : type == "dram_width"  ? "Conv2dDRAMSliceWidth"
                                               : nullptr;
  if (python == nullptr) throw Error("a slice config needs l1_full, dram_height or dram_width, and a count");
  return Record{{"Conv2dSliceConfig"},
                {{"slice_type", Symbol{python}}, {"num_slices", scalar_of(config.entries[1][0])}}};
}

}  // namespace

Argument config_of(const Term& attribute) {
  const StringRef kind = attribute.text;
  const StringRef word = attribute.enumerator();
  if (kind == "supportedDataTypes") return data_type_named(word);
  if (kind == "layout") return layout_named(word);
  if (kind == "tensor_memory_layout") return memory_layout_named(word);
  if (kind == "memory_config") return memory_config_of(attribute);
  if (kind == "core_range_set") return core_ranges_in(attribute);
  if (kind == "device_compute_kernel_config") return compute_config_of(attribute);
  if (kind == "conv2d_slice_config") return slice_config_of(attribute);
  if (kind == "unary_with_param") return activation_of(attribute);
  if (kind == "topology") return Symbol{word == "ring" || word == "torus" ? "Ring" : "Linear"};
  if (kind == "moe_activation_function") return Symbol{word.upper()};
  if (kind == "reduce_type") {
    // As scatter names them.
    return word == "invalid" ? Argument()
                             : Argument(std::string(word == "sum"    ? "add"
                                                    : word == "prod" ? "multiply"
                                                                     : word));
  }
  if (kind == "shape") {
    const std::optional<Dims> sides = attribute.entries.empty() ? Dims() : attribute.entries[0][0].integers();
    if (!sides) throw Error("a shape must be sizes, as in 2x3");
    return kernels::integer_list(*sides);
  }
  const auto* found = std::ranges::find(kClasses, kind, &ConfigClass::mnemonic);
  if (found == kClasses.end()) throw Error("the attribute #ttnn.{:.60} is unknown", kind.str());
  check_fields(attribute, found->fields);
  Record record{{found->python.str()}};
  for (const Term::Entry& entry : attribute.entries)
    record.fields.push_back({python_name(entry[0].text), field_of(entry[0].text, entry.back())});
  return record;
}

}  // namespace tensim::compiler
