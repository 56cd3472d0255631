#include "server/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "base/printable.hpp"
#include "server/timing.hpp"

namespace troupe::server {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;
using prometheus::Registry;

template <class Metric>
Family<Metric>& add_family(Registry& registry, const std::string& name, const char* help) {
  return prometheus::detail::Builder<Metric>().Name("troupe_" + name).Help(help).Register(registry);
}

Histogram& seconds_in(Family<Histogram>& family, const prometheus::Labels& labels) {
  return family.Add(labels, Histogram::BucketBoundaries{0.001, 0.005, 0.025, 0.0625, 0.125, 0.25,
                                                        0.5, 1, 2, 4, 8, 15, 30, 60, 300, 1800});
}

void add_batch_sizes(const BatchSizes& sizes, const prometheus::Labels& labels,
                     Family<Histogram>& family) {
  Histogram::BucketBoundaries bounds(sizes.turns.size() - 1);
  for (int bound = 1; double& each : bounds) each = std::exchange(bound, 2 * bound);
  family.Add(labels, bounds)
      .ObserveMultiple({sizes.turns.begin(), sizes.turns.end()},
                       static_cast<double>(sizes.members));
}

/// What the runtime counts itself.
void add_state(const State& state, Registry& registry) {
  auto& batches =
      add_family<Histogram>(registry, "batch_size", "Members of each turn on a device.");
  auto& busy = add_family<Counter>(registry, "device_busy_seconds_total", "Time spent in turns.");
  auto& up = add_family<Gauge>(registry, "device_up", "Whether the device takes work.");
  auto& waiting = add_family<Gauge>(registry, "queue_waiting", "Segments that wait for a turn.");
  for (const DeviceState& device : state.devices) {
    busy.Add({{"device", device.name}}).Increment(device.busy_seconds);
    up.Add({{"device", device.name}}).Set(device.problem.empty() ? 1 : 0);
  }
  for (int i = 0; i < activity_count; ++i) {
    const std::string activity(name_of(static_cast<Activity>(i)));
    waiting.Add({{"activity", activity}}).Set(state.queues.at(i).waiting_count);
    for (const DeviceState& device : state.devices) {
      add_batch_sizes(device.batch_sizes.at(i), {{"device", device.name}, {"activity", activity}},
                      batches);
    }
  }
}

void add_nodes(const ClusterState& cluster, Registry& registry) {
  if (!cluster.takes_nodes) return;
  const auto count = [&](const char* name, const char* help, std::int64_t value) {
    add_family<Counter>(registry, name, help).Add({}).Increment(static_cast<double>(value));
  };
  count("nodes_joined_total", "Times that a node has joined.", cluster.total_joined);
  count("nodes_lost_total", "Nodes that went without draining.", cluster.total_lost);
  count("node_reruns_total", "Segments that nodes left unfinished.", cluster.total_reruns);
  add_family<Gauge>(registry, "nodes", "Nodes that have joined.")
      .Add({})
      .Set(static_cast<double>(cluster.nodes.size()));
  auto& up = add_family<Gauge>(registry, "node_up", "Whether the node takes work.");
  auto& held = add_family<Gauge>(registry, "node_segments", "Segments that the node holds.");
  auto& done = add_family<Counter>(registry, "node_segments_total", "Segments that ended on it.");
  auto& busy = add_family<Counter>(registry, "node_busy_seconds_total", "Time spent in turns.");
  auto& memory = add_family<Gauge>(registry, "node_memory_bytes", "Memory of its models.");
  const auto is_ready = [](const NodeModelState& model) { return model.phase == "ready"; };
  for (const NodeState& node : cluster.nodes) {
    // Two may have one name, as when one takes over from the other.
    const prometheus::Labels labels{{"node", base::printable(node.name)},
                                    {"address", node.address}};
    up.Add(labels).Set(node.phase != "draining" && std::ranges::any_of(node.models, is_ready) ? 1
                                                                                              : 0);
    held.Add(labels).Set(node.segments);
    done.Add(labels).Increment(static_cast<double>(node.total_segments));
    memory.Add(labels).Set(static_cast<double>(node.memory_bytes));
    Counter& seconds = busy.Add(labels);
    for (const NodeDeviceState& device : node.devices) seconds.Increment(device.busy_seconds);
  }
}

}  // namespace

struct Metrics::Families {
  Registry registry;
  Family<Counter>& replies =
      add_family<Counter>(registry, "http_requests_total", "Requests, by route and status.");
  Family<Counter>& endings = add_family<Counter>(
      registry, "endings_total", "Transcriptions and syntheses, by how they ended.");
  Family<Counter>& audio =
      add_family<Counter>(registry, "audio_seconds_total", "Audio transcribed or spoken.");
  Family<Histogram>& latency = add_family<Histogram>(
      registry, "request_seconds", "From a completed request's upload to its end.");
  Family<Histogram>& waits =
      add_family<Histogram>(registry, "queue_wait_seconds", "A completed request's waits.");
  Family<Histogram>& stages =
      add_family<Histogram>(registry, "stage_seconds", "A completed request's work.");
};

// A series that starts at zero lets a rate see its first count.
Metrics::Metrics(const std::string& default_model) : families_(std::make_unique<Families>()) {
  families_->endings.Add({{"model", default_model}, {"ending", "completed"}});
  families_->audio.Add({{"model", default_model}});
  seconds_in(families_->latency, {{"model", default_model}});
  for (const Timing& wait : waits_of({})) seconds_in(families_->waits, {{"queue", wait.name}});
  for (const Timing& stage : stages_of({})) seconds_in(families_->stages, {{"stage", stage.name}});
}

Metrics::~Metrics() = default;

void Metrics::count_audio(const std::string& model, double seconds) {
  families_->audio.Add({{"model", model}}).Increment(seconds);
  audio_seconds_ += seconds;
}

void Metrics::count(const Outcome& outcome) {
  families_->replies
      .Add({{"route", std::string(outcome.route)}, {"status", std::to_string(outcome.status)}})
      .Increment();
  if (!outcome.work) return;
  const Outcome::Work& work = *outcome.work;
  families_->endings.Add({{"model", work.model}, {"ending", work.ending}}).Increment();

  if (!work.profile) return;
  seconds_in(families_->latency, {{"model", work.model}})
      .Observe(work.profile->request_total_ms / 1000);
  for (const auto [name, milliseconds] : waits_of(*work.profile)) {
    seconds_in(families_->waits, {{"queue", name}}).Observe(milliseconds / 1000);
  }
  for (const auto [name, milliseconds] : stages_of(*work.profile)) {
    seconds_in(families_->stages, {{"stage", name}}).Observe(milliseconds / 1000);
  }
}

std::string Metrics::text(const State& state, const Usage& usage) const {
  Registry now;
  add_state(state, now);
  add_nodes(state.cluster, now);
  const auto gauge = [&](const char* name, const char* help, auto value) {
    add_family<Gauge>(now, name, help).Add({}).Set(static_cast<double>(value));
  };
  gauge("requests", "Transcriptions and syntheses that are being uploaded, waiting or running.",
        usage.requests);
  gauge("connections", "Open connections.", usage.connections);
  gauge("upload_bytes", "Uploads that are held.", usage.upload_bytes);
  gauge("model_memory_bytes", "Memory of the loaded models.", state.memory_bytes);
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(families_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace troupe::server
