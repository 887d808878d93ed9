// ttnn.upsample.

#include <cmath>

#include "kernels/conv/upsample/op.h"
#include "kernels/core/expansion.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_upsample(const Arguments& given, Script& script) {
  const Given factor = given["scale_factor"];
  Shape scale;
  for (const Given& each : factor.value().as<List>() != nullptr ? factor.items() : std::vector{factor}) {
    require(each.number() == std::trunc(each.number()) && std::abs(each.number()) <= kLongestDimension,
            "only whole scale factors are modelled");
    scale.push_back(static_cast<int64_t>(each.number()));
  }
  const std::string& mode = given["mode"].text();
  const Shape shape = upsampled_shape(given.input()->spec.shape, scale, mode);
  const Upsample params{scale.front(), scale.back(), mode == "bilinear"};
  const TensorSpec& image = given.input()->spec;
  TensorSpec output = with_layout(with_shape(image, shape), Layout::RowMajor);
  const std::optional<MemoryConfig> memory = given.memory();
  const bool is_complete = memory && (memory->shard || memory->layout == MemoryLayout::Interleaved);
  output.memory = is_complete ? *memory : upsampled_memory(params, image, script.board());
  return script.run(params, given.operands(), output);
}

}  // namespace

std::vector<Signature> signatures(const Upsample& /*op*/) {
  return {{"upsample",
           "pool/upsample/upsample.hpp",
           {positional("input_tensor").of(Upsample::Image), positional("scale_factor"),
            keyword("mode", std::string("nearest")), memory_config(), compute_config().in_python()},
           bind_upsample,
           {"ttnn.upsample", "ttnn::operations::upsample::upsample"}}};
}

Invocation invocation(const Upsample& params, const Site& site) {
  return site.with({{"scale_factor", integer_list(std::array{params.scale_h, params.scale_w}, "std::array<int, 2>")},
                    {"mode", std::string(params.bilinear ? "bilinear" : "nearest")}});
}

}  // namespace tensim::kernels
