// Writes a generated program's folder: its code, each stage's MLIR and its tensors.
#pragma once

#include "runtime/silicon/target.h"

namespace tensim::runtime {

// Throws an Error, having written nothing, if one of the folder's files is someone else's or is among `sources`.
// `arguments` are read only if the tensors are asked for.
void export_program(const compiler::Executable& executable, const sim::Board& board, bool traced,
                    const ExportOptions& options, std::span<const kernels::HostArray> arguments,
                    const std::vector<std::string>& sources = {});

}  // namespace tensim::runtime
