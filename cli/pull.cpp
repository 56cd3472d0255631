#include "base/printable.hpp"
#include "cli/commands.hpp"
#include "cli/download_progress.hpp"
#include "cli/known_names.hpp"
#include "cli/usage.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/families/tts_table.hpp"

namespace troupe::cli {
namespace {

/// Live turns can do without the default detector, so only another one's failure fails the command.
bool pull_detector(const std::string& model, Console& console) try {
  if (model != no_model) fetch_vad_model(model, show_downloads(console));
  return true;
} catch (const Error& error) {
  console.report(std::string("the speech detector for live turns was not fetched: ") +
                 error.what());
  return model == default_vad_model;
}

}  // namespace

ExitStatus run(const PullCommand& command, Console& console) {
  ExitStatus status = ExitStatus::success;
  std::vector<std::string> models;
  for (const std::string& name : command.models)
    std::ranges::copy(speech::auto_models().behind(name), std::back_inserter(models));
  bool has_transcriber = false;
  for (const std::string& model : models) {
    try {
      if (model == default_speaker_model) {
        for (const auto& file : fetch_speaker_networks(model, show_downloads(console)))
          console.print(base::printable(file.native()) + '\n');
        continue;
      }
      auto fetch = names_voice(model) ? speech::fetch_voice_to_speak : fetch_model;
      if (model == default_vad_model) fetch = fetch_vad_model;
      console.print(base::printable(fetch(model, show_downloads(console)).native()) + '\n');
      has_transcriber = has_transcriber || fetch == fetch_model;
    } catch (const Error& error) {
      console.report(error.what() + suggestion_for(model, fetchable_value));
      status = ExitStatus::failure;
    }
  }
  if (has_transcriber && !pull_detector(command.vad_model, console)) return ExitStatus::failure;
  return status;
}

}  // namespace troupe::cli
