// Convolution, pooling and upsampling.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "compiler/codegen/calls.h"
#include "kernels/ops.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;
using Codes = std::vector<Code>;

Codes operator+(Codes first, const Codes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Code pair_of(const char* word, int64_t height, int64_t width) {
  return keyword(word, integers(std::array{height, width}));
}

Code padding_of(int64_t top, int64_t bottom, int64_t left, int64_t right) {
  const bool is_even = top == bottom && left == right;
  return keyword("padding", is_even ? integers(std::array{top, left}, "std::array<uint32_t, 2>")
                                    : integers(std::array{top, bottom, left, right}, "std::array<uint32_t, 4>"));
}

// A convolution's arguments, of which its weights' and its bias's preparation take most too.
class Convolution {
 public:
  explicit Convolution(const Site& site)
      : site_(site), params_(std::get<Conv2d>(site.op.params)), transposed_(site.ttnn_op == "ttnn.conv_transpose2d") {}

  // A transposed convolution's window is that of its zero-stuffed input, so its own arguments are worked back.
  [[nodiscard]] Codes geometry(bool with_output_padding) const {
    const auto& [batch, down, across] = params_.window;
    const Shape& spacing = site_.details.spacing;
    const Codes sizes = {keyword("in_channels", integer(site_.op.inputs[0].dim(-1))),
                         keyword("out_channels", integer(site_.output().dim(-1))),
                         keyword("batch_size", integer(batch)),
                         keyword("input_height", integer(ceil_div(down.input, spacing[0]))),
                         keyword("input_width", integer(ceil_div(across.input, spacing[1]))),
                         pair_of("kernel_size", down.kernel, across.kernel)};
    const Code dilation = pair_of("dilation", down.dilation, across.dilation);
    if (!transposed_) {
      return sizes + Codes{pair_of("stride", down.stride, across.stride),
                           padding_of(down.pad_before, down.pad_after, across.pad_before, across.pad_after), dilation};
    }
    const auto before = [](const WindowAxis& axis) { return axis.span() - 1 - axis.pad_before; };
    const auto extra = [](const WindowAxis& axis) { return std::max<int64_t>(axis.pad_after - axis.pad_before, 0); };
    const auto after = [&](const WindowAxis& axis) { return axis.span() - 1 - axis.pad_after + extra(axis); };
    if (down.stride * across.stride > 1 || std::min(before(down), before(across)) < 0)
      throw Error("TTNN's transposed convolution has no stride on its output, and no padding wider than its kernel");
    return sizes + Codes{pair_of("stride", spacing[0], spacing[1]),
                         padding_of(before(down), after(down), before(across), after(across)),
                         with_output_padding ? pair_of("output_padding", extra(down), extra(across)) : Code(),
                         dilation};
  }

  [[nodiscard]] Code groups() const { return keyword("groups", integer(params_.groups)); }

  [[nodiscard]] Codes configs(DataType weights) const {
    const std::optional<ShardSpec>& shard = site_.output().memory.shard;
    const ConvTuning tuning = params_.tuning.value_or(ConvTuning());
    const auto if_sharded = [&](const Code& value) { return shard ? value : Code(); };
    const Code config = record(name("ttnn.Conv2dConfig", "ttnn::prim::Conv2dConfig"),
                               {{"weights_dtype", dtype(weights)},
                                {"activation", params_.activation ? activation(*params_.activation) : Code()},
                                {"config_tensors_in_dram", flag(true)},
                                {"act_block_h_override", integer(tuning.act_block_h * kTileSide)},
                                {"override_sharding_config", if_sharded(flag(true))},
                                {"shard_layout", if_sharded(sharding(site_.output().memory.layout))},
                                {"core_grid", shard ? site_.configs.cores(*shard) : Code()},
                                {"output_layout", layout(site_.output().layout)},
                                {"enable_act_double_buffer", flag(tuning.buffers > 1)},
                                {"enable_weights_double_buffer", flag(tuning.buffers > 1)},
                                {"enable_kernel_stride_folding", flag(false)}});
    return {keyword("conv_config", site_.configs.named("CONV", config)), site_.compute("compute_config")};
  }

  // Left to itself, TTNN reshapes an image in DRAM and cuts it into as few slices as fit L1. It is left to, unless the
  // whole image is sure to fit.
  [[nodiscard]] Code slicing() const {
    const Code whole = name("ttnn.Conv2dL1FullSliceConfig", "Slices{.slice_type = Slices::SliceType::L1_FULL}");
    const auto fits = [&](const OpSpec& op) {
      return !std::holds_alternative<PaddedSlice>(op.params) &&
             l1_needed(op, site_.board) * 4 <= site_.board.l1_free() * 3;
    };
    return site_.output().sharded() || std::ranges::all_of(device_ops(site_.op, site_.board), fits)
               ? keyword(transposed_ ? "dram_slice_config" : "slice_config", whole)
               : unset();
  }

  [[nodiscard]] Code prepared(const std::string& what, const Code& tensor, DataType format, const Codes& before,
                              const Codes& between, const Codes& after) const {
    const std::string function = (transposed_ ? "prepare_conv_transpose2d_" : "prepare_conv_") + what;
    const TensorSpec& image = site_.op.inputs[0];
    return call(name("ttnn." + function,
                     (transposed_ ? "ttnn::operations::conv::conv_transpose2d::" : "ttnn::operations::conv::conv2d::") +
                         function),
                Codes{tensor, keyword("input_memory_config", site_.configs.memory(image.memory)),
                      keyword("input_layout", layout(image.layout))} +
                    before + geometry(what == "weights") + between +
                    Codes{groups(), keyword("device", both("device")), keyword("input_dtype", dtype(image.dtype)),
                          keyword("output_dtype", dtype(site_.output().dtype))} +
                    configs(format) + Codes{slicing()} + after);
  }

 private:
  const Site& site_;
  const Conv2d& params_;
  bool transposed_;
};

Code convolve(const Site& site) {
  const Convolution conv(site);
  const Code made =
      call(site.function(),
           Codes{keyword("input_tensor", site.inputs[0]), keyword("weight_tensor", site.inputs[1]),
                 keyword("device", both("device"))} +
               conv.geometry(true) +
               Codes{conv.groups(), site.format(),
                     site.input_if("bias_tensor", site.inputs.size() > 2 ? std::optional(2) : std::nullopt)} +
               conv.configs(site.op.inputs[1].dtype) + Codes{site.memory(), conv.slicing()});
  return {made.python, "std::get<ttnn::Tensor>(" + made.cpp + ")"};
}

Code pool(const Pool2d& params, const Site& site) {
  const auto& [batch, down, across] = params.window;
  const Shape& overhang = site.details.overhang;
  const bool rounds_up = overhang[0] + overhang[1] > 0;
  const Code ceil_mode = keyword("ceil_mode", flag(rounds_up));
  const TensorSpec& output = site.output();
  const bool takes_scheme = output.sharded() && !site.op.inputs[0].sharded();
  const Code made =
      call(name(site.ttnn_op, "ttnn::operations::pool::" + site.ttnn_op.substr(site.ttnn_op.find('.') + 1)),
           Codes{site.inputs[0], keyword("batch_size", integer(batch)), keyword("input_h", integer(down.input)),
                 keyword("input_w", integer(across.input)), keyword("channels", integer(output.dim(-1))),
                 pair_of("kernel_size", down.kernel, across.kernel), pair_of("stride", down.stride, across.stride),
                 padding_of(down.pad_before, down.pad_after - overhang[0], across.pad_before,
                            across.pad_after - overhang[1])} +
               (params.average ? Codes{ceil_mode, keyword("count_include_pad", flag(params.count_include_pad)), unset()}
                               : Codes{pair_of("dilation", down.dilation, across.dilation), ceil_mode}) +
               Codes{site.memory(), unset(),
                     takes_scheme ? keyword("applied_shard_scheme", sharding(output.memory.layout)) : unset(),
                     only_cpp(params.average ? "std::nullopt, false, true" : "false, true, false"), site.format(),
                     keyword("output_layout", layout(output.layout)), keyword("config_tensor_in_dram", flag(true))});
  return {made.python, made.cpp + (params.average ? "" : "[0]")};
}

}  // namespace

Code spell_window(const Site& site) {
  if (const auto* params = std::get_if<Pool2d>(&site.op.params)) return pool(*params, site);
  const auto* params = std::get_if<Upsample>(&site.op.params);
  if (params == nullptr) return convolve(site);
  return call(name(site.ttnn_op, "ttnn::operations::upsample::upsample"),
              {site.inputs[0], integers(std::array{params->scale_h, params->scale_w}, "std::array<int, 2>"),
               keyword("mode", quoted(params->bilinear ? "bilinear" : "nearest")), site.memory()});
}

Code prepare_weights(const Site& conv, const PrepareConvWeights& how, const Code& host_weights) {
  return Convolution(conv).prepared("weights", keyword("weight_tensor", host_weights), conv.op.inputs[1].dtype,
                                    {keyword("weights_format", quoted(how.transposed ? "IOHW" : "OIHW"))},
                                    {keyword("has_bias", flag(conv.inputs.size() > 2))},
                                    {how.transposed ? keyword("mirror_kernel", flag(how.mirrored)) : Code()});
}

Code prepare_bias(const Site& conv, const Code& host_bias) {
  // The convolution wants it in the format of its weights, and this call cannot make a block format.
  const DataType wanted = conv.op.inputs[1].dtype;
  const DataType format = is_block_float(wanted) ? DataType::BFloat16 : wanted;
  Code bias = Convolution(conv).prepared("bias", keyword("bias_tensor", host_bias), format, {}, {}, {});
  if (format == wanted) return bias;
  // A cast on the device would drop the padding that uneven shards need.
  const Code fetched =
      call(name("ttnn.from_device", "ttnn::operations::core::from_device"), {bias, keyword("blocking", flag(true))});
  return call(name("ttnn.to_device", "ttnn::operations::core::to_device"),
              {call(name("ttnn.typecast"), {fetched, dtype(wanted)}), both("device"), conv.configs.memory({})});
}

}  // namespace tensim::compiler::codegen
