// The exception for anything a user can get wrong. Its message says what, where and what to do.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tensim {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace tensim
