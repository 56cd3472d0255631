#include "speech/files/json_file.hpp"

#include <algorithm>
#include <boost/json/parser.hpp>
#include <string>

#include "speech/files/model_file.hpp"

namespace troupe::speech {

boost::json::object read_json_object(const std::filesystem::path& path) {
  return parse_json_object(read_text_file(path), path);
}

boost::json::object parse_json_object(std::string_view text, const std::filesystem::path& source) {
  boost::json::parser parser;
  boost::system::error_code error;
  const std::string_view parsed = text.substr(0, parser.write(text.data(), text.size(), error));
  if (error == boost::json::error::incomplete) throw file_error(source, "its JSON is cut off");
  if (error) {
    const auto line = std::ranges::count(parsed, '\n') + 1;
    throw file_error(source,
                     "invalid JSON in line " + std::to_string(line) + " (" + error.message() + ")");
  }
  boost::json::value value = parser.release();
  if (!value.is_object()) throw file_error(source, "its JSON is not an object");
  return std::move(value.get_object());
}

}  // namespace troupe::speech
