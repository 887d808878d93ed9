// What every panel shares: the runs, the selection, and the work that goes on in the background.
#pragma once

#include <memory>

#include "runtime/simulate/replays.h"
#include "viz/viewer/run.h"
#include "viz/viewer/time_view.h"

namespace tensim::viz {

// A result that is on its way, has come, or has failed.
template <typename Result>
struct Awaited {
  std::optional<runtime::Pending<Result>> pending;
  std::shared_ptr<const Result> result;
  std::string fault;
};

class Session {
 public:
  // Throws an Error for a profile without ops, or options that name what it lacks.
  explicit Session(ViewRequest request);

  // Collects what has finished, and moves a playing op on.
  void update(double seconds);
  [[nodiscard]] bool busy() const { return timeline.pending || decisions.pending || what_if_; }

  // A panel that keeps something of a run holds on to its pointer, and so sees when it changes.
  [[nodiscard]] const std::vector<std::shared_ptr<const Run>>& runs() const { return runs_; }
  [[nodiscard]] size_t shown() const { return shown_; }
  [[nodiscard]] const std::shared_ptr<const Run>& shared_run() const { return runs_[shown_]; }
  [[nodiscard]] const Run& run() const { return *shared_run(); }
  // Keeps the selection on the same op of the model, if it can.
  void show(size_t run);

  [[nodiscard]] size_t op() const { return op_; }
  [[nodiscard]] const runtime::ProfiledOp& launch() const { return run().profile.ops[op_]; }
  [[nodiscard]] const runtime::Simulation& simulation() const { return run().simulation(op_); }
  void select_op(size_t op);
  [[nodiscard]] LogicalCore core() const { return core_; }
  void select_core(LogicalCore core);
  [[nodiscard]] int chip() const { return chip_; }
  void select_chip(int chip);

  [[nodiscard]] std::optional<int> step() const;  // Of the timeline. Unset: the whole op.
  void move_by(int steps);
  [[nodiscard]] const sim::CoreTimeline* core_timeline(LogicalCore core) const;
  [[nodiscard]] double to_ns(Cycles time) const { return time.count * 1000 / run().profile.board.clock_mhz; }

  // Compiles the model again with the selected op pinned. The result is then shown, beside the run that it came from.
  void try_pin(compiler::Override pin);
  [[nodiscard]] bool is_trying() const { return what_if_.has_value(); }
  [[nodiscard]] bool has_tried() const { return has_tried_; }
  void undo_pins();

  std::optional<analysis::Comparison> comparison;
  Panel panel = Panel::Chip;
  Colouring colouring;
  std::optional<double> moment;  // A share of the op's time.
  bool playing = false;
  TimeView run_view;
  Awaited<sim::Timeline> timeline;
  Awaited<compiler::Decisions> decisions;  // Of the run that is shown. They start when their panel is opened.
  std::string pin_fault;

 private:
  void record();
  void take_what_if();

  std::vector<std::shared_ptr<const Run>> runs_;
  size_t shown_ = 0;
  size_t op_ = 0;
  LogicalCore core_;
  int chip_ = 0;
  std::optional<runtime::Pending<runtime::Profile>> what_if_;
  bool has_tried_ = false;
};

}  // namespace tensim::viz
