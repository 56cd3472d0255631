#include "troupe/config_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <utility>

#include "config/schema.hpp"
#include "config/text_file.hpp"
#include "config/yaml_document.hpp"

namespace troupe {
namespace {

using config::Setting;

constexpr std::size_t largest_file_mib = 1;

/// For a message: short, and on one line.
std::string shown(const std::string& text) {
  constexpr std::size_t longest = 60;
  std::string safe = text.substr(0, longest);
  std::ranges::replace_if(safe, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return '"' + safe + (text.size() > longest ? "...\"" : "\"");
}

class Reader {
 public:
  Reader(std::filesystem::path file, Config& config)
      : file_(std::move(file)), settings_(config::settings_of(config)) {}

  void read() {
    try {
      const YAML::Node document = config::parse_yaml(config::read_whole(file_, largest_file_mib));
      read_section(document, document.Mark(), "");
    } catch (const YAML::Exception& error) {
      refuse(error.mark, error.msg);
    }
  }

 private:
  [[noreturn]] void refuse(const YAML::Mark& mark, const std::string& why) const {
    throw config::error_at(file_, mark.is_null() ? 0 : mark.line + 1, why);
  }

  /// The keys and sections directly under `prefix`; empty if there is no such section.
  std::string keys_under(const std::string& prefix) const {
    std::string keys;
    std::string last;
    for (const Setting& setting : settings_) {
      if (!setting.key.starts_with(prefix)) continue;
      const std::string key =
          setting.key.substr(prefix.size(), setting.key.find('.', prefix.size()) - prefix.size());
      if (key != std::exchange(last, key)) keys += (keys.empty() ? "" : ", ") + key;
    }
    return keys;
  }

  std::string hint_for(const std::string& key, const std::string& prefix) const {
    for (const Setting& setting : settings_) {
      if (setting.key == key) return "it belongs at the top, with no indent";
      if (setting.key.ends_with('.' + key))
        return "it belongs under " + setting.key.substr(0, setting.key.find('.'));
    }
    return "the keys here are " + keys_under(prefix);
  }

  // NOLINTNEXTLINE(misc-no-recursion): only into the schema's sections, which are one level deep.
  void read_section(const YAML::Node& section, const YAML::Mark& mark, const std::string& prefix) {
    if (section.IsNull()) return;
    if (!section.IsMap())
      refuse(mark, "expected lines of \"key: value\", with the keys " + keys_under(prefix));
    for (const auto& entry : section) {
      const YAML::Mark at = entry.first.Mark();
      const std::string& name = entry.first.Scalar();
      const std::string key = prefix + name;
      if (!seen_.insert(key).second) refuse(at, shown(key) + " is given twice");
      const auto setting = std::ranges::find(settings_, key, &Setting::key);
      if (setting != settings_.end() && !setting->set) {
        read_items(*setting, entry.second, at);
      } else if (setting != settings_.end()) {
        read_value(*setting, entry.second, at);
      } else if (keys_under(key + '.').empty()) {
        refuse(at, "unknown key " + shown(key) + "; " + hint_for(name, prefix));
      } else {
        read_section(entry.second, at, key + '.');
      }
    }
  }

  void read_value(const Setting& setting, const YAML::Node& value, const YAML::Mark& mark) const {
    if (value.IsScalar() && setting.set(value.Scalar())) return;
    const char* otherwise = value.IsNull() ? "empty" : "a list or a section";
    refuse(mark, setting.key + " is " + (value.IsScalar() ? shown(value.Scalar()) : otherwise) +
                     ", but must be " + setting.allowed);
  }

  /// No item is shown in an error, since it may be a secret.
  void read_items(const Setting& setting, const YAML::Node& value, const YAML::Mark& mark) const {
    const std::string complaint = setting.key + " must be " + setting.allowed;
    const auto text_of = [&](const YAML::Node& item) {
      if (!item.IsScalar() || item.Scalar().empty()) refuse(mark, complaint);
      return item.Scalar();
    };
    if (!value.IsNull() && value.IsMap() != (setting.names != nullptr)) refuse(mark, complaint);
    if (setting.list != nullptr) {
      setting.list->clear();
      if (value.IsScalar()) setting.list->push_back(text_of(value));
      for (const YAML::Node& item : value) setting.list->push_back(text_of(item));
    } else if (setting.names != nullptr) {
      setting.names->clear();
      for (const auto& entry : value) {
        if (setting.names->emplace(text_of(entry.first), text_of(entry.second)).second) continue;
        refuse(entry.first.Mark(), shown(entry.first.Scalar()) + " is given twice");
      }
    }
  }

  std::filesystem::path file_;
  std::vector<Setting> settings_;
  std::set<std::string> seen_;
};

}  // namespace

Config read_config(const std::filesystem::path& file, Config config) {
  Reader(file, config).read();
  return config;
}

}  // namespace troupe
