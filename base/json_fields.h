// Reads a JSON object field by field. Every error names the file and the field.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "base/error.h"
#include "base/units.h"

namespace tensim {

class JsonFields {
 public:
  JsonFields(const nlohmann::json& object, std::string file, std::string path = "");

  JsonFields object(const std::string& key) { return {field(key), file_, path_ + key + "."}; }
  std::vector<JsonFields> objects(const std::string& key, size_t most);
  std::string text(const std::string& key);
  bool flag(const std::string& key);
  std::vector<std::string> texts(const std::string& key, size_t most);
  double number(const std::string& key, double least, double most);
  int64_t integer(const std::string& key, int64_t least, int64_t most);
  // Each in [0, limit).
  std::vector<int> indices(const std::string& key, int limit);
  // [x, y], each in [least, most].
  GridSize pair(const std::string& key, int least, GridSize most);

  Cycles cycles(const std::string& key) { return Cycles(number(key, 0, 1e6)); }
  BytesPerCycle rate(const std::string& key) { return {number(key, 0.01, 1e6)}; }
  Bytes bytes(const std::string& key, int64_t least, int64_t most) { return Bytes(integer(key, least, most)); }

  [[nodiscard]] bool has(const std::string& key) const { return object_->contains(key); }
  // Refuses fields that were never asked for.
  void finish() const;

  template <typename... Args>
  [[noreturn]] void fail(const std::string& key, fmt::format_string<Args...> format, Args&&... args) const {
    throw Error("{}: {}{}: {}", file_, path_, key, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  const nlohmann::json& field(const std::string& key);
  const nlohmann::json& list(const std::string& key, size_t most);

  const nlohmann::json* object_;
  std::string file_;
  std::string path_;
  std::set<std::string> asked_;
};

struct JsonRules {
  int deepest = 0;
  bool allow_comments = false;
  // Sees each step of the parse, and says whether its value stays in the document. Unset: all stay.
  nlohmann::json::parser_callback_t keep;
};

// Throws an Error that names the file if the text is not JSON, or nests too deeply.
nlohmann::json parse_json(std::string_view text, const std::string& file, const JsonRules& rules);

// "; did you mean 'x'?" if a name is near enough, else nothing.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& names);

}  // namespace tensim
