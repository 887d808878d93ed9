#include "kernels/approximations.h"

#include "kernels/common/costs.h"

namespace tensim::kernels {
namespace {

template <typename... Params>
bool is_any_of(const OpSpec& op) {
  return (std::holds_alternative<Params>(op.params) || ...);
}

void add_attention(std::string& text, const OpSpec& call, const CallDetails& details) {
  const auto* decode = std::get_if<SdpaDecode>(&call.params);
  const bool paged = decode != nullptr && decode->paged;
  const int64_t keys = call.inputs.at(1).dim(-2) * (paged ? call.inputs[1].dim(0) : 1);
  if (details.sliding_window && *details.sliding_window < keys)
    add_approximation(text, "the sliding window is ignored, so the keys outside it are timed too");
  if (details.sink) add_approximation(text, "the attention sink is ignored");
  if (decode != nullptr && details.causal && !decode->position)
    add_approximation(text, "the position is not known, so the cache is taken as full");
  if (paged) add_approximation(text, "the cache's blocks are taken as shared evenly between the users");
}

// TTNN runs FillPad before these, so that a tile's padding cannot reach the result.
bool fills_padding_first(const OpSpec& call) {
  const TensorSpec& input = call.inputs.at(0);
  return is_any_of<Reduce, TopK, Gather, Pad>(call) && input.tiled() && input.padded_volume() != input.volume();
}

std::vector<std::string> sfpu_functions(const OpSpec& op) {
  std::vector<std::string> names;
  const auto add = [&](const std::vector<Activation>& chain) {
    for (const Activation& step : chain) names.push_back(to_string(step.function));
  };
  if (const auto* unary = std::get_if<Unary>(&op.params)) {
    add(unary->chain);
  } else if (const auto* binary = std::get_if<Binary>(&op.params)) {
    for (const auto* chain : {&binary->on_a, &binary->on_b, &binary->on_output}) add(*chain);
  } else if (const auto* matmul = std::get_if<Matmul>(&op.params); matmul != nullptr && matmul->activation) {
    add({*matmul->activation});
  } else if (const auto* conv = std::get_if<Conv2d>(&op.params); conv != nullptr && conv->activation) {
    add({*conv->activation});
  } else if (const auto* custom = std::get_if<Custom>(&op.params)) {
    for (const KernelCall& call : custom->calls) {
      if (call.kind == CallKind::Sfpu) names.push_back(call.function);
    }
  }
  return names;
}

}  // namespace

std::string approximation_of_call(const DeviceWork& work) {
  const auto& [call, details, has_64_bits] = work;
  std::string text;
  if (is_any_of<Sdpa, SdpaDecode>(call)) add_attention(text, call, details);
  if (is_any_of<Scatter>(call) && details.combine)
    add_approximation(text, "a scatter that reduces is timed as one that overwrites");
  if (details.keeps_bits) add_approximation(text, "a bitcast is timed as a typecast");
  if (volume(details.spacing) > 1)
    add_approximation(text, "the transposed convolution is timed as if it also moved the zeros between its pixels");
  if (is_any_of<PointToPoint>(call) && call.inputs.size() == 1)
    add_approximation(text, "clearing its result is timed as a copy");
  if (fills_padding_first(call)) add_approximation(text, "the FillPad that TTNN runs first is left out");
  return text;
}

std::string approximation_of_launch(const OpSpec& op, const sim::Board& board) {
  std::string text;
  for (const std::string& function : sfpu_functions(op)) {
    if (const std::optional<std::string_view> similar = borrowed_sfpu_cost(board, function))
      add_approximation(text, fmt::format("{} has no cost on this board, and is timed as {}", function, *similar));
  }
  if (is_any_of<TopK>(op)) {
    Bytes kept;
    for (const TensorSpec& output : op.outputs) kept += tile_size(output.dtype) * output.width_tiles();
    if (kept > board.l1_free()) add_approximation(text, "rows too long for L1 are sorted as if they fitted");
  }
  const auto* prefill = std::get_if<Sdpa>(&op.params);
  const auto* decode = std::get_if<SdpaDecode>(&op.params);
  if ((prefill != nullptr && !prefill->approximate_exp) || (decode != nullptr && !decode->approximate_exp))
    add_approximation(text, "the scores' exact exponential is timed as the approximate one");
  return text;
}

void add_approximation(std::string& to, std::string_view clauses) {
  if (clauses.empty() || ("; " + to + ";").find(fmt::format("; {};", clauses)) != std::string::npos) return;
  to += to.empty() ? "" : "; ";
  to += clauses;
}

}  // namespace tensim::kernels
