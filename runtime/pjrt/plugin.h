// A PJRT plugin with a device for each simulated chip. JAX and torch_xla load it.
#pragma once

#include <memory>

#include "runtime/run.h"

struct PJRT_Api;

namespace tensim::runtime::pjrt {

const PJRT_Api* api();

// What a client asks to have compiled.
struct Submission {
  std::string_view code;
  std::string_view format;                                   // "mlir" or "hlo"
  std::vector<std::pair<std::string, std::string>> options;  // JAX's compiler_options.
};

struct Translation {
  std::string name;
  std::string text;  // StableHLO, in MLIR's generic form.
  sim::Board board;
  RunOptions options;
};

// Reading StableHLO's bytecode takes jaxlib, so Python supplies this. It throws an Error.
void set_reader(std::function<Translation(const Submission&)> reader);

// That of the latest execution, or null. It waits for those in flight, and is simulated once for each executable and
// each course that its loops and branches take.
std::shared_ptr<Profile> last_profile();
void forget_last_profile();

// Before the process ends: cuts loops short, and waits until nothing is in flight.
void shut_down();

}  // namespace tensim::runtime::pjrt
