#pragma once

#include <string>
#include <vector>

// The commands and their flags as plain data. It is read from the parser, so help, completion and
// suggestions cannot differ from what the program takes.
namespace troupe::cli {

// The kinds of value that completion knows names for.
inline constexpr const char* model_value = "MODEL";
inline constexpr const char* voice_value = "VOICE";
inline constexpr const char* speaker_model_value = "NETWORK";
inline constexpr const char* detector_value = "DETECTOR";
inline constexpr const char* language_value = "LANG";
inline constexpr const char* fetchable_value = "FETCHABLE";
inline constexpr const char* cached_value = "CACHED";

struct Flag {
  /// Such as "--model". For an argument that is known by its place, such as "FILE".
  std::string name;
  std::string short_name;            ///< Such as "-m"; often empty.
  std::string value;                 ///< Such as "N" or "FILE"; empty if it takes none.
  std::vector<std::string> choices;  ///< The only values that it takes, if it has such a list.
  std::string description;
  std::string usual;  ///< Its default, unless the description tells it.
  std::string variable;
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
  bool is_required = false;
  bool repeats = false;
  bool is_common = false;  ///< The short help has it.

  bool is_argument() const { return !name.starts_with('-'); }
};

struct Usage {
  std::string name;
  std::string path;  ///< Such as "troupe models rm".
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Flag> flags;
  std::vector<Usage> commands;
};

}  // namespace troupe::cli
