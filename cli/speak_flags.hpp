#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/flag_kinds.hpp"

// A header, so that CLI11 is compiled only once, with arguments.cpp.
namespace troupe::cli {

inline void add_voice_option(CLI::App& app, std::string& voice) {
  app.add_option("--voice", voice,
                 std::string("A name from `troupe models`, or a file; default ") + default_voice)
      ->type_name(voice_value)
      ->envname("TROUPE_VOICE");
}

inline void add_lexicon_option(CLI::App& app, std::string& file) {
  app.add_option("--lexicon", file,
                 "Your own pronunciations, with `term = what is said` on each line")
      ->type_name("FILE")
      ->envname("TROUPE_LEXICON");
}

inline void add_speak_options(CLI::App& app, SpeakCommand& command) {
  SynthesisOptions& options = command.options;
  app.add_option("TEXT", command.words, "Plain or Markdown, or - for standard input");
  app.add_option("--file", command.file, "A file with the text, in place of TEXT")
      ->type_name("FILE");
  app.add_option("-o,--output", command.output, "A file; by default standard output")
      ->type_name("FILE");
  const std::vector<std::string> formats(sound_format_names.begin(), sound_format_names.end());
  const auto store_format = [&command](const std::string& name) {
    command.options.format = static_cast<SoundFormat>(std::ranges::find(sound_format_names, name) -
                                                      sound_format_names.begin());
    command.names_format = true;
  };
  one_of(app.add_option_function<std::string>("-f,--format", store_format,
                                              "By default the file's ending, or else wav"),
         formats);
  std::vector<std::string> rates(sample_rates.size());
  std::ranges::transform(sample_rates, rates.begin(),
                         [](int rate) { return std::to_string(rate); });
  one_of(app.add_option("--sample-rate", options.sample_rate,
                        "By default the voice's, or the format's"),
         rates);
  add_voice_option(app, command.config.voice);
  app.add_option("--speaker", options.speaker, "A name or a number, for a voice that has several")
      ->type_name("NAME");
  app.add_option("--speed", options.speed, "0.25 to 4; default 1");
  app.add_option("--seed", options.seed, "Another gives another reading; default 0")
      ->envname("TROUPE_SEED")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--noise-scale", options.noise_scale, "0 to 2: how much the sound varies");
  app.add_option("--duration-noise-scale", options.duration_noise_scale,
                 "0 to 2: how much the rhythm varies");
  add_lexicon_option(app, command.config.lexicon);
  app.add_option("--words", command.words_file, "Also write when each word is spoken, as JSON")
      ->type_name("FILE");
  app.add_flag("--phonemes", options.phonemes, "The text is IPA, a sentence to a line");
  app.add_flag("--stats", command.stats, "End with a line of timings, as JSON on standard error");
}

}  // namespace troupe::cli
