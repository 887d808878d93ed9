// Compiling and executing. An execution computes values; its time is simulated only when someone asks.
#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cstring>

#include "base/error.h"
#include "runtime/pjrt/calls.h"
#include "runtime/pjrt/compile_options.h"
#include "runtime/pjrt/compiled.h"
#include "runtime/pjrt/plugin.h"
#include "runtime/pjrt/queue.h"
#include "runtime/pjrt/shards.h"

namespace tensim::runtime::pjrt {
namespace {

using kernels::HostArray;

// What a client knows as an executable. Its signature stays as it was first compiled.
class Loaded {
 public:
  Loaded(Translation given, std::vector<PJRT_Device*> its_devices)
      : devices(std::move(its_devices)),
        source_(std::move(given)),
        compiled_(std::make_shared<Compiled>(source_, source_.settings(), devices.size())) {
    const compiler::HostProgram& program = compiled_->program.program();
    name = program.name;
    if (devices.size() > 1) text = signature_ = signature_module(program);
    for (const compiler::HostValue& result : program.results) {
      types.push_back(buffer_type(result.declared.type));
      const kernels::Shape shape = compiled_->shards(result).shape();
      sizes.insert(sizes.end(), shape.begin(), shape.end());
      ranks.push_back(shape.size());
      give(kMemoryKind, kinds.emplace_back(), kind_sizes.emplace_back());
    }
  }

  // With the settings as they are now. If that fails, it sets `failure` and gives the earlier one.
  std::shared_ptr<Compiled> current(Completion::Outcome& failure) {
    const std::scoped_lock lock(mutex_);
    try {
      if (auto settings = source_.settings(); settings != compiled_->settings) compile_again(std::move(settings));
    } catch (const Error& error) {
      failure = {.message = error.what()};
    }
    return compiled_;
  }

  std::string name;
  std::vector<PJRT_Device*> devices;
  std::string text;  // Only for the clients that need something back.
  // Its results, as PJRT lists them.
  std::vector<PJRT_Buffer_Type> types;
  std::vector<int64_t> sizes;
  std::vector<size_t> ranks;
  std::vector<const char*> kinds;
  std::vector<size_t> kind_sizes;

 private:
  void compile_again(std::shared_ptr<const Settings> settings) {
    auto again = std::make_shared<Compiled>(source_, std::move(settings), devices.size());
    if (devices.size() > 1 && signature_module(again->program.program()) != signature_)
      throw Error("the options or the board have changed, and {} is now sharded another way. Compile it again", name);
    compiled_ = std::move(again);
  }

  Translation source_;
  std::string signature_;
  std::mutex mutex_;
  std::shared_ptr<Compiled> compiled_;
};

struct Compiler {
  std::function<Translation(const Submission&)> reader;
  std::atomic<bool> stopping;
};

Compiler& the_compiler() {
  static auto* const state = new Compiler;
  return *state;
}

}  // namespace
}  // namespace tensim::runtime::pjrt

struct PJRT_Executable {
  std::shared_ptr<tensim::runtime::pjrt::Loaded> loaded;
};

struct PJRT_LoadedExecutable : PJRT_Executable {
  std::atomic<bool> deleted;
};

namespace tensim::runtime::pjrt {
namespace {

void compile(PJRT_Client_Compile_Args& args) {
  if (!the_compiler().reader) throw Error("this plugin is loaded by the tensim package, which reads its programs");
  const PJRT_Program& program = *args.program;
  const Translation given = the_compiler().reader({{program.code, program.code_size},
                                                   {program.format, program.format_size},
                                                   options_in({args.compile_options, args.compile_options_size})});
  const std::vector<int64_t> devices = devices_in({args.compile_options, args.compile_options_size});
  if (devices.size() > 1 && given.text.find("mhlo.sharding") != std::string::npos)
    throw Error("{} has GSPMD shardings, and only Shardy's are read. Leave jax_use_shardy_partitioner on", given.name);
  std::vector<PJRT_Device*> own;
  std::ranges::transform(devices, std::back_inserter(own), device_numbered);
  const auto loaded = std::make_shared<Loaded>(given, std::move(own));
  if (std::string_view(program.format, program.format_size) == "hlo") loaded->text = given.text;
  args.executable = new PJRT_LoadedExecutable{{loaded}};
}

PJRT_Error* give_program(const Loaded& loaded, PJRT_Program& program) {
  if (loaded.text.empty()) return new PJRT_Error{PJRT_Error_Code_UNIMPLEMENTED, "the program is not kept"};
  give("mlir", program.format, program.format_size);
  if (program.code != nullptr) loaded.text.copy(program.code, program.code_size);
  program.code_size = loaded.text.size();
  return nullptr;
}

// A call that fails before it is queued is still the caller's latest.
template <typename Arguments>
void noting_failure(void (*step)(Arguments&), Arguments& args) {
  try {
    step(args);
  } catch (const std::exception& error) {
    const auto done = std::make_shared<Completion>();
    done->finish(PJRT_Error{.message = error.what()});
    add_call(std::make_shared<Call>(nullptr, done));
    throw;
  }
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
  std::shared_ptr<Call> call;
  std::vector<std::vector<PJRT_Buffer::Held>> inputs;  // For each value, by device.
  std::vector<std::vector<PJRT_Buffer::Held>> outputs;

  Completion::Outcome compute() const {  // NOLINT(modernize-use-nodiscard)
    const std::shared_ptr<Compiled>& compiled = call->compiled;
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
    const std::vector<HostArray> results = compiled->program.run(arguments, call->path, the_compiler().stopping);
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Shards shards = compiled->shards(program.results[index]);
      std::vector<std::byte> whole;
      store(results[index], program.results[index].declared.type, shards.is_split() ? whole : outputs[index][0]->bytes);
      if (shards.is_split()) shards.split(whole, outputs[index]);
    }
    return std::nullopt;
  }

  void operator()() const {
    Completion::Outcome outcome;
    try {
      outcome = compute();
    } catch (const std::exception& error) {
      outcome = {.message = error.what()};
    }
    call->done->finish(outcome);
  }
};

void take_arguments(const PJRT_LoadedExecutable_Execute_Args& args, Execution& execution) {
  const compiler::HostProgram& program = execution.call->compiled->program.program();
  const std::span lists(args.argument_lists, args.num_devices);
  for (size_t index = 0; index < args.num_args; ++index) {
    const compiler::HostValue& argument = program.arguments[index];
    const Shards shards = execution.call->compiled->shards(argument);
    std::vector<PJRT_Buffer::Held>& parts = execution.inputs.emplace_back();
    for (PJRT_Buffer* const* buffers : lists) {
      if (buffers[index]->shape != shards.shape() || buffers[index]->type != buffer_type(argument.declared.type))
        throw Error("{} of {} has another shape or type than it was compiled for", argument.name, program.name);
      parts.push_back(buffers[index]->held());
    }
    if (argument.role == compiler::TensorRole::Parameter) boost::hash_combine(execution.call->weights, parts[0].get());
  }
  const std::span kept(args.options->non_donatable_input_indices, args.options->num_non_donatable_input_indices);
  for (size_t index = 0; index < args.num_args; ++index) {
    if (!program.arguments[index].donated || std::ranges::count(kept, index) > 0) continue;
    for (PJRT_Buffer* const* buffers : lists) buffers[index]->storage.store(nullptr);
  }
}

void execute(PJRT_LoadedExecutable_Execute_Args& args) {
  Loaded& loaded = *args.executable->loaded;
  if (args.executable->deleted) throw Error("{} has been deleted", loaded.name);
  const auto done = std::make_shared<Completion>();
  // This goes to whoever reads the results. torch_xla would keep an exception from here, and raise it in the next call
  // too.
  Completion::Outcome failure;
  Execution execution{std::make_shared<Call>(loaded.current(failure), done)};
  const Compiled& compiled = *execution.call->compiled;
  const compiler::HostProgram& program = compiled.program.program();
  if (args.num_devices != loaded.devices.size() || args.num_args != program.arguments.size())
    throw Error("{} takes {} buffers on each of {} devices", program.name, program.arguments.size(),
                loaded.devices.size());
  take_arguments(args, execution);
  for (size_t index = 0; index < program.results.size(); ++index) {
    const Shards shards = compiled.shards(program.results[index]);
    std::vector<PJRT_Buffer::Held>& parts = execution.outputs.emplace_back();
    for (size_t place = 0; place < args.num_devices; ++place) {
      parts.push_back(place == 0 || shards.is_split() ? std::make_shared<Storage>(done) : parts[0]);
      PJRT_Device* const device = args.execute_device != nullptr ? args.execute_device : loaded.devices[place];
      args.output_lists[place][index] = new PJRT_Buffer{loaded.types[index], shards.shape(), parts.back(), device};
    }
  }
  for (size_t place = 0; place < args.num_devices && args.device_complete_events != nullptr; ++place)
    args.device_complete_events[place] = new PJRT_Event{done};
  add_call(execution.call);
  failure ? done->finish(failure) : Queue::of_device().add(std::move(execution));
}

}  // namespace

void define_executables(PJRT_Api& api) {
  define(api.PJRT_Client_Compile, [](auto& args) { noting_failure(compile, args); });
  define(api.PJRT_LoadedExecutable_Execute, [](auto& args) { noting_failure(execute, args); });
  define(api.PJRT_LoadedExecutable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_LoadedExecutable_Delete, [](auto& args) { args.executable->deleted = true; });
  define(api.PJRT_LoadedExecutable_IsDeleted, [](auto& args) { args.is_deleted = args.executable->deleted; });
  define(api.PJRT_LoadedExecutable_GetExecutable,
         [](auto& args) { args.executable = new PJRT_Executable{args.loaded_executable->loaded}; });
  define(api.PJRT_LoadedExecutable_AddressableDevices, [](auto& args) {
    const std::vector<PJRT_Device*>& devices = args.executable->loaded->devices;
    std::tie(args.addressable_devices, args.num_addressable_devices) = std::pair(devices.data(), devices.size());
  });
  define(api.PJRT_Executable_Destroy, [](auto& args) { delete args.executable; });
  define(api.PJRT_Executable_Name,
         [](auto& args) { give(args.executable->loaded->name, args.executable_name, args.executable_name_size); });
  define(api.PJRT_Executable_OptimizedProgram,
         [](auto& args) { return give_program(*args.executable->loaded, *args.program); });
  define(api.PJRT_Executable_NumReplicas, [](auto& args) { args.num_replicas = 1; });
  define(api.PJRT_Executable_NumPartitions,
         [](auto& args) { args.num_partitions = args.executable->loaded->devices.size(); });
  define(api.PJRT_Executable_NumOutputs, [](auto& args) { args.num_outputs = args.executable->loaded->types.size(); });
  define(api.PJRT_Executable_SizeOfGeneratedCodeInBytes, [](auto& args) { args.size_in_bytes = 0; });
  define(api.PJRT_Executable_OutputElementTypes, [](auto& args) {
    Loaded& loaded = *args.executable->loaded;
    std::tie(args.output_types, args.num_output_types) = std::pair(loaded.types.data(), loaded.types.size());
  });
  define(api.PJRT_Executable_OutputDimensions, [](auto& args) {
    const Loaded& loaded = *args.executable->loaded;
    std::tie(args.num_outputs, args.dims, args.dim_sizes) =
        std::tuple(loaded.ranks.size(), loaded.sizes.data(), loaded.ranks.data());
  });
  define(api.PJRT_Executable_OutputMemoryKinds, [](auto& args) {
    const Loaded& loaded = *args.executable->loaded;
    std::tie(args.num_outputs, args.memory_kinds, args.memory_kind_sizes) =
        std::tuple(loaded.kinds.size(), loaded.kinds.data(), loaded.kind_sizes.data());
  });
}

void set_reader(std::function<Translation(const Submission&)> reader) { the_compiler().reader = std::move(reader); }

void shut_down() {
  the_compiler().stopping = true;
  Queue::of_device().drain();
}

}  // namespace tensim::runtime::pjrt
