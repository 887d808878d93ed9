// The shapes and formats that an embedding takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/indexing/embedding/op.h"

namespace tensim::kernels {

Shape looked_up_shape(ShapeRef indices, ShapeRef table) {
  if (table.size() < 2 || volume(table.first(table.size() - 2)) != 1)
    throw Error("needs a matrix as its table, but it is {}", to_string(table));
  Shape shape = copy_of(indices);
  shape.push_back(table.back());
  return shape;
}

Refusal refusal(const Embedding& /*params*/, const Call& call) {
  const TensorSpec& indices = call.input(Embedding::Indices);
  if (!is_among(indices.dtype, {DataType::UInt32, DataType::BFloat16})) return "the indices must be uint32 or bfloat16";
  if (indices.shape.size() > 2 && indices.volume() != indices.dim(0) * indices.dim(-1))
    return "the indices must be a batch of rows";
  return call.input(Embedding::Table).dtype != DataType::BFloat16 ? "the table must be bfloat16" : nullptr;
}

void expand(const Embedding& params, Expansion& expansion) {
  const TensorSpec table = expansion.to_layout(expansion.input(Embedding::Table), Layout::RowMajor);
  const TensorSpec& output = expansion.output();
  const bool fused =
      !expansion.input(Embedding::Indices).tiled() && output.tiled() && output.padded_volume() == output.volume();
  expansion.deliver(expansion.launch(params, {expansion.input(Embedding::Indices), table},
                                     fused ? output : with_layout(output, Layout::RowMajor)));
}

Description describe(const Embedding& /*params*/, const DeviceOp& op) {
  if (op.outputs[0].tiled()) {
    return {"Embeddings",
            "",
            CheckedOn::Blackhole,
            {"embeddings_tilize", "tilize", "tilize_chunked", "writer_unary_interleaved_start_id"}};
  }
  return {"Embeddings",
          "",
          CheckedOn::Both,
          {"embeddings", "embedding_ind_tilized", "embeddings_rm_writer_chunked",
           "writer_unary_stick_layout_interleaved_start_id"}};
}

std::string approximation(const Embedding& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
