// What the files of tensim._native share.
#pragma once

#include <nanobind/nanobind.h>

#include "runtime/run.h"

namespace tensim {

// Both take a tensim.options.Options.
sim::Board board_of(nanobind::handle options);
runtime::RunOptions options_of(nanobind::handle options);

void define_plugin(nanobind::module_& module);

}  // namespace tensim
