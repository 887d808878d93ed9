// ttnn.fold.

#include "kernels/conv/fold/folding.h"
#include "kernels/core/composition.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

Argument bind_fold(const Arguments& given, Script& script) {
  const TensorRef image = given.input();
  const Fold params{given["stride_h"].positive(), given["stride_w"].positive()};
  const Call call = call_on(params, {image}, {image->spec});
  if (const std::optional<std::string> rule = broken_operand_rule(call)) throw Error("{}", *rule);
  Expansion trial(call, script.board());
  return script.run(params, {image}, launch_fold(trial, image->spec, patches_of(params, image->spec)));
}

}  // namespace

std::vector<Signature> signatures(const Fold& /*op*/) {
  return {
      {"fold", "", {positional("input").of(Fold::Image), positional("stride_h"), positional("stride_w")}, bind_fold}};
}

Invocation invocation(const Fold& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
