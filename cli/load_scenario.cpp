#include <algorithm>
#include <map>
#include <sstream>

#include "audio/file/encoder.hpp"
#include "cli/inputs.hpp"
#include "cli/load.hpp"
#include "cli/text_input.hpp"
#include "loadgen/objectives.hpp"
#include "loadgen/scenario.hpp"
#include "troupe/audio_file.hpp"

namespace troupe::cli {
namespace {

using load::Phase;
using load::Seconds;

constexpr Seconds usual_duration{10};
constexpr double scripted_clip_seconds = 5;

/// Names the flag in the error of `parse`.
auto for_flag(const std::string& flag, const auto& parse) try {
  return parse();
} catch (const Error& error) {
  throw UsageError(flag + ": " + error.what());
}

/// A number alone is seconds.
Seconds time_of(const std::string& flag, const std::string& text) {
  const bool has_unit = text.find_first_not_of("0123456789.") != std::string::npos;
  return for_flag(flag, [&] { return load::parse_time(has_unit ? text : text + 's'); });
}

void add_objectives(const LoadCommand& command, std::vector<load::Objective>& objectives) {
  const auto put = [&](const std::string& flag, const std::string& measure,
                       const std::string& limit) {
    std::erase_if(objectives, [&](const auto& earlier) { return earlier.measure == measure; });
    objectives.push_back(for_flag(flag, [&] { return load::parse_objective(measure, limit); }));
  };
  if (command.p95) put("--p95", "p95", *command.p95);
  for (const std::string& text : command.objectives) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw UsageError("--require takes MEASURE=LIMIT, as in p99=2s");
    put("--require", text.substr(0, equals), text.substr(equals + 1));
  }
}

/// A phase for each level of load that the flags name.
std::vector<Phase> levels_of(const LoadCommand& command) {
  std::vector<Phase> phases;
  phases.reserve(command.clients.size() + command.rates.size());
  for (const int clients : command.clients) phases.push_back({.clients = clients});
  for (const double rate : command.rates) phases.push_back({.rate = rate});
  if (phases.empty() && command.burst != 0) phases.emplace_back();
  return phases;
}

void shape(const LoadCommand& command, Phase& phase) {
  phase.even |= command.even;
  if (command.ramp_to) phase.ramp_to = command.ramp_to;
  if (command.burst != 0) phase.burst = command.burst;
  if (command.burst_every) phase.burst_every = time_of("--burst-every", *command.burst_every);
  if (command.duration || command.requests) {
    phase.requests = command.requests;
    phase.duration.reset();
    if (command.duration) phase.duration = time_of("--duration", *command.duration);
  }
  const bool goes_on = phase.clients + phase.rate > 0 || phase.ramp_to || phase.burst_every;
  if (goes_on && !phase.duration && !phase.requests) phase.duration = usual_duration;
}

void set_phases(const LoadCommand& command, std::vector<Phase>& phases) {
  if (auto levels = levels_of(command); !levels.empty()) phases = std::move(levels);
  if (phases.empty()) phases = {{.clients = 1}};
  for (Phase& phase : phases) {
    if (!phase.warm_up) shape(command, phase);
  }
  if (!command.warm_up) return;
  const Phase& first = phases.front();
  const Phase warm_up{.clients = first.rate > 0 ? 0 : std::max(first.clients, 1),
                      .rate = first.rate,
                      .even = first.even,
                      .duration = time_of("--warm-up", *command.warm_up),
                      .warm_up = true};
  phases.insert(phases.begin(), warm_up);
}

void add_lines(const std::string& file, std::vector<load::Clip>& clips) try {
  std::string text = read_text(file);
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(" \t") != std::string::npos) clips.push_back({.text = line});
  }
} catch (const std::runtime_error& error) {
  throw UsageError(error.what());
}

std::vector<load::Clip> named_clips(const LoadCommand& command) {
  std::vector<load::Clip> clips;
  if (!command.manifest.empty()) clips = load::read_manifest(command.manifest, command.prefixes);
  if (command.speak) {
    for (const std::string& file : command.inputs) add_lines(file, clips);
    return clips;
  }
  for (const Input& input : find_inputs(command.inputs)) {
    if (!input.problem.empty()) throw UsageError(input.name + ": " + input.problem);
    if (!input.size) throw UsageError(input.name + ": it is sent many times, so it must be a file");
    clips.push_back({input.name});
  }
  return clips;
}

/// Empty leaves the choice to the server.
std::string model_of_load(const LoadCommand& command, bool speaks) {
  const bool is_embedded = command.server.url.empty();
  if (speaks) return is_embedded ? command.voice() : command.config.voice;
  return is_embedded || command.names_model ? command.config.model : std::string();
}

void fill_mix(const LoadCommand& command, bool is_scripted, std::vector<load::Traffic>& mix) {
  if (mix.empty()) mix.emplace_back();
  std::vector<load::Clip> clips = named_clips(command);
  const auto lacks_clips = [](const load::Traffic& traffic) { return traffic.clips.empty(); };
  if (!clips.empty() && std::ranges::none_of(mix, lacks_clips))
    throw UsageError("every entry of the mix has its own recordings, so these would not be sent");
  if (clips.empty() && is_scripted) clips = {{.seconds = scripted_clip_seconds}};
  if (clips.empty() && std::ranges::any_of(mix, lacks_clips))
    throw UsageError(std::string("name ") + (command.speak ? "texts" : "recordings") +
                     " to send, as FILE or with --manifest");
  for (load::Traffic& traffic : mix) {
    if (lacks_clips(traffic)) {
      traffic.clips = clips;
      traffic.speak |= command.speak;
    }
    traffic.live |= !traffic.speak && command.live;
    traffic.listen |= traffic.speak && command.listen;
    if (traffic.model.empty()) traffic.model = model_of_load(command, traffic.speak);
    if (!traffic.language) traffic.language = command.language;
    if (traffic.language == "auto") traffic.language = "";
    traffic.stream |= command.stream;
  }
}

/// It is decoded, since the length that a file states can be wrong.
load::Clip measured(const std::filesystem::path& file, bool keeps_sound) try {
  const auto source = audio_from_file(file);
  std::optional<audio::Encoder> encoder;
  if (keeps_sound) encoder.emplace(SoundFormat::pcm, speech_sample_rate, 0);
  std::vector<float> samples(speech_sample_rate);
  std::string pcm;
  double total = 0;
  while (const std::size_t count = source->read(samples)) {
    total += count;
    if (encoder) pcm += encoder->push(std::span(samples).first(count));
  }
  if (encoder) pcm += encoder->finish();
  return {.seconds = total / speech_sample_rate,
          .pcm = std::make_shared<const std::string>(std::move(pcm))};
} catch (const Error& error) {
  throw UsageError(file.string() + ": " + error.what());
}

void measure_clips(std::vector<load::Traffic>& mix, bool is_scripted, Console& console) {
  std::map<std::pair<std::filesystem::path, bool>, load::Clip> known;
  for (load::Traffic& traffic : mix) {
    for (load::Clip& clip : traffic.clips) {
      if (traffic.speak || (clip.file.empty() && is_scripted)) continue;
      if (clip.file.empty())
        throw UsageError('"' + traffic.name + "\" has a length, which only a script can take");
      console.show_progress(std::nullopt, "reading " + clip.file.string());
      load::Clip& own = known[{clip.file, traffic.live}];
      if (!own.pcm) own = measured(clip.file, traffic.live);
      clip.seconds = own.seconds;
      clip.pcm = own.pcm;
    }
  }
  console.hide_progress();
}

}  // namespace

load::Scenario make_scenario(const LoadCommand& command, Console& console) {
  load::Scenario scenario;
  if (!command.scenario.empty()) scenario = load::read_scenario(command.scenario);
  if (!command.server.url.empty()) {
    load::check(command.server);
    scenario.script.reset();
  }
  scenario.seed = command.seed.value_or(scenario.seed);
  scenario.search |= command.search;
  if (command.timeout) scenario.timeout = time_of("--timeout", *command.timeout);
  add_objectives(command, scenario.objectives);
  set_phases(command, scenario.phases);
  fill_mix(command, scenario.script.has_value(), scenario.mix);
  load::check(scenario);
  measure_clips(scenario.mix, scenario.script.has_value(), console);
  return scenario;
}

}  // namespace troupe::cli
