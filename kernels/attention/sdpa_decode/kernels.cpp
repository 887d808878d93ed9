// A user's query heads are the rows of a tile, and the cache is split between cores.

#include <bit>

#include "kernels/attention/sdpa_decode/decode_core.h"

namespace tensim::kernels {

DecodeCore::DecodeCore(Program& program, const DecodeSplit& split, const std::vector<Semaphore*>& rounds, int64_t team,
                       int64_t member)
    : program_(program),
      split_(split),
      rounds_(rounds),
      heads_(program.loop(split.heads_of(team))),
      chunks_(split.chunks_of(member)) {
  // The last chunk may be masked, so the first ones are skipped.
  const int64_t kept = program.loop(chunks_.count, 1, Nesting::Inner);
  has_window_edge_ = split.window_start > 0 && chunks_.first == split.chunks.first;
  chunks_ = {chunks_.end() - kept, kept};
  const int64_t working = std::min(split.cores_per_head, split.chunks.count);
  for (int64_t step = 1; member % (2 * step) == 0 && member + step < working; step *= 2) ++children_;
  if (member > 0) {
    send_round_ = std::countr_zero(static_cast<uint64_t>(member));
    parent_ = split.core_of(team, member & (member - 1));
  }

  const LogicalCore core = split.core_of(team, member);
  const auto dtype = [&](SdpaDecode::OperandName name) { return program.op().input(name).dtype; };
  const auto tiles = [&](const char* name, int64_t count) {
    return &program.buffer(core, name, count, split.working_tile());
  };
  const auto page = [&](const char* name, SdpaDecode::OperandName of) {
    return &program.buffer(core, name, 1, round_up(program.input(of).page_size(), program.board().dram.alignment));
  };
  const int64_t rows = split.q_rows;
  const int64_t most_scores = rows * split.most_k_rows;
  const Bytes q_tile = split.half_tiles ? split.working_tile() : tile_size(dtype(SdpaDecode::Query));
  q_ = &program.buffer(core, "q", q_tiles(), q_tile);
  if (!program.op().input(SdpaDecode::Query).tiled()) q_rows_ = &program.buffer(core, "q rows", q_tiles(), q_tile);
  k_ = &program.buffer(core, "k", 2 * split.most_k_rows * split.key_width, dtype(SdpaDecode::Key));
  v_ = &program.buffer(core, "v", 2 * split.most_k_rows * split.value_width, dtype(SdpaDecode::Value));
  mask_ =
      reads_mask() ? &program.buffer(core, "mask", most_scores, dtype(SdpaDecode::Mask)) : tiles("mask", most_scores);
  if (params().sliding_window.value_or(0) > 0) window_mask_ = tiles("window's mask", most_scores);
  if (has(SdpaDecode::Sink)) sink_ = tiles("sink", rows);
  if (has(SdpaDecode::Positions)) {
    position_ = page("position", SdpaDecode::Positions);
    writer_position_ = page("writer's position", SdpaDecode::Positions);
  }
  if (has(SdpaDecode::PageTable)) page("page table", SdpaDecode::PageTable);
  scaler_ = tiles("scaler and zeros", 2);
  program.other_buffers(core, 1);
  scores_ = tiles("scores", most_scores);
  factor_ = tiles("factors", rows);
  child_factor_ = tiles("child's factors", rows);
  current_ = {tiles("largest", rows), tiles("total", rows), tiles("values", split.out_tiles())};
  earlier_ = {tiles("largest so far", rows), tiles("total so far", rows), tiles("values so far", split.out_tiles())};
  received_ = {tiles("largest received", rows), tiles("total received", rows),
               tiles("values received", split.out_tiles())};
  child_ = {received_.largest, tiles("child's total", rows), tiles("child's values", split.out_tiles())};
  sent_ = {tiles("largest to send", rows), tiles("total to send", rows),
           &program.alias(core, "values to send", split.out_tiles(), DataType::BFloat16)};
  if (split.cores_per_head > 1)
    tiles("children's results", (split.cores_per_head - 1) * (split.out_tiles() + 2 * rows));
  const TensorSpec& output = program.output().spec();
  out_ = output.in_l1_shards() ? &program.alias(core, "out", split.out_tiles(), output.dtype)
                               : &program.buffer(core, "out", split.out_tiles(), output.dtype);
}

void build(const SdpaDecode& params, Program& program) {
  const auto& split = program.make<DecodeSplit>(params, program.op(), program.board());
  auto& rounds = program.make<std::vector<Semaphore*>>();
  for (int64_t step = 1; step < split.cores_per_head; step *= 2) rounds.push_back(&program.semaphore("child's result"));
  program.launch_on(split.grid);
  for (int64_t team = 0; team < split.teams(); ++team) {
    for (int64_t member = 0; member < split.cores_per_head; ++member) {
      const LogicalCore core = split.core_of(team, member);
      const auto& plan = program.make<DecodeCore>(program, split, rounds, team, member);
      program.reader(core, &DecodeCore::read, plan);
      program.compute(core, &DecodeCore::compute, plan);
      program.writer(core, &DecodeCore::write, plan);
    }
  }
  program.set_l1_advice("Use a smaller k_chunk, or fewer cores for each head.");
}

}  // namespace tensim::kernels
