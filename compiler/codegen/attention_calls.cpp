// Attention, its heads and its caches.
#include "base/error.h"
#include "compiler/codegen/calls.h"
#include "kernels/choices/operand_rules.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

Code scale_of(std::optional<double> scale) { return scale ? keyword("scale", real(*scale)) : unset(); }

Code window_of(const Site& site) {
  const std::optional<int64_t> size = site.details.sliding_window;
  return size ? keyword("sliding_window_size", integer(*size)) : unset();
}

Code spell(const Sdpa& params, const Site& site) {
  const Code config = site.configs.named(
      "SDPA", record(name("ttnn.SDPAProgramConfig", "ttnn::operations::transformer::SDPAProgramConfig"),
                     {{"compute_with_storage_grid_size", grid_size(params.grid.value_or(site.board.grid))},
                      {"q_chunk_size", integer(params.q_chunk)},
                      {"k_chunk_size", integer(params.k_chunk)},
                      {"exp_approx_mode", flag(params.approximate_exp)}}));
  return call(site.function(),
              {site.inputs[0], site.inputs[1], site.inputs[2], site.input_if("attn_mask", site.details.mask),
               keyword("is_causal", flag(params.causal)), scale_of(params.scale), window_of(site), site.memory(),
               keyword("program_config", config), site.compute(), site.input_if("attention_sink", site.details.sink)});
}

Code spell(const SdpaDecode& params, const Site& site) {
  const CallDetails& details = site.details;
  return call(site.function(),
              {site.inputs[0], site.inputs[1], site.inputs[2],
               params.paged ? site.inputs.at(*details.page_table) : Code(), keyword("is_causal", flag(details.causal)),
               site.input_if("attn_mask", details.mask), params.paged ? Code() : only_cpp("{}"),
               site.input_if("cur_pos_tensor", details.positions), site.input_if("attention_sink", details.sink),
               scale_of(params.scale), window_of(site), site.memory(), unset(), site.compute()});
}

Code spell(const CreateHeads& params, const Site& site) {
  return call(site.function(), {site.inputs[0], site.inputs.size() > 1 ? site.inputs[1] : unset(),
                                keyword("num_heads", integer(site.op.outputs[0].dim(1))),
                                keyword("num_kv_heads", integer(site.op.outputs[2].dim(1))),
                                keyword("transpose_key", flag(params.transpose_k)), site.memory()});
}

Code spell(const RotaryEmbedding& /*params*/, const Site& site) {
  const bool has_one_row = site.op.inputs[1].dim(-2) < site.op.inputs[0].dim(-2);
  Code rotated = call(site.function(),
                      {site.inputs[0], site.inputs[1], site.inputs[2],
                       has_one_row ? keyword("token_index", integer(0)) : unset(), site.memory(), site.compute()});
  const TensorSpec& output = site.output();
  if (output.shape == output.padded_shape()) return rotated;
  // The op counts its padding as rows. This view takes them back.
  const auto typed = [](const Shape& sizes) {
    return Code{"ttnn.Shape(" + shape(sizes).python + ")", shape(sizes).cpp};
  };
  return call(name("ttnn.reshape"), {rotated, typed(output.shape), typed(output.padded_shape())});
}

Code first_position(const Site& site) {
  return call(both("first_position"), {site.inputs.at(*site.details.positions)});
}

Code spell(const UpdateCache& params, const Site& site) {
  if (!params.paged) {
    return call(site.function(), {site.inputs[0], site.inputs[1], first_position(site),
                                  keyword("batch_offset", integer(site.details.first_user))});
  }
  const TensorSpec& update = site.op.inputs[1];
  if (update.batches() > site.board.grid.cores()) throw Error("TTNN needs a core for each user");
  const Code shards = site.configs.memory(cache_update_shards(update, site.board.grid));
  return call(site.function(), {site.inputs[0], call(name("ttnn.to_memory_config"), {site.inputs[1], shards}),
                                only_cpp("{}"), site.input_if("update_idxs_tensor", site.details.positions), unset(),
                                site.input_if("page_table", site.details.page_table)});
}

Code spell(const FillCache& /*params*/, const Site& site) {
  if (site.details.page_table) {
    return call(site.function(), {site.inputs[0], site.inputs[1], site.inputs.at(*site.details.page_table),
                                  site.input_if("batch_idx_tensor", site.details.users)});
  }
  return call(site.function(), {site.inputs[0], site.inputs[1], integer(site.details.first_user),
                                site.details.positions ? keyword("update_idx", first_position(site)) : Code()});
}

template <typename Params>
Code spell(const Params& /*params*/, const Site& site) {
  return call(site.function(), {site.inputs[0], site.memory()});
}

}  // namespace

Code spell_attention(const Site& site) {
  return std::visit([&](const auto& params) { return spell(params, site); }, site.op.params);
}

}  // namespace tensim::compiler::codegen
