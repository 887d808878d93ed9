#include "kernels/core/script.h"

namespace tensim::kernels {

std::vector<TensorRef> Script::run_all(Params<CallType> params, const std::vector<TensorRef>& operands,
                                       std::vector<TensorSpec> outputs, ComputeConfig compute) {
  std::vector<TensorRef> present = operands;
  std::erase(present, nullptr);
  if (outputs.empty()) outputs = {present.at(0)->spec};
  return submit(call_on(std::move(params), operands, std::move(outputs), compute), present);
}

TensorRef Script::run_into(Params<CallType> params, const std::vector<TensorRef>& operands, const TensorRef& output) {
  std::vector<TensorRef> present = operands;
  std::erase(present, nullptr);
  submit_into(call_on(std::move(params), operands, {output->spec}), present, output);
  return output;
}

TensorRef Script::call(std::string_view function, std::vector<Argument> arguments) {
  const Argument result = bind_call(function, std::move(arguments), {}, *this);
  return Given(function, result).tensor();
}

Call call_on(Params<CallType> params, const std::vector<TensorRef>& operands, std::vector<TensorSpec> outputs,
             ComputeConfig compute) {
  Call call(std::move(params), {}, std::move(outputs), compute);
  std::vector<std::optional<TensorSpec>> specs;
  specs.reserve(operands.size());
  for (const TensorRef& operand : operands) specs.push_back(operand ? std::optional(operand->spec) : std::nullopt);
  call.set_inputs(specs);
  return call;
}

std::vector<ShapeRef> shapes_of(const std::vector<TensorRef>& operands) {
  std::vector<ShapeRef> shapes;
  for (const TensorRef& operand : operands) {
    if (operand) shapes.emplace_back(operand->spec.shape);
  }
  return shapes;
}

TensorSpec like(const TensorRef& tensor, const Changes& changes) {
  const TensorSpec& own = tensor->spec;
  const bool keeps_shards = changes.memory == MemoryConfig{own.memory.buffer, own.memory.layout};
  return {changes.shape.value_or(own.shape), changes.dtype.value_or(own.dtype), changes.layout.value_or(own.layout),
          changes.memory && !keeps_shards ? *changes.memory : own.memory};
}

TensorSpec rearranged(const TensorRef& tensor, Shape shape, std::optional<MemoryConfig> memory) {
  const TensorSpec moved = like(tensor, {.shape = shape});
  const TensorSpec& own = tensor->spec;
  if (!memory && own.sharded() && (moved.rows() != own.rows() || moved.padded_width() != own.padded_width()))
    memory = MemoryConfig();
  return like(tensor, {.shape = std::move(shape), .memory = std::move(memory)});
}

ComputeConfig compute_for(const Traits& traits, const Arguments& given, const Script& script, bool fp32_dest_acc) {
  return given.compute().value_or(
      ComputeConfig{usual_fidelity(traits, {}, fp32_dest_acc, script.board()), fp32_dest_acc});
}

}  // namespace tensim::kernels
