#include "kernels/eltwise/unary/composites.h"

#include <cmath>
#include <numbers>

#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {
namespace {

TensorRef input_of_rank_4(const Arguments& given) {
  require(given.input()->spec.shape.size() == 4, "it takes a tensor of four dimensions");
  return given.input();
}

// The first half of each row, times a function of the second.
Argument bind_gated(const char* gate, const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef x = input_of_rank_4(given);
  require(given["dim"].axis(x) == 3, "it splits only the last dimension");
  const int64_t width = x->spec.dim(-1);
  require(width % (2 * kTileSide) == 0, "each half of the last dimension must be whole tiles");
  const auto half = [&](int64_t first) {
    Shape end = x->spec.shape;
    end.back() = first + width / 2;
    return ttnn("slice", {x, integer_list(Shape{0, 0, 0, first}), integer_list(end)});
  };
  const TensorRef values = half(0);
  std::vector<NamedArgument> keywords;
  if (given["variant"]) keywords.push_back({"variant", given["variant"].value()});
  return ttnn("multiply", {values, ttnn(gate, {half(width / 2)}, keywords)});
}

// Of order 4, the only one that TTNN has.
Argument bind_multigammaln(const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  TensorRef sum = ttnn("lgamma", {given.input()});
  for (const double shift : {0.5, 1.0, 1.5})
    sum = ttnn("add", {sum, ttnn("lgamma", {ttnn("subtract", {given.input(), shift})})});
  return ttnn("add", {sum, 3 * std::log(std::numbers::pi)});
}

// A product with a mask that the host makes.
Argument bind_triangle(bool is_lower, const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const int64_t diagonal = given["diagonal"].integer();
  const TensorSpec spec = like(x, {.layout = Layout::Tile, .memory = given.memory()});
  const TensorRef mask = script.constant(spec, [&] {
    Values ones(spec.shape, DataType::Float32);
    const int64_t width = ones.dim(-1);
    const int64_t height = ones.dim(-2);
    for (int64_t index = 0; index < ones.size(); ++index) {
      const int64_t offset = index % width - index / width % height;
      ones.words()[index] = (is_lower ? offset <= diagonal : offset >= diagonal) ? 1 : 0;
    }
    return ones;
  });
  const TensorRef tiles = x->spec.tiled() ? x : script.call("to_layout", {x, Layout::Tile});
  return Composer(script, given.memory())("multiply", {tiles, mask});
}

// Over the last two dimensions.
struct Moments {
  TensorRef deviations;
  TensorRef variance;
};

Moments moments_of(const TensorRef& x, const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const Argument dims = integer_list(Shape{2, 3});
  const TensorRef mean = script.call("mean", {x, dims, true});
  const Binary subtract{.function = BinaryFunction::Subtract, .legacy = true, .is_bcast = true};
  const TensorRef deviations = script.run(subtract, {x, mean}, like(x));
  return {deviations, ttnn("mean", {ttnn("square", {deviations}), dims, true})};
}

TensorRef normalized(const TensorRef& x, const Arguments& given, Script& script) {
  const Moments moments = moments_of(x, given, script);
  return Composer(script, given.memory())("multiply", {moments.deviations, moments.variance},
                                          {{"input_tensor_b_activations", List{{Activation{UnaryFunction::Rsqrt}}}}});
}

Argument bind_variance(const Arguments& given, Script& script) {
  return moments_of(input_of_rank_4(given), given, script).variance;
}

Argument bind_deviation(const Arguments& given, Script& script) {
  return Composer(script, given.memory())("sqrt", {bind_variance(given, script)});
}

Argument bind_normalize(const Arguments& given, Script& script) {
  return normalized(input_of_rank_4(given), given, script);
}

Argument bind_normalize_all(const Arguments& given, Script& script) {
  const TensorRef x = input_of_rank_4(given);
  const Shape& shape = x->spec.shape;
  const Shape matrix = {1, 1, shape[2], shape[0] * shape[1] * shape[3]};
  if (matrix != shape) script.approximate("its reshapes, on one core, are timed as ttnn.reshape");
  const TensorRef result = normalized(script.call("reshape", {x, integer_list(matrix)}), given, script);
  return script.call("reshape", {result, integer_list(shape)});
}

}  // namespace

std::vector<Signature> unary_composites() {
  const Parameter input = positional("input_tensor").of(Unary::Input);
  const Parameter dim = positional("dim", -1);
  const Parameter diagonal = keyword("diagonal", 0);
  return {{"glu", "", {input, dim, memory_config()}, std::bind_front(bind_gated, "sigmoid")},
          {"reglu", "", {input, dim, memory_config()}, std::bind_front(bind_gated, "relu")},
          {"geglu", "", {input, dim, memory_config(), keyword("variant", None())}, std::bind_front(bind_gated, "gelu")},
          {"swiglu", "", {input, dim, memory_config()}, std::bind_front(bind_gated, "silu")},
          {"multigammaln", "", {input, memory_config()}, bind_multigammaln},
          {"tril", "", {input, diagonal, memory_config()}, std::bind_front(bind_triangle, true)},
          {"triu", "", {input, diagonal, memory_config()}, std::bind_front(bind_triangle, false)},
          {"var_hw", "", {input, memory_config()}, bind_variance},
          {"std_hw", "", {input, memory_config()}, bind_deviation},
          {"normalize_hw", "", {input, memory_config()}, bind_normalize},
          {"normalize_global", "", {input, memory_config()}, bind_normalize_all}};
}

}  // namespace tensim::kernels
