// Perfetto's own format: TracePackets that describe tracks, and begin and end slices on them.
#include <fmt/format.h>

#include <cmath>
#include <protozero/pbf_writer.hpp>

#include "base/error.h"
#include "runtime/profile/op_text.h"
#include "runtime/simulate/replays.h"
#include "viz/exports/exports.h"
#include "viz/op_words.h"
#include "viz/text.h"

namespace tensim::viz {
namespace {

using protozero::pbf_writer;
using Track = uint64_t;
using Notes = std::vector<std::pair<std::string, std::string>>;

class TraceWriter {
 public:
  // Tracks are shown in the order that they are made.
  Track track(const std::string& name, Track parent, const char* counter_unit = nullptr) {
    pbf_writer packet = new_packet();
    pbf_writer descriptor(packet, kTrackDescriptor);
    descriptor.add_uint64(kUuid, ++tracks_);
    descriptor.add_string(kTrackName, printable(name));
    if (parent != 0) descriptor.add_uint64(kParentUuid, parent);
    descriptor.add_enum(kChildOrdering, kExplicit);
    descriptor.add_int32(kSiblingOrderRank, static_cast<int32_t>(tracks_));
    if (counter_unit != nullptr) pbf_writer(descriptor, kCounter).add_string(kUnitName, counter_unit);
    return tracks_;
  }

  void slice(Track track, const std::string& name, double start_ns, double end_ns, const Notes& notes = {}) {
    event(track, kSliceBegin, start_ns, [&](pbf_writer& event) {
      event.add_string(kEventName, printable(name));
      for (const auto& [key, value] : notes) {
        pbf_writer note(event, kDebugAnnotation);
        note.add_string(kAnnotationName, key);
        note.add_string(kStringValue, printable(value));
      }
    });
    event(track, kSliceEnd, end_ns, [](pbf_writer&) {});
  }

  void count(Track track, double ns, double value) {
    event(track, kCounterEvent, ns, [&](pbf_writer& event) { event.add_double(kDoubleCounterValue, value); });
  }

  std::string take() { return std::move(bytes_); }

 private:
  // The numbers of fields and enumerators in perfetto_trace.proto, a message to a line.
  // clang-format off
  enum : uint8_t {
    kPacket = 1,
    kTimestamp = 8, kSequenceId = 10, kTrackEvent = 11, kTrackDescriptor = 60,
    kUuid = 1, kTrackName = 2, kParentUuid = 5, kCounter = 8, kChildOrdering = 11, kSiblingOrderRank = 12, kExplicit = 3,
    kUnitName = 6,
    kDebugAnnotation = 4, kType = 9, kTrackUuid = 11, kEventName = 23, kDoubleCounterValue = 44,
    kSliceBegin = 1, kSliceEnd = 2, kCounterEvent = 4,
    kStringValue = 6, kAnnotationName = 10,
  };
  // clang-format on

  pbf_writer new_packet() {
    pbf_writer packet(trace_, kPacket);
    packet.add_uint32(kSequenceId, 1);
    return packet;
  }

  template <typename Fill>
  void event(Track track, int type, double ns, Fill fill) {
    pbf_writer packet = new_packet();
    packet.add_uint64(kTimestamp, std::llround(ns));
    pbf_writer event(packet, kTrackEvent);
    event.add_enum(kType, type);
    event.add_uint64(kTrackUuid, track);
    fill(event);
  }

  std::string bytes_;
  pbf_writer trace_{bytes_};
  Track tracks_ = 0;
};

void write_ops(TraceWriter& trace, const runtime::Profile& profile, Track chip) {
  const Track kernels = trace.track("Kernels", chip);
  const Track gaps = trace.track("Dispatch", chip);
  const Track dram = trace.track("DRAM traffic", chip, "GB/s");
  const Track cores = trace.track("Cores in use", chip, "cores");
  for (size_t index = 0; index < profile.ops.size(); ++index) {
    const runtime::ProfiledOp& op = profile.ops[index];
    const runtime::Simulation& simulation = profile.simulation_of(op);
    const double end = op.start_ns + simulation.kernel_ns;
    if (op.gap_ns > 0) trace.slice(gaps, "dispatch", std::max(op.start_ns - op.gap_ns, 0.0), op.start_ns);
    trace.slice(kernels, op_title(simulation), op.start_ns, end,
                {{"op", std::to_string(index)},
                 {"source", op.source.name},
                 {"location", op.source.location},
                 {"tensors", runtime::tensors_text(simulation.spec)},
                 {"bound", std::string(to_string(op.bound))},
                 {"why", diagnosis(profile, op)}});
    const Bytes moved = simulation.stats.dram_read + simulation.stats.dram_written;
    trace.count(dram, op.start_ns, static_cast<double>(moved.count) / std::max(simulation.kernel_ns, 1.0));
    trace.count(dram, end, 0);
    trace.count(cores, op.start_ns, static_cast<double>(simulation.stats.cores.size()));
    trace.count(cores, end, 0);
  }
  if (profile.host_ops.empty()) return;
  const Track host = trace.track("On the host, not timed", chip);
  for (const compiler::HostOp& op : profile.host_ops)
    trace.slice(host, op.ttnn_op, 0, 0, {{"source", op.source.name}, {"location", op.source.location}});
}

void write_cores(TraceWriter& trace, const runtime::Profile& profile, size_t index, Track chip) {
  constexpr int64_t kMostTransfers = 1'000'000;
  const runtime::ProfiledOp& op = profile.ops[index];
  const runtime::Simulation& simulation = profile.simulation_of(op);
  if (simulation.stats.transfers > kMostTransfers) {
    throw Error("op {} makes {} transfers, and a trace holds an op of at most {}. `tensim view` shows any op", index,
                count_text(simulation.stats.transfers), count_text(kMostTransfers));
  }
  sim::TimelineRequest request;
  for (const sim::CoreStats& core : simulation.stats.cores) request.detailed_cores.push_back(core.core);
  const sim::Timeline timeline = runtime::record_op(profile, simulation, request).wait();
  const auto at = [&](Cycles time) {
    return op.start_ns +
           std::max((time - timeline.end + timeline.duration).count, 0.0) * 1000 / profile.board.clock_mhz;
  };
  const Track all = trace.track(fmt::format("Op {}: {}", index, op_title(simulation)), chip);
  for (const sim::CoreTimeline& core : timeline.cores) {
    if (!core.detailed) continue;
    const Track parent = trace.track(fmt::format("Core ({},{})", core.core.x, core.core.y), all);
    for (const int risc : kProcessorOrder) {
      const std::optional<sim::Lane>& lane = core.lanes.at(risc);
      if (!lane) continue;
      const Track track = trace.track(kProcessorNames.at(risc), parent);
      Cycles since = lane->start;
      for (const sim::Wait& wait : lane->waits) {
        if (wait.start > since) trace.slice(track, "busy", at(since), at(wait.start));
        trace.slice(track, wait_text(*lane, wait), at(wait.start), at(wait.end));
        since = wait.end;
      }
      trace.slice(track, "busy", at(since), at(lane->end));
    }
    for (const sim::BufferTimeline& buffer : core.buffers) {
      const Track track = trace.track("Buffer " + buffer.name, parent, "pages");
      for (const sim::BufferLevel& level : buffer.levels)
        trace.count(track, at(level.time), static_cast<double>(level.filled));
    }
  }
}

}  // namespace

std::string perfetto_trace(const runtime::Profile& profile, std::optional<size_t> op) {
  TraceWriter trace;
  const Track chip = trace.track(fmt::format("{} on {}, simulated", profile.model, profile.board.name), 0);
  write_ops(trace, profile, chip);
  if (op) write_cores(trace, profile, *op, chip);
  return trace.take();
}

}  // namespace tensim::viz
