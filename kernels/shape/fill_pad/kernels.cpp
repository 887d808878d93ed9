// Each tile with padding is read, merged with the value under a mask that the writer has made, and written back.

#include "kernels/core/passes.h"
#include "kernels/shape/fill_pad/op.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// Each edge has a mask, which is stored an element at a time.
Kernel write_edges(DataMover& core, Program& program, CircularBuffer& masks, Stream stream) {
  core.spend(program.step("element_store") * (masks.pages() * kTileSide * kTileSide));
  core.cb_push_back(masks, masks.pages());
  co_await send_pages(core, std::move(stream));
}

}  // namespace

void build(const FillPad& /*params*/, Program& program) {
  TensorPages& tensor = program.input();
  const TensorSpec& spec = tensor.spec();
  if (!spec.tiled()) throw Error("only tiles have padding to fill");
  std::vector<int64_t>& pages = program.keep(edge_tiles(spec));
  if (pages.empty()) throw Error("the tiles of {} have no padding to fill", to_string(spec.shape));
  std::vector<Share> shares = split_work(std::ssize(pages), program.grid());
  if (spec.in_l1_shards()) {
    // Each core takes the tiles of its own shard.
    std::vector<std::vector<int64_t>> own(tensor.shards().all().size());
    const ShardGrid& shards = tensor.shards();
    for (const int64_t page : pages)
      own.at(page / spec.width_tiles() / shards.height() * shards.across() + page % spec.width_tiles() / shards.width())
          .push_back(page);
    shares.clear();
    std::vector<int64_t> ordered;
    for (size_t index = 0; index < own.size(); ++index) {
      if (!own[index].empty())
        shares.push_back({shards.all()[index].core, {std::ssize(ordered), std::ssize(own[index])}});
      ordered.insert(ordered.end(), own[index].begin(), own[index].end());
    }
    pages = ordered;
  }
  program.set_compute(compute_for_formats(program.op()));
  const Cycles merge =
      program.sfpu(UnaryFunction::Fill) + sfpu_cost(program.board(), "binary_where") + program.step("sfpu_init") * 2;
  const int64_t edges = spec.dim(-1) % kTileSide != 0 && spec.dim(-2) % kTileSide != 0 ? 2 : 1;
  const PageOf page_of = [&pages](int64_t index) { return pages[index]; };
  for (const auto& [core, tiles] : program.loops(shares)) {
    CircularBuffer& in = program.buffer(core, "in", 2, spec.dtype);
    CircularBuffer& mask = program.buffer(core, "masks", edges, spec.dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, spec.dtype);
    program.reader(core, read_pages, Stream{tensor, tiles, in, 1, page_of});
    program.compute(core, run_pass, Pass{.op = TileOp::Copy, .a = &in, .b = &mask, .sfpu = merge, .out = &out},
                    tiles.count, 1);
    program.writer(core, write_edges, program, mask, Stream{program.output(), tiles, out, 1, page_of});
  }
}

}  // namespace tensim::kernels
