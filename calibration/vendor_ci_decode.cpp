// The vendor's tests of the ops in a decode step of DeepSeek V3 and of Llama 70B, each on one chip of a Galaxy.
#include "calibration/vendor_ci.h"
#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/expansion.h"
#include "kernels/core/shardings.h"
#include "kernels/indexing/update_cache/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/memory/to_memory/op.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/reduction/reduce/op.h"
#include "kernels/shape/concat/op.h"
#include "kernels/shape/pad/op.h"
#include "kernels/shape/permute/op.h"
#include "kernels/shape/reshape/op.h"
#include "kernels/shape/slice/op.h"

namespace tensim::calibration::vendor_ci {
namespace {

using namespace kernels;

TensorSpec in_l1(Shape shape) { return with_memory(tiles(std::move(shape)), kInL1); }

Call linear(const TensorSpec& input, const TensorSpec& output) {
  return {Matmul{},
          {input, tiles({input.dim(-1), output.dim(-1)})},
          {output},
          {.fidelity = MathFidelity::HiFi2, .packer_l1_acc = true}};
}

Call columns_from(int64_t first, Shape whole, const TensorSpec& part) {
  return {Slice{{0, 0, 0, first}, {1, 1, 1, 1}}, {in_l1(std::move(whole))}, {part}};
}

// The test's "8x2" is two cores across and eight down.
Call rms_norm(int64_t width) {
  const TensorSpec users = by_width(tiles({1, 1, 32, width}), 16, {2, 8});
  Call call{LayerNorm{.rms = true, .subblock = 1}, {}, {users}, {.fidelity = MathFidelity::LoFi, .approximate = true}};
  call.set_inputs({users, std::nullopt, rows({1, 1, width / kTileSide, kTileSide})});
  return call;
}

Call to_shards(const TensorSpec& shards) { return {ToMemory{}, {in_l1(shards.shape)}, {shards}}; }
Call from_shards(const TensorSpec& shards) { return {ToMemory{}, {shards}, {in_l1(shards.shape)}}; }

Call permute(const Shape& shape, const std::vector<int>& order = {0, 2, 1, 3}) {
  return {Permute{order}, {in_l1(shape)}, {in_l1(permuted_shape(shape, Shape(order.begin(), order.end())))}};
}

Call join_latent_and_rotary(int64_t batch, int64_t height) {
  return {Concat{3}, {in_l1({1, batch, height, 512}), in_l1({1, batch, height, 64})}, {in_l1({1, batch, height, 576})}};
}

DeviceOp rotary(int64_t heads) {
  const TensorSpec users = by_height(tiles({1, 32, heads, 64}), 32);
  const TensorSpec angles = by_height(tiles({1, 32, 1, 64}), 32);
  return {RotaryEmbedding{}, {users, angles, angles, by_height(tiles({1, 32, 32, 32}), 32)}, {users}};
}

DeviceOp paged_attention(const SdpaDecode& params, const TensorSpec& q, const TensorSpec& keys, const TensorSpec& out,
                         MathFidelity fidelity) {
  TensorSpec values = keys;
  values.shape.back() = out.dim(-1);
  DeviceOp op(params, {}, {out}, {.fidelity = fidelity});
  op.set_inputs({q, keys, values, std::nullopt, rows({q.dim(1)}, DataType::Int32),
                 rows({q.dim(1), keys.dim(0) / q.dim(1)}, DataType::Int32)});
  return op;
}

DeviceOp paged_update(const TensorSpec& cache, const TensorSpec& update, bool fused) {
  const int64_t users = update.dim(1);
  return {UpdateCache{.paged = true, .fused = fused},
          {cache, update, rows({users}, DataType::Int32), rows({users, cache.dim(0) / users}, DataType::Int32)},
          {cache}};
}

// Llama's tests keep the positions and the page table, which are the last two operands, in L1.
DeviceOp with_tables_in_l1(DeviceOp op, int cores) {
  for (TensorSpec& table : std::span(op.inputs).last(2))
    table = by_height(rows({cores * table.rows(), table.dim(-1)}, table.dtype), cores);
  return op;
}

}  // namespace

Tests deepseek_tests() {
  // These fill 16 cores of the 64 that the tests name.
  const TensorSpec queries = by_height(tiles({1, 4, 128, 576}), 16);
  const TensorSpec attended = by_height(tiles({1, 4, 128, 512}), 16);
  const TensorSpec new_keys = by_height(tiles({1, 4, 32, 576}), 4);
  const TensorSpec hidden = by_width(tiles({1, 1, 32, 896}), 28, {4, 7});
  const TensorSpec cache = tiles({128, 1, 32, 576});
  return {
      // The test leaves the output's shards to TTNN, which keeps to the input's cores.
      {"deepseek_wq_kv_a", linear(hidden, by_width(tiles({1, 1, 32, 2112}), 22, {4, 7}))},
      {"deepseek_wq_b", linear(by_width(tiles({1, 1, 32, 1536}), 16), in_l1({1, 1, 32, 3072}))},
      {"deepseek_wkv_b1", linear(in_l1({1, 16, 32, 128}), in_l1({1, 16, 32, 512}))},
      {"deepseek_wkv_b2", linear(in_l1({1, 128, 4, 512}), in_l1({1, 128, 4, 128}))},
      {"deepseek_wo", linear(in_l1({1, 1, 32, 16384}), hidden)},
      {"deepseek_mla_reduce_wq_kv_a",
       DeviceOp{Reduce{.dims = {1}}, {in_l1({1, 8, 32, 2112})}, {in_l1({1, 1, 32, 2112})}, {.fp32_dest_acc = true}}},
      {"deepseek_q_slice", columns_from(0, {1, 1, 32, 2112}, in_l1({1, 1, 32, 1536}))},
      {"deepseek_kv_nope_slice", columns_from(1536, {1, 1, 32, 2112}, in_l1({1, 1, 32, 512}))},
      {"deepseek_kv_rope_slice", columns_from(2048, {1, 1, 32, 2112}, in_l1({1, 1, 32, 64}))},
      {"deepseek_q_nope_slice", columns_from(0, {32, 1, 16, 192}, in_l1({32, 1, 16, 128}))},
      {"deepseek_q_rope_slice", columns_from(128, {32, 1, 16, 192}, by_height(tiles({32, 1, 16, 64}), 32))},
      {"deepseek_q_norm", rms_norm(1536)},
      {"deepseek_kv_norm", rms_norm(512)},
      {"deepseek_kv_nope_to_interleaved", from_shards(by_width(tiles({1, 1, 32, 512}), 16))},
      {"deepseek_kv_rope_reshard", to_shards(by_height(tiles({1, 32, 1, 64}), 32))},
      {"deepseek_kv_rope_out_reshard", from_shards(by_height(tiles({1, 32, 1, 64}), 32))},
      {"deepseek_kvpe_reshard", to_shards(new_keys)},
      {"deepseek_q_rope_out_reshard", from_shards(by_height(tiles({1, 32, 16, 64}), 32))},
      {"deepseek_flash_mla_reshard", to_shards(queries)},
      {"deepseek_flash_mla_out_reshard", from_shards(attended)},
      {"deepseek_kv_rope_permute_pre", permute({1, 1, 32, 64})},
      {"deepseek_kv_rope_permute_post", permute({1, 32, 1, 64})},
      {"deepseek_kvpe_permute", permute({1, 32, 32, 576})},
      {"deepseek_q_nope_permute_pre_linear", permute({32, 1, 16, 128}, {1, 2, 0, 3})},
      {"deepseek_q_nope_permute_post_linear", permute({1, 16, 32, 512})},
      {"deepseek_q_rope_permute", permute({32, 1, 16, 64}, {1, 0, 2, 3})},
      {"deepseek_attn_out_permute_pre_linear", permute({1, 4, 128, 512})},
      {"deepseek_v_out_permute", permute({1, 128, 4, 128})},
      {"deepseek_kv_rope_decode", rotary(1)},
      {"deepseek_q_rope_decode", rotary(16)},
      {"deepseek_kvpe_concat", join_latent_and_rotary(1, 32)},
      {"deepseek_q_concat", join_latent_and_rotary(32, 16)},
      {"deepseek_kvpe_pad", Call{Pad{.before = {0, 0, 0, 0}}, {in_l1({1, 1, 32, 576})}, {in_l1({1, 32, 32, 576})}}},
      // The cache is guessed to be that of the attention's test.
      {"deepseek_paged_update_cache_decode", paged_update(cache, new_keys, false)},
      {"deepseek_q_reshape_decode", Call{Reshape{}, {in_l1({1, 1, 32, 3072})}, {in_l1({32, 1, 16, 192})}}},
      {"deepseek_v_out_reshape_decode", Call{Reshape{}, {in_l1({1, 32, 128, 128})}, {in_l1({1, 1, 32, 16384})}}},
      // The users are at positions 0, 170, 341 and 512. SdpaDecode has one position, so all are at the last.
      {"deepseek_flash_mla_decode", paged_attention({.position = 512,
                                                     .paged = true,
                                                     .k_chunk = 128,
                                                     .max_cores_per_head = 16,
                                                     .approximate_exp = false,
                                                     .causal = true,
                                                     .latent = true},
                                                    queries, cache, attended, MathFidelity::HiFi4)}};
}

// The tests' cores start at (1, 0) and skip a column. Here they are the grid's first.
Tests llama_tests() {
  const TensorSpec users = by_height(rows({1, 8, 8, 128}), 8);
  const TensorSpec tiled_users = by_height(tiles({1, 8, 8, 128}), 8);
  const DeviceOp attention = paged_attention({.position = 127, .paged = true, .grid = GridSize{4, 8}, .causal = true},
                                             users, tiles({1024, 1, 32, 128}, DataType::Bfp8), users,
                                             MathFidelity::HiFi2);  // A guess: TTNN's default.
  const DeviceOp update = paged_update(tiles({256, 1, 64, 128}, DataType::Bfp8), tiled_users, true);
  Tests tests;
  for (const std::string machine : {"4u", "6u"}) {
    tests["llama70b_SdpaDecode_" + machine] = with_tables_in_l1(attention, 32);
    tests["llama70b_PagedUpdateCache_" + machine] = with_tables_in_l1(update, 16);
    tests["llama70b_RotaryEmbeddingLlamaFusedQK_" + machine] = DeviceOp{
        RotaryEmbedding{.with_keys = true}, {users, users, users, by_height(tiles({1, 16, 32, 32}), 16)}, {users}};
  }
  return tests;
}

}  // namespace tensim::calibration::vendor_ci
