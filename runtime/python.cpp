#include "runtime/python.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "sim/error.h"
#include "sim/read_file.h"

namespace tensim::runtime {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// With -P, a file in the working folder cannot stand in for a package.
std::vector<std::string> module_command(const std::string& module, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {python_program(), "-P", "-m", module});
  return arguments;
}

[[noreturn]] void fail(const std::string& program, int cause, std::string_view variable, std::string_view package) {
  throw Error("cannot start {}: {}. Set {} to a Python that has the {} package", program, std::strerror(cause),
              variable, package);
}

}  // namespace

std::string python_program() {
  if (const char* named = std::getenv("TENSIM_PYTHON"); named != nullptr && *named != '\0') return named;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return exists(folder / "python") ? (folder / "python").string() : TENSIM_BUILT_WITH_PYTHON;
}

int run_program(std::vector<std::string> words, const std::filesystem::path& folder, std::string_view variable,
                std::string_view package) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int cause = posix_spawnp(&child, words[0].c_str(), &actions, nullptr, pointers_to(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail(words[0], cause, variable, package);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) throw Error("{} died: {}", words[0], strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

bool run_python(const std::string& module, const std::vector<std::string>& arguments,
                const std::filesystem::path& answer) {
  constexpr int kRefused = 3;
  const int status = run_program(module_command(module, arguments), {}, "TENSIM_PYTHON", "tensim");
  if (status == kRefused) throw Error("{}", read_file(answer, Bytes(int64_t{1} << 30)));
  return status == 0;
}

void become_python(const std::string& module, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = module_command(module, arguments);
  execvp(words[0].c_str(), pointers_to(words).data());
  fail(words[0], errno, "TENSIM_PYTHON", "tensim");
}

}  // namespace tensim::runtime
