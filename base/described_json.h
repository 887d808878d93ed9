// JSON for any value whose fields or enumerators are listed with Boost.Describe.
#pragma once

#include <array>
#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <boost/type_index.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/units.h"

namespace tensim {

// A struct that occurs in great numbers is written as a list of its fields, without their names.
template <typename T>
inline constexpr bool kWrittenAsList = false;

// A type that is no plain struct specializes this, with `write(value)` and `read(json, value)`.
template <typename T>
struct OwnJson {};

// A value that does not fit its type. `place` grows outwards as the exception leaves each enclosing value.
struct JsonMismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
  std::string place;
};

namespace json_detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept Unit = std::same_as<T, Cycles> || std::same_as<T, Bytes>;

template <typename T, typename Visit>
void for_each_field(Visit visit) {
  using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;
  static_assert(boost::mp11::mp_size<Fields>::value == boost::pfr::tuple_size_v<T>,
                "A field is missing from this struct's BOOST_DESCRIBE_STRUCT, and would be lost");
  boost::mp11::mp_for_each<Fields>(visit);
}

template <typename T>
std::string type_name() {
  const std::string name = boost::typeindex::type_id<T>().pretty_name();
  return name.substr(name.rfind(':') + 1);
}

inline void expect(bool holds, const char* expected) {
  if (!holds) throw JsonMismatch(std::string("should be ") + expected);
}

}  // namespace json_detail

// Enumerators are written by name, an unset optional as null, and a variant as {"TypeName": value}.
template <typename T>
nlohmann::json encode(const T& value) {
  using namespace json_detail;
  if constexpr (requires { OwnJson<T>::write(value); }) {
    return OwnJson<T>::write(value);
  } else if constexpr (Unit<T>) {
    return value.count;
  } else if constexpr (std::is_enum_v<T>) {
    return boost::describe::enum_to_string(value, "");
  } else if constexpr (std::is_floating_point_v<T>) {
    // JSON has no infinity, which is a common clamp bound or padding value.
    return std::isfinite(value) ? nlohmann::json(value)
                                : nlohmann::json(std::isnan(value) ? "nan"
                                                 : value > 0       ? "inf"
                                                                   : "-inf");
  } else if constexpr (std::is_integral_v<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (kIs<T, std::optional>) {
    return value ? encode(*value) : nullptr;
  } else if constexpr (kIs<T, std::variant>) {
    return std::visit(
        []<typename Held>(const Held& held) { return nlohmann::json::object({{type_name<Held>(), encode(held)}}); },
        value);
  } else if constexpr (std::ranges::range<T>) {
    nlohmann::json list = nlohmann::json::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else {
    nlohmann::json fields = kWrittenAsList<T> ? nlohmann::json::array() : nlohmann::json::object();
    for_each_field<T>([&](auto field) {
      (kWrittenAsList<T> ? fields.emplace_back() : fields[field.name]) = encode(value.*field.pointer);
    });
    return fields;
  }
}

template <typename T>
void decode(const nlohmann::json& json, T& value);

// Decodes the member of `json` that has this name or index.
template <typename Key, typename T>
void decode_member(const nlohmann::json& json, const Key& key, T& value) {
  try {
    if constexpr (std::is_integral_v<Key>) {
      if (key >= json.size()) throw JsonMismatch("is missing");
    } else {
      if (!json.contains(key)) throw JsonMismatch("is missing");
    }
    decode(json[key], value);
  } catch (JsonMismatch& mismatch) {
    mismatch.place = fmt::format("/{}{}", key, mismatch.place);
    throw;
  }
}

template <typename T>
void decode(const nlohmann::json& json, T& value) {
  using namespace json_detail;
  if constexpr (requires { OwnJson<T>::read(json, value); }) {
    OwnJson<T>::read(json, value);
  } else if constexpr (Unit<T>) {
    decode(json, value.count);
  } else if constexpr (std::is_enum_v<T>) {
    expect(json.is_string() && boost::describe::enum_from_string(json.get<std::string>().c_str(), value),
           "a known name");
  } else if constexpr (std::same_as<T, bool>) {
    expect(json.is_boolean(), "true or false");
    json.get_to(value);
  } else if constexpr (std::is_integral_v<T>) {
    expect(json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                     : json.is_number_integer() && std::in_range<T>(json.get<int64_t>()),
           "a whole number in range");
    json.get_to(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    expect(json.is_number() || json == "inf" || json == "-inf" || json == "nan", "a number");
    value = json.is_number() ? json.get<T>() : std::stod(json.get<std::string>());
  } else if constexpr (std::same_as<T, std::string>) {
    expect(json.is_string(), "text");
    json.get_to(value);
  } else if constexpr (kIs<T, std::optional>) {
    value.reset();
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (kIs<T, std::variant>) {
    expect(json.is_object() && json.size() == 1, "an object with one member");
    bool known = false;
    boost::mp11::mp_for_each<T>([&]<typename Held>(const Held&) {
      if (json.begin().key() != type_name<Held>()) return;
      known = true;
      decode_member(json, json.begin().key(), value.template emplace<Held>());
    });
    expect(known, "of a known kind");
  } else if constexpr (std::ranges::range<T>) {
    expect(json.is_array(), "a list");
    if constexpr (kIs<T, std::vector>) value.resize(json.size());
    for (size_t index = 0; index < value.size(); ++index) decode_member(json, index, value[index]);
  } else if constexpr (kWrittenAsList<T>) {
    expect(json.is_array(), "a list");
    size_t index = 0;
    for_each_field<T>([&](auto field) { decode_member(json, index++, value.*field.pointer); });
  } else {
    expect(json.is_object(), "an object");
    for_each_field<T>([&](auto field) { decode_member(json, field.name, value.*field.pointer); });
  }
}

}  // namespace tensim
