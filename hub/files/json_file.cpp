#include "hub/files/json_file.hpp"

#include <algorithm>
#include <string>

#include "base/parse/bounded_json.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::hub {
namespace {

/// About twice what the largest tokenizer has: a tekken.json with 150,000 tokens.
constexpr std::size_t most_values = 2'000'000;

}  // namespace

boost::json::object read_json_object(const std::filesystem::path& path) {
  return parse_json_object(read_text_file(path), path);
}

boost::json::object parse_json_object(std::string_view text, const std::filesystem::path& source) {
  using enum base::ParsedJson::Fault;
  auto [value, fault, cause, position] = base::parse_json(text, most_values);
  if (fault == cut_off) throw file_error(source, "its JSON is cut off");
  if (fault == too_many_values) throw file_error(source, "its JSON has " + cause);
  if (fault == invalid) {
    const auto line = std::ranges::count(text.substr(0, position), '\n') + 1;
    throw file_error(source, "invalid JSON in line " + std::to_string(line) + " (" + cause + ")");
  }
  if (!value.is_object()) throw file_error(source, "its JSON is not an object");
  return std::move(value.get_object());
}

}  // namespace troupe::hub
