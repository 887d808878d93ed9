#include "runtime/values/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/interrupts.h"

namespace tensim::runtime {
namespace {

using compiler::Executable;
using compiler::Instruction;
using compiler::TensorId;
using compiler::TensorRole;
using kernels::HostArray;
using kernels::MeshValues;
using kernels::Values;
using Shared = std::shared_ptr<const MeshValues>;

// The resident tensors of every Evaluator, by a hash of the parameters and ops that made them.
class SharedTensors {
 public:
  Shared find(uint64_t key) {
    const std::scoped_lock lock(mutex_);
    const auto entry = tensors_.find(key);
    return entry == tensors_.end() ? nullptr : entry->second.lock();
  }

  void add(uint64_t key, const Shared& values) {
    const std::scoped_lock lock(mutex_);
    tensors_[key] = values;
  }

  void forget_freed() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(tensors_, [](const auto& entry) { return entry.second.expired(); });
  }

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::weak_ptr<const MeshValues>> tensors_;
};

SharedTensors& shared_tensors() {
  static SharedTensors tensors;
  return tensors;
}

// Set for the tensors that are the same in every iteration.
std::vector<std::optional<uint64_t>> content_keys(const Executable& executable, std::span<const HostArray> arguments,
                                                  bool exact) {
  std::vector<std::optional<uint64_t>> keys(executable.tensors.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    const compiler::Tensor& tensor = executable.tensors[executable.arguments[index]];
    if (tensor.role != TensorRole::Parameter && tensor.role != TensorRole::Constant) continue;
    keys[executable.arguments[index]] =
        boost::hash_value(std::tuple(fingerprint(arguments[index]), tensor.spec, exact, executable.mesh,
                                     executable.declared_arguments[index].sharding));
  }
  for (const Instruction& instruction : executable.instructions) {
    if (!instruction.evaluated_once) continue;
    size_t seed =
        boost::hash_value(std::tuple(fingerprint(instruction.computation), exact, executable.had_wide_integers));
    for (const TensorId id : instruction.inputs) boost::hash_combine(seed, *keys[id]);
    for (const TensorId id : instruction.outputs) {
      boost::hash_combine(seed, 1);
      keys[id] = seed;
    }
  }
  return keys;
}

// The tensors that an iteration itself reads.
std::vector<bool> read_each_time(const Executable& executable) {
  std::vector<bool> read(executable.tensors.size());
  for (const TensorId id : executable.results) read[id] = true;
  for (const Instruction& instruction : executable.instructions) {
    for (const TensorId id : instruction.inputs) read[id] = read[id] || !instruction.evaluated_once;
  }
  return read;
}

// As `download`, but floats that nothing else holds need no copy.
HostArray handed_over(const Values& values, kernels::HostType type) {
  using enum kernels::HostType;
  if ((type != Float32 && type != BFloat16) || values.holds_integers() || values.is_shared())
    return download(values, type);
  const std::span<const float> words(values.words(), values.size());
  return {values.shape(), Float32, std::as_bytes(words), std::make_shared<Values>(values)};
}

}  // namespace

void check_arguments(const Executable& executable, std::span<const HostArray> arguments) {
  if (arguments.size() != executable.arguments.size()) {
    throw Error("{} takes {} tensors, and got {}", executable.name, executable.arguments.size(), arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    const compiler::Tensor& tensor = executable.tensors[executable.arguments[index]];
    const HostArray& array = arguments[index];
    const kernels::Shape& shape = executable.declared_arguments[index].shape;
    if (array.shape != shape) {
      throw Error("{} should have the shape [{}], not [{}]", tensor.name, fmt::join(shape, ", "),
                  fmt::join(array.shape, ", "));
    }
    if (is_integer(tensor.spec.dtype) && is_float(array.type)) {
      throw Error("{} should hold integers, not {}", tensor.name, to_string(array.type));
    }
  }
}

MeshValues upload_argument(const Executable& executable, size_t place, const HostArray& array, bool exact) {
  const compiler::Tensor& tensor = executable.tensors[executable.arguments[place]];
  const kernels::TensorSpec& spec = tensor.spec;
  const kernels::Sharding sharding = executable.declared_arguments[place].sharding;
  const kernels::Rounding rounding = exact ? kernels::Rounding::None : kernels::Rounding::Host;
  try {
    if (sharding == kernels::kReplicated)
      return MeshValues(upload({spec.shape, array.type, array.bytes}, spec.dtype, rounding));
    // A block format shares exponents within each chip's own rows.
    const Values plain =
        upload(array, is_integer(spec.dtype) ? spec.dtype : kernels::DataType::Float32, kernels::Rounding::None);
    return MeshValues::split(plain, executable.mesh, sharding).each([&](const Values& part) {
      return convert(part.reshaped(spec.shape), spec.dtype, rounding);
    });
  } catch (const Error& error) {
    throw Error("{} {}", tensor.name, error.what());
  }
}

Values whole(const MeshValues& parts, MeshShape mesh, const compiler::Declared& declared) {
  const kernels::Shape shape = kernels::local_shape(declared.shape, mesh, declared.sharding);
  return parts.each([&](const Values& part) { return part.reshaped(shape); }).joined(mesh, declared.sharding);
}

std::vector<MeshValues> evaluate(const Executable& executable, const Instruction& instruction,
                                 const std::vector<MeshValues>& tensors, bool exact) {
  std::vector<MeshValues> inputs;
  inputs.reserve(instruction.inputs.size());
  for (const TensorId id : instruction.inputs) inputs.push_back(tensors[id]);
  const compiler::Source& source = instruction.source;
  const auto failure = [&](std::string_view cause) {
    return Error("{}: {} ({}): {}", source.location.empty() ? executable.name : source.location, instruction.ttnn_op,
                 source.name, cause);
  };
  try {
    return evaluate(instruction.computation, inputs, {exact, executable.had_wide_integers});
  } catch (const Error& error) {
    throw failure(error.what());
  } catch (const std::bad_alloc&) {
    throw failure("the host's memory ran out. Values take 4 bytes for each element, and timing takes none");
  }
}

std::vector<std::vector<TensorId>> last_uses(const Executable& executable) {
  std::vector<bool> used_later(executable.tensors.size());
  for (const TensorId id : executable.results) used_later[id] = true;
  std::vector<std::vector<TensorId>> freed(executable.instructions.size());
  for (size_t index = freed.size(); index-- > 0;) {
    for (const auto* ids : {&executable.instructions[index].outputs, &executable.instructions[index].inputs}) {
      for (const TensorId id : *ids) {
        if (!used_later[id]) freed[index].push_back(id);
        used_later[id] = true;
      }
    }
  }
  return freed;
}

std::vector<HostArray> Evaluator::run(std::span<const HostArray> arguments, bool exact) {
  const Executable& executable = *executable_;
  check_arguments(executable, arguments);
  const std::vector<std::optional<uint64_t>> keys = content_keys(executable, arguments, exact);
  const std::vector<bool> kept = read_each_time(executable);

  std::vector<MeshValues> tensors(executable.tensors.size());
  std::vector<Shared> resident;
  std::vector<bool> missing = kept;
  for (TensorId id = 0; id < tensors.size(); ++id) {
    if (Shared found = kept[id] && keys[id] ? shared_tensors().find(*keys[id]) : nullptr) {
      tensors[id] = *found;
      resident.push_back(std::move(found));
      missing[id] = false;
    }
  }
  // Weights that have changed are freed before the new ones are made.
  resident_ = std::move(resident);
  shared_tensors().forget_freed();
  std::vector<bool> runs(executable.instructions.size());
  for (size_t index = runs.size(); index-- > 0;) {
    const Instruction& instruction = executable.instructions[index];
    runs[index] = !instruction.evaluated_once ||
                  std::ranges::any_of(instruction.outputs, [&](TensorId id) { return missing[id]; });
    for (const TensorId id : instruction.inputs) missing[id] = missing[id] || (runs[index] && tensors[id].empty());
  }

  const auto store = [&](TensorId id, MeshValues values) {
    if (kept[id] && keys[id])
      shared_tensors().add(*keys[id], resident_.emplace_back(std::make_shared<MeshValues>(values)));
    tensors[id] = std::move(values);
  };
  // An argument is converted when it is first read, so that raw weights are never all in memory at once.
  const auto fetch = [&](TensorId id) {
    if (!tensors[id].empty()) return;
    const auto place = std::ranges::lower_bound(executable.arguments, id) - executable.arguments.begin();
    store(id, upload_argument(executable, place, arguments[place], exact));
  };
  const std::vector<std::vector<TensorId>> freed = last_uses(executable);
  for (size_t index = 0; index < runs.size(); ++index) {
    const Instruction& instruction = executable.instructions[index];
    stop_if_interrupted();
    if (runs[index]) {
      std::ranges::for_each(instruction.inputs, fetch);
      std::vector<MeshValues> outputs = evaluate(executable, instruction, tensors, exact);
      for (size_t place = 0; place < outputs.size(); ++place)
        store(instruction.outputs[place], std::move(outputs[place]));
    }
    for (const TensorId id : freed[index]) tensors[id] = {};
  }

  std::vector<Values> joined;
  for (size_t index = 0; index < executable.results.size(); ++index) {
    fetch(executable.results[index]);
    joined.push_back(whole(tensors[executable.results[index]], executable.mesh, executable.declared_results[index]));
  }
  tensors.clear();
  std::vector<HostArray> results;
  results.reserve(joined.size());
  for (size_t index = 0; index < joined.size(); ++index)
    results.push_back(handed_over(std::exchange(joined[index], {}), executable.declared_results[index].type));
  return results;
}

}  // namespace tensim::runtime
