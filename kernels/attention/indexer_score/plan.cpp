// What the indexer takes, and its one launch.

#include "kernels/attention/indexer_score/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const IndexerScore& /*params*/, const Call& call) {
  const TensorSpec& query = call.input(IndexerScore::Query);
  const TensorSpec& key = call.input(IndexerScore::Key);
  const Shape& gates = call.input(IndexerScore::Gates).shape;
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled) || !is_whole_tiles(query) || !is_whole_tiles(key))
    return "its tensors must be tiled, and the query and key whole tiles";
  if (query.shape.size() != 4 || query.dim(0) != 1 || key.shape != Shape{1, 1, key.dim(-2), query.dim(3)})
    return "the query must be [1, H, S, D], and the key [1, 1, T, D]";
  const bool fits =
      gates == Shape{1, 1, query.dim(2), query.dim(1)} || gates == Shape{1, query.dim(1), query.dim(2), 1};
  return fits ? nullptr : "the weights must be [1, 1, S, H]";
}

void expand(const IndexerScore& params, Expansion& expansion) {
  if (expansion.board().architecture != "blackhole") throw Error("TTNN has the indexer only for Blackhole");
  expansion.launch(params);
}

Description describe(const IndexerScore& /*params*/, const DeviceOp& /*op*/) {
  return {.name = "IndexerScore", .kernels = {"reader_indexer_score", "compute_indexer_score", "writer_indexer_score"}};
}

std::string approximation(const IndexerScore& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return "the time to spread the gates over tiles and to mask later keys is left out";
}

}  // namespace tensim::kernels
