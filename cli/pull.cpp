#include "base/printable.hpp"
#include "cli/commands.hpp"
#include "cli/download_progress.hpp"
#include "speech/families/asr_table.hpp"

namespace troupe::cli {

ExitStatus run(const PullCommand& command, Console& console) {
  ExitStatus status = ExitStatus::success;
  std::vector<std::string> models;
  for (const std::string& name : command.models)
    std::ranges::copy(speech::auto_models().behind(name), std::back_inserter(models));
  for (const std::string& model : models) {
    try {
      if (model == default_speaker_model) {
        for (const auto& file : fetch_speaker_networks(model, show_downloads(console)))
          console.print(base::printable(file.native()) + '\n');
        continue;
      }
      const auto fetch = names_voice(model) ? fetch_voice : fetch_model;
      console.print(base::printable(fetch(model, show_downloads(console)).native()) + '\n');
    } catch (const Error& error) {
      console.report(error.what());
      status = ExitStatus::failure;
    }
  }
  return status;
}

}  // namespace troupe::cli
