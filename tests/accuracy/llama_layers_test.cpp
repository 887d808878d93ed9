// The other ops of the published Llama layers. The tables give no shapes, so these are the rows whose shapes follow
// from the model's dimensions, by their ids.
#include <fmt/core.h>

#include "../kernels/specs.h"
#include "generated/all_ops.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

using namespace kernels;
using namespace kernels::testing;
using Ops = std::map<int64_t, DeviceOp>;

constexpr int64_t kUsers = 32;
constexpr int64_t kHeads = 32;
constexpr int64_t kKeyHeads = 8;

DeviceOp rms_norm(const TensorSpec& x, const TensorSpec& weight, ComputeConfig compute = {}) {
  DeviceOp op(LayerNorm{.rms = true}, {}, {x}, compute);
  op.set_inputs({x, std::nullopt, weight});
  return op;
}

Ops decode_ops(int64_t first_id, int64_t hidden) {
  const int64_t head = hidden / kHeads;
  const GridSize cores{8, 4};
  const TensorSpec x = by_width(tiles({1, 1, kUsers, hidden}), cores);
  const TensorSpec qkv = tiles({1, 1, kUsers, (kHeads + 2 * kKeyHeads) * head});
  const TensorSpec qkv_in_l1{qkv.shape, qkv.dtype, qkv.layout, {BufferType::L1}};
  const TensorSpec q = by_height(tiles({1, kUsers, kHeads, head}), cores);
  const TensorSpec k = by_height(tiles({1, kUsers, kKeyHeads, head}), cores);
  const TensorSpec cache = tiles({128, kKeyHeads, 32, head});
  const DeviceOp rotary{RotaryEmbedding{}, {q, q, q, q}, {q}};
  const DeviceOp update{UpdateCache{.paged = true}, {cache, k, rows({kUsers}, DataType::Int32)}, {cache}};
  return {
      {first_id,
       rms_norm(x, rows({hidden / kTileSide, kTileSide}), {.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = true})},
      {first_id + 2, {ToMemory{}, {by_width(qkv, cores)}, {qkv_in_l1}}},
      {first_id + 3, {CreateHeads{.decode = true}, {qkv_in_l1}, {q, k, k}}},
      {first_id + 4, rotary},
      {first_id + 6, update},
      {first_id + 9, {ToMemory{}, {tiles(q.shape)}, {q}}},
      {first_id + 10, {ConcatHeads{.decode = true}, {q}, {x}}},
  };
}

Ops prefill_ops() {
  const TensorSpec x = tiles({kUsers, 32, 4096});
  const TensorSpec qkv = tiles({kUsers, 32, 6144});
  const TensorSpec wide = tiles({kUsers, 32, 14336});
  const TensorSpec q = tiles({kUsers, kHeads, 32, 128});
  const TensorSpec k = tiles({kUsers, kKeyHeads, 32, 128});
  const TensorSpec half = tiles({kUsers, kHeads, 32, 64});
  const auto linear = [](const TensorSpec& from, const TensorSpec& to) {
    return DeviceOp{Matmul{},
                    {from, tiles({from.dim(-1), to.dim(-1)})},
                    {to},
                    {.fidelity = MathFidelity::HiFi2, .packer_l1_acc = true}};
  };
  const auto slice = [](const TensorSpec& from, const TensorSpec& to) { return DeviceOp{Slice{}, {from}, {to}}; };
  return {
      {40, rms_norm(x, tiles({4096}))},
      {41, linear(x, qkv)},
      {42, slice(qkv, x)},
      {43, slice(qkv, tiles({kUsers, 32, 1024}))},
      {51, slice(q, half)},
      {53, {Unary{{{UnaryFunction::Neg}}}, {half}, {half}}},
      {54, {Concat{3}, {half, half}, {q}}},
      {57, {Binary{}, {q, q}, {q}}},
      {64, {Binary{}, {k, k}, {k}}},
      {65, {Sdpa{.causal = true}, {q, k, k}, {q}, {.fidelity = MathFidelity::HiFi2}}},
      {68, linear(x, x)},
      {73, {Unary{{{UnaryFunction::Silu}}}, {wide}, {wide}}},
      {74, {Binary{BinaryFunction::Multiply}, {wide, wide}, {wide}}},
  };
}

double median_error(const std::string& board_name, const std::string& file, const Ops& ops) {
  const sim::Board chip = accuracy::board(board_name);
  Score score(file);
  for (const Row& row : read_table(fmt::format("whole_models/{}.csv", file))) {
    const auto op = ops.find(row.integer("id"));
    if (op == ops.end()) continue;
    DeviceOp launch = op->second;
    launch.queue = Queue::Full;  // The gaps in these tables are all at the dispatcher's least.
    score.add(row.text("id") + " " + row.text("op"), chip.to_ns(simulate(launch, chip).duration) / 1000,
              row.number("device_us"));
  }
  return score.median();
}

constexpr std::string_view kLlamaFolder = "whole_models";
using LlamaLayers = Needing<kLlamaFolder>;

TEST_F(LlamaLayers, Decode) {
  EXPECT_LE(median_error("n150", "wh_llama8b_decode_b32_dram_sharded_bfp8", decode_ops(56, 4096)), 0.19);
  EXPECT_LE(median_error("p150", "bh_llama1b_decode_b32_dram_sharded_bfp8", decode_ops(263, 2048)), 0.275);
}

TEST_F(LlamaLayers, Prefill) {
  EXPECT_LE(median_error("n150", "wh_llama8b_prefill_b32_s32_bf16", prefill_ops()), 0.08);
}

}  // namespace
}  // namespace tensim::accuracy
