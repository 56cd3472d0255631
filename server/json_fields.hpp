#pragma once

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <vector>

// A caller's JSON. Each throws an `HttpError` that names the field at fault, and takes null for
// a field that is missing.
namespace troupe::server {

/// The default is enough for the names of everything in a large house, which a Wyoming client may
/// list.
boost::json::object object_in(std::string_view body, std::size_t most_values = 20'000);

/// Empty if it is missing. Clients differ on whether a number is in quotes.
std::string text_of(const boost::json::object& fields, const char* name);
std::optional<bool> flag_of(const boost::json::object& fields, const char* name);
/// Null if it is missing.
const boost::json::object* object_at(const boost::json::object& fields, const char* name);
std::vector<std::string> texts_at(const boost::json::object& fields, const char* name);

}  // namespace troupe::server
