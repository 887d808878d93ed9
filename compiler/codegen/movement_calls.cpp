// The ops that move, rearrange or look up elements.
#include "base/error.h"
#include "compiler/codegen/calls.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

Code spell(const Reshape& /*params*/, const Site& site) {
  return call(site.function(), {site.inputs[0], shape(site.output().shape), site.memory()});
}

Code spell(const Permute& params, const Site& site) {
  const Shape order(params.order.begin(), params.order.end());
  return call(site.function(), {site.inputs[0], integers(order, "ttsl::SmallVector<int64_t>"), site.memory()});
}

Code spell(const Concat& params, const Site& site) {
  return call(site.function(), {list(site.inputs), keyword("dim", integer(params.dim)), site.memory()});
}

Code spell(const Repeat& /*params*/, const Site& site) {
  Shape times = site.output().shape;
  for (int dim = 1; dim <= std::ssize(times); ++dim) times.end()[-dim] /= site.op.inputs[0].dim(-dim);
  return call(site.function(), {site.inputs[0], integers(times, "ttsl::SmallVector<uint32_t>"), site.memory()});
}

Code spell(const Pad& params, const Site& site) {
  std::vector<Code> pairs;
  for (size_t dim = 0; dim < params.before.size(); ++dim) {
    const int64_t added = site.output().shape[dim] - site.op.inputs[0].shape[dim];
    pairs.push_back(integers(std::array{params.before[dim], added - params.before[dim]}));
  }
  return call(site.function(), {site.inputs[0], list(pairs, "ttsl::SmallVector<std::array<uint32_t, 2>>"),
                                real(params.value), only_cpp("true"), site.memory()});
}

Code spell(const Slice& params, const Site& site) {
  const auto sizes = [](const Shape& values) { return integers(values, "Sizes"); };
  Shape spans = site.output().shape;
  for (size_t dim = 0; dim < spans.size(); ++dim) spans[dim] = (spans[dim] - 1) * params.steps[dim] + 1;
  if (site.inputs.size() > 1)
    return call(both("slice_at"), {site.inputs[0], site.inputs[1], sizes(spans), sizes(params.steps), site.memory()});
  for (size_t dim = 0; dim < spans.size(); ++dim) spans[dim] += params.begins[dim];
  return call(name("ttnn.slice", "ttnn::slice<int>"),
              {site.inputs[0], sizes(params.begins), sizes(spans), sizes(params.steps), site.memory()});
}

Code spell(const ToMemory& /*params*/, const Site& site) {
  return call(site.function(), {site.inputs[0], site.configs.memory(site.output().memory)});
}

Code spell(const Embedding& /*params*/, const Site& site) {
  return call(site.function(),
              {site.inputs[0], site.inputs[1], unset(), keyword("layout", layout(site.output().layout)),
               only_cpp("ttnn::prim::EmbeddingsType::GENERIC"), site.format(), site.memory()});
}

Code spell(const Gather& params, const Site& site) {
  return call(site.function(), {site.inputs[0], integer(params.dim), site.inputs[1], only_cpp("false"), site.memory()});
}

Code spell(const Scatter& params, const Site& site) {
  const std::optional<ReduceFunction> combine = site.details.combine;
  if (combine == ReduceFunction::Max || combine == ReduceFunction::Min)
    throw Error("TTNN's scatter can add or multiply, and has no maximum or minimum");
  return call(site.function(),
              {site.inputs[0], integer(params.dim), site.inputs[1], site.inputs[2], site.memory(),
               combine ? keyword("reduce", quoted(combine == ReduceFunction::Sum ? "add" : "multiply")) : unset()});
}

template <typename Params>
Code spell(const Params& /*params*/, const Site& site) {
  return call(site.function(), {site.inputs[0], layout(site.output().layout), unset(), site.memory()});
}

}  // namespace

Code spell_movement(const Site& site) {
  return std::visit([&](const auto& params) { return spell(params, site); }, site.op.params);
}

}  // namespace tensim::compiler::codegen
