// ttnn.fill_implicit_tile_padding.

#include "kernels/core/composition.h"
#include "kernels/shape/fill_pad/op.h"

namespace tensim::kernels {
namespace {

Argument bind_fill_padding(const Arguments& given, Script& script) {
  if (given["fill_value"].number() != 0)
    script.approximate("the padding's value is not kept, and a view of it has zeros");
  return script.run_all(FillPad(), {given.input()}, {})[0];
}

}  // namespace

std::vector<Signature> signatures(const FillPad& /*op*/) {
  return {{"fill_implicit_tile_padding",
           "",
           {positional("input_tensor").of(FillPad::Input), positional("fill_value"), memory_config()},
           bind_fill_padding}};
}

Invocation invocation(const FillPad& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
