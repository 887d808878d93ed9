// Starts the tensim package, for what only a framework can read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tensim::runtime {

// TENSIM_PYTHON, or else the interpreter of the environment that this program is installed in or was built with.
std::string python_program();

// Runs `python -m module arguments...` and gives its exit status. What it prints goes to standard error.
int run_python(const std::string& module, const std::vector<std::string>& arguments);

// The same, in place of this process.
[[noreturn]] void become_python(const std::string& module, const std::vector<std::string>& arguments);

// Runs any Python in `folder`. If it cannot start, the Error says to name one that has `package` in `variable`.
int run_program(std::vector<std::string> words, const std::filesystem::path& folder, std::string_view variable,
                std::string_view package);

}  // namespace tensim::runtime
