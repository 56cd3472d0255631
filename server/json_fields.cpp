#include "server/json_fields.hpp"

#include <boost/json/serialize.hpp>

#include "base/json.hpp"
#include "base/parse/bounded_json.hpp"
#include "server/field_values.hpp"

namespace troupe::server {

namespace json = boost::json;

json::object object_in(std::string_view body, std::size_t most_values) {
  if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
  using enum base::ParsedJson::Fault;
  auto [value, fault, cause, position] = base::parse_json(body, most_values);
  if (fault == too_many_values) throw HttpError(413, "the JSON has " + cause, nullptr, "too_large");
  if (fault != none) throw HttpError(400, "it is not JSON in UTF-8: " + cause);
  if (!value.is_object()) throw HttpError(400, "it must be a JSON object");
  return std::move(value.get_object());
}

std::string text_of(const json::object& fields, const char* name) {
  const json::value* value = fields.if_contains(name);
  if (value == nullptr || value->is_null()) return "";
  if (value->is_string()) return std::string(value->get_string());
  if (!value->is_number()) refuse(name, json::serialize(*value), "a string or a number");
  return value->is_double() ? base::Json(value->get_double()).text() : json::serialize(*value);
}

std::optional<bool> flag_of(const json::object& fields, const char* name) {
  const json::value* value = fields.if_contains(name);
  if (value == nullptr || value->is_null()) return std::nullopt;
  if (!value->is_bool()) refuse(name, json::serialize(*value), "true or false");
  return value->get_bool();
}

const json::object* object_at(const json::object& fields, const char* name) {
  const json::value* value = fields.if_contains(name);
  if (value == nullptr || value->is_null()) return nullptr;
  if (!value->is_object()) refuse(name, json::serialize(*value), "an object");
  return &value->get_object();
}

std::vector<std::string> texts_at(const json::object& fields, const char* name) {
  const json::value* value = fields.if_contains(name);
  if (value == nullptr || value->is_null()) return {};
  if (!value->is_array() || !std::ranges::all_of(value->get_array(), &json::value::is_string))
    refuse(name, json::serialize(*value), "a list of strings");
  std::vector<std::string> texts;
  for (const json::value& each : value->get_array()) texts.emplace_back(each.get_string());
  return texts;
}

}  // namespace troupe::server
