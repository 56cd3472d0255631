#include <algorithm>

#include "base/printable.hpp"
#include "config/schema.hpp"
#include "config/validate.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/texts.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"
#include "troupe/error.hpp"

// The files that users write: the configuration, and the load harness's scenarios and manifests.
namespace troupe::fuzz {
namespace {

namespace fs = std::filesystem;

/// What `read` makes of a file with these bytes, or none if it refuses them. Beside that file lie
/// a recording, a.wav, and a manifest, list.tsv.
template <class Read>
auto read_as_file(std::string_view bytes, const Read& read) {
  static const test::ScratchFolder folder;
  if (!fs::exists(folder / "a.wav")) {
    test::write_whole_file(folder / "a.wav", "");
    test::write_whole_file(folder / "list.tsv", "file\tlanguage\ttext\na.wav\ten\tHello.\n");
  }
  const fs::path file = folder / "input";
  fs::remove(file);  // Some file systems flush a file that is overwritten, which is slow.
  test::write_whole_file(file, bytes);
  std::optional<decltype(read(file))> result;
  try {
    result = read(file);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(error.code() == ErrorCode::invalid_input, "a bad file is the user's fault");
    require(message.starts_with(file.native() + ':'), "an error names the file");
    require(std::ranges::none_of(message, [](unsigned char byte) { return byte < ' '; }),
            "an error is one line with no control character");
  }
  return result;
}

void check_config(std::string_view text) {
  auto config = read_as_file(text, [](const fs::path& file) { return read_config(file); });
  if (!config) return;
  // An `Error` from these ends the run: what a file can set, a host could have set too.
  config::validate(config->runtime);
  config::validate(config->server);
  config::validate(config->cluster);
  for (const config::Setting& setting : config::settings_of(*config)) {
    if (setting.list != nullptr)
      require(std::ranges::count(*setting.list, "") == 0, "no item of a list is empty");
  }
}

void check_scenario(std::string_view text) {
  const auto scenario = read_as_file(text, load::read_scenario);
  if (!scenario) return;
  require(scenario->timeout > load::Seconds(0), "a request is given time");
  for (const load::Phase& phase : scenario->phases) {
    require(phase.clients >= 0 && phase.clients <= load::Scenario::most_in_flight &&
                phase.rate >= 0 && phase.rate <= load::Scenario::highest_rate,
            "a phase's load is in its range");
    require(phase.duration || phase.requests || phase.burst > 0, "a phase ends");
    require(!load::describe_load(phase).empty(), "a phase has a load");
  }
  for (const load::Traffic& traffic : scenario->mix) {
    require(traffic.weight > 0, "an entry of the mix can be chosen");
    require(std::ranges::count(scenario->mix, traffic.name, &load::Traffic::name) == 1,
            "entries have different names");
    for (const load::Clip& clip : traffic.clips)
      require(clip.file.empty() || fs::is_regular_file(clip.file), "a recording is there");
  }
}

void check_manifest(std::string_view text) {
  const auto read = [](const fs::path& file) { return load::read_manifest(file); };
  const auto clips = read_as_file(text, read);
  if (!clips) return;
  require(!clips->empty(), "a manifest has a recording");
  for (const load::Clip& clip : *clips) {
    require(fs::is_regular_file(clip.file), "a recording is there");
    require(base::valid_utf8(clip.text) == clip.text, "a text is UTF-8");
    require(load::count_word_errors(clip.text, clip.text).errors == 0, "a text equals itself");
  }
  if (text.find('\r') != std::string_view::npos) return;
  std::string from_windows;
  for (const char byte : text) from_windows.append(byte == '\n' ? "\r" : "") += byte;
  const auto again = read_as_file(from_windows, read);
  require(again && std::ranges::equal(*again, *clips, {}, &load::Clip::text, &load::Clip::text),
          "the kind of line ending changes nothing");
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(
      input,
      {{"config", check_config}, {"scenario", check_scenario}, {"manifest", check_manifest}});
}

}  // namespace troupe::fuzz
