#pragma once

#include <CLI/CLI.hpp>

#include "cli/inputs.hpp"
#include "cli/text_input.hpp"
#include "cli/transcribe_flags.hpp"
#include "speech/asr/align/script.hpp"

// `align` is `transcribe` with one recording and a script.
namespace troupe::cli {

inline void add_align_options(CLI::App& app, TranscribeCommand& command) {
  const auto store_audio = [&command](const std::string& name) { command.inputs = {name}; };
  app.add_option_function<std::string>("AUDIO", store_audio, "A recording, or - for standard input")
      ->required();
  app.add_option("SCRIPT", command.script_file, "What is said in it: plain text, SRT or VTT")
      ->check([](const std::string& name) { return name.empty() ? "its name is empty" : ""; })
      ->required();
  add_language_option(app, command.options.language);
  add_speaker_options(app, command);
  add_output_options(app, command);
  command.words = true;
  app.get_option("--words")->description("Changes nothing, since JSON always has word times here");
  app.get_option("--format")->description("Default json; into a folder, also several: srt,vtt");
}

/// Reads the script that the command names, if any, so that a wrong one is told of before a model
/// is loaded.
inline void load_script(TranscribeCommand& command) {
  if (command.script_file.empty()) return;
  const std::string& audio = command.inputs.front();
  if (std::error_code ignored; std::filesystem::is_directory(audio, ignored))
    throw UsageError(audio + " is a folder; align takes one recording");
  if (audio == standard_input && command.script_file == standard_input)
    throw UsageError("standard input (-) can be read only once");
  command.script = read_text(command.script_file);
  speech::read_script(*command.script);
}

}  // namespace troupe::cli
