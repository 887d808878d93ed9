#include "kernels/conv/conv2d/conv1d.h"

#include "kernels/core/composition.h"

namespace tensim::kernels {
namespace {

// [N, L, C] becomes [N, 1, L, C], and the weights [O, I, K] become [O, I, 1, K].
Argument bind_conv1d(const Arguments& given, Script& script) {
  const auto with_height = [&](const char* name, int64_t place) {
    const TensorRef& tensor = given[name].tensor();
    return tensor->spec.shape.size() == 3 ? script.call("unsqueeze", {tensor, place}) : tensor;
  };
  const Given padding = given["padding"];
  const Shape sides = padding.value().as<List>() != nullptr ? padding.integers(2) : Shape(2, padding.integer());
  std::vector<NamedArgument> arguments = {{"input_tensor", with_height("input_tensor", 1)},
                                          {"weight_tensor", with_height("weight_tensor", 2)},
                                          {"input_height", 1},
                                          {"input_width", given["input_length"].positive()},
                                          {"padding", integer_list(Shape{0, 0, sides[0], sides[1]})},
                                          {"return_output_dim", true},
                                          {"return_weights_and_bias", true}};
  for (const char* name : {"kernel_size", "stride", "dilation"})
    arguments.push_back({name, pair_list(1, given[name].positive())});
  for (const char* name : {"device", "in_channels", "out_channels", "batch_size", "groups", "dtype", "bias_tensor",
                           "conv_config", "compute_config", "memory_config", "slice_config"})
    arguments.push_back({name, given[name].value()});
  const Argument result = bind_call("conv2d", {}, arguments, script);
  const std::vector<Given> parts = Given("conv2d", result).items();
  List wanted = tuple_of({parts[0].tensor()});
  if (given["return_output_dim"].flag()) wanted.items.emplace_back(parts[1].integers()[1]);
  if (given["return_weights_and_bias"].flag()) wanted.items.push_back(parts[2].value());
  return wanted.items.size() == 1 ? wanted.items[0] : wanted;
}

}  // namespace

Signature conv1d_signature() {
  std::vector<Parameter> parameters;
  for (const char* name : {"input_tensor", "weight_tensor", "device", "in_channels", "out_channels", "batch_size",
                           "input_length", "kernel_size"})
    parameters.push_back(keyword(name));
  parameters.insert(parameters.end(),
                    {keyword("stride", 1), keyword("padding", 0), keyword("dilation", 1), keyword("groups", 1),
                     keyword("dtype", None()), keyword("bias_tensor", None()), keyword("conv_config", None()),
                     compute_config("compute_config"), memory_config(), keyword("slice_config", None()),
                     keyword("return_output_dim", false), keyword("return_weights_and_bias", false)});
  return {"conv1d", "", parameters, bind_conv1d};
}

}  // namespace tensim::kernels
