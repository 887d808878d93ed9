// The norms of rows that lie on several chips: ttnn.fused_rms_minimal, and the halves on each side of an all_gather.

#include "kernels/collectives/collective_calls.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/normalization/rms_all_gather/op.h"

namespace tensim::kernels {
namespace {

// Of one chip's statistics.
constexpr int64_t statistics_width(bool rms) { return rms ? kTileSide : 2 * kTileSide; }

ComputeConfig norm_compute(const Arguments& given) {
  return given.compute().value_or(ComputeConfig{.approximate = true});
}

// It also checks the operands that a norm has on one chip.
LayerNorm norm_given(const Arguments& given, bool rms, NormStage stage) {
  const TensorRef x = given.input();
  require(x->spec.tiled() && !x->spec.shape.empty(), "the input must be tilized");
  row_norm_shape(shapes_of({x, given.operand(LayerNorm::Weight), given.operand(LayerNorm::Bias)}),
                 std::array{x->spec.dim(-1)});
  const Given subblock = given["program_config"]["subblock_w"];
  return {rms, given["epsilon"].optional_number().value_or(0), stage, subblock ? subblock.positive() : 1};
}

template <bool kRms>
Argument bind_before_gather(const Arguments& given, Script& script) {
  const LayerNorm params = norm_given(given, kRms, NormStage::BeforeGather);
  if (given["use_2d_core_grid"].flag()) script.approximate("rows are timed whole, not divided between cores");
  if (given["recip_tensor"]) script.approximate("the one-pass form is timed as the two-pass form");
  const TensorSpec& x = given.input()->spec;
  Shape shape = x.shape;
  shape.back() = statistics_width(kRms);
  TensorSpec sums{shape, given["dtype"].dtype().value_or(DataType::BFloat16), Layout::Tile,
                  given.memory().value_or(x.memory)};
  if (x.memory.shard) {
    const LogicalCore leader = x.memory.shard->cores().front();
    sums.memory = {BufferType::L1, MemoryLayout::WidthSharded, ShardSpec{{{leader, leader}}, x.rows(), shape.back()}};
  }
  return script.run(params, given.operands(), sums, norm_compute(given));
}

template <bool kRms>
Argument bind_after_gather(const Arguments& given, Script& script) {
  const LayerNorm params = norm_given(given, kRms, NormStage::AfterGather);
  if (given["use_2d_core_grid"].flag()) script.approximate("rows are timed whole, not divided between cores");
  const TensorSpec& sums = given.operand(LayerNorm::Statistics)->spec;
  require(sums.tiled() && !is_integer(sums.dtype), "the statistics must be floats, and tilized");
  Shape expected = given.input()->spec.shape;
  expected.back() = round_up(sums.dim(-1), statistics_width(kRms));
  expect_shape("the statistics", sums.shape, expected);
  return script.run(params, given.operands(),
                    like(given.input(), {.dtype = given["dtype"].dtype(), .memory = given.memory()}),
                    norm_compute(given));
}

Argument bind_fused_norm(const Arguments& given, Script& script) {
  const LayerNorm norm = norm_given(given, true, NormStage::Whole);
  return script.run(RmsAllGather{group_given(given, script), norm.epsilon, norm.subblock}, given.operands(),
                    like(given.input(), {.dtype = given["dtype"].dtype(), .memory = given.memory()}),
                    norm_compute(given));
}

std::vector<Parameter> norm_parameters(std::vector<Parameter> own) {
  own.insert(own.begin(), positional("input_tensor").of(LayerNorm::Input));
  own.insert(own.end(), {keyword("dtype", None()), memory_config(), compute_config()});
  return own;
}

std::vector<Parameter> before_gather(const char* option) {
  return norm_parameters({keyword("residual_input_tensor", None()).of(LayerNorm::Residual),
                          keyword("program_config", None()), keyword(option, None()),
                          keyword("fast_and_approximate_mode", false)});
}

std::vector<Parameter> after_gather(bool rms) {
  std::vector<Parameter> all =
      norm_parameters({positional("stats").of(LayerNorm::Statistics), keyword("epsilon", 1e-12),
                       keyword("weight", None()).of(LayerNorm::Weight), keyword("bias", None()).of(LayerNorm::Bias),
                       keyword("program_config", None())});
  if (rms) all.push_back(keyword("use_2d_core_grid", None()));
  return all;
}

}  // namespace

std::vector<Signature> signatures(const RmsAllGather& /*op*/) {
  return {{"rms_norm_pre_all_gather", "", before_gather("use_2d_core_grid"), bind_before_gather<true>},
          {"layer_norm_pre_all_gather", "", before_gather("recip_tensor"), bind_before_gather<false>},
          {"rms_norm_post_all_gather", "", after_gather(true), bind_after_gather<true>},
          {"layer_norm_post_all_gather", "", after_gather(false), bind_after_gather<false>},
          {"fused_rms_minimal", "",
           with_unused(norm_parameters({either("program_config"), either("cluster_axis"), either("mesh_device", None()),
                                        either("global_semaphore", None()), keyword("num_links", None()),
                                        keyword("topology", topology_of({.ring = false})),
                                        keyword("residual_input_tensor", None()).of(RmsAllGather::Residual),
                                        keyword("epsilon", 1e-12), keyword("weight", None()).of(RmsAllGather::Weight)}),
                       {"stats", "persistent_output_tensor", "subdevice_id", "use_noc1_only"}),
           bind_fused_norm}};
}

Invocation invocation(const RmsAllGather& /*params*/, const Site& /*site*/) {
  throw Error("no code is generated for a fused norm over several chips");
}

}  // namespace tensim::kernels
