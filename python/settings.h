// A board and options from Python, which follow the files that they name.
#pragma once

#include <mutex>

#include "bindings.h"
#include "runtime/pjrt/plugin.h"
#include "sim/board/board_changes.h"

namespace tensim {

// A hash of what the board's files, the overrides and their kernel files hold. It takes a tensim.options.Options.
size_t files_hash(nanobind::handle options);

// It needs no Python once it is made, so a framework's own threads may use it.
class LiveSettings {
 public:
  explicit LiveSettings(nanobind::handle options);

  // The same object for as long as the files are the same. Throws an Error.
  std::shared_ptr<const runtime::pjrt::Settings> current();
  [[nodiscard]] const std::vector<sim::BoardChange>& changes() const { return changes_; }

 private:
  std::string device_;
  std::vector<sim::BoardChange> changes_;
  std::string overrides_text_;
  std::string overrides_origin_;
  bool has_overrides_file_;
  bool names_files_;
  std::mutex mutex_;  // For the rest.
  std::shared_ptr<const runtime::pjrt::Settings> settings_;
  size_t hash_;
};

}  // namespace tensim
