// ttnn.max_pool2d and ttnn.avg_pool2d, and their global and adaptive forms.

#include "kernels/conv/padded_slice/op.h"
#include "kernels/conv/pool2d/host.h"
#include "kernels/conv/window_arguments.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_pool(bool average, const Arguments& given, Script& script) {
  const TensorRef image = given.input();
  if (given["in_place_halo"].flag()) script.approximate("a halo in place is timed as one with an output of its own");
  expect_room_for_tables(script, given["config_tensor_in_dram"].flag());
  require(image->spec.dtype == DataType::BFloat16 || image->spec.dtype == DataType::Bfp8,
          "the input must be bfloat16 or bfloat8_b");
  Pool2d params{given_window(given, "input_h", "input_w"), average, !average || given["count_include_pad"].flag()};
  const auto round_up_windows = [](WindowAxis& axis) {
    const int64_t overhang = axis.span() - axis.padded_input() < axis.stride ? ceil_mode_overhang(axis) : 0;
    axis.pad_after += overhang;
    return overhang;
  };
  if (given["ceil_mode"].flag())
    params.overhang = {round_up_windows(params.window.height), round_up_windows(params.window.width)};
  expect_window_fits(params.window);
  params.options = {.scheme = given["applied_shard_scheme"].sharding(),
                    .slicing = given_slicing(given["dram_slice_config"]),
                    .frees_input = given["deallocate_input"].flag(),
                    .moves_halo = given["reallocate_halo_output"].flag(),
                    .tables_in_dram = given["config_tensor_in_dram"].flag()};
  if (given["divisor_override"]) params.divisor = given["divisor_override"].positive();
  const TensorRef pixels = given_image(image, params.window, given["channels"].positive(), script);
  const TensorSpec output{flat_window_shape(params.window, pixels->spec.shape, pixels->spec.shape),
                          given["dtype"].dtype().value_or(DataType::BFloat16),
                          given["output_layout"].layout().value_or(Layout::RowMajor)};
  require(output.tiled() || !is_block_float(output.dtype), "a pool cannot give rows of a block format");
  std::vector outputs = {window_output(params, {pixels}, output, {}, launch_pool, given.memory(), script)};
  if (given["return_indices"].flag()) {
    require(!output.tiled(), "with indices, the result must be row-major");
    const bool is_small = params.window.height.input * params.window.width.input <= UINT16_MAX;
    outputs.push_back(outputs[0]);
    outputs[1].dtype = is_small ? DataType::UInt16 : DataType::UInt32;
  }
  const std::vector<TensorRef> results = script.run_all(params, {pixels}, outputs);
  if (given["deallocate_input"].flag()) script.deallocate(image);
  return results.size() == 1 ? Argument(results[0]) : list_of(results);
}

// It is a reduction, which needs no tables.
Argument bind_global_pool(const Arguments& given, Script& script) {
  TensorRef image = given.input();
  const TensorSpec own = image->spec;
  require(own.shape.size() == 3 || own.shape.size() == 4, "the input must be [N, H, W, C] or [H, W, C]");
  if (own.sharded()) image = script.call("to_memory_config", {image, MemoryConfig{own.memory.buffer}});
  const TensorRef means = call_with(script, "avg_pool2d",
                                    {image, own.dim(-4), own.dim(-3), own.dim(-2), own.dim(-1),
                                     pair_list(own.dim(-3), own.dim(-2)), pair_list(1, 1), pair_list(0, 0)},
                                    {{"memory_config", given.memory()},
                                     {"dtype", given["dtype"].dtype()},
                                     {"output_layout", Layout::Tile},
                                     {"config_tensor_in_dram", true}});
  return script.call("reshape", {means, integer_list(Shape{own.dim(-4), 1, 1, own.dim(-1)})});
}

Argument bind_adaptive_pool(bool average, const Arguments& given, Script& script) {
  const Shape sides = {given["input_h"].positive(), given["input_w"].positive()};
  Shape kernel = given["output_size"].integers(2);
  for (size_t axis = 0; axis < 2; ++axis) {
    require(kernel[axis] > 0 && sides[axis] % kernel[axis] == 0,
            "only an output_size that divides the image is modelled");
    kernel[axis] = sides[axis] / kernel[axis];
  }
  std::vector<NamedArgument> keywords = {{"reallocate_halo_output", given["reallocate_output"].flag()}};
  for (const char* name : {"batch_size", "input_h", "input_w", "channels", "memory_config", "dram_slice_config",
                           "applied_shard_scheme", "deallocate_input"})
    keywords.push_back({name, given[name].value()});
  keywords.insert(
      keywords.end(),
      {{"kernel_size", integer_list(kernel)}, {"stride", integer_list(kernel)}, {"padding", pair_list(0, 0)}});
  if (!average) keywords.push_back({"dilation", pair_list(1, 1)});
  return call_with(script, average ? "avg_pool2d" : "max_pool2d", {given.input()}, keywords);
}

Signature adaptive_signature(bool average) {
  std::vector parameters = {positional("input_tensor").of(Pool2d::Image),
                            positional("batch_size"),
                            positional("input_h"),
                            positional("input_w"),
                            positional("channels"),
                            positional("output_size"),
                            memory_config(),
                            keyword("dram_slice_config", None()),
                            keyword("applied_shard_scheme", None()),
                            keyword("deallocate_input", false),
                            keyword("reallocate_output", true)};
  return {average ? "adaptive_avg_pool2d" : "adaptive_max_pool2d", "", parameters,
          std::bind_front(bind_adaptive_pool, average)};
}

Signature pool_signature(bool average) {
  std::vector parameters = {positional("input_tensor").of(Pool2d::Image),
                            either("batch_size"),
                            either("input_h"),
                            either("input_w"),
                            either("channels"),
                            either("kernel_size"),
                            either("stride"),
                            either("padding")};
  if (average) {
    parameters.insert(parameters.end(), {either("ceil_mode", false), either("count_include_pad", true), cpp_filler(),
                                         either("divisor_override", None()).in_python(), compute_config().in_python()});
  } else {
    parameters.insert(parameters.end(),
                      {either("dilation"), either("ceil_mode", false), python_keyword("return_indices", false)});
  }
  parameters.insert(parameters.end(),
                    {memory_config(), keyword("dram_slice_config", None()), keyword("applied_shard_scheme", None()),
                     cpp_filler(average ? "std::nullopt, false, true" : "false, true, false"),
                     keyword("deallocate_input", false).in_python(),
                     keyword("reallocate_halo_output", true).in_python(), keyword("dtype", DataType::BFloat16),
                     keyword("output_layout", Layout::RowMajor), keyword("config_tensor_in_dram", false)});
  // TTNN had this until late 2025, and the code that TT-XLA generated then gives it.
  parameters.push_back(keyword("in_place_halo", false).in_python());
  const std::string name = average ? "avg_pool2d" : "max_pool2d";
  return {name,
          "pool/generic/generic_pools.hpp",
          parameters,
          std::bind_front(bind_pool, average),
          {"ttnn." + name, "ttnn::operations::pool::" + name},
          average ? "{}" : "{}[0]"};
}

}  // namespace

std::vector<Signature> signatures(const Pool2d& /*op*/) {
  return {pool_signature(false),
          pool_signature(true),
          adaptive_signature(false),
          adaptive_signature(true),
          {"global_avg_pool2d",
           "",
           {positional("input_tensor").of(Pool2d::Image), memory_config(), keyword("dtype", None())},
           bind_global_pool}};
}

Invocation invocation(const Pool2d& params, const Site& site) {
  const auto& [batch, down, across] = params.window;
  const Shape& overhang = params.overhang;
  const TensorSpec& output = site.output();
  const bool takes_scheme = output.sharded() && !site.call.input(Pool2d::Image).sharded();
  Expansion trial(site.call, site.board);
  const bool is_flat = launch_pool(trial).shape == output.shape;
  const bool is_sliced = std::ranges::any_of(trial.take().ops, [](const DeviceOp& op) { return op.is<PaddedSlice>(); });
  // With one window to a row, TTNN would slice an image that fits L1 in the shards that it then chooses.
  const bool stays_whole = !is_sliced && site.call.input(Pool2d::Image).in_dram() && down.kernel == 1 &&
                           down.input > 1 && across.output() == 1;
  Invocation pool = site.with({{"batch_size", batch},
                               {"input_h", down.input},
                               {"input_w", across.input},
                               {"channels", output.dim(-1)},
                               {"kernel_size", pair_list(down.kernel, across.kernel)},
                               {"stride", pair_list(down.stride, across.stride)},
                               {"padding", padding_list(down.pad_before, down.pad_after - overhang[0],
                                                        across.pad_before, across.pad_after - overhang[1])},
                               params.average ? NamedArgument{"count_include_pad", params.count_include_pad}
                                              : NamedArgument{"dilation", pair_list(down.dilation, across.dilation)},
                               {"ceil_mode", overhang[0] + overhang[1] > 0},
                               {"dram_slice_config", only_if(stays_whole, slicing_argument(Slicing()))},
                               {"applied_shard_scheme", only_if(takes_scheme, output.memory.layout)},
                               {"dtype", output.dtype},
                               {"output_layout", output.layout},
                               {"config_tensor_in_dram", true}});
  if (is_flat) return pool;
  return {"reshape", {{"input_tensor", pool}, {"shape", integer_list(output.shape, "ttnn::Shape")}}};
}

}  // namespace tensim::kernels
