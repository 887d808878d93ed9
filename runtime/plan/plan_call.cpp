#include "runtime/plan/plan_call.h"

#include "runtime/script/function_call.h"

namespace tensim::runtime {
namespace {

using kernels::Argument;
using kernels::MemoryConfig;
using script::TensorPtr;

enum class Simplified : uint8_t { Nothing, Configs, ConfigsAndShards };

TensorPtr seen_in(const TensorPtr& tensor, const MemoryConfig& memory) {
  if (tensor->spec.memory == memory || !tensor->on_device || tensor->is_prepared) return tensor;
  kernels::TensorSpec spec = tensor->spec;
  spec.memory = memory;
  return script::alias(*tensor, spec, tensor->view);
}

class Attempt {
 public:
  Attempt(const std::vector<TensorPtr>& tensors, kernels::Script& script, Simplified simplified)
      : tensors_(tensors), script_(script), simplified_(simplified) {}

  Argument call(const kernels::Invocation& invocation) {
    std::vector<Argument> by_place;
    std::vector<kernels::NamedArgument> by_name;
    for (const auto& [name, value] : invocation.arguments) {
      if (name.empty()) {
        by_place.push_back(actual(value));
      } else {
        const bool is_dropped = simplified_ != Simplified::Nothing && value.as<kernels::Record>() != nullptr &&
                                (name == "program_config" || name.ends_with("slice_config"));
        by_name.push_back({name, is_dropped ? Argument() : actual(value)});
      }
    }
    return kernels::bind_call(invocation.function, std::move(by_place), std::move(by_name), script_);
  }

 private:
  [[nodiscard]] MemoryConfig placed(const MemoryConfig& memory) const {
    return simplified_ == Simplified::ConfigsAndShards ? MemoryConfig{memory.buffer} : memory;
  }

  Argument actual(const Argument& value) {
    if (const auto* inner = value.as<kernels::Invocation>()) return call(*inner);
    if (const auto* memory = value.as<MemoryConfig>()) return placed(*memory);
    if (const auto* declared = value.as<kernels::TensorRef>()) {
      const TensorPtr& tensor = tensors_[static_cast<const compiler::PlanTensor&>(**declared).index];
      return kernels::TensorRef(seen_in(tensor, placed(tensor->spec.memory)));
    }
    const auto* list = value.as<kernels::List>();
    if (list == nullptr) return value;
    kernels::List items;
    for (const Argument& item : list->items) items.items.push_back(actual(item));
    return items;
  }

  const std::vector<TensorPtr>& tensors_;
  kernels::Script& script_;
  Simplified simplified_;
};

void gather_tensors(const Argument& given, std::vector<TensorPtr>& into) {
  if (const auto* tensor = given.as<kernels::TensorRef>())
    into.push_back(std::static_pointer_cast<script::Tensor>(*tensor));
  if (const auto* list = given.as<kernels::List>()) {
    for (const Argument& item : list->items) gather_tensors(item, into);
  }
}

// As on the card, a result lies where TTNN put it. Only its shape must be the plan's.
TensorPtr as_declared(const TensorPtr& result, const kernels::TensorSpec& declared) {
  if (result->is_prepared || result->spec.shape == declared.shape) return result;
  kernels::TensorSpec spec = result->spec;
  spec.shape = declared.shape;
  if (spec.volume() != result->spec.volume() && spec.padded_volume() != result->spec.padded_volume()) {
    throw Error("it gives {}, where the plan has {}", kernels::to_string(result->spec.shape),
                kernels::to_string(declared.shape));
  }
  return script::alias(*result, spec, {result->view.contents, spec.shape, spec.shape});
}

}  // namespace

std::vector<TensorPtr> make_call(const compiler::VendorPlan& plan, const compiler::PlanOp& op,
                                 const std::vector<TensorPtr>& tensors, script::Device& device, bool may_simplify) {
  std::string refusal;
  for (const Simplified simplified : {Simplified::Nothing, Simplified::Configs, Simplified::ConfigsAndShards}) {
    const bool keeps_shards = simplified != Simplified::ConfigsAndShards;
    script::FunctionCall script({op.name, op.source, op.approximation, /*computes_values=*/false}, &device);
    if (simplified != Simplified::Nothing) {
      script.approximate(fmt::format("it is timed with TTNN's own config{}, since as written it is refused: {}",
                                     keeps_shards ? "" : " and interleaved tensors", refusal));
    }
    device.recording().signpost();
    try {
      std::vector<TensorPtr> results;
      gather_tensors(Attempt(tensors, script, simplified).call(op.invocation), results);
      if (results.size() < op.results.size()) throw Error("it has too many results");
      // What else TTNN returns, as moe_compute does, comes first.
      results.erase(results.begin(), results.end() - std::ssize(op.results));
      for (size_t index = 0; index < results.size(); ++index) {
        const kernels::TensorSpec& declared = plan.tensors[op.results[index]]->spec;
        results[index] =
            as_declared(keeps_shards ? results[index] : seen_in(results[index], declared.memory), declared);
      }
      return results;
    } catch (const script::OutOfMemory&) {
      throw;
    } catch (const Error& error) {
      if (!may_simplify) throw;
      if (refusal.empty()) refusal = error.what();
    }
  }
  throw Error("{}", refusal);
}

}  // namespace tensim::runtime
