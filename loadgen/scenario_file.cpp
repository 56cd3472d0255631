#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "config/yaml_document.hpp"
#include "loadgen/input_files.hpp"
#include "loadgen/objectives.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

namespace fs = std::filesystem;
using YAML::Node;

constexpr std::size_t largest_file_mib = 1;
constexpr std::size_t most_entries = 1000;

/// Gives an `Error` of `action` the line of `node`.
void at(const Node& node, const std::string& prefix, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw YAML::Exception(node.Mark(), prefix + error.what());
  }
}

std::string text_of(const Node& node) {
  if (node.IsNull()) refuse("the value is missing");
  if (!node.IsScalar()) refuse("expected one value, not a list or a section");
  return node.Scalar();
}

template <std::integral Whole>
void read(const Node& node, Whole& value) {
  const std::string text = text_of(node);
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc::result_out_of_range) refuse(in_quotes(text) + " is out of range");
  if (error != std::errc() || end != last) refuse(in_quotes(text) + " is not a whole number");
}

void read(const Node& node, bool& value) {
  const std::string text = text_of(node);
  if (!YAML::convert<bool>::decode(node, value)) refuse(in_quotes(text) + " is not true or false");
}

void read(const Node& node, std::string& value) { value = text_of(node); }
void read(const Node& node, double& value) { value = parse_number(text_of(node)); }
void read(const Node& node, Seconds& value) { value = parse_time(text_of(node)); }

/// A list, or one value that stands for a list of one.
void read(const Node& node, std::vector<std::string>& values) {
  if (!node.IsSequence()) return values.push_back(text_of(node));
  for (const Node& item : node) at(item, "", [&] { values.push_back(text_of(item)); });
}

template <class Value>
void read(const Node& node, std::optional<Value>& value) {
  read(node, value.emplace());
}

using Reader = std::function<void(const Node&)>;

Reader into(auto& value) {
  return [&value](const Node& node) { read(node, value); };
}

Reader share_into(double& value) {
  return [&value](const Node& node) { value = parse_share(text_of(node)); };
}

void each_key(const Node& section,
              const std::function<void(const std::string& key, const Node& value)>& take) {
  if (section.IsNull()) return;
  if (!section.IsMap()) refuse("expected lines of \"key: value\"");
  std::set<std::string> seen;
  for (const auto& entry : section) {
    const std::string key = entry.first.Scalar();
    at(entry.first, one_line(key) + ": ", [&] {
      if (!seen.insert(key).second) refuse("this key is given twice");
      take(key, entry.second);
    });
  }
}

void read_keys(const Node& section, const std::vector<std::pair<std::string, Reader>>& readers) {
  each_key(section, [&](const std::string& key, const Node& value) {
    std::string names;
    for (const auto& [name, reader] : readers) {
      if (name == key) return reader(value);
      names.append(names.empty() ? "" : ", ").append(name);
    }
    refuse("unknown key; the keys here are " + names);
  });
}

void each_item(const Node& list, const Reader& take) {
  if (!list.IsSequence() || list.size() == 0 || list.size() > most_entries)
    refuse("expected a list of 1 to 1000 entries, each starting with \"- \"");
  for (const Node& item : list) at(item, "", [&] { take(item); });
}

Reader objectives_into(std::vector<Objective>& objectives) {
  return [&objectives](const Node& section) {
    each_key(section, [&](const std::string& measure, const Node& limit) {
      objectives.push_back(parse_objective(measure, text_of(limit)));
    });
  };
}

Phase read_phase(const Node& section) {
  Phase phase;
  read_keys(section, {{"name", into(phase.name)},
                      {"clients", into(phase.clients)},
                      {"rate", into(phase.rate)},
                      {"even", into(phase.even)},
                      {"ramp_to", into(phase.ramp_to)},
                      {"burst", into(phase.burst)},
                      {"burst_every", into(phase.burst_every)},
                      {"duration", into(phase.duration)},
                      {"requests", into(phase.requests)},
                      {"warm_up", into(phase.warm_up)}});
  check(phase);
  return phase;
}

Script read_script(const Node& section) {
  Script script;
  read_keys(section, {{"join", into(script.join)},
                      {"step", into(script.step)},
                      {"per_member", into(script.per_member)},
                      {"steps", into(script.steps)},
                      {"steps_per_second", into(script.steps_per_second)},
                      {"failures", share_into(script.failures)},
                      {"max_batch", into(script.max_batch)}});
  check(script);
  return script;
}

Traffic read_traffic(const Node& section, const fs::path& file, std::string default_name) {
  Traffic traffic{.name = std::move(default_name)};
  std::optional<std::string> manifest;
  std::vector<std::string> prefixes;
  const auto add_files = [&](const Node& node) {
    const auto add = [&](const Node& name) {
      traffic.clips.push_back({file_beside(file, text_of(name))});
    };
    node.IsSequence() ? each_item(node, add) : add(node);
  };
  const auto add_length = [&](const Node& node) {
    traffic.clips.push_back({.seconds = parse_time(text_of(node)).count()});
  };
  const auto add_texts = [&](const Node& node) {
    const auto add = [&](const Node& text) { traffic.clips.push_back({.text = text_of(text)}); };
    node.IsSequence() ? each_item(node, add) : add(node);
    traffic.speak = true;
  };
  read_keys(section, {{"name", into(traffic.name)},
                      {"weight", into(traffic.weight)},
                      {"files", add_files},
                      {"manifest", into(manifest)},
                      {"prefix", into(prefixes)},
                      {"length", add_length},
                      {"texts", add_texts},
                      {"speak", into(traffic.speak)},
                      {"listen", into(traffic.listen)},
                      {"live", into(traffic.live)},
                      {"model", into(traffic.model)},
                      {"language", into(traffic.language)},
                      {"priority", into(traffic.priority)},
                      {"deadline", into(traffic.deadline)},
                      {"stream", into(traffic.stream)},
                      {"cancels", share_into(traffic.cancels)},
                      {"hang_ups", share_into(traffic.hang_ups)},
                      {"give_up_within", into(traffic.give_up_within)},
                      {"objectives", objectives_into(traffic.objectives)}});
  if (!manifest && !prefixes.empty()) refuse("a prefix needs a manifest");
  if (manifest) {
    at(section["manifest"], "manifest: ", [&] {
      std::ranges::move(read_manifest(file_beside(file, *manifest), prefixes),
                        std::back_inserter(traffic.clips));
    });
  }
  check(traffic);
  return traffic;
}

Scenario read_document(const Node& document, const fs::path& file) {
  Scenario scenario;
  const auto add_traffic = [&](const Node& item) {
    Traffic traffic = read_traffic(item, file, "entry " + figure(scenario.mix.size() + 1));
    if (std::ranges::count(scenario.mix, traffic.name, &Traffic::name) > 0)
      refuse("an earlier entry is named " + in_quotes(traffic.name) + " too");
    scenario.mix.push_back(std::move(traffic));
  };
  const auto add_phase = [&](const Node& item) { scenario.phases.push_back(read_phase(item)); };
  const auto set_timeout = [&](const Node& node) {
    read(node, scenario.timeout);
    check_time("it", scenario.timeout);
  };
  read_keys(document, {{"seed", into(scenario.seed)},
                       {"mix", [&](const Node& list) { each_item(list, add_traffic); }},
                       {"phases", [&](const Node& list) { each_item(list, add_phase); }},
                       {"objectives", objectives_into(scenario.objectives)},
                       {"search", into(scenario.search)},
                       {"timeout", set_timeout},
                       {"script", [&](const Node& node) { scenario.script = read_script(node); }}});
  return scenario;
}

}  // namespace

Scenario read_scenario(const fs::path& file) {
  try {
    const Node document = config::parse_yaml(read_whole(file, largest_file_mib));
    if (document.IsNull()) throw error_at(file, 0, "the scenario is empty");
    Scenario scenario;
    at(document, "", [&] { scenario = read_document(document, file); });
    return scenario;
  } catch (const YAML::Exception& error) {
    throw error_at(file, error.mark.is_null() ? 0 : error.mark.line + 1, error.msg);
  }
}

}  // namespace troupe::load
