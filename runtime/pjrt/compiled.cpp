#include "runtime/pjrt/compiled.h"

#include "base/error.h"

namespace tensim::runtime::pjrt {

Compiled::Compiled(const Translation& source, std::shared_ptr<const Settings> given, size_t devices)
    : settings(std::move(given)),
      simulations(settings->board, settings->options.parallelism, settings->options.exact),
      program(compiler::import_stablehlo(source.name, source.text), simulations, settings->options) {
  const MeshShape mesh = program.program().mesh;
  if (mesh.chips() > 1 && std::cmp_not_equal(mesh.chips(), devices))
    throw Error("{} has a mesh of {}, and is compiled for {} devices", source.name, to_string(mesh), devices);
}

}  // namespace tensim::runtime::pjrt
