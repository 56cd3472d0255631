#include "config/schema.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "config/units.hpp"
#include "config/validate.hpp"

namespace troupe::config {
namespace {

using namespace std::chrono_literals;

template <class Value>
auto setter(Value& value, std::optional<std::int64_t> (*parse)(std::string_view),
            std::int64_t least, std::int64_t most) {
  return [=, &value](const std::string& text) {
    const auto number = parse(text);
    if (!number || *number < least || *number > most) return false;
    value = static_cast<Value>(*number);
    return true;
  };
}

Setting count(const char* key, int& value, int least, int most) {
  return {key, "a whole number from " + std::to_string(least) + " to " + std::to_string(most),
          setter(value, parse_count, least, most), [&value] { return std::to_string(value); }};
}

Setting wait(const char* key, Milliseconds& value, Milliseconds least) {
  constexpr Milliseconds year = 8760h;
  return {key,
          "a time from " + duration_text(least) + " to " + duration_text(year) + ", in " +
              duration_units,
          setter(value, parse_duration, least.count(), year.count()),
          [&value] { return duration_text(value); }};
}

Setting size(const char* key, std::size_t& value, std::int64_t least = 0) {
  return {key,
          (least == 0 ? std::string("0 or a size") : "a size of at least " + size_text(least)) +
              ", in " + size_units,
          setter(value, parse_size, least, std::int64_t{1} << 52),
          [&value] { return std::to_string(value) + "B"; }};
}

template <class Value>
Setting choice(const char* key, Value& value, Choices<Value> choices) {
  const std::vector<std::pair<std::string, Value>> names(choices.begin(), choices.end());
  std::string allowed;
  for (const auto& [name, each] : names) allowed += (allowed.empty() ? "one of " : ", ") + name;
  return {key, allowed,
          [names, &value](const std::string& text) {
            const auto found = std::ranges::find(names, base::lower_case(text),
                                                 &std::pair<std::string, Value>::first);
            if (found != names.end()) value = found->second;
            return found != names.end();
          },
          [names, &value] {
            return std::ranges::find(names, value, &std::pair<std::string, Value>::second)->first;
          }};
}

Setting name(const char* key, std::string& value) {
  return {key, "a name",
          [&value](const std::string& text) {
            if (!text.empty()) value = text;
            return !text.empty();
          },
          [&value] { return value; }};
}

Setting any_text(const char* key, std::string& value, const char* allowed) {
  return {key, allowed,
          [&value](const std::string& text) {
            value = text;
            return true;
          },
          [&value] { return value; }};
}

Setting path(const char* key, std::string& value) {
  return any_text(key, value, "a path, or \"\" for none");
}

Setting port_or_off(const char* key, std::optional<int>& value) {
  return {key, "off, or a whole number from 0 to 65535",
          [&value](const std::string& text) {
            int number = 0;
            if (text != "off" && !setter(number, parse_count, 0, 65535)(text)) return false;
            value = text == "off" ? std::nullopt : std::optional(number);
            return true;
          },
          [&value] { return value ? std::to_string(*value) : "off"; }};
}

Setting flag(const char* key, bool& value) {
  return choice<bool>(key, value, {{"true", true}, {"false", false}});
}

Setting list(const char* key, std::vector<std::string>& value) {
  return {
      .key = key, .allowed = "one item, or a list such as [a, b] with none empty", .list = &value};
}

constexpr int many = 10'000'000;

}  // namespace

std::vector<Setting> settings_of(RuntimeConfig& config) {
  constexpr int batch = largest_batch;
  constexpr int threads = 1024;
#define TROUPE_KEY(member) #member, config.member
  return {
      count(TROUPE_KEY(max_requests), 1, many),
      count(TROUPE_KEY(max_batch), 0, batch),
      count(TROUPE_KEY(segments_ahead), 0, batch),
      count(TROUPE_KEY(max_segments_per_request), 0, batch),
      count(TROUPE_KEY(max_unread_chunks), 1, many),
      count(TROUPE_KEY(max_buffered_chunks), 1, many),
      count(TROUPE_KEY(max_sessions), 1, batch),
      count(TROUPE_KEY(max_workflow_segments), 1, many),
      count(TROUPE_KEY(reader_threads), 0, threads),
      count(TROUPE_KEY(worker_threads), 0, threads),
      count(TROUPE_KEY(loader_threads), 1, threads),
      count(TROUPE_KEY(callback_threads), 1, threads),
      count(TROUPE_KEY(spare_threads), 0, threads),
      wait(TROUPE_KEY(blocked_after), 1ms),
      wait(TROUPE_KEY(stall_limit), 1ms),
      wait(TROUPE_KEY(turn_limit), 1ms),
      wait(TROUPE_KEY(slow_reader_grace), 1ms),
      wait(TROUPE_KEY(stop_grace), 0ms),
      wait(TROUPE_KEY(scheduling.service_quantum), 1ms),
      wait(TROUPE_KEY(scheduling.service_ageing), 1ms),
      wait(TROUPE_KEY(scheduling.priority_ageing), 1ms),
      wait(TROUPE_KEY(scheduling.stage_ageing), 0ms),
      count(TROUPE_KEY(scheduling.decode_burst), 1, many),
      wait(TROUPE_KEY(scheduling.run_turn_budget), 0ms),
      count(TROUPE_KEY(scheduling.prepare_batch_max_items), 1, batch),
      wait(TROUPE_KEY(scheduling.micro_batch_wait), 0ms),
      count(TROUPE_KEY(scheduling.finalize_batch_max_items), 1, batch),
      wait(TROUPE_KEY(scheduling.finalize_batch_wait), 0ms),
      wait(TROUPE_KEY(scheduling.due_horizon), 0ms),
      wait(TROUPE_KEY(scheduling.listener_lead), 0ms),
      flag(TROUPE_KEY(admission.enabled)),
      count(TROUPE_KEY(admission.decode_backlog_soft_max), 0, many),
      count(TROUPE_KEY(admission.finalize_pending_soft_max), 0, many),
      count(TROUPE_KEY(admission.prepare_inflight_soft_max), 0, many),
      count(TROUPE_KEY(admission.active_decode_soft_max), 0, many),
      count(TROUPE_KEY(admission.ready_for_prefill_soft_max), 0, many),
      count(TROUPE_KEY(admission.active_request_soft_max), 0, many),
      size(TROUPE_KEY(models.memory_budget)),
      count(TROUPE_KEY(models.max_models), 1, batch),
      wait(TROUPE_KEY(models.idle_unload), 0ms),
      wait(TROUPE_KEY(models.room_wait), 1ms),
      wait(TROUPE_KEY(models.load_limit), 1ms),
      wait(TROUPE_KEY(restarts.first_delay), 1ms),
      wait(TROUPE_KEY(restarts.longest_delay), 1ms),
      count(TROUPE_KEY(restarts.limit), 0, batch),
      wait(TROUPE_KEY(restarts.window), 1ms),
      count(TROUPE_KEY(reports.recent_limit), 1, 100'000),
      count(TROUPE_KEY(reports.listed_requests), 0, many),
      count(TROUPE_KEY(reports.timeline_turns), 0, many),
  };
#undef TROUPE_KEY
}

std::vector<Setting> settings_of(ServerConfig& config) {
#define TROUPE_KEY(member) "server." #member, config.member
  return {
      name(TROUPE_KEY(host)),
      count(TROUPE_KEY(port), 0, 65535),
      path(TROUPE_KEY(tls_certificate)),
      path(TROUPE_KEY(tls_key)),
      list(TROUPE_KEY(api_keys)),
      list(TROUPE_KEY(admin_keys)),
      flag(TROUPE_KEY(no_auth)),
      list(TROUPE_KEY(allowed_origins)),
      list(TROUPE_KEY(allowed_hosts)),
      list(TROUPE_KEY(models)),
      list(TROUPE_KEY(voices)),
      path(TROUPE_KEY(own_voices)),
      count(TROUPE_KEY(max_own_voices), 0, 10000),
      {.key = "server.aliases", .allowed = "lines of \"name: model\"", .names = &config.aliases},
      choice(TROUPE_KEY(log), log_names),
      count(TROUPE_KEY(max_requests), 1, many),
      count(TROUPE_KEY(max_connections), 1, many),
      size(TROUPE_KEY(max_upload), 1),
      size(TROUPE_KEY(upload_budget), 1),
      wait(TROUPE_KEY(max_audio), 1ms),
      size(TROUPE_KEY(max_text), 1),
      port_or_off(TROUPE_KEY(wyoming_port)),
      any_text(TROUPE_KEY(wyoming_host), "an address"),
      flag(TROUPE_KEY(partial_text)),
      size(TROUPE_KEY(max_message), 1024),
      size(TROUPE_KEY(max_live_audio), 65536),
      size(TROUPE_KEY(max_header), 1024),
      size(TROUPE_KEY(max_field), 1),
      count(TROUPE_KEY(max_fields), 1, many),
      wait(TROUPE_KEY(idle_timeout), 1ms),
      wait(TROUPE_KEY(client_timeout), 1ms),
      size(TROUPE_KEY(least_upload_rate)),
      wait(TROUPE_KEY(interim_interval), 0ms),
      wait(TROUPE_KEY(drain), 0ms),
  };
#undef TROUPE_KEY
}

std::vector<Setting> settings_of(ClusterConfig& config) {
#define TROUPE_KEY(member) "cluster." #member, config.member
  return {
      port_or_off(TROUPE_KEY(port)),
      any_text(TROUPE_KEY(host), "an address, or \"\" for the server's"),
      flag(TROUPE_KEY(local_work)),
      count(TROUPE_KEY(max_nodes), 1, 100'000),
      any_text(TROUPE_KEY(join), "HOST:PORT"),
      any_text(TROUPE_KEY(name), "a name, or \"\" for the machine's"),
      list(TROUPE_KEY(models)),
      count(TROUPE_KEY(room), 0, many),
      wait(TROUPE_KEY(drain), 0ms),
      path(TROUPE_KEY(certificate)),
      path(TROUPE_KEY(key)),
      path(TROUPE_KEY(ca)),
      wait(TROUPE_KEY(silence_limit), 500ms),
  };
#undef TROUPE_KEY
}

std::vector<Setting> settings_of(Config& config) {
  DeviceOptions& device = config.whisper.device;
  std::vector<Setting> settings = settings_of(config.runtime);
  settings.insert(settings.end(),
                  {
                      name("whisper.model", config.model),
                      name("whisper.device", device.device),
                      choice("whisper.precision", device.precision, precision_names),
                      choice("whisper.padding", config.whisper.padding, padding_names),
                      count("whisper.threads", device.threads, 0, 1024),
                      size("whisper.cache_size", config.whisper.cache_bytes),
                      name("whisper.vad_model", config.whisper.vad_model),
                      name("speakers.model", config.speaker_model),
                      any_text("piper.voice", config.voice, "a name, or \"\" for the default"),
                      any_text("piper.lexicon", config.lexicon, "a file, or \"\" for none"),
                  });
  std::ranges::move(settings_of(config.server), std::back_inserter(settings));
  std::ranges::move(settings_of(config.cluster), std::back_inserter(settings));
  return settings;
}

}  // namespace troupe::config
