// A PJRT plugin with a device for each simulated chip. JAX and torch_xla load it.
#pragma once

#include <memory>

#include "runtime/simulate/run.h"

struct PJRT_Api;

namespace tensim::runtime::pjrt {

const PJRT_Api* api();

// What a client asks to have compiled.
struct Submission {
  std::string_view code;
  std::string_view format;                                   // "mlir" or "hlo"
  std::vector<std::pair<std::string, std::string>> options;  // JAX's compiler_options.
};

struct Settings {
  sim::Board board;
  RunOptions options;
};

struct Translation {
  std::string name;
  std::string text;  // StableHLO, in MLIR's generic form.
  // Asked before each execution, on any thread. A client keeps what it has compiled, and knows nothing of options and
  // board files, so the program is compiled again whenever this gives another object.
  std::function<std::shared_ptr<const Settings>()> settings;
};

// Reading StableHLO's bytecode takes jaxlib, so Python supplies this. It throws an Error.
void set_reader(std::function<Translation(const Submission&)> reader);

// Before the process ends: cuts loops short, and waits until nothing is in flight.
void shut_down();

}  // namespace tensim::runtime::pjrt
