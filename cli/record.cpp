#include "cli/record.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <boost/json/value_to.hpp>
#include <fstream>

#include "base/json.hpp"
#include "base/parse/bounded_json.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int version = 1;
// The largest record, with two entries for each format, is under half of each.
constexpr std::size_t max_bytes = 16 << 10;
constexpr std::size_t max_values = 1000;

std::string text_at(const json::value& object, std::string_view key) {
  return json::value_to<std::string>(object.at(key));
}

Record from_json(const json::value& value) {
  Record record{{text_at(value, "input"), text_at(value, "stamp")}};
  for (const json::value& result : value.at("results").as_array()) {
    record.results.push_back(
        {text_at(result, "extension"), text_at(result, "sha256"), text_at(result, "input"),
         json::value_to<Settings>(result.at("settings")), result.at("words").as_bool()});
  }
  return record;
}

}  // namespace

fs::path record_path(const fs::path& result) {
  // This extension is no longer than a result's, so the name fits wherever the result's does.
  return result.parent_path() / ".troupe-records" / result.filename().replace_extension(".rec");
}

Record read_record(const fs::path& path) {
  std::error_code ignored;
  if (fs::status(path, ignored).type() == fs::file_type::not_found) return {};
  std::string text(max_bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());

  std::string fault = file.is_open() ? "is damaged" : "cannot be opened";
  try {
    const json::value value = base::parse_json(text, max_values).value;
    const std::int64_t found = value.at("version").as_int64();
    if (found == version) return from_json(value);
    if (found > version) fault = "is from a later version of Troupe";
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is reported below.
  }
  throw UnreadableRecord("its record " + path.string() + ' ' + fault +
                         "; delete that to keep the results as they are, or pass --overwrite");
}

std::string to_json(const Record& record) {
  using base::Json;
  const Json results = Json::list(record.results, [](const Origin& origin) {
    return Json::object({{"extension", origin.extension},
                         {"sha256", origin.sha256},
                         {"input", origin.input},
                         {"settings", origin.settings},
                         {"words", origin.words}});
  });
  const Json object = Json::object({{"version", version},
                                    {"input", record.input.sha256},
                                    {"stamp", record.input.stamp},
                                    {"results", results}});
  return object.text() + '\n';
}

Descriptor lock_record(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  Descriptor folder(open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  return folder;
}

}  // namespace troupe::cli
