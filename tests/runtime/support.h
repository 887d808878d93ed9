// Scratch files, and small device profiles written the way tt-metal's profiler writes them.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/error.h"

namespace tensim::runtime::test {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "tensim-test-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] std::filesystem::path write(const std::string& name, const std::string& contents) const {
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

// The message of the Error that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

struct SampleTensor {
  std::string sizes;  // "1,1,32[19],64"
  std::string memory = "DRAM_INTERLEAVED";
  std::string dtype = "BFLOAT16";
  std::string layout = "TILE";
};

struct SampleRow {
  std::string code;
  std::string attributes;  // Without the braces.
  std::vector<SampleTensor> inputs;
  std::vector<SampleTensor> outputs;
  int cores = 64;
  std::string kernel_ns = "1000";
  std::string gap_ns = "500";
  std::string fidelity = "HiFi4";
  std::string type = "tt_dnn_device";
  std::string architecture = "wormhole_b0";
  std::string available_cores = "64";
  int chip = 0;
};

inline SampleRow signpost(std::string label) { return {.code = std::move(label), .type = "signpost"}; }

inline SampleRow unary_row(const std::string& function, const std::string& sizes = "1,1,64,64") {
  return {"UnaryDeviceOperation",
          fmt::format("'op_chain': '{{UnaryWithParam(op_type=UnaryOpType::{};param={{}})}}'", function),
          {{sizes}},
          {{sizes}}};
}

inline std::string sample_csv(const std::vector<SampleRow>& rows) {
  constexpr size_t kInputs = 6;
  constexpr size_t kOutputs = 3;
  std::string text =
      "OP CODE,OP TYPE,DEVICE ID,DEVICE ARCH,ATTRIBUTES,MATH FIDELITY,CORE COUNT,AVAILABLE WORKER CORE COUNT,"
      "OP TO OP LATENCY [ns],DEVICE KERNEL DURATION [ns]";
  for (size_t index = 0; index < kInputs + kOutputs; ++index) {
    for (const char* column :
         {"W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]", "X_PAD[LOGICAL]", "LAYOUT", "DATATYPE", "MEMORY"}) {
      text += fmt::format(",{}_{}_{}", index < kInputs ? "INPUT" : "OUTPUT", index % kInputs, column);
    }
  }
  const auto cells = [](const std::vector<SampleTensor>& tensors, size_t count) {
    std::string filled;
    for (const SampleTensor& tensor : tensors)
      filled += fmt::format(",{},{},{},DEV_0_{}", tensor.sizes, tensor.layout, tensor.dtype, tensor.memory);
    return filled + std::string(7 * (count - tensors.size()), ',');
  };
  for (const SampleRow& row : rows) {
    text += fmt::format("\n{},{},{},{},{{{}}},{},{},{},{},{}{}{}", row.code, row.type, row.chip, row.architecture,
                        row.attributes, row.fidelity, row.cores, row.available_cores, row.gap_ns, row.kernel_ns,
                        cells(row.inputs, kInputs), cells(row.outputs, kOutputs));
  }
  return text + '\n';
}

}  // namespace tensim::runtime::test
