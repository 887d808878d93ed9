// What the files of tensim._native share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <boost/describe/enum_from_string.hpp>

#include "base/error.h"
#include "runtime/simulate/run.h"
#include "sim/board/board_changes.h"

namespace tensim {

using Given = nanobind::ndarray<nanobind::ro, nanobind::c_contig, nanobind::device::cpu>;
using Returned = nanobind::ndarray<nanobind::numpy>;

kernels::HostArray borrowed(const Given& array);
std::vector<kernels::HostArray> borrowed(const std::vector<Given>& arrays);
kernels::Values floats_of(const kernels::HostArray& array);
// NumPy has no bfloat16, so that is widened.
Returned to_numpy(kernels::HostArray array);
std::vector<Returned> to_numpy(const std::vector<kernels::HostArray>& arrays);

template <typename Enum>
std::optional<Enum> named(nanobind::handle name) {
  Enum value{};
  if (name.is_none()) return std::nullopt;
  if (boost::describe::enum_from_string(nanobind::cast<const char*>(name), value)) return value;
  throw Error("{} is not a known name", nanobind::cast<const char*>(name));
}

// These take a tensim.options.Options.
std::vector<sim::BoardChange> changes_of(nanobind::handle options);
sim::Board board_of(nanobind::handle options);
runtime::RunOptions options_of(nanobind::handle options);

// Of graphs of TTIR that run one after another.
runtime::Profile profile_of(const std::string& name, const std::vector<std::string>& graphs, nanobind::handle options);

// A _native.Program of what is compiled already.
nanobind::object program_of(compiler::Executable executable, const sim::Board& board,
                            const runtime::RunOptions& options);

void define_script_device(nanobind::module_& module);
void define_sweep(nanobind::module_& module);
void define_capacity(nanobind::module_& module);
void define_windows(nanobind::module_& module);
void define_plugin(nanobind::module_& module);

}  // namespace tensim
