// As much of the FlatBuffers encoding as a tensor's file needs. A table's fields are known by their places in it.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/units.h"

namespace tensim::runtime::script {

// Each reader throws an Error if it would leave the buffer.
class FlatTable {
 public:
  static FlatTable root(std::string_view buffer) { return FlatTable(buffer, 0).table_from(0); }

  [[nodiscard]] bool has(int field) const { return place(field) != 0; }
  // Zero if it is absent.
  template <typename Number>
  [[nodiscard]] Number number(int field) const {
    return has(field) ? read<Number>(at_ + place(field)) : Number();
  }
  // A struct in a union.
  template <typename Struct>
  [[nodiscard]] Struct structure(int field) const {
    return read<Struct>(follow(slot(field)));
  }
  [[nodiscard]] FlatTable table(int field) const { return table_from(slot(field)); }

  // Of 32 bits each. These two are empty if the field is absent.
  [[nodiscard]] std::vector<int64_t> numbers(int field) const {
    std::vector<int64_t> all;
    for (const int64_t item : items(field)) all.push_back(read<uint32_t>(item));
    return all;
  }
  [[nodiscard]] std::vector<FlatTable> tables(int field) const {
    std::vector<FlatTable> all;
    for (const int64_t item : items(field)) all.push_back(table_from(item));
    return all;
  }

 private:
  FlatTable(std::string_view buffer, int64_t at) : buffer_(buffer), at_(at) {}

  void expect_within(int64_t at, int64_t size) const {
    if (at < 0 || at + size > std::ssize(buffer_)) throw Error("its header is damaged");
  }
  template <typename Value>
  [[nodiscard]] Value read(int64_t at) const {
    expect_within(at, sizeof(Value));
    Value value;
    std::memcpy(&value, &buffer_[at], sizeof(Value));
    return value;
  }
  [[nodiscard]] int64_t place(int field) const {
    const int64_t places = at_ - read<int32_t>(at_);
    const int64_t entry = 4 + 2 * int64_t{field};
    return entry < read<uint16_t>(places) ? read<uint16_t>(places + entry) : 0;
  }
  [[nodiscard]] int64_t slot(int field) const {
    if (!has(field)) throw Error("its header is incomplete");
    return at_ + place(field);
  }
  [[nodiscard]] int64_t follow(int64_t slot) const { return slot + read<uint32_t>(slot); }
  [[nodiscard]] FlatTable table_from(int64_t slot) const { return {buffer_, follow(slot)}; }
  [[nodiscard]] std::vector<int64_t> items(int field) const {
    if (!has(field)) return {};
    const int64_t list = follow(slot(field));
    const int64_t count = read<uint32_t>(list);
    expect_within(list + 4, 4 * count);
    std::vector<int64_t> places(count);
    for (int64_t index = 0; index < count; ++index) places[index] = list + 4 + 4 * index;
    return places;
  }

  std::string_view buffer_;
  int64_t at_;
};

// An encoded field. Its offsets are relative, so it may be put at any multiple of 8. The default is an absent field.
class FlatField {
 public:
  FlatField() = default;

  // Of any width up to 32 bits, since the low bytes come first.
  static FlatField number(int64_t value) {
    FlatField field = structure(static_cast<uint32_t>(value));
    field.is_inline_ = true;
    return field;
  }
  template <typename Struct>
  static FlatField structure(const Struct& value) {
    FlatField field;
    field.append(value);
    return field;
  }
  static FlatField numbers(const std::vector<int64_t>& values) {
    FlatField list = structure(static_cast<uint32_t>(values.size()));
    for (const int64_t value : values) list.append(static_cast<uint32_t>(value));
    return list;
  }
  static FlatField tables(const std::vector<FlatField>& items) {
    FlatField list = structure(static_cast<uint32_t>(items.size()));
    list.append_slots(items);
    return list;
  }
  static FlatField table(const std::vector<FlatField>& fields) {
    FlatField table = structure(static_cast<uint16_t>(4 + 2 * fields.size()));
    table.append(static_cast<uint16_t>(4 + 4 * fields.size()));
    for (size_t index = 0; index < fields.size(); ++index)
      table.append(static_cast<uint16_t>(fields[index].bytes_.empty() ? 0 : 4 + 4 * index));
    table.entry_ = table.align();
    table.append(static_cast<int32_t>(table.entry_));
    table.append_slots(fields);
    return table;
  }

  // A whole buffer, with this table as its root.
  [[nodiscard]] std::string buffer() const {
    FlatField whole;
    whole.append_slots({*this});
    return whole.bytes_;
  }

 private:
  template <typename Value>
  void append(const Value& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(Value));
  }
  int64_t align() {
    bytes_.resize(round_up(std::ssize(bytes_), int64_t{8}));
    return std::ssize(bytes_);
  }
  // Four bytes for each field, and then what they point to.
  void append_slots(const std::vector<FlatField>& fields) {
    int64_t slot = std::ssize(bytes_);
    bytes_.resize(bytes_.size() + 4 * fields.size());
    for (const FlatField& field : fields) {
      if (field.is_inline_) {
        bytes_.replace(slot, 4, field.bytes_);
      } else if (!field.bytes_.empty()) {
        const auto offset = static_cast<uint32_t>(align() + field.entry_ - slot);
        bytes_.replace(slot, 4, structure(offset).bytes_);
        bytes_ += field.bytes_;
      }
      slot += 4;
    }
  }

  std::string bytes_;
  int64_t entry_ = 0;  // Where an offset to it points.
  bool is_inline_ = false;
};

}  // namespace tensim::runtime::script
