// What attention launches, and the chunks that the optimizer tries.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/attention/attention.h"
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

// A user's pages are spread over the banks as those of a plain tensor are, so the launch has just the keys it reads.
void keep_keys_so_far(DeviceOp& op, Expansion& expansion) {
  const TensorSpec query = op.input(Sdpa::Query);
  const int64_t capacity = op.input(Sdpa::PageTable).dim(-1) * op.input(Sdpa::Key).dim(-2);
  const std::optional<int64_t> start = std::exchange(op.as<Sdpa>()->chunk_start, std::nullopt);
  if (!start) expansion.approximate("the chunk's position is not known, so it is taken as the page table's last");
  const int64_t length = start ? *start + query.dim(-2) : capacity;
  if (length > capacity || length < query.dim(-2))
    throw Error("the chunk must lie within the page table's {} positions", capacity);
  const auto cut = [&](const TensorSpec& cache) {
    return with_shape(cache, {query.dim(0), cache.dim(1), length, cache.dim(3)});
  };
  op.set_inputs({query, cut(op.input(Sdpa::Key)), cut(op.input(Sdpa::Value)), std::nullopt, std::nullopt,
                 op.input(Sdpa::PageTable), op.has(Sdpa::Sink) ? std::optional(op.input(Sdpa::Sink)) : std::nullopt});
}

void join_sequences(DeviceOp& op, Expansion& expansion) {
  expansion.approximate("timed as attention over one joined sequence");
  const auto join = [](TensorSpec& first, const TensorSpec& second) {
    first =
        with_shape(first, {first.dim(0), first.dim(1), first.padded_height() + second.padded_height(), first.dim(3)});
  };
  const size_t joint = op.needed_place(static_cast<int>(Sdpa::JointQuery));
  for (size_t index = 0; index < 3; ++index) join(op.inputs[index], op.inputs[joint + index]);
  join(op.outputs[0], op.outputs.at(1));
  op.set_inputs({op.inputs[0], op.inputs[1], op.inputs[2]});
  op.outputs.resize(1);
}

}  // namespace

Refusal refusal(const Sdpa& params, const Call& call) {
  const TensorSpec& query = call.input(Sdpa::Query);
  if (params.causal && !call.has(Sdpa::PageTable) && query.dim(-2) != call.input(Sdpa::Key).dim(-2))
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
  op.inputs.at(2) = first_columns(op.input(Sdpa::Value), expansion.output().dim(-1));
  if (op.has(Sdpa::PageTable)) keep_keys_so_far(op, expansion);
  if (op.has(Sdpa::JointQuery)) join_sequences(op, expansion);
  if (has_causal_chains(PrefillChunks(params, op, expansion.board()), expansion.board()))
    expansion.approximate(
        "each core is timed as reading all its keys and values, though some are passed between cores");
  const double scale = params.scale.value_or(1 / std::sqrt(expansion.input().dim(-1)));
  if (op.has(Sdpa::Mask) && scale != 1 && !params.latent)
    expansion.launch(Binary{BinaryFunction::Multiply, 1 / scale}, {op.input(Sdpa::Mask)}, op.input(Sdpa::Mask));
  expansion.launch(op);
}

// TTNN sizes its buffers for a whole chunk and computes its padding too, so a sequence is cut into equal chunks.
std::vector<Call> choices(const Sdpa& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  const auto equal_chunk = [&](Sdpa::OperandName name, int64_t longest) {
    // A part of a prompt starts at a multiple of both chunks.
    if (call.has(Sdpa::PageTable)) return std::gcd(call.input(Sdpa::Query).padded_height(), longest);
    const int64_t rows = call.input(name).padded_height();
    return round_up(ceil_div(rows, ceil_div(rows, longest)), kTileSide);
  };
  std::vector<std::pair<int64_t, int64_t>> longest = {{64, 256}, {256, 256}};
  if (context.thorough) longest.insert(longest.end(), {{128, 128}, {128, 512}, {512, 128}});
  std::vector<Call> all;
  for (Call choice : interleaved_choices(call, board, context)) {
    for (const auto& [queries, keys] : longest) {
      Sdpa& params = *choice.as<Sdpa>();
      params.q_chunk = equal_chunk(Sdpa::Query, queries);
      params.k_chunk = equal_chunk(Sdpa::Key, keys);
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
