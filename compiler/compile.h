// The compiler's entry point: a TTIR file in, an Executable out.
#pragma once

#include <filesystem>
#include <optional>

#include "compiler/cost_model.h"
#include "compiler/options.h"
#include "sim/board/board.h"

namespace tensim::compiler {

// Throws an Error that lists every fault found, each with its place in the file.
Executable compile(const std::filesystem::path& model, const sim::Board& board, const CompileOptions& options,
                   const Timing& timing = {});

Executable compile(const GraphText& graph, const sim::Board& board, const CompileOptions& options,
                   const Timing& timing = {});

}  // namespace tensim::compiler
