#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <concepts>

#include "python/native/fields.hpp"

// Structs go to Python as dicts, and come from dicts or from objects with attributes. So no Python
// code runs beneath a call into this module, where an exiting interpreter could end its thread.
namespace troupe::python {

namespace nb = nanobind;

template <class Value>
concept Struct = requires(Value value) { fields(value, [](const char*, auto&&) {}); };

template <class Value>
concept List = std::same_as<Value, std::vector<typename Value::value_type>>;

/// For messages, which may quote a file name that is not UTF-8.
inline nb::object lenient_text(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

template <class Value>
nb::object to_python(Value& value) {
  if constexpr (std::same_as<Value, Bytes>) {
    return nb::bytes(value.data->data(), value.data->size());
  } else if constexpr (std::same_as<Value, std::string>) {
    return lenient_text(value);
  } else if constexpr (std::is_enum_v<Value>) {
    return nb::cast(names_of(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (List<Value>) {
    nb::list items;
    for (auto& item : value) items.append(to_python(item));
    return nb::tuple(items);
  } else if constexpr (Struct<Value>) {
    nb::dict members;
    fields(value, [&](const char* name, auto&& member) { members[name] = to_python(member); });
    return members;
  } else {
    return nb::cast(value);
  }
}

template <class Value>
void read_field(nb::handle from, const char* name, Value& value);

[[noreturn]] inline void refuse_type(const char* name, const char* wanted, nb::handle given) {
  const std::string type = Py_TYPE(given.ptr())->tp_name;
  throw nb::type_error(
      (std::string(name) + " must be " + wanted + "; this " + type + " is not").c_str());
}

template <class Value>
constexpr const char* described() {
  if constexpr (std::same_as<Value, bool>) return "True or False";
  if constexpr (std::unsigned_integral<Value>) return "a whole number that fits 64 bits, from 0";
  if constexpr (std::integral<Value>) return "a whole number that fits 32 bits";
  return std::floating_point<Value> ? "a number" : "a str of valid Unicode";
}

template <class Enum>
Enum named(const std::string& given, const char* name) {
  const auto names = names_of(Enum());
  const auto* found = std::ranges::find(names, given);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string message = std::string(name) + " must be one of";
  for (const std::string_view each : names) message.append(" ").append(each);
  throw Error(ErrorCode::invalid_input, message);
}

/// `name` is for the message of a TypeError.
template <class Value>
void read(nb::handle from, const char* name, Value& value) {
  if constexpr (std::same_as<Value, Bytes>) {
    nb::bytes bytes;
    if (!nb::try_cast(from, bytes)) refuse_type(name, "bytes", from);
    value.data->assign(bytes.c_str(), bytes.size());
  } else if constexpr (std::is_enum_v<Value>) {
    std::string text;
    read(from, name, text);
    value = named<Value>(text, name);
  } else if constexpr (requires { value.has_value(); }) {
    read(from, name, value.emplace());
  } else if constexpr (List<Value>) {
    if (!nb::isinstance<nb::tuple>(from) && !nb::isinstance<nb::list>(from))
      refuse_type(name, "a list or a tuple", from);
    for (const nb::handle item : from) read(item, name, value.emplace_back());
  } else if constexpr (std::same_as<Value, Lexicon>) {
    if (!nb::isinstance<nb::dict>(from)) refuse_type(name, "a dict", from);
    for (const auto [key, said] : nb::borrow<nb::dict>(from)) {
      std::string term;
      read(key, "a lexicon's term", term);
      read(said, "what a lexicon says", value[term]);
    }
  } else if constexpr (Struct<Value>) {
    fields(value, [&](const char* key, auto&& member) { read_field(from, key, member); });
  } else if (!nb::try_cast(from, value)) {
    refuse_type(name, described<Value>(), from);
  }
}

/// A dict that lacks the name, or has None for it, leaves `value` as it is.
template <class Value>
void read_field(nb::handle from, const char* name, Value& value) {
  const nb::object field = nb::isinstance<nb::dict>(from)
                               ? nb::borrow<nb::dict>(from).get(name, nb::none())
                               : nb::getattr(from, name);
  if (!field.is_none()) read(field, name, value);
}

template <class Value>
Value field_of(nb::handle from, const char* name, Value otherwise = Value()) {
  read_field(from, name, otherwise);
  return otherwise;
}

template <Struct Value>
Value struct_of(nb::handle from) {
  Value value;
  read(from, "", value);
  return value;
}

}  // namespace troupe::python
