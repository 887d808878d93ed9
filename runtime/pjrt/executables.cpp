// Compiling and executing. An execution computes values; its time is simulated only when someone asks.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/compiled_program.h"
#include "runtime/pjrt/compile_options.h"
#include "runtime/pjrt/plugin.h"
#include "runtime/pjrt/queue.h"
#include "runtime/pjrt/shards.h"
#include "sim/error.h"

namespace tensim::runtime::pjrt {
namespace {

using kernels::HostArray;

struct Compiled {
  explicit Compiled(const Translation& given)
      : options(given.options),
        simulations(given.board, options.parallelism),
        program(compiler::import_stablehlo(given.name, given.text), simulations, options) {
    for (const compiler::HostValue& result : program.program().results) {
      types.push_back(buffer_type(result.declared.type));
      const kernels::Shape shape = shards(result).shape();
      sizes.insert(sizes.end(), shape.begin(), shape.end());
      ranks.push_back(shape.size());
      give(kMemoryKind, kinds.emplace_back(), kind_sizes.emplace_back());
    }
  }

  [[nodiscard]] Shards shards(const compiler::HostValue& value) const { return {value, program.program().mesh}; }

  RunOptions options;
  Simulations simulations;
  CompiledProgram program;
  std::vector<PJRT_Device*> devices;
  std::string text;   // Only for the clients that need something back.
  std::mutex timing;  // For the next two, and the simulations.
  Course timed_course;
  std::shared_ptr<Profile> profile;
  // Its results, as PJRT lists them.
  std::vector<PJRT_Buffer_Type> types;
  std::vector<int64_t> sizes;
  std::vector<size_t> ranks;
  std::vector<const char*> kinds;
  std::vector<size_t> kind_sizes;
};

struct Shared {
  std::function<Translation(const Submission&)> reader;
  std::atomic<bool> stopping;
  std::mutex mutex;  // For the rest.
  std::shared_ptr<Compiled> last;
  Course last_course;
  uint64_t executions = 0;  // That have been queued. One is the last only if no later call has come from elsewhere.
  uint64_t forgotten = 0;
};

Shared& shared() {
  static auto* const state = new Shared;
  return *state;
}

}  // namespace
}  // namespace tensim::runtime::pjrt

struct PJRT_Executable {
  std::shared_ptr<tensim::runtime::pjrt::Compiled> compiled;
};

struct PJRT_LoadedExecutable : PJRT_Executable {
  std::atomic<bool> deleted;
};

namespace tensim::runtime::pjrt {
namespace {

void compile(PJRT_Client_Compile_Args& args) {
  if (!shared().reader) throw Error("this plugin is loaded by the tensim package, which reads its programs");
  const PJRT_Program& program = *args.program;
  const Translation given = shared().reader({{program.code, program.code_size},
                                             {program.format, program.format_size},
                                             options_in({args.compile_options, args.compile_options_size})});
  const std::vector<int64_t> devices = devices_in({args.compile_options, args.compile_options_size});
  if (devices.size() > 1 && given.text.find("mhlo.sharding") != std::string::npos)
    throw Error("{} has GSPMD shardings, and only Shardy's are read. Leave jax_use_shardy_partitioner on", given.name);
  const auto compiled = std::make_shared<Compiled>(given);
  const MeshShape mesh = compiled->program.program().mesh;
  if (mesh.chips() > 1 && mesh.chips() != std::ssize(devices))
    throw Error("{} has a mesh of {}, and is compiled for {} devices", given.name, to_string(mesh), devices.size());
  for (const int64_t number : devices) compiled->devices.push_back(device_numbered(number));
  if (devices.size() > 1) compiled->text = signature_module(compiled->program.program());
  if (std::string_view(program.format, program.format_size) == "hlo") compiled->text = given.text;
  args.executable = new PJRT_LoadedExecutable{{compiled}};
}

PJRT_Error* give_program(const Compiled& compiled, PJRT_Program& program) {
  if (compiled.text.empty()) return new PJRT_Error{PJRT_Error_Code_UNIMPLEMENTED, "the program is not kept"};
  give("mlir", program.format, program.format_size);
  if (program.code != nullptr) compiled.text.copy(program.code, program.code_size);
  program.code_size = compiled.text.size();
  return nullptr;
}

// Values come back with bfloat16 widened.
void store(const HostArray& array, kernels::HostType type, std::vector<std::byte>& bytes) {
  if (type == array.type) {
    bytes.assign(array.bytes.begin(), array.bytes.end());
    return;
  }
  bytes.resize(array.bytes.size() / 2);
  for (size_t place = 0; place < bytes.size(); place += 2) std::memcpy(&bytes[place], &array.bytes[2 * place + 2], 2);
}

struct Execution {
  std::shared_ptr<Compiled> compiled;
  uint64_t number = 0;
  std::vector<std::vector<PJRT_Buffer::Held>> inputs;  // For each value, by device.
  std::vector<std::vector<PJRT_Buffer::Held>> outputs;
  std::shared_ptr<Completion> done = std::make_shared<Completion>();

  Completion::Outcome compute() const {  // NOLINT(modernize-use-nodiscard)
    const compiler::HostProgram& program = compiled->program.program();
    std::vector<HostArray> arguments;
    for (size_t index = 0; index < inputs.size(); ++index) {
      for (const PJRT_Buffer::Held& part : inputs[index]) {
        if (const Completion::Outcome& earlier = part->ready->wait()) return earlier;
      }
      const compiler::Declared& declared = program.arguments[index].declared;
      const Shards shards = compiled->shards(program.arguments[index]);
      const auto whole =
          shards.is_split() ? std::make_shared<Storage>(nullptr, shards.join(inputs[index])) : inputs[index][0];
      arguments.push_back({declared.shape, declared.type, whole->bytes, whole});
    }
    Course course;
    const std::vector<HostArray> results = compiled->program.run(arguments, course, shared().stopping);
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Shards shards = compiled->shards(program.results[index]);
      std::vector<std::byte> whole;
      store(results[index], program.results[index].declared.type, shards.is_split() ? whole : outputs[index][0]->bytes);
      if (shards.is_split()) shards.split(whole, outputs[index]);
    }
    const std::scoped_lock lock(shared().mutex);
    if (number > shared().forgotten)
      std::tie(shared().last, shared().last_course) = std::pair(compiled, std::move(course));
    return std::nullopt;
  }

  void operator()() const {
    Completion::Outcome outcome;
    try {
      outcome = compute();
    } catch (const std::exception& error) {
      outcome = {.message = error.what()};
    }
    done->finish(outcome);
  }
};

void take_arguments(const PJRT_LoadedExecutable_Execute_Args& args, Execution& execution) {
  const compiler::HostProgram& program = execution.compiled->program.program();
  const std::span lists(args.argument_lists, args.num_devices);
  for (size_t index = 0; index < args.num_args; ++index) {
    const compiler::HostValue& argument = program.arguments[index];
    const Shards shards = execution.compiled->shards(argument);
    std::vector<PJRT_Buffer::Held>& parts = execution.inputs.emplace_back();
    for (PJRT_Buffer* const* buffers : lists) {
      if (buffers[index]->shape != shards.shape() || buffers[index]->type != buffer_type(argument.declared.type))
        throw Error("{} of {} has another shape or type than it was compiled for", argument.name, program.name);
      parts.push_back(buffers[index]->held());
    }
  }
  const std::span kept(args.options->non_donatable_input_indices, args.options->num_non_donatable_input_indices);
  for (size_t index = 0; index < args.num_args; ++index) {
    if (!program.arguments[index].donated || std::ranges::count(kept, index) > 0) continue;
    for (PJRT_Buffer* const* buffers : lists) buffers[index]->storage.store(nullptr);
  }
}

void execute(PJRT_LoadedExecutable_Execute_Args& args) {
  Execution execution{args.executable->compiled};
  const Compiled& compiled = *execution.compiled;
  const compiler::HostProgram& program = compiled.program.program();
  if (args.executable->deleted) throw Error("{} has been deleted", program.name);
  if (args.num_devices != compiled.devices.size() || args.num_args != program.arguments.size())
    throw Error("{} takes {} buffers on each of {} devices", program.name, program.arguments.size(),
                compiled.devices.size());
  take_arguments(args, execution);
  for (size_t index = 0; index < program.results.size(); ++index) {
    const Shards shards = compiled.shards(program.results[index]);
    std::vector<PJRT_Buffer::Held>& parts = execution.outputs.emplace_back();
    for (size_t place = 0; place < args.num_devices; ++place) {
      parts.push_back(place == 0 || shards.is_split() ? std::make_shared<Storage>(execution.done) : parts[0]);
      PJRT_Device* const device = args.execute_device != nullptr ? args.execute_device : compiled.devices[place];
      args.output_lists[place][index] = new PJRT_Buffer{compiled.types[index], shards.shape(), parts.back(), device};
    }
  }
  for (size_t place = 0; place < args.num_devices && args.device_complete_events != nullptr; ++place)
    args.device_complete_events[place] = new PJRT_Event{execution.done};
  {
    const std::scoped_lock lock(shared().mutex);
    execution.number = ++shared().executions;
  }
  Queue::of_device().add(std::move(execution));
}

}  // namespace

void define_executables(PJRT_Api& api) {
  define(api.PJRT_Client_Compile, [](auto& args) { compile(args); });
  define(api.PJRT_LoadedExecutable_Execute, [](auto& args) { execute(args); });
  define(api.PJRT_LoadedExecutable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_LoadedExecutable_Delete, [](auto& args) { args.executable->deleted = true; });
  define(api.PJRT_LoadedExecutable_IsDeleted, [](auto& args) { args.is_deleted = args.executable->deleted; });
  define(api.PJRT_LoadedExecutable_GetExecutable,
         [](auto& args) { args.executable = new PJRT_Executable{args.loaded_executable->compiled}; });
  define(api.PJRT_LoadedExecutable_AddressableDevices, [](auto& args) {
    const std::vector<PJRT_Device*>& devices = args.executable->compiled->devices;
    std::tie(args.addressable_devices, args.num_addressable_devices) = std::pair(devices.data(), devices.size());
  });
  define(api.PJRT_Executable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_Executable_Name, [](auto& args) {
    give(args.executable->compiled->program.program().name, args.executable_name, args.executable_name_size);
  });
  define(api.PJRT_Executable_OptimizedProgram,
         [](auto& args) { return give_program(*args.executable->compiled, *args.program); });
  define(api.PJRT_Executable_NumReplicas, [](auto& args) { args.num_replicas = 1; });
  define(api.PJRT_Executable_NumPartitions,
         [](auto& args) { args.num_partitions = args.executable->compiled->devices.size(); });
  define(api.PJRT_Executable_NumOutputs,
         [](auto& args) { args.num_outputs = args.executable->compiled->types.size(); });
  define(api.PJRT_Executable_SizeOfGeneratedCodeInBytes, [](auto& args) { args.size_in_bytes = 0; });
  define(api.PJRT_Executable_OutputElementTypes, [](auto& args) {
    Compiled& compiled = *args.executable->compiled;
    std::tie(args.output_types, args.num_output_types) = std::pair(compiled.types.data(), compiled.types.size());
  });
  define(api.PJRT_Executable_OutputDimensions, [](auto& args) {
    const Compiled& compiled = *args.executable->compiled;
    std::tie(args.num_outputs, args.dims, args.dim_sizes) =
        std::tuple(compiled.ranks.size(), compiled.sizes.data(), compiled.ranks.data());
  });
  define(api.PJRT_Executable_OutputMemoryKinds, [](auto& args) {
    const Compiled& compiled = *args.executable->compiled;
    std::tie(args.num_outputs, args.memory_kinds, args.memory_kind_sizes) =
        std::tuple(compiled.kinds.size(), compiled.kinds.data(), compiled.kind_sizes.data());
  });
}

void set_reader(std::function<Translation(const Submission&)> reader) { shared().reader = std::move(reader); }

std::shared_ptr<Profile> last_profile() {
  Queue::of_device().drain();
  std::unique_lock lock(shared().mutex);
  const std::shared_ptr<Compiled> last = shared().last;
  Course course = shared().last_course;
  lock.unlock();
  if (!last) return nullptr;
  const std::scoped_lock timing(last->timing);
  if (!last->profile || course != last->timed_course) {
    last->profile = std::make_shared<Profile>(run(last->program.along(&course), last->simulations, last->options));
    last->timed_course = std::move(course);
  }
  return last->profile;
}

void forget_last_profile() {
  const std::scoped_lock lock(shared().mutex);
  shared().last.reset();
  shared().forgotten = shared().executions;
}

void shut_down() {
  shared().stopping = true;
  Queue::of_device().drain();
}

}  // namespace tensim::runtime::pjrt
