#include "viz/viewer/window.h"

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <stb_image_write.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "viz/viewer/viewer.h"

namespace tensim::viz {
namespace {

constexpr GridSize kUsualSize{1600, 1000};
// ImGui lays out from the frame before, so a change takes a few frames to settle.
constexpr int kSettlingFrames = 3;

std::string last_error() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text != nullptr ? text : "no reason is given";
}

// Empty for a key that arrives as a character.
std::string key_name(int key, int scancode, int modifiers) {
  static const std::map<int, std::string> kNames = {
      {GLFW_KEY_UP, "Up"},     {GLFW_KEY_DOWN, "Down"},   {GLFW_KEY_LEFT, "Left"}, {GLFW_KEY_RIGHT, "Right"},
      {GLFW_KEY_HOME, "Home"}, {GLFW_KEY_SPACE, "Space"}, {GLFW_KEY_F1, "F1"}};
  if (kNames.contains(key)) return ((modifiers & GLFW_MOD_SHIFT) != 0 ? "Shift+" : "") + kNames.at(key);
  const char* letter = (modifiers & GLFW_MOD_CONTROL) != 0 ? glfwGetKeyName(key, scancode) : nullptr;
  return letter != nullptr ? "Ctrl+" + boost::to_upper_copy(std::string(letter)) : "";
}

// The user's own words that may be drawn.
std::string names_in(const ViewRequest& request) {
  std::string names = request.comparison ? request.comparison->file + request.comparison->model : "";
  for (const auto& [name, profile] : request.profiles) {
    names += name + profile.model + profile.board.name;
    for (const runtime::Simulation& simulation : profile.simulations) names += simulation.name + simulation.detail;
    for (const runtime::ProfiledOp& op : profile.ops) names += op.source.name + op.source.location;
    for (const compiler::HostOp& op : profile.host_ops) names += op.ttnn_op + op.source.name + op.source.location;
    for (const runtime::HeldTensor& tensor : profile.l1_tensors) names += tensor.name;
  }
  return names;
}

class Window {
 public:
  Window(const ViewOptions& options, std::string_view names) {
    GLFWmonitor* const monitor = options.screenshot ? nullptr : glfwGetPrimaryMonitor();
    float scale = 1;
    if (monitor != nullptr) glfwGetMonitorContentScale(monitor, &scale, nullptr);
    scale = static_cast<float>(options.scale.value_or(scale));
    size_ = {static_cast<int>(kUsualSize.x * scale), static_cast<int>(kUsualSize.y * scale)};
    GridSize room = size_;
    if (monitor != nullptr) glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.x, &room.y);
    size_ = options.size.value_or(GridSize{std::min(size_.x, room.x), std::min(size_.y, room.y)});

    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_VISIBLE, options.screenshot ? GLFW_FALSE : GLFW_TRUE);
    window_.reset(glfwCreateWindow(size_.x, size_.y, "tensim", nullptr, nullptr));
    if (!window_) throw Error("cannot open a window with OpenGL 3.2: {}", last_error());
    glfwSetWindowSizeLimits(window_.get(), 800, 600, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window_.get());
    glfwSwapInterval(1);
    listen();
    ImGui::CreateContext();
    apply_theme(scale, names);
    ImGui_ImplGlfw_InitForOpenGL(window_.get(), true);
    ImGui_ImplOpenGL3_Init("#version 150");
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }

  // While nothing changes, nothing is drawn.
  void run(Viewer& viewer) {
    std::string title;
    for (int unsettled = kSettlingFrames; !viewer.closing && glfwWindowShouldClose(window_.get()) == 0;) {
      lay_out(viewer);
      render();
      glfwSwapBuffers(window_.get());
      if (const std::string now = viewer.title(); std::exchange(title, now) != now)
        glfwSetWindowTitle(window_.get(), now.c_str());
      if (viewer.session.busy() || viewer.session.playing) {
        glfwWaitEventsTimeout(viewer.session.playing ? 0.015 : 0.05);
        unsettled = kSettlingFrames;
      } else if (--unsettled > 0 || !keys_.empty()) {
        glfwPollEvents();
      } else {
        glfwWaitEvents();
        unsettled = kSettlingFrames;
      }
    }
  }

  // A hidden window's own pixels are undefined, so this draws into a buffer.
  std::string screenshot(Viewer& viewer) {
    for (int frame = 0; frame < kSettlingFrames; frame = viewer.session.busy() ? 0 : frame + 1) {
      lay_out(viewer);
      if (viewer.session.busy()) glfwWaitEventsTimeout(0.01);
    }
    lay_out(viewer);
    GLuint pixels = 0;
    GLuint target = 0;
    glGenRenderbuffers(1, &pixels);
    glBindRenderbuffer(GL_RENDERBUFFER, pixels);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB8, size_.x, size_.y);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
      throw Error("OpenGL cannot draw {}x{} pixels", size_.x, size_.y);
    render();
    std::vector<unsigned char> image(size_t{3} * size_.x * size_.y);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size_.x, size_.y, GL_RGB, GL_UNSIGNED_BYTE, image.data());

    std::string png;
    const auto append = [](void* to, void* data, int size) {
      static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
    };
    stbi_flip_vertically_on_write(1);
    if (stbi_write_png_to_func(append, &png, size_.x, size_.y, 3, image.data(), 0) == 0)
      throw Error("cannot encode the screenshot");
    return png;
  }

 private:
  // ImGui looks at the keys once a frame, and would miss a quick one. Its callbacks pass events on to these.
  void listen() {
    glfwSetWindowUserPointer(window_.get(), this);
    glfwSetKeyCallback(window_.get(), [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
      auto& self = *static_cast<Window*>(glfwGetWindowUserPointer(window));
      if (action == GLFW_RELEASE || key < 0) return;
      self.struck_.push_back(key);
      if (!ImGui::GetIO().WantTextInput) self.keys_.push_back(key_name(key, scancode, modifiers));
    });
    glfwSetCharCallback(window_.get(), [](GLFWwindow* window, unsigned character) {
      auto& self = *static_cast<Window*>(glfwGetWindowUserPointer(window));
      if (character < 128 && !ImGui::GetIO().WantTextInput) self.keys_.emplace_back(1, static_cast<char>(character));
    });
  }

  void lay_out(Viewer& viewer) {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGuiIO& io = ImGui::GetIO();
    const std::vector<int> struck = std::exchange(struck_, {});
    for (const int key : struck) io.KeysDown[key] = true;
    if (glfwGetWindowAttrib(window_.get(), GLFW_VISIBLE) == 0) io.MousePos = {-FLT_MAX, -FLT_MAX};
    ImGui::NewFrame();
    for (const std::string& key : std::exchange(keys_, {})) viewer.press(key);
    viewer.draw();
    ImGui::Render();
    for (const int key : struck) io.KeysDown[key] = glfwGetKey(window_.get(), key) == GLFW_PRESS;
  }

  static void render() {
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  }

  std::unique_ptr<GLFWwindow, decltype(&glfwDestroyWindow)> window_{nullptr, glfwDestroyWindow};
  GridSize size_;
  std::vector<int> struck_;
  std::vector<std::string> keys_;
};

}  // namespace

void connect_to_display() {
  if (glfwInit() == GLFW_TRUE) return;
  throw Error(
      "there is no display to open the viewer on ({}). Over ssh, add -X. For a picture, put xvfb-run before a command "
      "with --screenshot",
      last_error());
}

void show(ViewRequest request) {
  const ViewOptions options = request.options;
  const std::string names = names_in(request);
  Viewer viewer(std::move(request));
  Window window(options, names);
  if (options.screenshot) {
    OutputFile(*options.screenshot).write(window.screenshot(viewer));
  } else {
    window.run(viewer);
  }
}

}  // namespace tensim::viz
