#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "window.h"

namespace tensim {

void prepare_window(char** command_line) {
  const std::filesystem::path viewer =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tensim-viewer");
  execv(viewer.c_str(), command_line);
  throw Error("cannot start {}: {}. It is built only where Dear ImGui, GLFW and OpenGL are installed", viewer.string(),
              std::strerror(errno));
}

void show_window(viz::ViewRequest&& /*request*/) { throw Error("this program has no window"); }

}  // namespace tensim
