// ttnn.untilize. Generated code calls ttnn.to_layout, whose signature is with Tilize.

#include "kernels/core/script.h"
#include "kernels/layout/to_layout.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {
namespace {

Argument bind_untilize(const Arguments& given, Script& script) {
  return bind_layout(Layout::RowMajor, given, script, {.kernels = UntilizeKernels::Generated});
}

}  // namespace

std::vector<Signature> signatures(const Untilize& /*op*/) {
  return {{"untilize", "", {positional("input_tensor").of(Untilize::Input), memory_config()}, bind_untilize}};
}

Invocation invocation(const Untilize& /*params*/, const Site& site) { return layout_invocation(site); }

}  // namespace tensim::kernels
