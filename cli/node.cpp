#include "cli/background_log.hpp"
#include "cli/interrupts.hpp"
#include "cli/speech_runtime.hpp"
#include "speech/families/asr_table.hpp"
#include "troupe/cluster.hpp"

namespace troupe::cli {
namespace {

/// A server asks for a model under the name that it was given, which may be the short one.
std::vector<std::string> with_other_names(const std::vector<std::string>& models) {
  std::vector<std::string> names;
  for (const std::string& model : models)
    std::ranges::copy(speech::auto_models().behind(model), std::back_inserter(names));
  for (const std::string& model : std::vector(names)) {
    const std::string full = full_model_name(model);
    for (const std::string& name : short_model_names()) {
      if (full_model_name(name) == full) names.push_back(name);
    }
    names.push_back(full);
  }
  return names;
}

}  // namespace

ExitStatus run(const NodeCommand& command, Console& console) {
  ClusterConfig config = command.config.cluster;
  if (config.join.empty()) throw UsageError("name the server with --join HOST:PORT");
  config.models = with_other_names(config.models);
  const auto runtime = start_speech_runtime(command, console);
  BackgroundLog log;
  const auto node =
      as_usage([&] { return std::make_unique<Node>(*runtime, config, log.writer("troupe: ")); });
  const OnInterrupt stop([&node] { node->stop(); });
  node->run();
  return ExitStatus::success;
}

}  // namespace troupe::cli
