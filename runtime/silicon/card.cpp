#include "runtime/silicon/card.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "base/python.h"
#include "runtime/device_profile/ops_csv.h"
#include "runtime/silicon/export.h"
#include "runtime/values/tensor_files.h"

namespace tensim::runtime {
namespace {

namespace fs = std::filesystem;

// It leaves the reason in a file. TTNN logs a great deal as it looks, so its own output is dropped.
constexpr const char* kProbe = R"py(
import os, pathlib
for stream in (1, 2):
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
try:
    missing = "package"
    import numpy, torch, ttnn
    missing = "card"
    if ttnn.GetNumAvailableDevices() == 0:
        raise RuntimeError("ttnn counts no devices")
except Exception as error:
    cause = str(error).split("backtrace:")[0].split("info:")[-1]
    pathlib.Path(missing).write_text(" ".join(cause.split()))
)py";

std::string ttnn_python() {
  const char* const named = std::getenv("TENSIM_TTNN_PYTHON");
  const std::string program = named != nullptr && *named != '\0' ? named : python_program();
  // It is started in another folder.
  return program.find('/') == std::string::npos ? program : fs::absolute(program).string();
}

fs::path make_folder(const fs::path& parent, const std::string& stem) {
  std::string pattern = parent / (stem + "-XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr)
    throw Error("cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
  return pattern;
}

}  // namespace

Card::Card(const std::optional<fs::path>& folder)
    : python_(ttnn_python()),
      temporary_(make_folder(fs::temp_directory_path(), "tensim")),
      folder_(folder.value_or(temporary_)) {
  try {
    check();
  } catch (...) {
    remove_all(temporary_);
    throw;
  }
}

Card::~Card() {
  std::error_code ignored;
  remove_all(temporary_, ignored);
}

void Card::check() const {
  constexpr Bytes kLongestCause(1 << 20);
  for (const char* stand_in : {"TT_METAL_MOCK_CLUSTER_DESC_PATH", "TT_METAL_SIMULATOR"}) {
    if (std::getenv(stand_in) != nullptr) throw Error("{} is set, so ttnn would not use a card. Unset it", stand_in);
  }
  const int status = run_program({python_, "-c", kProbe}, temporary_, "TENSIM_TTNN_PYTHON", "ttnn");
  if (exists(temporary_ / "package")) {
    throw Error(
        "the silicon target needs ttnn and torch, and {} says: {}. Install them, or set TENSIM_TTNN_PYTHON to a "
        "Python that has them",
        python_, read_file(temporary_ / "package", kLongestCause));
  }
  if (exists(temporary_ / "card"))
    throw Error("ttnn is installed, but there is no card: {}", read_file(temporary_ / "card", kLongestCause));
  if (status != 0) throw Error("{} failed while it looked for ttnn and a card, with status {}", python_, status);
}

Card::Result Card::run(const Job& job) const {
  const compiler::Executable& executable = job.executable;
  // The profiler lists a trace's ops out of order.
  export_program(executable, job.board, job.traced && !job.profiled,
                 {folder_, compiler::Language::Python, job.arguments.has_value()},
                 job.arguments.value_or(std::span<const kernels::HostArray>()), job.sources);
  // Each run has a new folder, so that an earlier one's results cannot be taken for its own. The profiler puts its
  // arguments into a shell's command, so they are plain names.
  const std::string results = make_folder(folder_, "run").filename();
  std::vector<std::string> words = {python_};
  if (job.profiled) {
    size_t launches = 0;
    for (const auto* steps : {&executable.setup_steps, &executable.steps}) {
      for (const compiler::Step& step : *steps) launches += step.device_ops.size();
    }
    words.insert(words.end(), {"-m", "tracy", "-r", "--check-exit-code", "--no-web-server", "--op-support-count",
                               std::to_string(1000 + 2 * launches), "-o", results});
  }
  words.insert(words.end(), {"main.py", results});
  if (const int status = run_program(words, folder_, "TENSIM_TTNN_PYTHON", "ttnn"); status != 0) {
    throw Error("{} failed on the card with status {}, for the reason above{}", executable.name, status,
                job.profiled ? ". The profiler needs a build of tt-metal that has Tracy's tools" : "");
  }
  Result result{.ops_csv = job.profiled ? find_ops_csv(folder_ / results) : ""};
  for (size_t index = 0; index < executable.results.size(); ++index)
    result.outputs.push_back(read_tensors(folder_ / results / fmt::format("output_{}.npy", index)).at(0).array);
  if (folder_ == temporary_ && !job.profiled) remove_all(folder_ / results);
  return result;
}

}  // namespace tensim::runtime
