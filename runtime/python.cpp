#include "runtime/python.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "sim/error.h"

namespace tensim::runtime {
namespace {

class Command {
 public:
  // With -P, a file in the working folder cannot stand in for a package.
  Command(const std::string& module, const std::vector<std::string>& arguments)
      : words_{python_program(), "-P", "-m", module} {
    words_.insert(words_.end(), arguments.begin(), arguments.end());
    for (std::string& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
  }

  [[nodiscard]] char* const* words() const { return pointers_.data(); }

  [[noreturn]] void fail(int cause) const {
    throw Error("cannot start {}: {}. Set TENSIM_PYTHON to a Python that has the tensim package", words_[0],
                std::strerror(cause));
  }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

}  // namespace

std::string python_program() {
  if (const char* named = std::getenv("TENSIM_PYTHON"); named != nullptr && *named != '\0') return named;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return exists(folder / "python") ? (folder / "python").string() : TENSIM_BUILT_WITH_PYTHON;
}

int run_python(const std::string& module, const std::vector<std::string>& arguments) {
  const Command command(module, arguments);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, command.words()[0], &actions, nullptr, command.words(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) command.fail(cause);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) throw Error("{} died: {}", command.words()[0], strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void become_python(const std::string& module, const std::vector<std::string>& arguments) {
  const Command command(module, arguments);
  execvp(command.words()[0], command.words());
  command.fail(errno);
}

}  // namespace tensim::runtime
