// What attention launches, and the chunks that the optimizer tries.

#include <algorithm>
#include <cmath>

#include "kernels/attention/sdpa/chunks.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {
namespace {

// TTNN 0.81.1 then passes the keys that neighbouring late chunks share between their cores. No measured release does.
bool has_causal_chains(const PrefillChunks& chunks, const sim::Board& board) {
  return board.architecture == "blackhole" && chunks.causal && chunks.streams && chunks.window == 0 &&
         chunks.q_rows <= 4 && chunks.grid.cores() >= 64 && chunks.per_head % 2 == 0 && chunks.per_head > 2;
}

}  // namespace

Refusal refusal(const Sdpa& params, const Call& call) {
  const TensorSpec& query = call.input(Sdpa::Query);
  if (params.causal && query.dim(-2) != call.input(Sdpa::Key).dim(-2))
    return "causal attention needs as many queries as keys";
  if (query.dim(-1) % kTileSide != 0) return "a head's size must be a multiple of 32";
  const auto is_float32 = [&](Sdpa::OperandName name) {
    return call.has(name) && call.input(name).dtype == DataType::Float32;
  };
  const bool has_float32 = std::ranges::any_of(std::array{Sdpa::Query, Sdpa::Key, Sdpa::Value, Sdpa::Mask}, is_float32);
  return has_float32 ? "attention has no float32 form" : nullptr;
}

// The kernel scales the scores after it has added the mask, so TTNN first divides the mask by that scale.
void expand(const Sdpa& params, Expansion& expansion) {
  DeviceOp op(expansion.call(), params);
  if (has_causal_chains(PrefillChunks(params, op, expansion.board()), expansion.board()))
    expansion.approximate(
        "each core is timed as reading all its keys and values, though some are passed between cores");
  const double scale = params.scale.value_or(1 / std::sqrt(expansion.input().dim(-1)));
  if (op.has(Sdpa::Mask) && scale != 1)
    expansion.launch(Binary{BinaryFunction::Multiply, 1 / scale}, {op.input(Sdpa::Mask)}, op.input(Sdpa::Mask));
  expansion.launch(op);
}

// TTNN sizes its buffers for a whole chunk, so none is longer than the sequence.
std::vector<Call> choices(const Sdpa& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  std::vector<Call> all;
  for (Call choice : interleaved_choices(call, board, context)) {
    for (const auto& [queries, keys] : {std::pair(64, 256), std::pair(256, 256)}) {
      Sdpa& params = *choice.as<Sdpa>();
      params.q_chunk = std::min<int64_t>(queries, call.input(Sdpa::Query).padded_height());
      params.k_chunk = std::min<int64_t>(keys, call.input(Sdpa::Key).padded_height());
      if (context.grid != board.grid) params.grid = context.grid;
      all.push_back(choice);
    }
  }
  return all;
}

std::optional<std::string> placement_refusal(const Sdpa& params, const Call& /*call*/) {
  if (params.q_chunk % kTileSide == 0 && params.k_chunk % kTileSide == 0) return std::nullopt;
  return "q_chunk and k_chunk must be multiples of 32";
}

ProgramConfig config_of(const Sdpa& params) {
  return {{{"q_chunk_size", params.q_chunk}, {"k_chunk_size", params.k_chunk}}, params.grid};
}

void apply_settings(Sdpa& params, Call& /*call*/, std::span<const Setting> settings, const sim::Board& /*board*/) {
  take_settings(settings, {{"q_chunk_size", &params.q_chunk}, {"k_chunk_size", &params.k_chunk}});
}

// It may read only a part of the keys, the values and the mask.
double least_ns(const Sdpa& /*params*/, const DeviceOp& op, const sim::Board& board) {
  return least_dram_ns(std::span(op.inputs).first(1), op.outputs, board);
}

Description describe(const Sdpa& params, const DeviceOp& op) {
  std::string detail = params.causal ? "causal" : "";
  if (const int64_t window = params.sliding_window.value_or(0); window > 0 && window < op.input(Sdpa::Key).dim(-2)) {
    detail += fmt::format("{}window of {}{}", params.causal ? ", " : "", window,
                          op.compute.fp32_dest_acc ? " that skips no keys with a 32-bit Dst" : "");
  }
  return {"SDPA",
          detail,
          params.causal ? CheckedOn::Both : CheckedOn::Blackhole,
          {"sdpa", "reader_interleaved", "writer_interleaved"}};
}

// The streaming form takes the scores' exponentials approximately in any case. So did the other, in each release that
// was measured.
std::string approximation(const Sdpa& params, const DeviceOp& op, const sim::Board& /*board*/) {
  if (params.approximate_exp || !op.compute.fp32_dest_acc) return {};
  return "the scores' exact exponential is timed as the approximate one";
}

}  // namespace tensim::kernels
