// Starts the tensim package, for what only a framework can read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tensim {

// TENSIM_PYTHON, or else the interpreter of the environment that this program is installed in or was built with.
std::string python_program();

// Runs `python -m module arguments...`, and tells whether it succeeded. What it prints goes to standard error.
// If it exits with tensim.errors.REFUSED, this throws an Error with the message that it left in `answer`.
bool run_python(const std::string& module, const std::vector<std::string>& arguments,
                const std::filesystem::path& answer);

// Runs the module in place of this process.
[[noreturn]] void become_python(const std::string& module, const std::vector<std::string>& arguments);

// Runs any Python in `folder`. It ends if this process does.
// If it cannot start, the Error says to name one that has `package` in `variable`.
int run_program(std::vector<std::string> words, const std::filesystem::path& folder, std::string_view variable,
                std::string_view package);

}  // namespace tensim
