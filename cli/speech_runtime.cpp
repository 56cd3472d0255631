#include "cli/speech_runtime.hpp"

#include "cli/download_progress.hpp"
#include "speech/families/every_adapter.hpp"

namespace troupe::cli {
namespace {

/// Unless asked, it is silent on a machine with no GPU, where there was no choice to make.
void tell_devices(const std::vector<DeviceReport>& tried, bool asked, Console& console) {
  if (!asked && tried.front().name.starts_with("cpu:")) return;
  for (const auto& [name, description, problem, is_default] : tried) {
    std::string line = problem.empty() ? "using " : "not using ";
    line.append(name);
    if (!description.empty()) line.append(" (").append(description).append(")");
    console.report(problem.empty() ? line : line.append(": ").append(problem));
  }
}

}  // namespace

std::unique_ptr<Runtime> start_speech_runtime(const ModelCommand& command, Console& console) {
  Config config = command.config;
  config.whisper.on_download = show_downloads(console);
  config.whisper.on_devices = [&console, asked = command.asks_for_auto_device](const auto& tried) {
    tell_devices(tried, asked, console);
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
