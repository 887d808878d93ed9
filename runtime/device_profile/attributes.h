// The ATTRIBUTES cell of an ops CSV: a Python dict whose values are C++ objects as tt-metal prints them.
// Their syntax varies by version and is not always balanced, so values are searched and not parsed into a tree.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/tensor_spec.h"

namespace tensim::runtime {

// A view of one value. It is false if the value is absent or std::nullopt. What cannot be read throws an Error.
class Attribute {
 public:
  Attribute() = default;
  Attribute(std::string_view name, std::string_view text);

  explicit operator bool() const { return !text_.empty(); }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool contains(std::string_view part) const { return text_.find(part) != std::string_view::npos; }

  // The first `name=value` at any depth, and all of them.
  Attribute operator[](std::string_view name) const;
  [[nodiscard]] std::vector<Attribute> all(std::string_view name) const;

  [[nodiscard]] std::string_view word() const;  // "ADD" for "BinaryOpType::ADD".
  [[nodiscard]] bool flag(bool otherwise = false) const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::vector<double> numbers() const;  // All that are not part of a name.
  [[nodiscard]] int64_t integer(int64_t otherwise) const;
  [[nodiscard]] kernels::Shape integers() const;
  [[nodiscard]] int64_t positive() const;  // Must be there.
  [[nodiscard]] int64_t positive(int64_t otherwise) const { return *this ? positive() : otherwise; }

  [[nodiscard]] std::optional<GridSize> grid_size() const;
  [[nodiscard]] std::vector<CoreRange> core_ranges() const;
  [[nodiscard]] std::optional<kernels::ShardSpec> shard_spec() const;  // The first within the value.

 private:
  [[nodiscard]] std::vector<int> coordinates() const;
  [[noreturn]] void refuse(std::string_view expected) const;

  std::string_view name_;
  std::string_view text_;
};

// Views into a cell, which must outlive them. Keys lose the "m_" and the trailing "_" that some versions give them.
class Attributes {
 public:
  explicit Attributes(std::string_view cell);

  Attribute operator[](std::string_view key) const;
  // The first of these spellings that is set.
  [[nodiscard]] Attribute any(std::initializer_list<std::string_view> keys) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> entries_;
};

}  // namespace tensim::runtime
