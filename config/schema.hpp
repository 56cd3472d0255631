#pragma once

#include <functional>
#include <string>
#include <vector>

#include "troupe/config_file.hpp"

namespace troupe::config {

/// One key, bound to its place in a `Config`.
struct Setting {
  std::string key;      ///< Such as "scheduling.decode_burst".
  std::string allowed;  ///< Completes "it must be ".
  /// Returns false, and changes nothing, if the text is not allowed.
  std::function<bool(const std::string&)> set;
  /// The value, exactly and as `set` reads it.
  std::function<std::string()> text;
  /// A list, or a section whose keys the user chooses, has one of these and no `set` or `text`.
  std::vector<std::string>* list = nullptr;
  std::map<std::string, std::string>* names = nullptr;
};

/// The names of a setting's values, which its flag takes too.
template <class Value>
using Choices = std::initializer_list<std::pair<const char*, Value>>;
inline constexpr Choices<Precision> precision_names{
    {"auto", Precision::automatic}, {"int8", Precision::int8}, {"float32", Precision::float32}};
inline constexpr Choices<Padding> padding_names{
    {"auto", Padding::automatic}, {"thin", Padding::thin}, {"full", Padding::full}};
inline constexpr Choices<LogFormat> log_names{
    {"text", LogFormat::text}, {"json", LogFormat::json}, {"off", LogFormat::off}};

std::vector<Setting> settings_of(RuntimeConfig& config);
std::vector<Setting> settings_of(ServerConfig& config);
std::vector<Setting> settings_of(ClusterConfig& config);
std::vector<Setting> settings_of(Config& config);

}  // namespace troupe::config
