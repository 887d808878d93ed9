// Between Python's plain objects and the structs that Boost.Describe lists.
#pragma once

#include <nanobind/stl/string.h>

#include <boost/describe.hpp>
#include <boost/mp11.hpp>

#include "bindings.h"
#include "kernels/core/arguments.h"

namespace tensim {

template <typename Value>
using MembersOf = boost::describe::describe_members<Value, boost::describe::mod_public>;

// A struct comes from a tuple of its fields, or from a dict of them, which may leave some to their defaults.
// An enumerator comes from its name. Throws an ArgumentError that says `name`, if the object is something else.
template <typename Value>
Value from_python(nanobind::handle object, std::string_view name) {
  namespace nb = nanobind;
  Value value{};
  if constexpr (boost::mp11::mp_similar<Value, std::optional<int>>::value) {
    if (!object.is_none()) value = from_python<typename Value::value_type>(object, name);
  } else if constexpr (boost::mp11::mp_similar<Value, std::vector<int>>::value) {
    for (const nb::handle item : object) value.push_back(from_python<typename Value::value_type>(item, name));
  } else if constexpr (std::is_enum_v<Value>) {
    value = named<Value>(object).value_or(value);
  } else if constexpr (boost::describe::has_describe_members<Value>::value) {
    size_t place = 0;
    boost::mp11::mp_for_each<MembersOf<Value>>([&](auto member) {
      const nb::object given =
          nb::isinstance<nb::tuple>(object) ? nb::object(object[place++]) : object.attr("get")(member.name);
      auto& field = value.*member.pointer;
      if (!given.is_none()) field = from_python<std::remove_reference_t<decltype(field)>>(given, name);
    });
  } else if constexpr (std::same_as<Value, bool>) {
    value = static_cast<bool>(nb::bool_(object));
  } else if (!nb::try_cast(object, value)) {
    throw kernels::ArgumentError("{} cannot hold {}", name, nb::repr(object).c_str());
  }
  return value;
}

// A struct becomes a dict.
template <typename Value>
nanobind::object to_python(const Value& value) {
  namespace nb = nanobind;
  if constexpr (boost::mp11::mp_similar<Value, std::optional<int>>::value) {
    return value ? to_python(*value) : nb::none();
  } else if constexpr (boost::mp11::mp_similar<Value, std::vector<int>>::value) {
    nb::list items;
    for (const auto& item : value) items.append(to_python(item));
    return items;
  } else if constexpr (std::is_enum_v<Value>) {
    return nb::str(boost::describe::enum_to_string(value, ""));
  } else if constexpr (boost::describe::has_describe_members<Value>::value) {
    nb::dict fields;
    boost::mp11::mp_for_each<MembersOf<Value>>(
        [&](auto member) { fields[member.name] = to_python(value.*member.pointer); });
    return fields;
  } else {
    return nb::cast(value);
  }
}

}  // namespace tensim
