#pragma once

#include "actors/error_from.hpp"
#include "actors/executor.hpp"
#include "messages/interfaces.hpp"

// The calls that a request makes of its segmenter. Each runs on an executor, and gives its message.
namespace troupe::actors {

inline messages::CutMade make_cut(Segmenter& segmenter, const Executors& clock) {
  const auto started = clock.now();
  messages::CutMade made;
  made.error = error_from([&] {
    made.cut = segmenter.cut();
    made.playing_time = segmenter.playing_time();
  });
  made.took = clock.now() - started;
  return made;
}

inline messages::Joined join_outputs(Segmenter& segmenter, std::vector<Payload> outputs, bool last,
                                     const Executors& clock) {
  const auto started = clock.now();
  messages::Joined joined{{}, last};
  const auto data = std::back_inserter(joined.data);
  joined.error = error_from([&] {
    for (auto& output : outputs) std::ranges::move(segmenter.join(std::move(output)), data);
    if (last) std::ranges::move(segmenter.finish(), data);
    joined.playing_time = segmenter.playing_time();
  });
  joined.took = clock.now() - started;
  return joined;
}

/// `on_input` is null after the first time.
inline messages::InputHeard hear_input(LiveSegmenter& segmenter, std::function<void()> on_input,
                                       bool ends_input) {
  messages::InputHeard news;
  news.error = error_from([&] {
    if (on_input) segmenter.on_input(std::move(on_input));
    if (ends_input) segmenter.end_input();
    news.heard = segmenter.hear();
  });
  return news;
}

}  // namespace troupe::actors
