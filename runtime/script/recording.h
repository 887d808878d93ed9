// What a script has asked of the device, in sections that run from one signpost to the next.
#pragma once

#include <set>

#include "compiler/cost_model.h"

namespace tensim::runtime::script {

class Recording {
 public:
  Recording();

  compiler::TensorId add_tensor(const kernels::TensorSpec& spec);
  void note_upload(compiler::TensorId id) { sections_.back().uploaded.insert(id); }
  void forget_upload(compiler::TensorId id) { sections_.back().uploaded.erase(id); }
  void note_download(compiler::TensorId id) { sections_.back().downloaded.insert(id); }
  // The host has written over the tensor, which makes it an input.
  void note_refill(compiler::TensorId id) { refilled_.insert(id); }

  [[nodiscard]] const std::vector<compiler::Tensor>& tensors() const { return tensors_; }

  // A step gets its id and its device ops only if it is profiled.
  void add(compiler::Step step, bool traced);
  void note_host_op(compiler::HostOp op) { sections_.back().host_ops.push_back(std::move(op)); }
  void signpost() { sections_.emplace_back(); }
  // Since the last signpost.
  [[nodiscard]] const std::vector<compiler::Step>& latest_steps() const { return sections_.back().steps; }

  struct Profiled {
    compiler::Executable executable;
    bool traced = false;
  };
  // The last that has device ops, if any has. What came before it is its setup, less any rehearsal of the same lines.
  [[nodiscard]] std::optional<Profiled> last_section(compiler::CostModel& costs) const;
  // Of all sections.
  [[nodiscard]] size_t step_count() const;
  // The steps with these numbers, whatever signposts lie between them. It has no setup.
  [[nodiscard]] Profiled steps_between(size_t first, size_t end, compiler::CostModel& costs) const;

 private:
  struct Section {
    std::vector<compiler::Step> steps;
    bool traced = true;
    std::set<compiler::TensorId> uploaded;
    std::set<compiler::TensorId> downloaded;
    std::vector<compiler::HostOp> host_ops;
  };

  std::vector<compiler::Tensor> tensors_;
  std::vector<Section> sections_;
  std::set<compiler::TensorId> refilled_;
};

}  // namespace tensim::runtime::script
