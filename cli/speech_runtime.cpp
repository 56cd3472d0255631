#include "cli/speech_runtime.hpp"

#include "cli/download_progress.hpp"
#include "speech/device_news.hpp"
#include "speech/families/every_adapter.hpp"

namespace troupe::cli {

std::unique_ptr<Runtime> start_speech_runtime(const ModelCommand& command, Console& console) {
  Config config = command.config;
  config.whisper.on_download = show_downloads(console);
  config.whisper.on_devices = [&console, asked = command.asks_for_auto_device](const auto& tried) {
    // On a machine with no GPU there was no choice to make.
    const bool names_choice = asked || !tried.front().name.starts_with("cpu:");
    for (const std::string& line : speech::device_news(tried, names_choice)) console.report(line);
  };
  config.runtime.on_device_lost = [&console](const std::string& device, const std::string& reason) {
    console.report(device + " is retired: " + reason);
  };
  WhisperOptions& options = config.whisper;
  options.device = as_usage([&] { return checked(options.device, options.on_devices); });
  auto runtime = std::make_unique<Runtime>(config.runtime);
  speech::add_every_adapter(*runtime, config);
  return runtime;
}

}  // namespace troupe::cli
