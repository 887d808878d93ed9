// The decode ops among those that the vendor's CI holds to a time. Their shapes are from each row's `config`.
#include "../kernels/specs.h"
#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/indexing/update_cache/op.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

using namespace kernels;
using namespace kernels::testing;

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

std::map<std::string, DeviceOp> decode_cases() {
  const TensorSpec heads = by_height(tiles({1, 32, 16, 64}), {8, 4});
  const TensorSpec users = by_height(rows({1, 8, 8, 128}), {8, 1});
  const DeviceOp rotary{RotaryEmbedding{}, {heads, heads, heads, heads}, {heads}};
  std::map<std::string, DeviceOp> cases = {
      {"deepseek_kv_rope_decode", rotary},
      {"deepseek_q_rope_decode", rotary},
      {"deepseek_paged_update_cache_decode",
       paged_update(tiles({512, 1, 32, 576}, DataType::Bfp8), by_height(tiles({1, 4, 32, 576}), {4, 1}), false)},
      {"deepseek_flash_mla_decode",
       paged_attention({.position = 512,
                        .paged = true,
                        .k_chunk = 128,
                        .max_cores_per_head = 16,
                        .approximate_exp = false,
                        .causal = true,
                        .latent = true},
                       by_height(tiles({1, 4, 128, 576}), {8, 2}), tiles({128, 1, 32, 576}, DataType::Bfp8),
                       by_height(tiles({1, 4, 128, 512}), {8, 2}), MathFidelity::HiFi4)}};
  for (const std::string machine : {"4u", "6u"}) {
    cases["llama70b_SdpaDecode_" + machine] =
        paged_attention({.position = 127, .paged = true, .grid = GridSize{8, 4}, .causal = true}, users,
                        tiles({1024, 1, 32, 128}, DataType::Bfp8), users, MathFidelity::HiFi2);
    cases["llama70b_PagedUpdateCache_" + machine] = paged_update(tiles({512, 1, 64, 128}, DataType::Bfp8), users, true);
    cases["llama70b_RotaryEmbeddingLlamaFusedQK_" + machine] = {
        RotaryEmbedding{.with_keys = true}, {users, users, users, heads}, {users}};
  }
  return cases;
}

TEST(VendorCi, DecodeOps) {
  TENSIM_NEEDS_DATA("single_ops/vendor_ci_2026_06.csv");
  const sim::Board chip = accuracy::board("n150");
  const std::map<std::string, DeviceOp> cases = decode_cases();
  Score score("decode ops");
  for (const Row& row : read_table("single_ops/vendor_ci_2026_06.csv")) {
    const auto op = cases.find(row.text("case"));
    if (op == cases.end()) continue;
    score.add(op->first, chip.to_ns(simulate(op->second, chip).duration) / 1000, row.number("kernel_us"));
  }
  EXPECT_LE(score.median(), 0.15);
}

}  // namespace
}  // namespace tensim::accuracy
