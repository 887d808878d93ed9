// What a gather between chips launches. Its kernels move whole pages, so other parts take a longer way.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/concat/op.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// Rows may also lie side by side, if none is padded to its memory's alignment.
bool joins_whole_pages(const TensorSpec& part, int dim, const sim::Board& board) {
  if (part.tiled()) return splits_into_tiles(part, dim, 1);
  return dim + 1 < std::ssize(part.shape) || part.page_size().count % alignment_of(part, board).count == 0;
}

}  // namespace

Refusal refusal(const AllGather& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const AllGather& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  check_dim(input, params.dim);
  if (!joins_whole_pages(input, params.dim, expansion.board())) {
    const TensorSpec part = plain_input(expansion);
    launch_broadcast(expansion, params.group, part);
    deliver_plain(expansion, expansion.invoke(Concat{params.dim}, std::vector(params.group.chips(), part),
                                              with_shape(expansion.beside_output(part), expansion.output().shape)));
  } else if (params.is_async) {
    expansion.launch(AllGather{params.group, params.dim, params.workers});
  } else {
    launch_gather(expansion, params.group, params.dim, input, expansion.output());
  }
}

Description describe(const AllGather& params, const DeviceOp& /*op*/) {
  if (params.multicasts)
    return {"AllGather",
            to_string(params.group) + ", multicast",
            CheckedOn::Neither,
            {"multicast_reader", "multicast_writer"}};
  return {"AllGather",
          to_string(params.group),
          CheckedOn::Blackhole,
          {"minimal_default_reader", "minimal_default_writer", "unicast_reader", "unicast_writer", "tt_fabric_mux"}};
}

std::string approximation(const AllGather& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
