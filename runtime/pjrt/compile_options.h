// What the plugin needs of XLA's CompileOptionsProto.
#pragma once

#include <string>
#include <vector>

namespace tensim::runtime::pjrt {

// JAX's compiler_options.
std::vector<std::pair<std::string, std::string>> options_in(std::string_view bytes);

// The device that runs each partition of the program. Throws an Error for replicas.
std::vector<int64_t> devices_in(std::string_view bytes);

}  // namespace tensim::runtime::pjrt
