// ttnn.matmul, ttnn.linear and ttnn.addmm.

#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/config_arguments.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {
namespace {

// The kernels take less than the shape rule does.
Shape modelled_shape(const Arguments& given, const Matmul& params) {
  const Shape& a = given.operand(Matmul::A)->spec.shape;
  const Shape& b = given.operand(Matmul::B)->spec.shape;
  require(a.size() > 1 && b.size() > 1, "only operands of two dimensions or more are modelled");
  const auto batches = [](Shape shape) {
    shape.resize(shape.size() - 2);
    std::erase(shape, 1);
    return shape;
  };
  if (!batches(a).empty() && !batches(b).empty() && batches(a) != batches(b))
    throw Error("the batches of {} and {} must match, or one be a single matrix", to_string(a), to_string(b));
  return product_shape(a, b, params.transpose_a, params.transpose_b);
}

// The kernels add one row of tiles. TTNN adds any other bias with an op of its own.
bool kernels_take(const TensorSpec& bias, const TensorSpec& output) {
  const int64_t rows = bias.dim(-2);
  return bias.batches() == 1 && bias.dim(-1) == output.dim(-1) &&
         (rows == 1 || (rows == output.dim(-2) && rows <= kTileSide));
}

MatmulConfig config_for_shards(const Call& call, const sim::Board& board) {
  if (const std::optional<std::string> rule = broken_operand_rule(call)) throw Error("{}", *rule);
  const Matmul& params = *call.as<Matmul>();
  const MatmulConfig config = params.config ? *params.config : default_matmul_config(params, call, board);
  require(config.variant != MatmulVariant::MultiCore, "the default program config for these shapes shards no output");
  return config;
}

Argument bind_matmul(const Arguments& given, Script& script) {
  const sim::Board& board = script.board();
  const Given config = given["program_config"];
  const std::optional<Activation> activation = given["activation"].activation();
  Matmul params{.core_grid = given["core_grid"].grid(),
                .transpose_a = given["transpose_a"].flag(),
                .transpose_b = given["transpose_b"].flag()};
  require(!config || !params.core_grid, "it takes a program config or a core grid, not both");
  if (config) params.config = matmul_config_of(config);
  // Only with a core grid does TTNN fuse the `activation` argument.
  params.activation = params.core_grid ? activation : config["fused_activation"].activation();

  const TensorSpec& a = given.operand(Matmul::A)->spec;
  const TensorSpec& b = given.operand(Matmul::B)->spec;
  require(!activation || (!a.sharded() && !b.sharded()),
          "with a sharded input, the activation goes in the program config's fused_activation");
  require(!activation || !params.core_grid || b.batches() == 1,
          "with a core grid, a batched matmul takes no activation");
  require(!params.core_grid || a.batches() > 1 || b.batches() == 1, "with a core grid, one matrix cannot meet a batch");
  TensorSpec output{modelled_shape(given, params), given["dtype"].dtype().value_or(a.dtype), a.layout,
                    given.memory().value_or(MemoryConfig())};
  const ComputeConfig compute =
      given.compute().value_or(usual_matmul_compute(a, b, output.dtype, params.config || params.core_grid, board));
  std::vector<TensorRef> operands = given.operands();
  TensorRef& bias = operands[static_cast<size_t>(Matmul::Bias)];
  const TensorRef later_bias = bias && !kernels_take(bias->spec, output) ? std::exchange(bias, nullptr) : nullptr;
  const bool activates_later = later_bias && params.core_grid;
  if (activates_later) params.activation.reset();
  if (output.memory.layout != MemoryLayout::Interleaved) {
    const Call call = call_on(params, operands, {output}, compute);
    output.memory = with_config_shards(output, config_for_shards(call, board), board);
  }
  TensorRef product = script.run(params, operands, output, compute);
  if (later_bias) product = script.call("add", {product, later_bias});
  if (!activation || (params.core_grid && !activates_later)) return product;
  return script.run(Unary{{*activation}}, {product}, like(product));
}

Signature matmul_signature(const std::string& name, bool has_bias) {
  std::vector parameters = {positional("input_tensor_a").of(Matmul::A),
                            positional("input_tensor_b").of(Matmul::B),
                            keyword("transpose_a", false),
                            keyword("transpose_b", false),
                            memory_config(),
                            keyword("dtype", None()),
                            keyword("program_config", None()),
                            keyword("activation", None()),
                            compute_config(),
                            keyword("core_grid", None())};
  if (has_bias) parameters.insert(parameters.begin() + 2, keyword("bias", None()).of(Matmul::Bias));
  return {name, "matmul/matmul.hpp", parameters, bind_matmul, {"ttnn." + name, "ttnn::operations::matmul::" + name}};
}

Argument bind_addmm(const Arguments& given, Script& script) {
  const auto scaled = [&](const TensorRef& tensor, double factor) {
    return factor == 1 ? tensor : script.call("multiply", {tensor, factor});
  };
  std::vector<NamedArgument> keywords;
  for (const char* name : {"memory_config", "dtype", "program_config", "compute_kernel_config", "core_grid"})
    keywords.push_back({name, given[name].value()});
  const TensorRef product =
      scaled(call_with(script, "matmul", {given["mat1_tensor"].tensor(), given["mat2_tensor"].tensor()}, keywords),
             given["alpha"].number());
  if (given["beta"].number() == 0) return product;
  return script.call("add", {product, scaled(given["input_tensor"].tensor(), given["beta"].number())});
}

}  // namespace

std::vector<Signature> signatures(const Matmul& /*op*/) {
  return {matmul_signature("matmul", false),
          matmul_signature("linear", true),
          {"addmm",
           "",
           {positional("input_tensor"), positional("mat1_tensor"), positional("mat2_tensor"), keyword("alpha", 1.0),
            keyword("beta", 1.0), memory_config(), keyword("dtype", None()), keyword("program_config", None()),
            compute_config(), keyword("core_grid", None())},
           bind_addmm}};
}

Invocation invocation(const Matmul& params, const Site& site) {
  if (params.config && params.config->variant == MatmulVariant::Minimal) {
    const Call minimal(site.call, minimal_matmul_of(*params.config, params.activation));
    return invocation_of({site.function, minimal, site.inputs, site.board});
  }
  // Python has no class for the variant without reuse, which is only ever TTNN's own last resort.
  const bool has_config = params.config && params.config->variant != MatmulVariant::MultiCore;
  const bool fuses = has_config && params.config->variant != MatmulVariant::Reuse;
  const Argument config =
      has_config ? matmul_config_record(*params.config, fuses ? params.activation : std::nullopt) : Argument();
  return site.with({{"transpose_a", only_if(params.transpose_a, true)},
                    {"transpose_b", only_if(params.transpose_b, true)},
                    {"dtype", site.output().dtype},
                    {"program_config", config},
                    {"activation", only_if(!fuses, params.activation)}});
}

}  // namespace tensim::kernels
