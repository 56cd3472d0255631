#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "hub/files/json_file.hpp"

namespace troupe::hub {

/// A JSON file whose complaints name it. A key such as "audio.quality" looks within objects.
class JsonSettings {
 public:
  explicit JsonSettings(std::filesystem::path path)
      : path_(std::move(path)), values_(read_json_object(path_)) {}

  [[noreturn]] void refuse(const std::string& why) const;

  /// Whether the key is there, even as null.
  bool has(std::string_view key) const { return locate(key) != nullptr; }
  /// Null if it is absent or null.
  const boost::json::value* find(std::string_view key) const;

  int integer(const std::string& name, const boost::json::value* value, int least, int most) const;
  int integer(const std::string& key, int least, int most) const {
    return integer(key, find(key), least, most);
  }

  // For the rest, the key may be absent.
  float number(const std::string& key, float least, float most, float otherwise) const;
  bool flag(const std::string& key, bool otherwise) const;
  std::string text(const std::string& key) const;
  boost::json::array list(const std::string& key) const;
  boost::json::object table(const std::string& key) const;
  void expect(const std::string& key, const boost::json::value& supported) const;

 private:
  const boost::json::value* locate(std::string_view key) const;

  std::filesystem::path path_;
  boost::json::object values_;
};

}  // namespace troupe::hub
