// ttnn.batch_norm.

#include "kernels/core/composition.h"
#include "kernels/core/ops.h"
#include "kernels/core/script.h"
#include "kernels/normalization/batch_norm/op.h"

namespace tensim::kernels {
namespace {

void follow_batch(const TensorRef& running, const TensorRef& batch, double momentum, Script& script) {
  script.approximate("the running statistics are timed as elementwise ops");
  const TensorRef step = script.call("multiply", {script.call("subtract", {batch, running}), momentum});
  stored_in(script, running, script.call("add", {running, step}));
}

// In training it uses the batch's own statistics, and moves the running ones towards them.
Argument bind_batch_norm(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  require(x->spec.shape.size() == 4, "the input must be [N, C, H, W]");
  const Shape shape = batch_norm_shape(shapes_of(given.operands()), 1);
  const bool trains = given["training"].flag();
  TensorRef mean = given.operand(BatchNorm::Mean);
  TensorRef variance = given.operand(BatchNorm::Variance);
  if (trains) {
    const auto channel_means = [&](const TensorRef& planes) {
      return script.call("mean", {script.call("mean", {planes, pair_list(2, 3), true}), 0, true});
    };
    mean = channel_means(x);
    variance = channel_means(script.call("square", {script.call("subtract", {x, mean})}));
  }
  require(mean && variance, "unless it is training, it needs running_mean and running_var");
  const ComputeConfig usual{
      .fidelity = highest_fidelity(true, script.board()), .fp32_dest_acc = true, .packer_l1_acc = true};
  const TensorRef result =
      script.run(BatchNorm{given["eps"].number()},
                 {x, mean, variance, given.operand(BatchNorm::Weight), given.operand(BatchNorm::Bias)},
                 like(x, {.shape = shape, .memory = given.memory()}), given.compute().value_or(usual));
  if (const TensorRef running = given.operand(BatchNorm::Mean); trains && running)
    follow_batch(running, mean, given["momentum"].number(), script);
  if (const TensorRef running = given.operand(BatchNorm::Variance); trains && running) {
    const auto count = static_cast<double>(shape[0] * shape[2] * shape[3]);
    follow_batch(running, script.call("multiply", {variance, count / std::max(count - 1, 1.0)}),
                 given["momentum"].number(), script);
  }
  return stored_in(script, optional_tensor(given["output"]), result);
}

}  // namespace

std::vector<Signature> signatures(const BatchNorm& /*op*/) {
  return {{"batch_norm",
           "normalization/batch_norm/batch_norm.hpp",
           {positional("input").of(BatchNorm::Input), keyword("running_mean", None()).of(BatchNorm::Mean),
            keyword("running_var", None()).of(BatchNorm::Variance), cpp_filler("false"), keyword("eps", 1e-5),
            cpp_filler("0.1F"), keyword("weight", None()).of(BatchNorm::Weight),
            keyword("bias", None()).of(BatchNorm::Bias), cpp_filler(), memory_config(), compute_config(),
            python_keyword("training", false), python_keyword("momentum", 0.1), python_keyword("output")},
           bind_batch_norm}};
}

Invocation invocation(const BatchNorm& params, const Site& site) { return site.with({{"eps", params.epsilon}}); }

}  // namespace tensim::kernels
