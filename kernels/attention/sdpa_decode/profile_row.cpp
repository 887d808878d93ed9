// Rows of attention for decode.

#include <algorithm>

#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/attention/user_shards.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// After the caches a row has those that it was given of: the positions, the page table, the mask and the sinks.
void name_decode_operands(Row& row, SdpaDecode& sdpa) {
  const TensorSpec keys = row.input(1);
  std::vector<TensorSpec> integers;
  std::vector<TensorSpec> floats;
  for (const TensorSpec& tensor : std::span(row.op.inputs).subspan(2))
    (is_integer(tensor.dtype) ? integers : floats).push_back(tensor);
  const auto take = [](std::vector<TensorSpec>& from, bool is_there) -> std::optional<TensorSpec> {
    if (!is_there || from.empty()) return std::nullopt;
    TensorSpec first = from.front();
    from.erase(from.begin());
    return first;
  };
  // Each core has its own copy of indices that are sharded, and reads none.
  const auto if_read = [](const std::optional<TensorSpec>& tensor) {
    return tensor && !tensor->sharded() ? tensor : std::nullopt;
  };
  sdpa.latent = row["use_mla"].flag() && (floats.empty() || floats[0].dim(-2) != keys.dim(-2));
  TensorSpec values = sdpa.latent ? keys : row.input(2);
  take(floats, !sdpa.latent);
  if (const int64_t width = row["head_dim_v"].integer(0); width > 0 && width < values.dim(-1)) {
    values.shape.back() = width;
    values.padded_to.clear();
  }
  const auto positions = if_read(take(integers, integers.size() > (sdpa.paged ? 1 : 0)));
  const auto table = if_read(take(integers, sdpa.paged));
  const auto mask = take(floats, !sdpa.causal && !floats.empty() && floats[0].dim(-1) > 1);
  row.op.set_inputs({row.input(), keys, values, mask, positions, table, take(floats, true)});
}

void read_sdpa_decode(Row& row) {
  const Attribute config = row["program_config"];
  SdpaDecode sdpa{.scale = row["scale"].number(),
                  .paged = row["paged_attention"].flag(),
                  .k_chunk = std::max<int64_t>(row["k_chunk_size"].integer(config["k_chunk_size"].integer(0)), 0),
                  .max_cores_per_head = std::max<int64_t>(config["max_cores_per_head_batch"].integer(0), 0),
                  .grid = config["compute_with_storage_grid_size"].grid_size(),
                  .approximate_exp = config["exp_approx_mode"].flag(true),
                  .causal = row["is_causal"].flag(true)};
  if (const int64_t window = row["sliding_window_size"].integer(0); window > 0) sdpa.sliding_window = window;
  name_decode_operands(row, sdpa);
  if (!sdpa.latent) {
    shard_by_user(row.input(), row.board);
    shard_by_user(row.output(), row.board);
  }
  const Shape positions = row["cur_pos"].integers();
  if (!positions.empty()) {
    sdpa.position = std::max<int64_t>(std::ranges::max(positions), 0);
  } else if (sdpa.causal) {
    sdpa.position = row.decode_position;
    if (!sdpa.position)
      row.approximation = "the position is not in the file, so the cache is taken as full (see --decode-position)";
  }
  if (config["q_locally_available"].flag())
    add_approximation(row.approximation, "each core is taken to read its own keys, where one multicasts them");
  row.op.params = sdpa;
}

}  // namespace

std::vector<RowReader> row_readers(const SdpaDecode& /*op*/) {
  return {{{"SdpaDecode", "ScaledDotProductAttentionDecode", "ScaledDotProductAttentionGQADecode"}, read_sdpa_decode}};
}

}  // namespace tensim::runtime
