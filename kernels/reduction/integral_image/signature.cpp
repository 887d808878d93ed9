// ttnn.experimental.intimg.

#include "kernels/core/composition.h"
#include "kernels/reduction/integral_image/op.h"

namespace tensim::kernels {
namespace {

Argument bind_integral_image(const Arguments& given, Script& script) {
  return script.run(IntegralImage(), {given.input()}, like(given.input()));
}

}  // namespace

std::vector<Signature> signatures(const IntegralImage& /*op*/) {
  return {{"experimental.intimg", "", {positional("input_tensor").of(IntegralImage::Input)}, bind_integral_image}};
}

Invocation invocation(const IntegralImage& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
