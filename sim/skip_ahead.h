// Leaves out turns of an op's loops once they are periodic, and counts them at the pace that was just simulated.
//
// No clock is moved. The threads of a loop all jump over the same turns, and each adds their time and work at the end.
#pragma once

#include <deque>
#include <iterator>
#include <tuple>
#include <vector>

#include "base/units.h"

namespace tensim::sim {

// A loop that several threads go through in step, held together by buffers or semaphores. Its turns are alike.
class Loop {
 public:
  // It covers `units` of work, `period` to a turn. What is left over comes last.
  Loop(int64_t units, int64_t period) : units_(units), period_(period) {}

  struct Mark {
    int64_t turn = -1;
    Cycles time;
  };
  // Where a thread is, and where it was at the last two looks.
  struct Member {
    Mark now;
    Mark last;
    Mark earlier;
  };
  struct Cut {
    int64_t at = 0;
    int64_t turns = 0;
    Cycles time;
  };

  Member& join(Cycles now) { return members_.emplace_back(Member{{0, now}}); }
  [[nodiscard]] const std::vector<Cut>& cuts() const { return cuts_; }
  // Of a thread that counts the same work as `own_units`.
  [[nodiscard]] int64_t units_per_turn(int64_t own_units) const { return own_units / units_ * period_; }

 private:
  friend class SkipAhead;

  [[nodiscard]] int64_t turns() const { return units_ / period_; }
  [[nodiscard]] int64_t furthest() const;
  bool running();

  int64_t units_;
  int64_t period_;
  std::deque<Member> members_;
  std::vector<Cut> cuts_;
  bool ended_ = false;
};

class SkipAhead {
 public:
  // While any thread is in one of these, every thread that makes transfers must be.
  Loop& add_loop(int64_t units, int64_t period, int64_t dram_banks) {
    banks_ = dram_banks;
    return loops_.emplace_back(units, period);
  }

  // Between events. `transfers` is how many have been simulated.
  void look(int64_t transfers) {
    if (transfers >= next_look_ && !loops_.empty()) measure(transfers);
  }

  [[nodiscard]] bool has_skipped() const { return skipped_ > Cycles(); }

 private:
  void measure(int64_t transfers);
  bool skip(const std::vector<Loop*>& running);

  std::deque<Loop> loops_;
  int64_t banks_ = 1;
  int64_t last_look_ = 0;
  int64_t next_look_ = 0;
  Cycles skipped_;
};

// One thread's way through a loop: the units from `first` on, `step` at a time, less those that are skipped.
template <typename Processor>
class Turns {
 public:
  Turns(Processor& processor, Loop* loop, int64_t first, int64_t count, int64_t step = 1)
      : processor_(processor), loop_(loop), unit_(first), end_(first + count), step_(step) {
    if (loop == nullptr) return;
    member_ = &loop->join(processor.now());
    span_ = loop->units_per_turn(count);
    next_turn_ = first + span_;
  }

  struct Iterator {
    Turns* turns;
    int64_t operator*() const { return turns->unit_; }
    void operator++() const {
      turns->unit_ += turns->step_;
      if (turns->unit_ == turns->next_turn_) turns->start_turn();
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return turns->unit_ >= turns->end_; }
  };
  Iterator begin() { return {this}; }
  static std::default_sentinel_t end() { return {}; }

 private:
  void start_turn() {
    int64_t turn = member_->now.turn + 1;
    const bool cuts = next_cut_ < loop_->cuts().size() && loop_->cuts()[next_cut_].at == turn;
    if (cuts) {
      const Loop::Cut& cut = loop_->cuts()[next_cut_++];
      processor_.repeat(tally_, static_cast<double>(cut.turns) / static_cast<double>(turn - tallied_), cut.time);
      turn += cut.turns;
      unit_ += cut.turns * span_;
      member_->last = {turn, processor_.now()};
      member_->earlier = {};
    }
    // The first turn may differ from the rest.
    if (cuts || turn == 1) std::tie(tally_, tallied_) = std::pair(processor_.tally(), turn);
    member_->now = {turn, processor_.now()};
    next_turn_ = unit_ + span_;
  }

  Processor& processor_;
  Loop* loop_;
  int64_t unit_;
  int64_t end_;
  int64_t step_;
  int64_t next_turn_ = INT64_MAX;
  int64_t span_ = 0;
  Loop::Member* member_ = nullptr;
  size_t next_cut_ = 0;
  Processor::Tally tally_;
  int64_t tallied_ = 0;
};

}  // namespace tensim::sim
