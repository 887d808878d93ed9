// ttnn.plus_one.

#include "kernels/core/composition.h"
#include "kernels/eltwise/plus_one/op.h"

namespace tensim::kernels {
namespace {

Argument bind_plus_one(const Arguments& given, Script& script) {
  return script.run_all(PlusOne{given["skip_negative_entries"].flag()}, {given.input()}, {})[0];
}

}  // namespace

std::vector<Signature> signatures(const PlusOne& /*op*/) {
  return {{"plus_one",
           "",
           {positional("input_tensor").of(PlusOne::Input), positional("sub_core_grids", None()),
            positional("skip_negative_entries", false)},
           bind_plus_one}};
}

Invocation invocation(const PlusOne& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
