#include "kernels/reduction/sorting.h"

namespace tensim::kernels {

TilePair pair_of_buffers(Program& program, LogicalCore core, std::string_view name, int64_t tiles, DataType values,
                         DataType indices) {
  return {program.buffer(core, fmt::format("{} values", name), tiles, values),
          program.buffer(core, fmt::format("{} indices", name), tiles, indices)};
}

Kernel generate_indices(DataMover& core, const Program& program, CircularBuffer& indices, bool copies_rows) {
  co_await core.cb_reserve_back(indices, 1);
  if (copies_rows && indices.page_size() == tile_size(DataType::UInt16)) {
    // Two rows of each upper face are stored, and copied down the face. The lower faces are a copy of those.
    constexpr Bytes kTwoRows{64};
    const Cycles issue = program.step("local_read");
    core.spend(fill_cost(program.board(), kTwoRows * 2));
    core.noc_async_copy_local(kFaceSide - 2, kTwoRows, issue);
    co_await core.noc_async_read_barrier();
    core.noc_async_copy_local(1, kTwoRows * kFaceSide, issue);
    co_await core.noc_async_read_barrier();
  } else {
    core.spend(program.step("element_store") * (kTileSide * kTileSide));
  }
  core.cb_push_back(indices, 1);
}

SortNetwork::SortNetwork(Program& program, LogicalCore core, TilePair work)
    : work_(work),
      packed_(program.alias(core, "packed", 1, DataType::UInt8)),
      pass_(sfpu_cost(program.board(), "sort_step") * (1.0 / kPassesToSort64)) {}

void SortNetwork::step(ComputeEngine& core, int passes, int64_t tiles, bool transposing) const {
  core.tile_regs_acquire();
  for (const CircularBuffer* buffer : {&work_.values, &work_.indices}) {
    core.reconfigure();
    transposing ? core.transpose_tiles(*buffer, tiles) : core.copy_tiles(*buffer, tiles);
  }
  if (passes > 0) core.sfpu_tiles(pass_ * passes, tiles);
  core.pack_tiles(work_.values, 2 * tiles);
}

Kernel SortNetwork::take(ComputeEngine& core, TilePair in, int passes, int64_t tiles, bool transposing) const {
  co_await core.cb_wait_front(in.values, tiles);
  co_await core.cb_wait_front(in.indices, tiles);
  step(core, passes, tiles, transposing);
  core.cb_pop_front(in.values, tiles);
  core.cb_pop_front(in.indices, tiles);
}

Kernel SortNetwork::wait_for_packer(ComputeEngine& core) const {
  co_await core.cb_reserve_back(packed_, 1);
  core.cb_push_back(packed_, 1);
  co_await core.cb_wait_front(packed_, 1);
  core.cb_pop_front(packed_, 1);
}

// A merge leaves the better half of two runs in bitonic order, which is then rebuilt into a sorted run.
Kernel SortNetwork::merge_runs(ComputeEngine& core, int64_t tiles, int64_t kept) const {
  const int passes_to_rebuild = kept > 1 ? 3 : 2;
  for (int64_t left = tiles / 2; left >= kept; left /= 2) {
    co_await wait_for_packer(core);
    for (int64_t pair = 0; pair < left; ++pair) step(core, kPassesToMerge);
    co_await wait_for_packer(core);
    for (int64_t done = 0; done < left; done += 2) step(core, passes_to_rebuild, std::min<int64_t>(left - done, 2));
  }
}

Kernel SortNetwork::give(ComputeEngine& core, TilePair out, int64_t tiles, bool transposing) const {
  co_await wait_for_packer(core);
  for (const auto& [from, to] : {std::pair(&work_.values, &out.values), std::pair(&work_.indices, &out.indices)}) {
    core.reconfigure();
    for (int64_t tile = 0; tile < tiles; ++tile) {
      core.tile_regs_acquire();
      transposing ? core.transpose_tiles(*from, 1) : core.copy_tiles(*from, 1);
      co_await core.cb_reserve_back(*to, 1);
      core.pack_tiles(*to, 1);
      core.cb_push_back(*to, 1);
    }
  }
}

}  // namespace tensim::kernels
