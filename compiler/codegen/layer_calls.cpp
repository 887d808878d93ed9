// Products, norms and reductions.
#include "base/error.h"
#include "compiler/codegen/calls.h"
#include "kernels/common/work_split.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

Code dim(int index) { return keyword("dim", integer(index)); }

Code keepdim(const Site& site) {
  return keyword("keepdim", flag(site.output().shape.size() == site.op.inputs[0].shape.size()));
}

Code spell(const Matmul& params, const Site& site) {
  // Python has no class for the variant without reuse, which is only ever TTNN's own last resort.
  const bool has_config = params.config && params.config->variant != MatmulVariant::MultiCore;
  const bool fuses = has_config && params.config->variant != MatmulVariant::Reuse;
  const auto transposed = [](const char* word, bool is) { return is ? keyword(word, flag(is)) : only_cpp("false"); };
  const Code config =
      has_config ? site.configs.matmul(*params.config, fuses ? params.activation : std::nullopt) : unset();
  const Code bias = site.input_if("bias", site.inputs.size() > 2 ? std::optional(2) : std::nullopt);
  return call(
      name(site.ttnn_op, "ttnn::operations::matmul::" + site.ttnn_op.substr(site.ttnn_op.find('.') + 1)),
      {site.inputs[0], site.inputs[1], site.ttnn_op == "ttnn.linear" ? bias : Code(),
       transposed("transpose_a", params.transpose_a), transposed("transpose_b", params.transpose_b), site.memory(),
       site.format(), keyword("program_config", config),
       params.activation && !fuses ? keyword("activation", activation(*params.activation)) : unset(), site.compute()});
}

Code spell(const Softmax& params, const Site& site) {
  return call(site.function(), {site.inputs[0], dim(params.dim), site.memory(), site.compute(),
                                keyword("numeric_stable", flag(params.numeric_stable))});
}

Code spell(const LayerNorm& params, const Site& site) {
  Code config = unset();
  if (const std::optional<ShardSpec>& shard = site.op.inputs[0].memory.shard) {
    constexpr int64_t kNarrowestDst = 4;
    const int64_t width = shard->width / kTileSide;
    config =
        site.configs.named("NORM", record(name("ttnn.LayerNormShardedMultiCoreProgramConfig",
                                               "ttnn::prim::LayerNormShardedMultiCoreProgramConfig"),
                                          {{"compute_with_storage_grid_size", grid_size(shard->bounding_box().size())},
                                           {"subblock_w", integer(largest_divisor(width, kNarrowestDst))},
                                           {"block_h", integer(shard->height / kTileSide)},
                                           {"block_w", integer(width)},
                                           {"inplace", flag(false)}}));
  }
  return call(site.function(), {site.inputs[0], keyword("epsilon", real(params.epsilon)),
                                site.input_if("weight", site.details.weight), site.input_if("bias", site.details.bias),
                                unset(), site.memory(), keyword("program_config", config), site.compute()});
}

Code spell(const GroupNorm& params, const Site& site) {
  return call(site.function(),
              {site.inputs[0], keyword("num_groups", integer(params.groups)), keyword("epsilon", real(params.epsilon)),
               unset(), site.input_if("weight", site.details.weight), site.input_if("bias", site.details.bias),
               site.memory(), site.format(), unset(), keyword("inplace", flag(false)),
               keyword("output_layout", layout(site.output().layout)), unset(), site.compute()});
}

Code spell(const BatchNorm& params, const Site& site) {
  return call(site.function(),
              {site.inputs[0], site.input_if("running_mean", 1), site.input_if("running_var", 2), only_cpp("false"),
               keyword("eps", real(params.epsilon)), only_cpp("0.1F"), site.input_if("weight", 3),
               site.input_if("bias", 4), unset(), site.memory(), site.compute()});
}

Code spell(const Reduce& params, const Site& site) {
  if (params.function == ReduceFunction::Product) {
    Code result = site.inputs[0];
    for (size_t place = params.dims.size(); place-- > 0;)
      result = call(site.function(), {result, dim(params.dims[place]), keepdim(site), site.memory()});
    return result;
  }
  const Shape dims(params.dims.begin(), params.dims.end());
  return call(site.function(), {site.inputs[0], keyword("dim", integers(dims, "ttsl::SmallVector<int>")), keepdim(site),
                                site.memory(), site.compute()});
}

Code spell(const ArgMax& params, const Site& site) {
  return call(site.function(),
              {site.inputs[0], params.dim ? dim(*params.dim) : unset(), keepdim(site), unset(), site.memory()});
}

Code spell(const CumSum& params, const Site& site) {
  return call(site.function(),
              {site.inputs[0], dim(params.dim), site.format(), only_cpp("false"), unset(), site.memory()});
}

Code spell(const TopK& params, const Site& site) {
  const Code sorted =
      site.ttnn_op == "ttnn.sort"
          ? call(site.function(), {site.inputs[0], dim(params.dim), keyword("descending", flag(params.largest)),
                                   keyword("stable", flag(true)), site.memory()})
          : call(site.function(), {site.inputs[0], keyword("k", integer(params.k)), dim(params.dim),
                                   keyword("largest", flag(params.largest)), only_cpp("true"), site.memory()});
  return {sorted.python, "first_two(" + sorted.cpp + ")"};
}

template <typename Params>
Code spell(const Params& /*params*/, const Site& /*site*/) {
  throw Error("it is a device op, and no call of TTNN");
}

}  // namespace

Code spell_layer(const Site& site) {
  return std::visit([&](const auto& params) { return spell(params, site); }, site.op.params);
}

}  // namespace tensim::compiler::codegen
