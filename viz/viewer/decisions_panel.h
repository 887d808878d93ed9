// What the compiler chose for the selected op, and trying something else.
#pragma once

#include "viz/viewer/session.h"

namespace tensim::viz {

class DecisionsPanel {
 public:
  void draw(Session& session);
  // DRAM, interleaved L1, and then height, width and block shards.
  static void try_memory(Session& session, size_t memory);
  // Asks first, if that would replace a file which it did not write.
  void save(const Session& session);

 private:
  void find(const Session& session);
  void draw_fusions() const;
  void draw_choices(Session& session) const;
  void draw_overrides(Session& session);

  std::shared_ptr<const compiler::Decisions> decisions_;
  std::shared_ptr<const Run> run_;
  size_t op_ = 0;
  std::string change_;  // What the overrides did.
  const compiler::PlacementDecision* placement_ = nullptr;
  std::vector<const compiler::FusionDecision*> fusions_;
  std::array<char, 1024> path_{"overrides.json"};
  std::string may_replace_;
  std::string saved_;  // What came of the last save.
};

}  // namespace tensim::viz
