#include "loadgen/input_files.hpp"

#include <algorithm>
#include <sstream>

#include "base/printable.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_manifest_mib = 64;
/// Each column becomes a string, which takes many times the memory of an empty field.
constexpr std::ptrdiff_t most_columns = 20'000;

using Row = std::vector<std::string>;

Row fields_of(std::string_view line) {
  Row fields;
  for (auto left = std::ranges::count(line, '\t') + 1; left > 0; --left)
    fields.emplace_back(trimmed(take_until(line, '\t')));
  return fields;
}

/// A manifest's header, which tells how to read its other rows.
class Columns {
 public:
  explicit Columns(const std::string& line)
      : names_(fields_of(lower_case(line))),
        file_(find("file")),
        language_(find("language")),
        text_(find("text")) {}

  /// Its `file` is the name as written.
  Clip read(const std::string& line) const {
    Row fields = fields_of(line);
    while (fields.size() > names_.size() && fields.back().empty()) fields.pop_back();
    if (fields.size() != names_.size()) {
      refuse(counted(fields.size(), "tab-separated field") + ", expected " + figure(names_.size()));
    }
    const std::string language = lower_case(fields[language_]);
    if (language.size() < 2 || language.size() > 3 ||
        !std::ranges::all_of(language, [](char c) { return c >= 'a' && c <= 'z'; })) {
      refuse(in_quotes(fields[language_]) + " is not a language code such as en or de");
    }
    return {fields[file_], fields[text_], language};
  }

 private:
  std::size_t find(const std::string& name) const {
    if (std::ranges::count(names_, name) != 1) {
      refuse("the header must name the column " + in_quotes(name) +
             " once, with tabs between columns and no quotes");
    }
    return std::ranges::find(names_, name) - names_.begin();
  }

  Row names_;
  std::size_t file_, language_, text_;
};

std::vector<Clip> read_rows(const fs::path& file, const std::function<bool(const Clip&)>& wanted) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string text = read_whole(file, largest_manifest_mib);
  std::istringstream lines(text.substr(text.starts_with(byte_order_mark) ? 3 : 0));
  std::optional<Columns> columns;
  std::vector<Clip> clips;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (trimmed(line).empty()) continue;
    try {
      if (base::valid_utf8(line) != line) refuse("not UTF-8; save the file as UTF-8");
      if (std::ranges::count(line, '\t') >= most_columns) refuse("more than 20,000 columns");
      if (!columns) {
        columns.emplace(line);
      } else if (Clip clip = columns->read(line); wanted(clip)) {
        clip.file = file_beside(file, clip.file);
        clips.push_back(std::move(clip));
      }
    } catch (const Error& error) {
      throw error_at(file, number, error.what());
    }
  }
  return clips;
}

}  // namespace

fs::path file_beside(const fs::path& naming, const std::string& name) {
  fs::path path = naming.parent_path() / name;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) refuse("there is no file " + in_quotes(path.native()));
  return path;
}

std::vector<Clip> read_manifest(const fs::path& file, const std::vector<std::string>& prefixes) {
  std::vector<std::string> unused = prefixes;
  std::vector<Clip> clips = read_rows(file, [&](const Clip& clip) {
    const auto fits = [&](const std::string& prefix) {
      return clip.file.native().starts_with(prefix);
    };
    std::erase_if(unused, fits);
    return prefixes.empty() || std::ranges::any_of(prefixes, fits);
  });
  if (!unused.empty()) throw error_at(file, 0, "no file starts with " + in_quotes(unused.front()));
  if (clips.empty()) throw error_at(file, 0, "expected a header and at least one recording");
  return clips;
}

}  // namespace troupe::load
