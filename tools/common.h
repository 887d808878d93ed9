// What several commands do alike. Each throws an Error for bad input.
#pragma once

#include "arguments.h"
#include "base/files.h"

namespace tensim {

// Refuses a path that cannot be written, or that would overwrite one of `others`. "-" is standard output.
std::optional<OutputFile> open_output(const std::optional<std::string>& path,
                                      std::initializer_list<std::optional<std::string>> others);
// To standard output or, once `open_output` has given that to a file, to standard error.
void print(const std::string& report);
sim::Board load_board(const Arguments& arguments);
// The same, but that without --device a vendor's plan names its own.
sim::Board load_board(const Arguments& arguments, const runtime::Model& model);
runtime::RunOptions run_options(const Arguments& arguments);
void prepare_view(const Arguments& arguments);
// Writes it, prints it and shows it, as the arguments ask.
void report(analysis::Comparison comparison, const std::optional<OutputFile>& json, const Arguments& arguments);

}  // namespace tensim
