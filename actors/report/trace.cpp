#include <algorithm>

#include "base/json.hpp"
#include "troupe/state.hpp"

namespace troupe {

std::string to_chrome_trace(const Timeline& timeline) {
  using base::Json;
  const double origin =
      timeline.empty() ? 0 : std::ranges::min(timeline, {}, &TurnRecord::started_at).started_at;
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
  return Json::object({{"traceEvents", Json::list(events)}, {"displayTimeUnit", "ms"}}).text();
}

}  // namespace troupe
