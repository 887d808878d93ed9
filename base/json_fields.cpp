#include "base/json_fields.h"

#include <cmath>
#include <numeric>

namespace tensim {
namespace {

using nlohmann::json;

std::string quoted(const json& value) {
  constexpr size_t kLongest = 40;
  const std::string text = value.dump(-1, ' ', true);
  return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
}

bool is_integer_in(const json& value, int64_t least, int64_t most) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number == std::floor(number) && number >= static_cast<double>(least) && number <= static_cast<double>(most);
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (std::tolower(static_cast<unsigned char>(letter)) == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

namespace {

// The parser's own callback could count the depth, but with one it takes time quadratic in a list's objects.
class NestingLimit : public nlohmann::json::json_sax_t {
 public:
  NestingLimit(const std::string& file, int deepest) : file_(file), deepest_(deepest) {}

  bool start_object(size_t) override { return start_array(0); }
  bool end_object() override { return end_array(); }
  bool start_array(size_t) override {
    if (depth_++ > deepest_) throw Error("{}: nested more than {} deep", file_, deepest_);
    return true;
  }
  bool end_array() override { return --depth_ >= 0; }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception&) override { return false; }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }

 private:
  const std::string& file_;
  int deepest_;
  int depth_ = 0;
};

}  // namespace

nlohmann::json parse_json(std::string_view text, const std::string& file, const JsonRules& rules) {
  NestingLimit limit(file, rules.deepest);
  nlohmann::json::sax_parse(text, &limit, nlohmann::json::input_format_t::json, /*strict=*/true, rules.allow_comments);
  try {
    return nlohmann::json::parse(text, rules.keep, /*allow_exceptions=*/true, rules.allow_comments);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}: not valid JSON: {:.300}", file, message.substr(message.find("] ") + 2));
  }
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(wrong, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > 1 + nearest->size() / 3) return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

JsonFields::JsonFields(const json& object, std::string file, std::string path)
    : object_(&object), file_(std::move(file)), path_(std::move(path)) {
  if (!object.is_object()) {
    throw Error("{}: {}: expected an object, found {}", file_, path_.substr(0, path_.size() - 1), quoted(object));
  }
}

const json& JsonFields::field(const std::string& key) {
  asked_.insert(key);
  if (!has(key)) fail(key, "missing");
  return (*object_)[key];
}

const json& JsonFields::list(const std::string& key, size_t most) {
  const json& value = field(key);
  if (!value.is_array() || value.size() > most) {
    fail(key, "expected a list of at most {} entries, found {}", most, quoted(value));
  }
  return value;
}

std::vector<JsonFields> JsonFields::objects(const std::string& key, size_t most) {
  std::vector<JsonFields> all;
  for (const json& entry : list(key, most)) {
    all.emplace_back(entry, file_, fmt::format("{}{}[{}].", path_, key, all.size()));
  }
  return all;
}

bool JsonFields::flag(const std::string& key) {
  const json& value = field(key);
  if (!value.is_boolean()) fail(key, "expected true or false, found {}", quoted(value));
  return value;
}

std::string JsonFields::text(const std::string& key) {
  const json& value = field(key);
  if (!value.is_string()) fail(key, "expected text, found {}", quoted(value));
  return value;
}

std::vector<std::string> JsonFields::texts(const std::string& key, size_t most) {
  const json& value = list(key, most);
  for (const json& entry : value) {
    if (!entry.is_string()) fail(key, "expected a list of texts, found {}", quoted(entry));
  }
  return value;
}

double JsonFields::number(const std::string& key, double least, double most) {
  const json& value = field(key);
  if (!value.is_number() || value.get<double>() < least || value.get<double>() > most) {
    fail(key, "expected a number from {} to {}, found {}", least, most, quoted(value));
  }
  return value;
}

int64_t JsonFields::integer(const std::string& key, int64_t least, int64_t most) {
  const json& value = field(key);
  if (!is_integer_in(value, least, most)) {
    fail(key, "expected a whole number from {} to {}, found {}", least, most, quoted(value));
  }
  return value;
}

std::vector<int> JsonFields::indices(const std::string& key, int limit) {
  std::vector<int> all;
  for (const json& entry : list(key, limit)) {
    if (!is_integer_in(entry, 0, limit - 1)) {
      fail(key, "expected whole numbers from 0 to {}, found {}", limit - 1, quoted(entry));
    }
    if (std::ranges::count(all, entry.get<int>()) > 0) fail(key, "{} is listed twice", quoted(entry));
    all.push_back(entry);
  }
  return all;
}

GridSize JsonFields::pair(const std::string& key, int least, GridSize most) {
  const json& value = field(key);
  if (!value.is_array() || value.size() != 2 || !is_integer_in(value[0], least, most.x) ||
      !is_integer_in(value[1], least, most.y)) {
    fail(key, "expected [x, y] from [{0}, {0}] to [{1}, {2}], found {3}", least, most.x, most.y, quoted(value));
  }
  return {value[0], value[1]};
}

void JsonFields::finish() const {
  for (const auto& entry : object_->items()) {
    if (asked_.contains(entry.key())) continue;
    fail(entry.key(), "unknown field{}", suggestion(entry.key(), {asked_.begin(), asked_.end()}));
  }
}

}  // namespace tensim
