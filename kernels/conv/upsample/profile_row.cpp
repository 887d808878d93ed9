// Rows of upsampling.

#include <cmath>

#include "kernels/conv/upsample/op.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_upsample(Row& row) {
  row.keep_inputs(1);
  const auto scale = [&](std::string_view name) {
    const double factor = row[name].number().value_or(0);
    if (factor < 1 || factor > static_cast<double>(row.output().volume()))
      throw Error("the attribute {} is missing or out of range", name);
    if (factor != std::round(factor)) row.approximation = "a fractional scale is rounded";
    return std::llround(factor);
  };
  const Upsample upsample{scale("scale_factor_h"), scale("scale_factor_w"), row["mode"].contains("bilinear")};

  // The bilinear form reads a halo's output, which is flat and has extra rows.
  const TensorSpec& output = row.output();
  const Shape image{output.dim(0), ceil_div(output.dim(1), upsample.scale_h), ceil_div(output.dim(2), upsample.scale_w),
                    output.dim(3)};
  if (TensorSpec& input = row.input(); input.shape != image) {
    input.shape = image;
    input.padded_to.clear();
    if (input.memory.shard) input.memory.shard = shard_like(input, *input.memory.shard);
  }
  row.op.params = upsample;
}

}  // namespace

std::vector<RowReader> row_readers(const Upsample& /*op*/) { return {{{"Upsample"}, read_upsample}}; }

}  // namespace tensim::runtime
