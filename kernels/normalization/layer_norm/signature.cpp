// ttnn.layer_norm and ttnn.rms_norm.

#include "kernels/core/script.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::kernels {
namespace {

void expect_config_of_shards(const Given& config, const std::optional<ShardSpec>& shard) {
  const int64_t width = config["block_w"].integer();
  require(shard && shard->height == config["block_h"].integer() * kTileSide && shard->width == width * kTileSide,
          "block_h and block_w must be the input's shards, in tiles");
  require(width % config["subblock_w"].positive() == 0, "subblock_w must divide block_w");
}

template <bool kRms>
Argument bind_row_norm(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const TensorRef weight = given.operand(LayerNorm::Weight);
  const TensorRef bias = given.operand(LayerNorm::Bias);
  const bool takes_rows = !kRms && !x->spec.sharded() && x->spec.dim(-1) % kTileSide == 0;
  require(x->spec.tiled() || takes_rows, "the input must be tilized");
  row_norm_shape(shapes_of({x, weight, bias}), std::array{x->spec.dim(-1)});
  LayerNorm params{kRms, given["epsilon"].number()};
  const std::optional<ShardSpec>& shard = x->spec.memory.shard;
  const Given config = given["program_config"];
  const bool has_blocks = config && config.symbol() != "LayerNormDefaultProgramConfig";
  if (has_blocks) expect_config_of_shards(config, shard);
  const int64_t subblock = has_blocks ? config["subblock_w"].positive() : 1;
  if (shard && subblock != params.subblock_for(shard->width / kTileSide)) params.subblock = subblock;
  return script.run(params, {x, given.operand(LayerNorm::Residual), weight, bias}, like(x, {.memory = given.memory()}),
                    given.compute().value_or(ComputeConfig{.fp32_dest_acc = !kRms, .approximate = kRms}));
}

Record config_for_shards(const LayerNorm& params, const ShardSpec& shard) {
  const int64_t width = shard.width / kTileSide;
  return {{"ttnn.LayerNormShardedMultiCoreProgramConfig", "ttnn::prim::LayerNormShardedMultiCoreProgramConfig"},
          {{"compute_with_storage_grid_size", shard.bounding_box().size()},
           {"subblock_w", params.subblock_for(width)},
           {"block_h", shard.height / kTileSide},
           {"block_w", width},
           {"inplace", false}},
          "NORM"};
}

}  // namespace

std::vector<Signature> signatures(const LayerNorm& /*op*/) {
  const std::vector parameters = {positional("input_tensor").of(LayerNorm::Input),
                                  keyword("epsilon", 1e-12),
                                  keyword("weight", None()).of(LayerNorm::Weight),
                                  keyword("bias", None()).of(LayerNorm::Bias),
                                  keyword("residual_input_tensor", None()).of(LayerNorm::Residual),
                                  memory_config(),
                                  keyword("program_config", None()),
                                  compute_config()};
  return {{"layer_norm", "normalization/layernorm/layernorm.hpp", parameters, bind_row_norm<false>},
          {"rms_norm", "normalization/rmsnorm/rmsnorm.hpp", parameters, bind_row_norm<true>}};
}

Invocation invocation(const LayerNorm& params, const Site& site) {
  const std::optional<ShardSpec>& shard = site.call.input(LayerNorm::Input).memory.shard;
  return site.with({{"epsilon", params.epsilon},
                    {"program_config", shard ? Argument(config_for_shards(params, *shard)) : Argument()}});
}

}  // namespace tensim::kernels
