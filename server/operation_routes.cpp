#include <algorithm>

#include "server/http/syntax.hpp"
#include "server/model_status.hpp"
#include "server/replies.hpp"
#include "server/routes.hpp"

namespace troupe::server {
namespace {

constexpr std::ptrdiff_t most_turns_listed = 2000;

[[noreturn]] void throw_unknown(const std::string& id, const char* which) {
  throw HttpError(404, std::string("no ") + which + " has the id " + shown(id), nullptr,
                  "request_not_found");
}

bool is_serving(const ReplicaState& replica, const State& state) {
  const auto device = std::ranges::find(state.devices, replica.device, &DeviceState::name);
  return replica.phase == "ready" && (device == state.devices.end() || device->problem.empty());
}

bool has_working_device(const AllowedModel& model, const State& state) {
  const auto works = [&](const ReplicaState& replica) { return is_serving(replica, state); };
  return std::ranges::any_of(state.models, [&](const ModelState& each) {
    return each.model_name == model.resident && std::ranges::any_of(each.replicas, works);
  });
}

/// A device that has had no turn yet is known only by its replicas.
bool has_more_than_the_cpu(const State& state) {
  for (const ModelState& model : state.models) {
    for (const ReplicaState& replica : model.replicas) {
      if (replica.device != "cpu" && is_serving(replica, state)) return true;
    }
  }
  return std::ranges::any_of(state.devices, [](const DeviceState& device) {
    return device.name != "cpu" && device.problem.empty();
  });
}

/// "ready" or "loading" if that is so on some node, and otherwise "no_node".
std::string_view status_on_nodes(const AllowedModel& model, const State& state) {
  std::string_view status = "no_node";
  for (const NodeState& node : state.cluster.nodes) {
    for (const NodeModelState& each : node.models) {
      if (node.phase == "draining" || each.model_name != model.resident) continue;
      if (each.phase == "ready") return "ready";
      if (each.phase == "loading") status = "loading";
    }
  }
  return status;
}

std::string_view health_of(const Service& service, const State& state) {
  if (service.stopping) return "stopping";
  const AllowedModel& model = service.catalogue.all().front();
  const std::string_view status = status_of(model, state);
  const std::string_view on_nodes = status_on_nodes(model, state);
  if (on_nodes == "ready") return on_nodes;
  const bool only_routes = !state.cluster.local_work;
  if (only_routes && (status == "ready" || state.cluster.nodes.empty())) return on_nodes;
  if (status == "ready") return has_working_device(model, state) ? status : "no_device";
  const auto works = [](const DeviceState& device) { return device.problem.empty(); };
  if (!state.devices.empty() && std::ranges::none_of(state.devices, works)) return "no_device";
  // An evicted model reloads on its next request, which a load balancer sends only if it is ready.
  return service.offers_default ? "ready" : status;
}

/// A server that has lost a device still serves, but only a new process gets a card back. If just
/// the CPU is left, 503 lets a load balancer avoid the server and a supervisor restart it.
Reply health_reply(const Service& service, const State& state) {
  std::string_view status = health_of(service, state);
  if (status == "ready" && service.awaits_voice) status = "loading";
  bool is_fit = status == "ready";
  std::vector<std::string> lost;
  for (const DeviceState& device : state.devices) {
    if (!device.problem.empty()) lost.push_back(device.name);
  }
  if (lost.empty()) return json_reply(Json::object({{"status", status}}), is_fit ? 200 : 503);
  if (is_fit) {
    status = "degraded";
    is_fit = has_more_than_the_cpu(state) ||
             status_on_nodes(service.catalogue.all().front(), state) == "ready";
  }
  return json_reply(Json::object({{"status", status}, {"lost_devices", Json::list(lost)}}),
                    is_fit ? 200 : 503);
}

Json json_of(const TurnRecord& turn) {
  return Json::object({{"device", turn.device},
                       {"model_name", turn.model_name},
                       {"activity", name_of(turn.activity)},
                       {"members", turn.members},
                       {"started_at", turn.started_at},
                       {"seconds", turn.seconds}});
}

Reply turns_since(double since, Timeline turns) {
  std::erase_if(turns, [&](const TurnRecord& turn) { return turn.started_at <= since; });
  std::ranges::sort(turns, {}, &TurnRecord::started_at);
  turns.erase(turns.begin(), turns.end() - std::min(std::ssize(turns), most_turns_listed));
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return json_reply(Json::object({{"now", now.count()}, {"turns", Json::list(turns, json_of)}}));
}

}  // namespace

Handling show_request(Call& call) {
  return answer_when_ready(
      [&call](const Wake& wake) { return call.service.runtime.records({call.argument}, wake); },
      [&call](auto& found) {
        const std::vector<RequestRecord> records = found.get();
        // Another's request gets the same answer as none, so that ids cannot be probed.
        if (records.empty() || !call.caller.may_see(records.front().caller))
          throw_unknown(call.argument, "running or recent request");
        return json_reply(Json::written(to_json(records.front())));
      });
}

Handling cancel_request(Call& call) {
  return answer_with([&call](const Wake&) {
    int cancelled = 0;
    for (const UnderWay& request : call.service.under_way) {
      if (request.id != call.argument && request.own_id != call.argument) continue;
      if (!call.caller.may_see(request.caller)) continue;
      request.cancel();
      ++cancelled;
    }
    if (cancelled == 0) throw_unknown(call.argument, "request under way");
    return json_reply(Json::object({{"id", call.argument}, {"cancelled", cancelled}}));
  });
}

Handling show_state(Call& call) {
  return answer_from_state(call, [&service = call.service](const State& state) {
    const Usage usage = service.usage();
    const Json server = Json::object({{"version", TROUPE_VERSION},
                                      {"requests", usage.requests},
                                      {"max_requests", service.config.max_requests},
                                      {"connections", usage.connections},
                                      {"upload_bytes", usage.upload_bytes},
                                      {"audio_seconds", service.metrics.audio_seconds()}});
    return json_reply(Json::written(to_json(state)).with({{"server", server}}));
  });
}

Handling show_timeline(Call& call) {
  const auto since = number_within(query_value(call.head.query, "since").value_or("0"), 0.0, 1e12);
  if (!since) throw HttpError(400, "since must be a number of seconds since 1970", "since");
  return answer_when_ready(
      [&call](const Wake& wake) { return call.service.runtime.timeline(wake); },
      [since = *since](auto& turns) { return turns_since(since, turns.get()); });
}

Handling show_health(Call& call) {
  return answer_from_state(
      call, [&call](const State& state) { return health_reply(call.service, state); });
}

Handling show_metrics(Call& call) {
  return answer_from_state(call, [&service = call.service](const State& state) {
    return Reply{200, "text/plain; version=0.0.4; charset=utf-8",
                 service.metrics.text(state, service.usage())};
  });
}

}  // namespace troupe::server
