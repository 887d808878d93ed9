// libFuzzer's way into each parser, and into what then uses its result. FUZZ_TARGET names one; run.py runs them all.
// Any input may be refused with an Error. Anything else that is thrown is a fault.
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <map>

#include "analysis/noc_trace/replay.h"
#include "base/error.h"
#include "base/files.h"
#include "compiler/compile.h"
#include "compiler/import/stablehlo/host_program.h"
#include "kernels/core/ops.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/device_profile/choose_board.h"
#include "runtime/device_profile/op_specs.h"
#include "runtime/model/overrides_file.h"
#include "runtime/profile/op_text.h"
#include "runtime/profile/profile_file.h"
#include "runtime/values/tensor_files.h"
#include "viz/exports/exports.h"
#include "viz/reports/board_report.h"
#include "viz/reports/diff_report.h"
#include "viz/reports/json_report.h"
#include "viz/reports/run_report.h"

namespace tensim {
namespace {

const sim::Board& n150() {
  static const sim::Board board = sim::load_board("n150");
  return board;
}

std::string file_of(const std::string& text) {
  static const MemoryFile file;
  std::ofstream(file.path(), std::ios::binary) << text;
  return file.path();
}

void device_profile(const std::string& text) {
  const runtime::OpsCsv csv = runtime::read_ops_csv(file_of(text));
  const sim::Board board = runtime::choose_board(csv.records, std::nullopt, std::nullopt).board;
  for (const runtime::RowSpec& row : runtime::to_op_specs(csv.records, board)) {
    if (!row.op) continue;
    runtime::tensors_text(*row.op);
    kernels::op_detail(*row.op);
    if (row.op->inputs.at(0).volume() < 1 << 22) kernels::l1_needed(*row.op, board);
  }
}

void board_file(const std::string& text) {
  const sim::Board board = sim::load_board(file_of(text));
  viz::board_report(board, 80);
  kernels::simulate({kernels::Matmul{}, {{{64, 64}}, {{64, 64}}}, {{{64, 64}}}}, board);
}

void overrides(const std::string& text) {
  static const std::string model = read_file(TENSIM_SOURCE_DIR "/models/mlp.mlir", Bytes(1 << 20));
  const std::vector<compiler::Override> pins = runtime::parse_overrides(text, "overrides");
  runtime::serialize(pins);
  compiler::compile(compiler::GraphText{"mlp", model}, n150(), {.overrides = pins});
}

void saved_profile(const std::string& text) {
  const runtime::Profile profile = runtime::load_profile(file_of(text));
  viz::run_report(profile, 10, 80);
  viz::json_report(profile);
  viz::diff_report(analysis::diff(profile, profile), 10, 80);
  viz::ops_csv(profile);
  viz::perfetto_trace(profile, std::nullopt);
}

// The compiler gets StableHLO only as jaxlib has verified and printed it. run.py answers for jaxlib, on standard input
// and output: each text ends with a null, and one that it refuses comes back empty.
void stablehlo(const std::string& text) {
  static const sim::Board kBoard = sim::load_board("t3000");
  std::cout << text.substr(0, text.find('\0')) << '\0' << std::flush;
  std::string printed;
  // libFuzzer's timer interrupts a read.
  for (std::array<char, 4096> block{}; !printed.ends_with('\0');) {
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count == 0) std::abort();
    printed.append(block.data(), std::max<ssize_t>(count, 0));
  }
  printed.pop_back();
  if (printed.empty()) return;
  for (const compiler::HostGraph& graph : compiler::import_stablehlo("model", printed).graphs)
    compiler::compile(graph.text, kBoard, {});
}

const std::map<std::string, void (*)(const std::string&)> kTargets = {
    {"device_profile", device_profile},
    {"noc_trace", [](const std::string& text) { analysis::replay_noc_trace(file_of(text), n150()); }},
    {"board", board_file},
    {"overrides", overrides},
    {"saved_profile", saved_profile},
    {"stablehlo", stablehlo},
    {"ttir", [](const std::string& text) { compiler::compile(std::filesystem::path(file_of(text)), n150(), {}); }},
    {"tensors", [](const std::string& text) { runtime::read_tensors(file_of(text)); }},
};

}  // namespace
}  // namespace tensim

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = tensim::kTargets.at(std::getenv("FUZZ_TARGET"));
  try {
    target(std::string(data, data + size));
  } catch (const tensim::Error&) {
    return 0;
  }
  return 0;
}
