#include "base/printable.hpp"
#include "cli/commands.hpp"
#include "cli/download_progress.hpp"

namespace troupe::cli {

ExitStatus run(const PullCommand& command, Console& console) {
  ExitStatus status = ExitStatus::success;
  for (const std::string& model : command.models) {
    try {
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
