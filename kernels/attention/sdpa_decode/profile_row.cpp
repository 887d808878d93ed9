// Rows of attention for decode.

#include <algorithm>

#include "kernels/attention/sdpa_decode/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_sdpa_decode(Row& row) {
  keep_attention_operands(row);
  const Attribute config = row["program_config"];
  SdpaDecode sdpa{.scale = row["scale"].number(),
                  .paged = row["paged_attention"].flag(),
                  .k_chunk = std::max<int64_t>(row["k_chunk_size"].integer(config["k_chunk_size"].integer(0)), 0),
                  .max_cores_per_head = std::max<int64_t>(config["max_cores_per_head_batch"].integer(0), 0),
                  .grid = config["compute_with_storage_grid_size"].grid_size(),
                  .approximate_exp = config["exp_approx_mode"].flag(true)};
  const Shape positions = row["cur_pos"].integers();
  if (!positions.empty()) {
    sdpa.position = std::max<int64_t>(std::ranges::max(positions), 0);
  } else if (row["is_causal"].flag(true)) {
    sdpa.position = row.decode_position;
    if (!sdpa.position)
      row.approximation = "the position is not in the file, so the cache is taken as full (see --decode-position)";
  }
  row.op.params = sdpa;
}

}  // namespace

std::vector<RowReader> row_readers(const SdpaDecode& /*op*/) {
  return {{{"SdpaDecode", "ScaledDotProductAttentionDecode", "ScaledDotProductAttentionGQADecode"}, read_sdpa_decode}};
}

}  // namespace tensim::runtime
