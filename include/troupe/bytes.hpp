#pragma once

#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "troupe/error.hpp"

// NOLINTBEGIN(misc-use-internal-linkage): it serves in headers too.
/// Lets `to_bytes` and `from_bytes` take a struct. Put it in the struct's namespace, and name every
/// member in order; a wrong count does not compile.
#define TROUPE_FIELDS(Type, ...)                     \
  template <class Value>                             \
    requires std::is_same_v<const Value, const Type> \
  auto fields_of(Value& whole_value) {               \
    auto& [__VA_ARGS__] = whole_value;               \
    return std::tie(__VA_ARGS__);                    \
  }
// NOLINTEND(misc-use-internal-linkage)

// Plain values as bytes and back, bit for bit. They may be numbers, enums, durations, strings, and
// vectors, maps, optionals, shared pointers to const, variants and structs of those.
namespace troupe {
namespace bytes {

static_assert(std::endian::native == std::endian::little, "numbers are sent as they lie in memory");

template <class Value, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

/// Any bytes are one of its values.
template <class Value>
concept Raw = (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>) ||
              std::is_enum_v<Value> || is_a<Value, std::chrono::duration>;

template <class Value>
concept Row = is_a<Value, std::vector> || is_a<Value, std::basic_string>;

template <class Value>
void put(std::string& out, const Value& value) {
  if constexpr (Raw<Value> || std::is_same_v<Value, bool>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Row<Value> || is_a<Value, std::map>) {
    put(out, std::uint64_t{value.size()});
    if constexpr (Raw<typename Value::value_type>) {
      out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else {
      for (const auto& item : value) put(out, item);
    }
  } else if constexpr (is_a<Value, std::optional> || is_a<Value, std::shared_ptr>) {
    put(out, static_cast<bool>(value));
    if (value) put(out, *value);
  } else if constexpr (is_a<Value, std::variant>) {
    put(out, static_cast<std::uint8_t>(value.index()));
    std::visit([&](const auto& held) { put(out, held); }, value);
  } else if constexpr (is_a<Value, std::tuple> || is_a<Value, std::pair>) {
    std::apply([&](const auto&... fields) { (put(out, fields), ...); }, value);
  } else if constexpr (!std::is_empty_v<Value>) {
    put(out, fields_of(value));
  }
}

inline void require(bool holds) {
  if (!holds) throw Error(ErrorCode::internal, "the bytes do not hold what was expected");
}

inline void take_raw(std::string_view& in, void* to, std::size_t size) {
  require(size <= in.size());
  if (size > 0) std::memcpy(to, in.data(), size);
  in.remove_prefix(size);
}

template <class Value>
Value take(std::string_view& in);

template <class Value>
void take_items(std::string_view& in, Value& value) {
  const auto count = take<std::uint64_t>(in);
  if constexpr (Raw<typename Value::value_type>) {
    require(count <= in.size() / sizeof value[0]);
    value.resize(count);
    take_raw(in, value.data(), count * sizeof value[0]);
  } else {
    require(count <= in.size());
    for (std::uint64_t i = 0; i < count; ++i) {
      if constexpr (Row<Value>) {
        value.push_back(take<typename Value::value_type>(in));
      } else {
        value.insert(take<std::pair<typename Value::key_type, typename Value::mapped_type>>(in));
      }
    }
  }
}

template <class... Kinds>
void take_one_of(std::string_view& in, std::variant<Kinds...>& value) {
  int left = take<std::uint8_t>(in);
  require(left < static_cast<int>(sizeof...(Kinds)));
  const auto next = [&]<class Kind>(std::type_identity<Kind>) {
    if (left == 0) value.template emplace<Kind>(take<Kind>(in));
    --left;
  };
  (next(std::type_identity<Kinds>()), ...);
}

template <class Value>
Value take(std::string_view& in) {
  Value value{};
  const auto take_each = [&]<class... Fields>(Fields&... fields) {
    ((fields = take<Fields>(in)), ...);
  };
  if constexpr (Raw<Value>) {
    take_raw(in, &value, sizeof value);
  } else if constexpr (std::is_same_v<Value, bool>) {
    value = take<std::uint8_t>(in) != 0;
  } else if constexpr (Row<Value> || is_a<Value, std::map>) {
    take_items(in, value);
  } else if constexpr (is_a<Value, std::optional>) {
    if (take<bool>(in)) value = take<typename Value::value_type>(in);
  } else if constexpr (is_a<Value, std::shared_ptr>) {
    using Held = std::remove_const_t<typename Value::element_type>;
    if (take<bool>(in)) value = std::make_shared<Held>(take<Held>(in));
  } else if constexpr (is_a<Value, std::variant>) {
    take_one_of(in, value);
  } else if constexpr (is_a<Value, std::tuple> || is_a<Value, std::pair>) {
    std::apply(take_each, value);
  } else if constexpr (!std::is_empty_v<Value>) {
    std::apply(take_each, fields_of(value));
  }
  return value;
}

}  // namespace bytes

template <class Value>
std::string to_bytes(const Value& value) {
  std::string out;
  bytes::put(out, value);
  return out;
}

/// Throws `Error` unless `in` is exactly one `Value`. It does not check the ranges of enums.
template <class Value>
Value from_bytes(std::string_view in) {
  auto value = bytes::take<Value>(in);
  bytes::require(in.empty());
  return value;
}

}  // namespace troupe
