#include "viz/viewer/viewer.h"

namespace tensim::viz {
namespace {

int sign(int key) { return key % 2 == 0 ? -1 : 1; }

template <typename Choice>
void cycle(Choice& choice, int count) {
  choice = static_cast<Choice>((static_cast<int>(choice) + 1) % count);
}

}  // namespace

const std::vector<Viewer::Shortcut>& Viewer::shortcuts() {
  static const std::vector<Shortcut> kAll = {
      {{"Up", "Down"},
       "Select an op in the table",
       [](Viewer& viewer, int key) { viewer.table_.step(viewer.session, sign(key)); }},
      {{"[", "]"},
       "Select the op that runs before, or after",
       [](Viewer& viewer, int key) {
         Session& session = viewer.session;
         session.select_op(std::clamp<int64_t>(static_cast<int64_t>(session.op()) + sign(key), 0,
                                               std::ssize(session.run().profile.ops) - 1));
       }},
      {{"/", "Ctrl+F"},
       "Search ops; Enter selects the first",
       [](Viewer& viewer, int) { viewer.table_.start_search(); }},
      {{"Shift+Left", "Shift+Right", "Shift+Up", "Shift+Down"},
       "Select a core",
       [](Viewer& viewer, int key) {
         LogicalCore core = viewer.session.core();
         (key < 2 ? core.x : core.y) += sign(key);
         viewer.session.select_core(core);
       }},
      {{",", "."},
       "Select a chip of the mesh",
       [](Viewer& viewer, int key) { viewer.session.select_chip(viewer.session.chip() + sign(key)); }},
      {{"Space"}, "Play or pause", [](Viewer& viewer, int) { viewer.session.playing = !viewer.session.playing; }},
      {{"Left", "Right"}, "Step through the op", [](Viewer& viewer, int key) { viewer.session.move_by(sign(key)); }},
      {{"Home"},
       "Show the whole op",
       [](Viewer& viewer, int) {
         viewer.session.moment.reset();
         viewer.session.playing = false;
       }},
      {{"-", "+"},
       "Zoom the core's timeline",
       [](Viewer& viewer, int key) { viewer.core_.zoom(viewer.session, key == 0 ? 0.5 : 2); }},
      {{"c"},
       "Change what the cores' colours show",
       [](Viewer& viewer, int) { cycle(viewer.session.colouring, kColouringWords.size()); }},
      {{"n"}, "Show both NoCs, or one", [](Viewer& viewer, int) { cycle(viewer.grid_.nocs, 3); }},
      {{"1", "2", "3", "4", "5", "6", "7", "8"},
       "Choose a panel",
       [](Viewer& viewer, int key) { viewer.session.panel = static_cast<Panel>(key); }},
      {{"d", "i", "h", "w", "b"},
       "In Decisions, try DRAM, interleaved L1, or height, width or block shards",
       [](Viewer& viewer, int key) {
         if (viewer.session.panel == Panel::Decisions) DecisionsPanel::try_memory(viewer.session, key);
       }},
      {{"Ctrl+S"},
       "Save the overrides",
       [](Viewer& viewer, int) {
         // The panel says what came of it.
         if (std::exchange(viewer.session.panel, Panel::Decisions) == Panel::Decisions)
           viewer.decisions_.save(viewer.session);
       }},
      {{"Ctrl+Z"}, "Undo them", [](Viewer& viewer, int) { viewer.session.undo_pins(); }},
      {{"x"},
       "Show the other of two profiles",
       [](Viewer& viewer, int) { viewer.session.show((viewer.session.shown() + 1) % viewer.session.runs().size()); }},
      {{"?", "F1"}, "These keys", [](Viewer& viewer, int) { viewer.wants_help_ = !viewer.wants_help_; }},
      {{"Ctrl+Q"}, "Quit", [](Viewer& viewer, int) { viewer.closing = true; }},
  };
  return kAll;
}

void Viewer::press(std::string_view key) {
  for (const Shortcut& shortcut : shortcuts()) {
    const auto found = std::ranges::find(shortcut.keys, key);
    if (found != shortcut.keys.end()) shortcut.act(*this, static_cast<int>(found - shortcut.keys.begin()));
  }
}

}  // namespace tensim::viz
