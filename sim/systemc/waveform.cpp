#include "sim/systemc/waveform.h"

#include <cctype>

namespace tensim::sim {
namespace {

// "noc0.node_1_2.along_x"
std::string trace_name(Torus::LinkPlace link) {
  constexpr std::array kPorts = {"along_x", "along_y", "in", "out"};
  return fmt::format("noc{}.node_{}_{}.{}", static_cast<int>(link.noc), link.at.x, link.at.y, kPorts.at(link.port));
}

// "core_0_1.in0". Buffers of one core that share a name are told apart by underscores at the end.
std::map<std::string, CircularBuffer*> by_trace_name(Chip& program) {
  std::map<std::string, CircularBuffer*> buffers;
  for (CircularBuffer* buffer : program.buffers()) {
    std::string name = buffer->name().empty() ? "buffer" : buffer->name();
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    name = fmt::format("core_{}_{}.{}", buffer->core().x, buffer->core().y, name);
    while (!buffers.emplace(name, buffer).second) name += '_';
  }
  return buffers;
}

}  // namespace

Waveform::Waveform(const sc_core::sc_module_name& name, const ChipModule& chip, sc_core::sc_trace_file* file)
    : sc_module(name), chip_(chip) {
  if (chip.program() == nullptr)
    throw Error("{} needs a program to be loaded into {} first", this->name(), chip.name());
  const std::string scope = std::string(chip.name()) + ".";
  for (const auto& entry : by_trace_name(*chip.program()))
    sc_core::sc_trace(file, buffers_[entry.first].count, scope + entry.first);
  const Torus& torus = chip.program()->noc().torus();
  links_.resize(torus.links());
  for (int link = 0; link < torus.links(); ++link)
    sc_core::sc_trace(file, links_[link].nonzero, scope + trace_name(torus.place_of(link)));

  SC_METHOD(attach);
  sensitive << chip.scheduler().launched_event();
  dont_initialize();
  SC_METHOD(collect);
  sensitive << chip.scheduler().advanced_event();
  dont_initialize();
  SC_METHOD(replay);
  sensitive << next_change_;
  dont_initialize();
}

void Waveform::attach() {
  pending_ = {};
  recorded_.clear();
  std::ranges::fill(links_, Level());
  for (auto& [name, level] : buffers_) level = {};

  chip_.program()->noc().record(traffic_);
  for (const auto& [name, buffer] : by_trace_name(*chip_.program())) {
    const auto traced = buffers_.find(name);
    if (traced != buffers_.end()) buffer->record(recorded_.emplace_back(RecordedBuffer{&traced->second}).changes);
  }
}

void Waveform::collect() {
  const Scheduler& scheduler = chip_.scheduler();
  for (const LinkUse& use : link_uses_) {
    pending_.push({scheduler.time_of(use.start), &links_[use.link], 1});
    pending_.push({scheduler.time_of(use.end), &links_[use.link], -1});
  }
  link_uses_.clear();
  for (RecordedBuffer& buffer : recorded_) {
    for (const BufferLevel& change : buffer.changes.levels)
      pending_.push({scheduler.time_of(change.time), buffer.level, static_cast<int>(change.filled)});
    buffer.changes.levels.clear();
  }
  replay();
}

void Waveform::replay() {
  for (; !pending_.empty() && pending_.top().time <= sc_core::sc_time_stamp(); pending_.pop()) {
    Level& level = *pending_.top().level;
    level.count += pending_.top().by;
    level.nonzero = level.count != 0;
  }
  if (!pending_.empty()) next_change_.notify(delay_until(pending_.top().time));
}

}  // namespace tensim::sim
