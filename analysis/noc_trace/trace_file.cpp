#include "analysis/noc_trace/trace_file.h"

#include <algorithm>
#include <limits>

#include "base/files.h"
#include "base/json_fields.h"

namespace tensim::analysis {
namespace {

using nlohmann::json;
using Kind = NocCall::Kind;

constexpr Bytes kLargestFile{int64_t{1} << 30};
constexpr int kDeepestNesting = 8;
constexpr int64_t kLargestTransfer = 1 << 24;
constexpr int64_t kLatestTimestamp = int64_t{1} << 53;
constexpr int64_t kLongestSpan = 100'000'000'000;  // In cycles.
constexpr Bytes kMostTraffic{int64_t{64} << 30};

std::optional<Kind> kind_of(const std::string& type) {
  const auto has = [&](const char* part) { return type.find(part) != std::string::npos; };
  if (type.starts_with("FABRIC") || type == "UNSUPPORTED" || type == "UNDEF") return std::nullopt;
  if (has("SET_STATE") || has("SET_TRID") || type == "SEMAPHORE_WAIT" || type == "SEMAPHORE_SET") return Kind::Other;
  if (has("FLUSH")) return Kind::Flush;
  if (has("BARRIER")) return type.starts_with("READ") ? Kind::ReadBarrier : Kind::WriteBarrier;
  if (has("MULTICAST")) return Kind::Multicast;
  if (type.starts_with("READ")) return Kind::Read;
  if (type.starts_with("WRITE") || type.starts_with("SEMAPHORE")) return Kind::Write;
  return std::nullopt;
}

class Reader {
 public:
  Reader(std::string file, const sim::Board& board) : file_(std::move(file)), board_(board) {}

  void add(const json& event) {
    JsonFields fields(event, file_, fmt::format("event {}.", ++events_));
    const int64_t timestamp = fields.integer("timestamp", 0, kLatestTimestamp);
    latest_ = std::max(latest_, timestamp);
    const std::string type = fields.has("type") ? fields.text("type") : "";
    const std::string phase = fields.has("zone_phase") ? fields.text("zone_phase") : "";
    if (type.ends_with("_END") || phase == "end" || phase == "ZONE_END") return;
    earliest_ = std::min(earliest_, timestamp);

    const std::string processor = fields.has("proc") ? fields.text("proc") : "";
    const std::optional<Kind> kind = type.empty() ? Kind::Other : kind_of(type);
    if (!kind || (processor != "BRISC" && processor != "NCRISC")) {
      if (kind != Kind::Other) ++trace_.left_out[kind ? type + " on " + processor : type];
      return;
    }
    check_one_chip(fields);
    const TracedProcessor who{tile(fields, "sx", "sy"), processor == "BRISC" ? sim::Risc::Brisc : sim::Risc::Ncrisc};
    if (board_.tile(who.core).kind != sim::TileKind::Tensix) {
      fields.fail("sx", "({},{}) is not a Tensix on {}. Name the trace's board with --device", who.core.x, who.core.y,
                  board_.name);
    }
    NocCall call{.kind = *kind, .time = Cycles(timestamp), .event = events_};
    read_transfer(fields, type, who, call);
    trace_.calls[who].push_back(call);
  }

  NocTrace finish() {
    if (traffic_ == Bytes())
      throw Error("{}: the trace has no reads, writes or multicasts by a BRISC or an NCRISC", file_);
    if (latest_ - earliest_ > kLongestSpan) {
      throw Error("{}: its timestamps run from {} to {}, which is too long for one op", file_, earliest_, latest_);
    }
    for (auto& [processor, calls] : trace_.calls) {
      for (NocCall& call : calls) call.time = call.time - Cycles(earliest_);
      std::ranges::sort(calls, std::less<>(), [](const NocCall& call) { return std::pair(call.time, call.event); });
    }
    trace_.measured = Cycles(latest_ - earliest_);
    return std::move(trace_);
  }

 private:
  NocCoord tile(JsonFields& fields, const std::string& x, const std::string& y) const {
    const NocCoord at{static_cast<int>(fields.integer(x, 0, 1000)), static_cast<int>(fields.integer(y, 0, 1000))};
    if (at.x >= board_.noc_size.x || at.y >= board_.noc_size.y) {
      fields.fail(x, "({},{}) lies outside {}, whose NoC is {}x{}. Name the trace's board with --device", at.x, at.y,
                  board_.name, board_.noc_size.x, board_.noc_size.y);
    }
    return at;
  }

  void check_one_chip(JsonFields& fields) {
    if (!fields.has("src_device_id")) return;
    const int64_t chip = fields.integer("src_device_id", 0, 1 << 20);
    if (chip_.value_or(chip) != chip)
      fields.fail("src_device_id", "the trace has several chips, and one can be replayed");
    chip_ = chip;
  }

  // A call "with state" takes what it leaves out from the last call that set the state.
  void read_transfer(JsonFields& fields, const std::string& type, const TracedProcessor& who, NocCall& call) {
    const bool sets_state = type.ends_with("SET_STATE");
    if (!sets_state && call.kind != Kind::Read && call.kind != Kind::Write && call.kind != Kind::Multicast) return;
    const std::string noc = fields.text("noc");
    if (noc != "NOC_0" && noc != "NOC_1") fields.fail("noc", "expected NOC_0 or NOC_1");
    call.noc = noc == "NOC_0" ? NocId::Noc0 : NocId::Noc1;
    call.size = fields.has("num_bytes") ? fields.bytes("num_bytes", 0, kLargestTransfer) : Bytes();

    std::optional<NocCall>& state = states_[{who, type.starts_with("READ")}];
    if (type.find("WITH_STATE") != std::string::npos && state) {
      call.target = state->target;
      if (call.size == Bytes()) call.size = state->size;
    } else if (call.kind == Kind::Multicast) {
      // On NoC1 the corners are given the other way round.
      const NocCoord a = tile(fields, "mcast_start_x", "mcast_start_y");
      const NocCoord b = tile(fields, "mcast_end_x", "mcast_end_y");
      call.target = {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
    } else {
      call.target.first = call.target.last = tile(fields, "dx", "dy");
      if (board_.tile(call.target.first).kind == sim::TileKind::Router) {
        fields.fail("dx", "({},{}) is only a router on {}. Name the trace's board with --device", call.target.first.x,
                    call.target.first.y, board_.name);
      }
    }
    if (sets_state) {
      state = call;
      return;
    }
    call.size = std::max(call.size, Bytes(4));
    traffic_ += call.size;
    if (traffic_ > kMostTraffic) fields.fail("num_bytes", "a trace may move at most 64 GiB");
  }

  std::string file_;
  const sim::Board& board_;
  NocTrace trace_;
  int64_t events_ = 0;
  int64_t earliest_ = std::numeric_limits<int64_t>::max();
  int64_t latest_ = 0;
  Bytes traffic_;
  std::optional<int64_t> chip_;
  std::map<std::pair<TracedProcessor, bool>, std::optional<NocCall>> states_;
};

}  // namespace

NocTrace read_noc_trace(const std::filesystem::path& path, const sim::Board& board) {
  Reader reader(path.string(), board);
  // Each event is taken as it is parsed and then dropped, so that the document is never held whole.
  const auto take_event = [&](int depth, json::parse_event_t step, json& event) {
    using enum json::parse_event_t;
    if (depth == 0 && step != array_start && step != array_end) {
      throw Error("{}: a NoC trace is a JSON array of events", path.string());
    }
    if (depth != 1 || step == object_start || step == array_start) return true;
    reader.add(event);
    return false;
  };
  parse_json(read_file(path, kLargestFile), path.string(), {.deepest = kDeepestNesting, .keep = take_event});
  return reader.finish();
}

}  // namespace tensim::analysis
