#include "hub/files/json_settings.hpp"

#include <boost/json/serialize.hpp>
#include <sstream>

#include "hub/files/model_file.hpp"

namespace troupe::hub {

namespace json = boost::json;

void JsonSettings::refuse(const std::string& why) const { throw file_error(path_, why); }

const json::value* JsonSettings::locate(std::string_view key) const {
  const json::object* within = &values_;
  for (std::size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.')) {
    const json::value* inner = within->if_contains(key.substr(0, dot));
    if (inner == nullptr || !inner->is_object()) return nullptr;
    within = &inner->get_object();
    key.remove_prefix(dot + 1);
  }
  return within->if_contains(key);
}

const json::value* JsonSettings::find(std::string_view key) const {
  const json::value* value = locate(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

int JsonSettings::integer(const std::string& name, const json::value* value, int least,
                          int most) const {
  if (value == nullptr) refuse(name + " is missing");
  if (!value->is_int64() || value->get_int64() < least || value->get_int64() > most) {
    refuse(name + " must be a whole number from " + std::to_string(least) + " to " +
           std::to_string(most));
  }
  return static_cast<int>(value->get_int64());
}

float JsonSettings::number(const std::string& key, float least, float most, float otherwise) const {
  const json::value* value = find(key);
  if (value == nullptr) return otherwise;
  if (value->is_number()) {
    const auto number = value->to_number<float>();
    if (number >= least && number <= most) return number;
  }
  std::ostringstream why;
  why << key << " must be a number from " << least << " to " << most;
  refuse(why.str());
}

bool JsonSettings::flag(const std::string& key, bool otherwise) const {
  const json::value* value = find(key);
  if (value != nullptr && !value->is_bool()) refuse(key + " must be true or false");
  return value != nullptr ? value->get_bool() : otherwise;
}

std::string JsonSettings::text(const std::string& key) const {
  const json::value* value = find(key);
  if (value != nullptr && !value->is_string()) refuse(key + " must be text");
  return value != nullptr ? std::string(value->get_string()) : "";
}

json::array JsonSettings::list(const std::string& key) const {
  const json::value* value = find(key);
  if (value != nullptr && !value->is_array()) refuse(key + " must be a list");
  return value != nullptr ? value->get_array() : json::array();
}

json::object JsonSettings::table(const std::string& key) const {
  const json::value* value = find(key);
  if (value != nullptr && !value->is_object()) refuse(key + " must be an object");
  return value != nullptr ? value->get_object() : json::object();
}

void JsonSettings::expect(const std::string& key, const json::value& supported) const {
  const json::value* value = find(key);
  if (value == nullptr || *value == supported) return;
  refuse(key + " is " + json::serialize(*value).substr(0, 80) + ", but only " +
         json::serialize(supported) + " is supported");
}

}  // namespace troupe::hub
