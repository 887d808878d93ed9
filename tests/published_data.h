// For the tests that need the published data, which is not part of the repository.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace tensim {

inline std::filesystem::path published_path(const std::string& relative) {
  return std::filesystem::path(TENSIM_SOURCE_DIR).parent_path() / "shared/data" / relative;
}

inline bool in_ci() {
  const char* const value = std::getenv("CI");
  return value != nullptr && *value != '\0';
}

}  // namespace tensim

// Skips the test if the file or folder is missing. With CI set, that fails it.
#define TENSIM_NEEDS_DATA(relative)                                                                            \
  if (const auto needed = ::tensim::published_path(relative); !std::filesystem::exists(needed)) {              \
    if (::tensim::in_ci()) FAIL() << needed << " is missing, and CI is set. See The data in docs/accuracy.md"; \
    GTEST_SKIP() << needed << " is missing. See The data in docs/accuracy.md";                                 \
  }
