#include "base/python.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/read_file.h"

namespace tensim {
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

// The child's side of a fork. If it cannot start the program, it writes errno to `report`.
[[noreturn]] void become(char* const* words, const std::filesystem::path& folder, pid_t parent, int report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 && (folder.empty() || chdir(folder.c_str()) == 0))
    execvp(words[0], words);
  const int cause = errno;
  _exit(write(report, &cause, sizeof cause) > 0 ? 1 : 2);
}

}  // namespace

std::string python_program() {
  if (const char* named = std::getenv("TENSIM_PYTHON"); named != nullptr && *named != '\0') return named;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return exists(folder / "python") ? (folder / "python").string() : TENSIM_BUILT_WITH_PYTHON;
}

int run_program(std::vector<std::string> words, const std::filesystem::path& folder, std::string_view variable,
                std::string_view package) {
  const std::vector<char*> pointers = pointers_to(words);
  std::array<int, 2> report{};
  if (pipe2(report.data(), O_CLOEXEC) != 0) fail(words[0], errno, variable, package);
  // posix_spawn cannot tie the child's life to this process's.
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) become(pointers.data(), folder, parent, report[1]);
  int cause = child < 0 ? errno : 0;
  close(report[1]);
  while (read(report[0], &cause, sizeof cause) < 0 && errno == EINTR) continue;
  close(report[0]);
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (cause != 0) fail(words[0], cause, variable, package);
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

}  // namespace tensim
