// ttnn.conv2d and ttnn.conv_transpose2d, and the functions that prepare their weights and biases.

#include <fmt/format.h>

#include <algorithm>

#include "kernels/conv/conv2d/conv1d.h"
#include "kernels/conv/conv2d/host.h"
#include "kernels/conv/window_arguments.h"
#include "kernels/conv/window_call.h"
#include "kernels/core/choices.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

const char* slicing_keyword(bool transposed) { return transposed ? "dram_slice_config" : "slice_config"; }

DataType weights_format(const Arguments& given, const TensorRef& tensor) {
  return given["conv_config"]["weights_dtype"].dtype().value_or(tensor->spec.dtype);
}

// TTNN groups the channels only if there is more than one group, so 0 means the same as 1.
int64_t given_groups(const Arguments& given) { return given["groups"].integer() == 0 ? 1 : given["groups"].positive(); }

TensorRef prepared_weights(const Arguments& given, bool transposed, Script& script) {
  const TensorRef& weights = given["weight_tensor"].tensor();
  const int64_t groups = given_groups(given);
  const int64_t inputs = given["in_channels"].positive();
  const int64_t outputs = given["out_channels"].positive();
  const Shape kernel = given["kernel_size"].integers(2);
  const Shape raw = {transposed ? inputs : outputs, (transposed ? outputs : inputs) / groups, kernel[0], kernel[1]};
  if (weights->spec.shape != raw)
    throw Error("the weights should be [{}], not [{}]", fmt::join(raw, ", "), fmt::join(weights->spec.shape, ", "));
  require(inputs % groups == 0 && outputs % groups == 0, "the groups must divide the channels");
  const Window window{.height = {.kernel = kernel[0]}, .width = {.kernel = kernel[1]}};
  return script.prepared_weights(
      weights, {groups, transposed, transposed && given["mirror_kernel"].flag()},
      {conv_weight_shape(window, inputs, outputs), weights_format(given, weights), Layout::Tile});
}

Argument bind_weights(const Arguments& given, Script& script) {
  const std::string& format = given["weights_format"].text();
  require(format == "OIHW" || format == "IOHW", "only the formats OIHW and IOHW are modelled");
  return prepared_weights(given, format == "IOHW", script);
}

TensorRef prepared_bias(const Arguments& given, Script& script) {
  const TensorRef& bias = given["bias_tensor"].tensor();
  const int64_t channels = given["out_channels"].integer();
  if (bias->spec.shape != Shape{1, 1, 1, channels}) throw Error("the bias should be [1, 1, 1, {}]", channels);
  return script.to_device(script.converted_on_host(bias, weights_format(given, bias), Layout::Tile));
}

ConvOptions given_options(const Arguments& given, bool transposed) {
  const Given config = given["conv_config"];
  const auto optional_flag = [&](std::string_view name) {
    return config[name] ? std::optional(config[name].flag()) : std::nullopt;
  };
  const int64_t block_rows = config["act_block_h_override"].optional_integer().value_or(0);
  require(block_rows >= 0 && block_rows % kTileSide == 0, "act_block_h_override must be a multiple of 32");
  const auto* const cores = config["core_grid"].value().as<Cores>();
  ConvOptions options{.act_block_h = block_rows / kTileSide,
                      .act_block_w_div = config["act_block_w_div"] ? config["act_block_w_div"].positive() : 1,
                      .act_double_buffer = config["enable_act_double_buffer"].flag(),
                      .weights_double_buffer = config["enable_weights_double_buffer"].flag(),
                      .full_inner_dim = config["full_inner_dim"].flag() && !transposed,
                      .activation_reuse = config["enable_activation_reuse"].flag() && !transposed,
                      .split_reader = optional_flag("force_split_reader"),
                      .scheme = config["shard_layout"].sharding(),
                      .column_major = config["transpose_shards"].flag(),
                      .reshards = config["reshard_if_not_optimal"].flag(),
                      .cores = cores != nullptr ? *cores : Cores(),
                      .input_on_cores = config["override_sharding_config"].flag(),
                      .output_on_cores = config["override_output_sharding_config"].flag(),
                      .frees_input = config["deallocate_activation"].flag(),
                      .moves_halo = optional_flag("reallocate_halo_output").value_or(true),
                      .tables_in_dram = config["config_tensors_in_dram"].flag(),
                      .folds = optional_flag("enable_kernel_stride_folding"),
                      .slicing = given_slicing(given[given["slice_config"] ? "slice_config" : "dram_slice_config"]),
                      .output_layout = config["output_layout"].layout().value_or(Layout::Tile)};
  require(!options.cores.empty() || !(options.input_on_cores || options.output_on_cores),
          "overriding the sharding needs a core_grid");
  require(options.scheme != MemoryLayout::Interleaved, "shard_layout must be a sharding");
  return options;
}

Conv2d given_convolution(const Arguments& given, const Window& window, bool transposed) {
  Conv2d params{.window = window,
                .groups = given_groups(given),
                .activation = given["conv_config"]["activation"].activation(),
                .options = given_options(given, transposed)};
  if (transposed) {
    const Shape extra = given["output_padding"].integers(2);
    params.window = {window.batch, zero_stuffed(window.height, extra[0]), zero_stuffed(window.width, extra[1])};
    params.spacing = {window.height.stride, window.width.stride};
  }
  return params;
}

// Where TTNN chose the shards itself, it once took blocks of one row of tiles, and it now takes a core's whole share.
// Programs that tt-mlir compiled for the older one, known by the record that keeps them in L1, may no longer fit.
void fit_older_program(Conv2d& params, const Call& call, const Given& slice_config, Script& script) {
  const ConvOptions& options = *params.options;
  const bool kept_in_l1 = slice_config.value().as<Record>() != nullptr && options.slicing == Slicing();
  if (!kept_in_l1 || options.act_block_h != 0 || options.scheme || call.inputs[0].sharded()) return;
  if (!broken_rule(call, script.board())) return;
  params.options->act_block_h = 1;
  script.approximate("TTNN's present default blocks overflow L1, so it is timed with act_block_h_override=32");
}

Argument bind_convolution(bool transposed, const Arguments& given, Script& script) {
  const Given config = given["conv_config"];
  const TensorRef input = given.input();
  TensorRef weights = given.operand(Conv2d::Weight);
  TensorRef bias = given.operand(Conv2d::Bias);
  if (!weights->is_prepared) weights = prepared_weights(given, transposed, script);
  if (bias && !(bias->on_device && bias->spec.tiled())) bias = prepared_bias(given, script);

  const Window as_given = given_window(given, "input_height", "input_width");
  Conv2d params = given_convolution(given, as_given, transposed);
  const Window& window = params.window;
  const auto slides = [](const WindowAxis& axis) { return axis.kernel * axis.stride > 1 || axis.pad_before != 0; };
  if (slides(window.height) || slides(window.width))
    expect_room_for_tables(script, config["config_tensors_in_dram"].flag());
  const int64_t inputs = given["in_channels"].positive();
  const int64_t outputs = given["out_channels"].positive();
  const TensorRef image = given_image(script.to_device(input), as_given, inputs, script);
  expect_window_fits(window);
  require(weights->spec.dim(-1) == outputs, "the weights were prepared for other output channels");

  const TensorSpec output{flat_window_shape(window, image->spec.shape, weights->spec.shape),
                          given["dtype"].dtype().value_or(image->spec.dtype)};
  const ComputeConfig usual{.fp32_dest_acc = image->spec.dtype == DataType::Float32};
  const ComputeConfig compute = given["compute_config"].compute().value_or(usual);
  fit_older_program(params, call_on(params, {image, weights, bias}, {output}, compute), given["slice_config"], script);
  const TensorRef result =
      run_window_call(params, {image, weights, bias}, output, compute, launch_convolution, given.memory(), script);
  if (config["deallocate_activation"].flag() && input->spec.memory != MemoryConfig()) script.deallocate(input);

  const auto tuple = [](std::vector<Argument> items) {
    return List{.items = std::move(items), .python_type = "tuple"};
  };
  std::vector<Argument> all = {result};
  if (given["return_output_dim"].flag()) all.emplace_back(tuple({window.height.output(), window.width.output()}));
  if (given["return_weights_and_bias"].flag()) all.emplace_back(tuple({weights, bias}));
  return all.size() == 1 ? all[0] : tuple(all);
}

using Parameters = std::vector<Parameter>;

Parameters joined(std::initializer_list<Parameters> parts) {
  Parameters all;
  for (const Parameters& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Parameter in_cpp_if(bool is_in_cpp, Parameter parameter) {
  return is_in_cpp ? std::move(parameter) : std::move(parameter).in_python();
}

enum class ConvFunction : uint8_t { Convolve, PrepareWeights, PrepareBias };

// Preparation takes the convolution's geometry, but needs only a part of it.
Parameters geometry_parameters(ConvFunction function, bool transposed) {
  const auto needed_if = [](bool is_needed, const char* name) {
    return is_needed ? keyword(name) : keyword(name, None());
  };
  const bool convolves = function == ConvFunction::Convolve;
  const bool has_weights = function != ConvFunction::PrepareBias;
  return {needed_if(has_weights, "in_channels"),
          keyword("out_channels"),
          needed_if(convolves, "batch_size"),
          needed_if(convolves, "input_height"),
          needed_if(convolves, "input_width"),
          needed_if(has_weights, "kernel_size"),
          keyword("stride", pair_list(1, 1)),
          keyword("padding", pair_list(0, 0)),
          in_cpp_if(transposed && has_weights, keyword("output_padding", pair_list(0, 0))),
          keyword("dilation", pair_list(1, 1))};
}

Parameters slicing_parameters(bool transposed) {
  return {keyword(slicing_keyword(transposed), None()), keyword(slicing_keyword(!transposed), None()).in_python()};
}

Signature convolution_signature(bool transposed) {
  const std::string name = transposed ? "conv_transpose2d" : "conv2d";
  return {
      .name = name,
      .header = fmt::format("conv/{0}/{0}.hpp", name),
      .parameters = joined(
          {{keyword("input_tensor").of(Conv2d::Image), keyword("weight_tensor").of(Conv2d::Weight), keyword("device")},
           geometry_parameters(ConvFunction::Convolve, transposed),
           {keyword("groups", int64_t{1}), keyword("dtype", None()), keyword("bias_tensor", None()).of(Conv2d::Bias),
            keyword("conv_config", None()), compute_config("compute_config"), memory_config()},
           slicing_parameters(transposed),
           {keyword("mirror_kernel", true).in_python(), keyword("return_output_dim", false).in_python(),
            keyword("return_weights_and_bias", false).in_python()}}),
      .bind = std::bind_front(bind_convolution, transposed),
      .cpp_result = "std::get<ttnn::Tensor>({})"};
}

std::string preparation_name(ConvFunction function, bool transposed) {
  return fmt::format("prepare_conv_{}{}", transposed ? "transpose2d_" : "",
                     function == ConvFunction::PrepareWeights ? "weights" : "bias");
}

Signature preparation_signature(ConvFunction function, bool transposed) {
  const bool of_weights = function == ConvFunction::PrepareWeights;
  const std::string name = preparation_name(function, transposed);
  const char* const folder = transposed ? "conv_transpose2d" : "conv2d";
  Signature signature{
      .name = name,
      .header = fmt::format("conv/{0}/prepare_{0}_weights.hpp", folder),
      .parameters = joined({{keyword(of_weights ? "weight_tensor" : "bias_tensor"),
                             keyword("input_memory_config", None()), keyword("input_layout", None()),
                             of_weights ? keyword("weights_format") : keyword("weights_format", None()).in_python()},
                            geometry_parameters(function, transposed),
                            {in_cpp_if(of_weights, keyword("has_bias", None())), keyword("groups", int64_t{1}),
                             keyword("device"), keyword("input_dtype", None()), keyword("output_dtype", None()),
                             keyword("conv_config", None()), compute_config("compute_config")},
                            slicing_parameters(transposed),
                            {in_cpp_if(of_weights && transposed, keyword("mirror_kernel", true))}}),
      .bind = bind_weights,
      .spelling = {"ttnn." + name, fmt::format("ttnn::operations::conv::{}::{}", folder, name)}};
  if (!of_weights) signature.bind = prepared_bias;
  return signature;
}

// A convolution's arguments, of which its weights' and its bias's preparation take most too.
class ConvArguments {
 public:
  explicit ConvArguments(const Site& site)
      : site_(site),
        params_(*site.call.as<Conv2d>()),
        options_(options_of(site.call, site.board)),
        transposed_(site.function == "conv_transpose2d"),
        image_layout_(site.call.input(Conv2d::Image).layout) {}

  // TTNN fails to prepare weights in a block format for slices. Their layout does not depend on the number of pixels,
  // so they are prepared for the whole image, in rows and sharded as a slice is. Depthwise ones do depend on it.
  void prepare_as_for_a_slice() {
    if (transposed_ || !options_.slicing || options_.slicing->axis == SliceAxis::None) return;
    for (const DeviceOp& op : device_ops(site_.call, site_.board)) {
      const auto* conv = op.as<DeviceConv2d>();
      if (conv == nullptr || conv->depthwise_1d) continue;
      options_.scheme = op.outputs[0].memory.layout;
      options_.slicing = Slicing();
      image_layout_ = Layout::RowMajor;
      return;
    }
  }

  // `own` are those that only this function has.
  [[nodiscard]] Invocation invoke(ConvFunction function, DataType weights, std::vector<NamedArgument> own) const {
    add_geometry(own, function != ConvFunction::PrepareBias);
    own.insert(own.end(), {{"groups", params_.groups},
                           {"device", Symbol{"device", "device"}},
                           {"conv_config", config(weights)},
                           {slicing_keyword(transposed_), slicing_argument(options_.slicing)}});
    if (function == ConvFunction::Convolve) return site_.with(std::move(own));
    const TensorSpec& image = site_.call.input(Conv2d::Image);
    own.insert(own.end(), {{"input_memory_config", image.memory},
                           {"input_layout", image_layout_},
                           {"input_dtype", with_layout(image, image_layout_).dtype},
                           {"output_dtype", site_.output().dtype}});
    return site_.as(preparation_name(function, transposed_), std::move(own));
  }

 private:
  // A transposed convolution's window is that of its zero-stuffed input, so its own arguments are worked back.
  void add_geometry(std::vector<NamedArgument>& to, bool with_output_padding) const {
    const auto& [batch, down, across] = params_.window;
    const Shape& spacing = params_.spacing;
    to.insert(to.end(), {{"in_channels", site_.call.input(Conv2d::Image).dim(-1)},
                         {"out_channels", site_.output().dim(-1)},
                         {"batch_size", batch},
                         {"input_height", ceil_div(down.input, spacing[0])},
                         {"input_width", ceil_div(across.input, spacing[1])},
                         {"kernel_size", pair_list(down.kernel, across.kernel)},
                         {"dilation", pair_list(down.dilation, across.dilation)}});
    if (!transposed_) {
      to.push_back({"stride", pair_list(down.stride, across.stride)});
      to.push_back({"padding", padding_list(down.pad_before, down.pad_after, across.pad_before, across.pad_after)});
      return;
    }
    const auto before = [](const WindowAxis& axis) { return axis.span() - 1 - axis.pad_before; };
    const auto extra = [](const WindowAxis& axis) { return std::max<int64_t>(axis.pad_after - axis.pad_before, 0); };
    const auto after = [&](const WindowAxis& axis) { return axis.span() - 1 - axis.pad_after + extra(axis); };
    if (down.stride * across.stride > 1 || std::min(before(down), before(across)) < 0)
      throw Error("TTNN's transposed convolution has no stride on its output, and no padding wider than its kernel");
    to.push_back({"stride", pair_list(spacing[0], spacing[1])});
    to.push_back({"padding", padding_list(before(down), after(down), before(across), after(across))});
    if (with_output_padding) to.push_back({"output_padding", pair_list(extra(down), extra(across))});
  }

  [[nodiscard]] Record config(DataType weights) const {
    return {{"ttnn.Conv2dConfig", "ttnn::prim::Conv2dConfig"},
            {{"weights_dtype", weights},
             {"activation", params_.activation},
             {"config_tensors_in_dram", options_.tables_in_dram},
             {"act_block_h_override", options_.act_block_h * kTileSide},
             {"override_sharding_config", only_if(options_.input_on_cores, true)},
             {"shard_layout", options_.scheme},
             {"core_grid", only_if(!options_.cores.empty(), options_.cores)},
             {"transpose_shards", only_if(options_.column_major, true)},
             {"output_layout", options_.output_layout},
             {"enable_act_double_buffer", options_.act_double_buffer},
             {"enable_weights_double_buffer", options_.weights_double_buffer},
             {"full_inner_dim", only_if(options_.full_inner_dim, true)},
             {"enable_kernel_stride_folding", options_.folds},
             {"override_output_sharding_config", only_if(options_.output_on_cores, true)}},
            "CONV"};
  }

  const Site& site_;
  const Conv2d& params_;
  ConvOptions options_;
  bool transposed_;
  Layout image_layout_;
};

}  // namespace

std::vector<Signature> signatures(const Conv2d& /*op*/) {
  std::vector<Signature> all = {conv1d_signature()};
  for (const bool transposed : {false, true}) {
    all.push_back(convolution_signature(transposed));
    all.push_back(preparation_signature(ConvFunction::PrepareWeights, transposed));
    all.push_back(preparation_signature(ConvFunction::PrepareBias, transposed));
  }
  return all;
}

Invocation invocation(const Conv2d& /*params*/, const Site& site) {
  return ConvArguments(site).invoke(ConvFunction::Convolve, site.call.input(Conv2d::Weight).dtype,
                                    {{"dtype", site.output().dtype}});
}

Invocation weights_preparation(const Site& conv, const PrepareConvWeights& how, const TensorRef& host_weights) {
  std::vector<NamedArgument> own = {{"weight_tensor", host_weights},
                                    {"weights_format", std::string(how.transposed ? "IOHW" : "OIHW")},
                                    {"has_bias", conv.call.has(Conv2d::Bias)}};
  if (how.transposed) own.push_back({"mirror_kernel", how.mirrored});
  const DataType format = conv.call.input(Conv2d::Weight).dtype;
  ConvArguments arguments(conv);
  if (is_block_float(format)) arguments.prepare_as_for_a_slice();
  return arguments.invoke(ConvFunction::PrepareWeights, format, std::move(own));
}

Invocation bias_preparation(const Site& conv, const TensorRef& host_bias, DataType format) {
  return ConvArguments(conv).invoke(ConvFunction::PrepareBias, format, {{"bias_tensor", host_bias}});
}

}  // namespace tensim::kernels
