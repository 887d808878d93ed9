#include "runtime/device_profile/attributes.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>

#include "base/error.h"

namespace tensim::runtime {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr double kLargestInteger = 0xFFFFFFFF;  // tt-metal's sizes are 32-bit.
constexpr int kLargestCoordinate = 255;
constexpr size_t kMostRepeats = 256;  // Of core ranges in a set, or of functions in a chain.

bool is_digit(char character) { return character >= '0' && character <= '9'; }
bool in_name(char character) { return std::isalnum(static_cast<unsigned char>(character)) || character == '_'; }

std::string_view from(std::string_view text, size_t start) { return text.substr(std::min(start, text.size())); }
std::string_view skip(std::string_view text, std::string_view characters) {
  return from(text, text.find_first_not_of(characters));
}

// Up to the first separator or closing bracket that is not inside brackets of its own.
std::string_view first_value(std::string_view text) {
  int depth = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (std::string_view("([{<").find(character) != kNowhere) ++depth;
    if (std::string_view(")]}>").find(character) != kNowhere) --depth;
    if (depth < 0 || (depth == 0 && (character == ';' || character == ','))) return text.substr(0, index);
  }
  return text;
}

// Removes a Python string or a bare value from the front of `text`, and returns it without its quotes.
std::string_view take_item(std::string_view& text) {
  const bool quoted = text.starts_with('\'') || text.starts_with('"');
  const std::string_view item = quoted ? text.substr(1, text.find(text[0], 1) - 1) : first_value(text);
  text = from(text, item.size() + (quoted ? 2 : 0));
  return item;
}

}  // namespace

Attribute::Attribute(std::string_view name, std::string_view text)
    : name_(name), text_(text == "std::nullopt" || text == "None" ? "" : text) {}

void Attribute::refuse(std::string_view expected) const {
  if (!*this) throw Error("the attribute {} is missing", name_);
  throw Error("the attribute {} should be {}, and is \"{:.40}\"", name_, expected, text_);
}

std::vector<Attribute> Attribute::all(std::string_view name) const {
  std::vector<Attribute> found;
  for (size_t start = text_.find(name); start != kNowhere; start = text_.find(name, start + 1)) {
    if (start > 0 && in_name(text_[start - 1])) continue;
    const std::string_view rest = skip(from(text_, start + name.size()), "_ ");
    if (rest.starts_with('=')) found.emplace_back(name, first_value(skip(rest, "= ")));
    if (found.size() > kMostRepeats) refuse("shorter");
  }
  return found;
}

Attribute Attribute::operator[](std::string_view name) const {
  const std::vector<Attribute> found = all(name);
  return found.empty() ? Attribute(name, "") : found.front();
}

std::string_view Attribute::word() const { return from(text_, text_.rfind(':') + 1); }

bool Attribute::flag(bool otherwise) const {
  if (!*this) return otherwise;
  if (text_ == "1" || boost::iequals(text_, "true")) return true;
  if (text_ != "0" && !boost::iequals(text_, "false")) refuse("true or false");
  return false;
}

std::vector<double> Attribute::numbers() const {
  std::vector<double> found;
  const char* const end = text_.data() + text_.size();
  for (const char* next = text_.data(); next < end;) {
    double number = 0;
    const auto [after, error] = std::from_chars(next, end, number);
    if (error == std::errc() && (after == end || !in_name(*after))) {
      // A NaN would make an op differ from itself, and takes the same time as any other value.
      found.push_back(std::isnan(number) ? 0 : number);
      next = after;
    } else {
      next = std::max(next + 1, std::find_if_not(next, end, in_name));
    }
  }
  return found;
}

std::optional<double> Attribute::number() const {
  const std::vector<double> found = numbers();
  return found.empty() ? std::nullopt : std::optional(found.front());
}

kernels::Shape Attribute::integers() const {
  kernels::Shape found;
  for (const double number : numbers()) {
    if (std::abs(number) > kLargestInteger || number != std::trunc(number)) refuse("whole numbers of 32 bits");
    found.push_back(static_cast<int64_t>(number));
  }
  return found;
}

int64_t Attribute::integer(int64_t otherwise) const {
  if (!*this) return otherwise;
  const kernels::Shape found = integers();
  if (found.size() != 1) refuse("a whole number");
  return found.front();
}

int64_t Attribute::positive() const {
  const int64_t value = integer(0);
  if (value < 1) refuse("at least 1");
  return value;
}

// A core is "(x=1;y=2)", "1-2" or {"x":1;"y":2} by version, so only the digits count.
std::vector<int> Attribute::coordinates() const {
  std::vector<int> found;
  const char* const end = text_.data() + text_.size();
  for (const char* next = text_.data(); (next = std::find_if(next, end, is_digit)) != end;) {
    const auto [after, error] = std::from_chars(next, end, found.emplace_back());
    if (error != std::errc() || found.back() > kLargestCoordinate) refuse("cores of a chip");
    next = after;
  }
  return found;
}

std::optional<GridSize> Attribute::grid_size() const {
  if (!*this) return std::nullopt;
  const std::vector<int> sides = coordinates();
  if (sides.size() != 2) refuse("a grid size");
  if (sides[0] == 0 || sides[1] == 0) return std::nullopt;
  return GridSize{sides[0], sides[1]};
}

std::vector<CoreRange> Attribute::core_ranges() const {
  const std::vector<int> corners = coordinates();
  if (corners.size() % 4 != 0 || corners.size() / 4 > kMostRepeats) refuse("ranges of cores");
  std::vector<CoreRange> ranges;
  for (size_t index = 0; index < corners.size(); index += 4) {
    const CoreRange range{{corners[index], corners[index + 1]}, {corners[index + 2], corners[index + 3]}};
    if (range.size().x < 1 || range.size().y < 1) refuse("ranges of cores");
    ranges.push_back(range);
  }
  return ranges;
}

std::optional<kernels::ShardSpec> Attribute::shard_spec() const {
  size_t start = text_.find("ShardSpec");
  if (start == kNowhere || (start > 0 && in_name(text_[start - 1]))) return std::nullopt;  // Not an NdShardSpec.
  const std::string_view spec = text_.substr(start);
  start = spec.find("shape");
  const Attribute rest("shard_spec", from(spec, start));
  const kernels::Shape shape = rest["shape"].integers();
  std::vector<CoreRange> grid = Attribute("shard_spec", spec.substr(0, start)).core_ranges();
  if (grid.empty() || shape.size() != 2 || shape[0] < 1 || shape[1] < 1) return std::nullopt;
  return kernels::ShardSpec{std::move(grid), shape[0], shape[1], rest["orientation"].contains("COL_MAJOR")};
}

Attributes::Attributes(std::string_view cell) {
  for (cell = skip(cell, "{ "); cell.starts_with('\'') || cell.starts_with('"'); cell = skip(cell, ";, ")) {
    std::string_view key = take_item(cell);
    if (key.starts_with("m_")) key.remove_prefix(2);
    if (key.ends_with('_')) key.remove_suffix(1);
    cell = skip(cell, ": ");
    entries_.emplace_back(key, take_item(cell));
  }
}

Attribute Attributes::operator[](std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, [](const auto& candidate) { return candidate.first; });
  return {key, entry == entries_.end() ? "" : entry->second};
}

Attribute Attributes::any(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (const Attribute attribute = (*this)[key]) return attribute;
  }
  return {*keys.begin(), ""};
}

}  // namespace tensim::runtime
