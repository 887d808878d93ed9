// A product's shape, what TTNN refuses, and its launches.

#include <algorithm>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/program.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {
namespace {

bool shares_nothing(MatmulVariant variant) {
  return variant == MatmulVariant::MultiCore || variant == MatmulVariant::Reuse;
}

// Left to itself, TTNN fuses a bias only where it is sure that its default config will take one.
bool fuses_bias(const Matmul& params, const OpTensors& op, MatmulVariant variant) {
  const TensorSpec& a = op.input(Matmul::A);
  const TensorSpec& b = op.input(Matmul::B);
  if (shares_nothing(variant) || (b.batches() > 1 && !params.config)) return false;
  if (params.config || params.core_grid) return true;
  return op.outputs[0].in_dram() && (a.sharded() || (a.in_dram() && b.in_dram() && !b.sharded()));
}

std::vector<std::string_view> kernels_of(const Matmul& params, const DeviceOp& op) {
  if (params.gather_in0) {
    return {"bmm_large_block_zm_fused_bias_activation_gathered",
            "bmm_large_block_zm_fused_bias_activation_gathered_metal2", "reader_bmm_tile_layout_in0_ring_all_gather",
            "reader_bmm_tile_layout_in0_ring_all_gather_metal2", "reader_bmm_tile_layout_in1_ring_all_gather"};
  }
  const MatmulVariant variant = params.config->variant;
  if (variant == MatmulVariant::MultiCore) {
    return {"bmm",
            "bmm_metal2",
            "reader_bmm_8bank_output_tiles_partitioned",
            "reader_bmm_8bank_output_tiles_partitioned_metal2",
            "writer_unary_interleaved_start_id",
            "writer_unary_interleaved_start_id_metal2"};
  }
  std::vector<std::string_view> files = {"bmm_large_block_zm_fused_bias_activation",
                                         "bmm_large_block_zm_fused_bias_activation_metal2"};
  if (variant == MatmulVariant::Reuse) {
    files.insert(files.end(), {"reader_bmm_tile_layout_in0", "reader_writer_bmm_tile_layout_in1"});
  } else if (variant == MatmulVariant::DramSharded && op.input(Matmul::B).batches() > 1) {
    files.insert(files.end(), {"reader_bmm_tile_layout_in0_sender_dram_sharded_height",
                               "reader_bmm_tile_layout_in1_sender_dram_sharded_height"});
  } else if (variant == MatmulVariant::DramSharded) {
    files.insert(files.end(),
                 {"reader_bmm_tile_layout_in0_sender_dram_sharded", "reader_bmm_tile_layout_in1_sender_dram_sharded"});
  } else {
    files.insert(
        files.end(),
        {"reader_bmm_tile_layout_in0_sender_padding", "reader_bmm_tile_layout_in0_sender_padding_metal2",
         "reader_bmm_tile_layout_in0_receiver", "reader_bmm_tile_layout_in0_receiver_metal2",
         "reader_bmm_tile_layout_in0_sender_receiver_padding_block_sharded",
         "reader_bmm_tile_layout_in0_sender_receiver_padding_block_sharded_metal2",
         "reader_bmm_tile_layout_in1_sender_writer_padding", "reader_bmm_tile_layout_in1_sender_writer_padding_metal2",
         "reader_bmm_tile_layout_in1_receiver_writer_padding",
         "reader_bmm_tile_layout_in1_receiver_writer_padding_metal2"});
  }
  return files;
}

}  // namespace

Shape product_shape(ShapeRef first, ShapeRef second, bool transpose_a, bool transpose_b) {
  if (first.empty() || second.empty()) throw Error("cannot multiply scalars; use ttir.multiply");
  Shape a = copy_of(first);
  Shape b = copy_of(second);
  if (transpose_a && a.size() > 1) std::swap(a.back(), a[a.size() - 2]);
  if (transpose_b && b.size() > 1) std::swap(b.back(), b[b.size() - 2]);
  const auto batch = [](ShapeRef shape) { return shape.first(shape.size() - std::min<size_t>(shape.size(), 2)); };
  std::optional<Shape> shape = broadcast_together(batch(a), batch(b));
  if (!shape) throw Error("cannot multiply {} by {}", to_string(a), to_string(b));
  if (const int64_t height = b[batch(b).size()]; a.back() != height) {
    throw Error("cannot multiply {} by {}: the first operand's width is {}, and the second's height {}", to_string(a),
                to_string(b), a.back(), height);
  }
  if (a.size() > 1) shape->push_back(a[a.size() - 2]);
  if (b.size() > 1) shape->push_back(b.back());
  return *shape;
}

Shape shape_with_bias(ShapeRef product, ShapeRef bias) {
  const std::optional<Shape> shape = broadcast_together(product, bias);
  if (!shape) throw Error("cannot add a bias of {} to {}", to_string(bias), to_string(product));
  return *shape;
}

Refusal refusal(const Matmul& params, const Call& call) {
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled)) return "a matmul's inputs must be tilized";
  using enum UnaryFunction;
  return !params.activation || is_among(params.activation->function, {Relu, Relu6, Gelu, GeluTanh, Tanh, Sigmoid, Silu,
                                                                      Hardsigmoid, Softplus, Hardtanh, Selu})
             ? nullptr
             : "a matmul fuses only relu, relu6, gelu, tanh, sigmoid, silu, hardsigmoid, hardtanh, selu and softplus";
}

std::optional<std::string> integer_refusal(const Matmul& /*params*/, const Call& /*call*/) {
  return "a matmul takes no integers";
}

void expand(const Matmul& params, Expansion& expansion) {
  if (params.config && params.config->variant == MatmulVariant::Minimal) {
    const int64_t dst_tiles =
        ComputeEngine::dst_capacity(expansion.board(), Program::compute_mode(expansion.call().compute));
    if (params.config->out_subblock_h * params.config->out_subblock_w > dst_tiles)
      throw Error("a subblock must fit the {} tiles of Dst", dst_tiles);
    expansion.continue_as({expansion.call(), minimal_matmul_of(*params.config, params.activation)});
    return;
  }
  OpTensors tensors = expansion.call();
  for (TensorSpec& input : tensors.inputs) input = expansion.to_layout(input, Layout::Tile);
  Matmul chosen = params;
  if (!chosen.config) chosen.config = default_matmul_config(params, tensors, expansion.board());
  const MatmulVariant variant = chosen.config->variant;
  if (variant == MatmulVariant::MultiCore || variant == MatmulVariant::DramSharded) {
    const auto transpose = [&](TensorSpec& input) {
      const auto rank = static_cast<int>(input.shape.size());
      if (rank > 1) input = expansion.swap_dims(input, rank - 2, rank - 1);
    };
    if (std::exchange(chosen.transpose_a, false)) transpose(tensors.inputs[0]);
    if (std::exchange(chosen.transpose_b, false)) transpose(tensors.inputs[1]);
  }
  std::optional<TensorSpec> later_bias;
  if (tensors.has(Matmul::Bias) && !fuses_bias(params, tensors, variant)) {
    later_bias = tensors.input(Matmul::Bias);
    tensors.drop_from(Matmul::Bias);
    if (!params.config && !shares_nothing(variant))
      chosen.config = default_matmul_config(params, tensors, expansion.board());
  }
  const std::optional<Activation> later_activation =
      later_bias || shares_nothing(variant) ? std::exchange(chosen.activation, std::nullopt) : std::nullopt;

  expansion.launch(DeviceOp(tensors, chosen));
  const TensorSpec& output = expansion.output();
  if (later_bias) expansion.invoke({Binary{BinaryFunction::Add}, {output, *later_bias}, {output}});
  if (later_activation) expansion.invoke({Unary{{*later_activation}}, {output}, {output}});
}

Description describe(const Matmul& params, const DeviceOp& op) {
  if (!params.config) return {"Matmul", "", CheckedOn::Both};
  static constexpr std::array kVariants = {"no reuse", "batched", "2D", "1D in0", "1D in1", "DRAM-sharded"};
  const MatmulVariant variant = params.config->variant;
  const bool is_unmeasured = shares_nothing(variant) || params.gather_in0 || params.workers_per_bank > 1 ||
                             (variant == MatmulVariant::DramSharded && op.input(Matmul::B).batches() > 1);
  return {"Matmul", params.gather_in0 ? "ring" : kVariants.at(static_cast<size_t>(variant)),
          is_unmeasured ? CheckedOn::Neither : CheckedOn::Both, kernels_of(params, op)};
}

std::string approximation(const Matmul& params, const DeviceOp& /*op*/, const sim::Board& board) {
  std::string text = borrowed_costs(as_chain(params.activation), board);
  if (params.prefetched) add_approximation(text, "the prefetched weights are taken to be in L1 already");
  return text;
}

}  // namespace tensim::kernels
