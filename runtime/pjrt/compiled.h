// A client's program, compiled with one set of settings.
#pragma once

#include "runtime/model/compiled_program.h"
#include "runtime/pjrt/plugin.h"
#include "runtime/pjrt/shards.h"

namespace tensim::runtime::pjrt {

struct Compiled {
  // Throws an Error.
  Compiled(const Translation& source, std::shared_ptr<const Settings> given, size_t devices);

  [[nodiscard]] Shards shards(const compiler::HostValue& value) const { return {value, program.program().mesh}; }

  std::shared_ptr<const Settings> settings;
  Simulations simulations;
  CompiledProgram program;
  std::mutex timing;  // For the next two, and the simulations.
  ControlPath timed_path;
  std::shared_ptr<Profile> profile;
};

}  // namespace tensim::runtime::pjrt
