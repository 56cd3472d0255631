#include <algorithm>
#include <limits>

#include "base/json.hpp"
#include "troupe/state.hpp"

namespace troupe {
namespace {

using base::Json;

double earliest_time(const Timeline& timeline, const std::vector<RequestRecord>& records) {
  double earliest = std::numeric_limits<double>::infinity();
  for (const TurnRecord& turn : timeline) earliest = std::min(earliest, turn.started_at);
  for (const RequestRecord& record : records) {
    for (const ChildRecord& child : record.children) earliest = std::min(earliest, child.submit_ts);
  }
  return earliest;
}

/// Children overlap, so each is a pair of the format's asynchronous events.
void add_children(const RequestRecord& parent, double origin, std::vector<Json>& events) {
  for (const ChildRecord& child : parent.children) {
    if (!child.ended_ts) continue;
    for (const auto& [phase, time] : {std::pair("b", child.submit_ts), {"e", *child.ended_ts}}) {
      events.push_back(Json::object({{"name", child.model_name},
                                     {"cat", child.endpoint_kind},
                                     {"ph", phase},
                                     {"pid", 1},
                                     {"id", child.request_id},
                                     {"ts", (time - origin) * 1e6},
                                     {"args", Json::object({{"parent", parent.request_id}})}}));
    }
  }
}

}  // namespace

std::string to_chrome_trace(const Timeline& timeline, const std::vector<RequestRecord>& records) {
  const double origin = earliest_time(timeline, records);
  std::map<std::string, std::size_t> tracks;
  std::vector<Json> events;
  for (const TurnRecord& turn : timeline) {
    const auto [track, is_new] = tracks.emplace(turn.device, tracks.size() + 1);
    if (is_new) {
      events.push_back(Json::object({{"name", "thread_name"},
                                     {"ph", "M"},
                                     {"pid", 1},
                                     {"tid", track->second},
                                     {"args", Json::object({{"name", turn.device}})}}));
    }
    events.push_back(Json::object(
        {{"name", name_of(turn.activity)},
         {"cat", turn.model_name},
         {"ph", "X"},
         {"pid", 1},
         {"tid", track->second},
         {"ts", (turn.started_at - origin) * 1e6},
         {"dur", turn.seconds * 1e6},
         {"args", Json::object({{"model", turn.model_name}, {"members", turn.members}})}}));
  }
  for (const RequestRecord& record : records) add_children(record, origin, events);
  return Json::object({{"traceEvents", Json::list(events)}, {"displayTimeUnit", "ms"}}).text();
}

}  // namespace troupe
