#include <algorithm>
#include <boost/json/parse.hpp>

#include "base/json.hpp"
#include "base/printable.hpp"
#include "tests/fuzz/fuzz.hpp"

// Boost.JSON is the judge of what is JSON, and of what is UTF-8.
namespace troupe::fuzz {
namespace {

std::optional<std::string> string_in(const std::string& json) {
  boost::system::error_code error;
  const boost::json::value value = boost::json::parse(json, error);
  return value.is_string() ? std::optional(std::string(value.get_string())) : std::nullopt;
}

bool is_utf8(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < 0x80; }, 'a');
  return string_in('"' + text + '"').has_value();
}

bool is_harmless(const std::string& text) {
  return is_utf8(text) && text.find("\xC2\x9B") == std::string::npos &&
         std::ranges::none_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
}

}  // namespace

void try_input(std::string_view input) {
  const std::string bytes(input);
  for (const std::string& json :
       {base::Json(bytes).text(), base::Json(base::valid_utf8(bytes)).text()}) {
    const std::optional<std::string> parsed = string_in(json);
    require(parsed.has_value(), "any bytes give valid JSON");
    require((parsed == bytes) == is_utf8(bytes), "UTF-8 comes back as it was, and nothing else");
  }
  const std::string printable = base::printable(bytes);
  require(is_harmless(printable) && is_harmless(base::Json(bytes).text()),
          "a name cannot steer a terminal");
  require(base::printable(printable) == printable, "printable text stays as it is");
}

}  // namespace troupe::fuzz
