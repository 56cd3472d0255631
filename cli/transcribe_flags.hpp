#pragma once

#include <CLI/CLI.hpp>
#include <array>

#include "base/ascii.hpp"
#include "cli/commands.hpp"
#include "cli/cue_flags.hpp"
#include "cli/flag_kinds.hpp"
#include "cli/text_input.hpp"
#include "speech/asr/keywords/list.hpp"
#include "speech/asr/options.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline const std::map<std::string, Format> format_names{{"text", Format::text},
                                                        {"json", Format::json},
                                                        {"srt", Format::srt},
                                                        {"vtt", Format::vtt},
                                                        {"rttm", Format::rttm}};
inline constexpr config::Choices<bool> channel_names{{"mix", false}, {"split", true}};

inline void add_keyword_options(CLI::App& app, TranscribeCommand& command) {
  app.add_option("--keyword", command.options.keywords,
                 "A name or term to favour, spelt as you want it; may be repeated")
      ->type_name("TERM")
      ->allow_extra_args(false);
  app.add_option("--keywords", command.keyword_files, "Names and terms to favour, one to a line")
      ->type_name("FILE")
      ->envname("TROUPE_KEYWORDS")
      ->allow_extra_args(false);
}

/// A line with several terms, or with a term and its meaning, would never match anything.
inline void warn_of_long_lines(const std::string& file, const std::vector<std::string>& lines,
                               Console& console) {
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
        std::array{",", ";", "\t", ": ", " = ", " - ", " – ", " — ", "|"},
        [&](const char* mark) { return line.find(mark) != std::string::npos; });
  });
  if (found == lines.end()) return;
  console.report(file + ": warning: all of \"" + *found +
                 "\" is taken as one term; if it is not, give each term alone on a line");
}

/// This is apart from the parsing, which is done twice, since a pipe can be read only once.
inline void read_keyword_files(TranscribeCommand& command, Console& console) {
  for (const std::string& file : command.keyword_files) {
    if (file == "-" && std::ranges::count(command.inputs, "-") > 0)
      throw UsageError("standard input cannot hold both the keywords and a recording");
    const std::vector<std::string> lines = speech::keywords_in_lines(read_text(file));
    try {
      std::ranges::move(speech::checked_keywords(lines),
                        std::back_inserter(command.options.keywords));
    } catch (const Error& error) {
      throw UsageError(file + ": " + error.what());
    }
    warn_of_long_lines(file, lines, console);
  }
  as_usage([&] { return speech::checked(command.options); });
}

inline void add_language_option(CLI::App& app, std::string& language) {
  app.add_option("-l,--language", language, "Such as de, zh-TW or a choice: en,de; else detected")
      ->type_name(language_value)
      ->envname("TROUPE_LANGUAGE");
}

inline void add_speech_options(CLI::App& app, TranscriptionOptions& options) {
  add_language_option(app, options.language);
  auto* translate =
      app.add_flag("--translate", options.translate, "Write English, whatever is spoken");
  app.add_flag("--no-translate", options.no_translate,
               "Write the spoken language, even if the model is set to translate")
      ->excludes(translate);
  app.add_option("--prompt", options.prompt, "Text that sets spelling and style")
      ->envname("TROUPE_PROMPT");
  app.add_flag_callback(
      "--no-guards", [&options] { options.guards = false; },
      "Give the model's first attempt: no retry, and no check for loops or non-speech");
  app.add_option("--temperature", options.temperature, "0 to 1, for the first attempt; default 0")
      ->envname("TROUPE_TEMPERATURE");
  app.add_option("--seed", options.seed, "For sampling; default 0")
      ->envname("TROUPE_SEED")
      ->check(CLI::NonNegativeNumber);
}

/// Whoever names one of these expects a file, and would be surprised by a folder.
inline constexpr std::array endings_of_other_formats{
    ".ass", ".csv", ".doc", ".docx", ".htm", ".html", ".jsonl", ".lrc", ".md",
    ".odt", ".pdf", ".rtf", ".ssa",  ".sub", ".tsv",  ".ttml",  ".xml"};

/// A path that ends in a format's extension names one file, unless it is a folder already.
inline void store_output(const std::filesystem::path& path, bool has_format_flag,
                         TranscribeCommand& command) {
  const std::string ending = base::lower_case(path.extension().native());
  const auto named =
      std::ranges::find_if(extensions, [&](const auto& pair) { return pair.second == ending; });
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (!is_folder && std::ranges::count(endings_of_other_formats, ending) > 0) {
    throw UsageError(
        "no format has the ending " + ending +
        "; use .txt, .json, .srt, .vtt or .rttm, or end the name with / to name a folder");
  }
  if (named == extensions.end() || is_folder) {
    command.output_dir = path;
    return;
  }
  if (has_format_flag && command.formats != std::set{named->first}) {
    throw UsageError("--format does not agree with " + path.string() +
                     "; leave it out, or end the name with / to name a folder");
  }
  command.formats = {named->first};
  command.output_file = path;
}

inline void add_output_options(CLI::App& app, TranscribeCommand& command) {
  const auto store_formats = [&command](const std::vector<std::string>& names) {
    for (const std::string& name : names) command.formats.insert(format_names.at(name));
  };
  auto* formats =
      app.add_option_function<std::vector<std::string>>(
             "-f,--format", store_formats, "Default text; into a folder, also several: text,srt")
          ->envname("TROUPE_FORMAT")
          ->delimiter(',')
          ->allow_extra_args(false);
  one_of(formats, names_in(format_names));
  app.add_flag("--words", command.words, "Add word times to JSON, and make JSON the default");
  const auto store_path = [&app, formats, &command](const std::string& path) {
    // The order holds flags and no variables, so the file's name beats TROUPE_FORMAT.
    store_output(path, std::ranges::count(app.parse_order(), formats) > 0, command);
  };
  auto* output = app.add_option_function<std::string>(
      "-o,--output", store_path,
      "A folder, or for one input a .txt, .json, .srt, .vtt or .rttm file");
  output->type_name("PATH");
  const auto store_folder = [&command](const std::string& folder) { command.output_dir = folder; };
  app.add_option_function<std::string>("--output-dir", store_folder,
                                       "Write a file for each input; those up to date are skipped")
      ->type_name("DIR")
      ->excludes(output);
  app.add_flag("--overwrite", command.overwrite, "Replace results, even finished or edited ones");
  app.add_flag("--stats", command.stats, "End with a line of timings, as JSON on standard error");
  app.add_option("--trace", command.trace_file,
                 "Write the device's turns to this file, for Perfetto")
      ->type_name("FILE");
  add_cue_options(app, command.cue_limits);
}

inline void add_input_options(CLI::App& app, TranscribeCommand& command) {
  app.add_option("FILE", command.inputs, "Files, folders, or - for standard input")->required();
  auto* channels = add_choice(app, "--channels", command.splits_channels, channel_names,
                              "Default mix; split gives each its own labelled text");
  auto* live =
      app.add_flag("--live", command.live, "Write the text as the sound comes, as from a pipe")
          ->excludes(channels);
  app.add_flag("--one-turn", command.one_turn,
               "Hear all of it as one turn, with no voice detection")
      ->needs(live);
  app.add_option("--pcm", command.pcm_rate, "It is 16-bit mono with no header, at this rate")
      ->type_name("RATE")
      ->check(CLI::PositiveNumber)
      ->needs(live);
}

inline void add_speaker_model_option(CLI::App& app, std::string& model) {
  app.add_option("--speaker-model", model, "The network that tells voices apart: a name or a file")
      ->type_name(speaker_model_value)
      ->envname("TROUPE_SPEAKER_MODEL")
      ->capture_default_str();
}

inline void add_speaker_options(CLI::App& app, TranscribeCommand& command) {
  app.add_flag_callback(
      "--diarize", [&command] { command.speakers = command.speakers.value_or(SpeakerCount()); },
      "Say who said what");
  const auto store_count = [&command](const std::string& text) {
    command.speakers = as_usage([&] { return parse_speaker_count(text); });
  };
  app.add_option_function<std::string>("--speakers", store_count,
                                       "Say who said what, if you know how many: 3, or 2-5")
      ->type_name("N");
  add_speaker_model_option(app, command.config.speaker_model);
}

inline void check_language(const std::string& language) try {
  speech::checked({.language = language});
} catch (const Error& error) {
  std::vector<std::string> names = language_codes();
  std::ranges::transform(names, names.begin(), language_name);
  throw UsageError(error.what() + base::suggestion(language, names));
}

inline void check_and_complete(TranscribeCommand& command) {
  check_language(command.options.language);
  const bool temperature_fits =
      command.options.temperature >= 0 && command.options.temperature <= 1;
  if (!temperature_fits) throw UsageError("--temperature must be between 0 and 1");
  if (command.output_dir && command.output_dir->empty()) throw UsageError("--output-dir is empty");
  const bool writes_files = command.output_dir || command.output_file;
  if (command.overwrite && !writes_files) throw UsageError("--overwrite needs -o or --output-dir");
  if (command.formats.empty()) command.formats = {command.words ? Format::json : Format::text};
  check_cue_options(command);
  if (command.formats.size() > 1 && !command.output_dir) {
    throw UsageError("several formats need --output-dir");
  }
  if (command.live &&
      (command.inputs.size() > 1 || writes_files || *command.formats.begin() > Format::json))
    throw UsageError("--live takes one input, and prints text or json");
  if (!command.speakers && command.formats.contains(Format::rttm)) command.speakers.emplace();
  if (command.speakers && command.live)
    throw UsageError("--live cannot tell speakers apart, which takes the whole recording");
  if (command.speakers && command.splits_channels)
    throw UsageError("speakers are told apart by voice or by --channels split, not by both");
  if (command.live && (command.words || command.stats || !command.trace_file.empty()))
    throw UsageError("--live has no --words, --stats or --trace");
}

}  // namespace troupe::cli
