// ttnn.softmax, and the forms for attention that scale and mask first, or work in place.

#include <cmath>

#include "kernels/core/composition.h"
#include "kernels/core/ops.h"
#include "kernels/core/script.h"
#include "kernels/normalization/softmax/op.h"

namespace tensim::kernels {
namespace {

// Only the first row of each batch of the mask counts, unless it is causal. Only the forms in place take a taller one.
void expect_mask_fits(const Softmax& params, bool in_place, const TensorSpec& x, const TensorSpec& mask) {
  require(mask.dim(-4) == x.dim(-4) || (params.causal_mask && mask.dim(-4) == 1),
          "the mask must have the input's batches");
  const bool has_rows = mask.dim(-1) == x.dim(-1) || (!mask.tiled() && mask.volume() == mask.dim(-4) * x.dim(-1));
  require(has_rows, "the mask must be as wide as the input");
  require(in_place || !mask.tiled() || mask.padded_height() == kTileSide, "the mask's height must be 1 or 32");
}

TensorRef run_softmax(Softmax params, bool in_place, const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const TensorRef mask = given.operand(Softmax::Mask);
  require(x->spec.tiled() || (x->spec.shape.size() == 4 && params.dim == 3), "the input must be tilized");
  require(mask || !params.scale, "a scale needs a mask");
  if (mask) expect_mask_fits(params, in_place, x->spec, mask->spec);
  params.in_shards = static_cast<bool>(given["program_config"]["block_w"]);
  require(!params.in_shards || x->spec.in_l1_shards(), "this program config needs a sharded input");
  const ComputeConfig usual{.fidelity = highest_fidelity(true, script.board()),
                            .fp32_dest_acc = true,
                            .approximate = x->spec.dtype != DataType::Float32};
  const TensorSpec output = like(x, {.layout = Layout::Tile, .memory = in_place ? std::nullopt : given.memory()});
  return stored_in(script, in_place ? x : nullptr,
                   script.run(params, {x, mask}, output, given.compute().value_or(usual)));
}

Argument bind_softmax(bool in_place, const Arguments& given, Script& script) {
  return run_softmax({given["dim"].axis(given.input()), given["numeric_stable"].flag()}, in_place, given, script);
}

Argument bind_scale_mask(bool in_place, bool is_causal, const Arguments& given, Script& script) {
  const Softmax params{axis_of(given.input()->spec.shape, -1), given["numeric_stable"].flag(),
                       given["scale"].optional_number(), is_causal || given["is_causal_mask"].flag()};
  return run_softmax(params, in_place, given, script);
}

// The kernels scale only where they also mask.
Argument bind_attention_softmax(bool in_place, const Arguments& given, Script& script) {
  const double scale = given["head_size"] ? 1 / std::sqrt(static_cast<double>(given["head_size"].positive())) : 1;
  if (given.operand(Softmax::Mask))
    return run_softmax({axis_of(given.input()->spec.shape, -1), true, scale, given["causal_mask"].flag()}, in_place,
                       given, script);
  require(!in_place, "in place, it needs an attention_mask");
  return call_with(script, "softmax", {script.call("multiply", {given.input(), scale})},
                   {{"memory_config", given.memory()}});
}

}  // namespace

std::vector<Signature> signatures(const Softmax& /*op*/) {
  const Parameter input = positional("input_tensor").of(Softmax::Input);
  const Parameter dim = either("dim", int64_t{-1});
  const Parameter scale = positional("scale", None());
  const Parameter mask = positional("mask", None()).of(Softmax::Mask);
  const Parameter causal = keyword("is_causal_mask", false);
  const Parameter config = keyword("program_config", None());
  const Parameter stable = keyword("numeric_stable", true);
  const std::vector attention = {positional("tensor").of(Softmax::Input),
                                 keyword("head_size", None()),
                                 keyword("attention_mask", None()).of(Softmax::Mask),
                                 config,
                                 keyword("causal_mask", false),
                                 memory_config()};
  return {{"softmax",
           "normalization/softmax/softmax.hpp",
           {input, dim, memory_config(), compute_config(), stable},
           std::bind_front(bind_softmax, false)},
          {"softmax_in_place", "", {input, dim, config, compute_config(), stable}, std::bind_front(bind_softmax, true)},
          {"scale_mask_softmax",
           "",
           {input, scale, mask, memory_config(), causal, compute_config(), stable},
           std::bind_front(bind_scale_mask, false, false)},
          {"scale_mask_softmax_in_place",
           "",
           {input, scale, mask, config, causal, compute_config(), stable},
           std::bind_front(bind_scale_mask, true, false)},
          {"scale_causal_mask_hw_dims_softmax_in_place",
           "",
           {input, scale, mask, config, compute_config(), stable},
           std::bind_front(bind_scale_mask, true, true)},
          {"transformer.attention_softmax", "", attention, std::bind_front(bind_attention_softmax, false)},
          {"transformer.attention_softmax_", "", attention, std::bind_front(bind_attention_softmax, true)}};
}

Invocation invocation(const Softmax& params, const Site& site) {
  return site.with({{"dim", int64_t{params.dim}}, {"numeric_stable", params.numeric_stable}});
}

}  // namespace tensim::kernels
