#pragma once

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <filesystem>
#include <string_view>

namespace troupe::hub {

/// Reads a file of at most `max_text_file_bytes`. Throws an `Error` that names it and the cause.
boost::json::object read_json_object(const std::filesystem::path& path);

/// The same for text that was read from a part of `source`.
boost::json::object parse_json_object(std::string_view text, const std::filesystem::path& source);

/// Null unless `parent` is an object that has `key`.
inline const boost::json::value* member(const boost::json::value* parent, std::string_view key) {
  return parent != nullptr && parent->is_object() ? parent->get_object().if_contains(key) : nullptr;
}

}  // namespace troupe::hub
