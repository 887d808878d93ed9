// ttnn.max_pool2d and ttnn.avg_pool2d.

#include "kernels/conv/pool2d/host.h"
#include "kernels/conv/window_arguments.h"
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
  const TensorRef pixels = given_image(image, params.window, given["channels"].positive(), script);
  const TensorSpec output{flat_window_shape(params.window, pixels->spec.shape, pixels->spec.shape),
                          given["dtype"].dtype().value_or(DataType::BFloat16),
                          given["output_layout"].layout().value_or(Layout::RowMajor)};
  require(output.tiled() || !is_block_float(output.dtype), "a pool cannot give rows of a block format");
  const TensorRef result = run_window_call(params, {pixels}, output, {}, launch_pool, given.memory(), script);
  if (given["deallocate_input"].flag()) script.deallocate(image);
  return result;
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
    parameters.insert(parameters.end(), {either("ceil_mode", false), either("count_include_pad", true), cpp_filler()});
  } else {
    parameters.insert(parameters.end(), {either("dilation"), either("ceil_mode", false)});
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

std::vector<Signature> signatures(const Pool2d& /*op*/) { return {pool_signature(false), pool_signature(true)}; }

Invocation invocation(const Pool2d& params, const Site& site) {
  const auto& [batch, down, across] = params.window;
  const Shape& overhang = params.overhang;
  const TensorSpec& output = site.output();
  const bool takes_scheme = output.sharded() && !site.call.input(Pool2d::Image).sharded();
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
                               {"applied_shard_scheme", only_if(takes_scheme, output.memory.layout)},
                               {"dtype", output.dtype},
                               {"output_layout", output.layout},
                               {"config_tensor_in_dram", true}});
  Expansion trial(site.call, site.board);
  if (launch_pool(trial).shape == output.shape) return pool;
  return {"reshape", {{"input_tensor", pool}, {"shape", integer_list(output.shape, "ttnn::Shape")}}};
}

}  // namespace tensim::kernels
