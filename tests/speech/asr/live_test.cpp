#include "troupe/live.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "speech/asr/live/stream_cache.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/raw_speech.hpp"
#include "troupe/runtime.hpp"
#include "troupe/whisper.hpp"

namespace troupe {
namespace {

struct Call {
  explicit Call(const LiveOptions& options = {}) : handle(open(options)) {}

  Handle open(const LiveOptions& options) {
    runtime.add_adapter(transcription_kind,
                        make_whisper_adapter({.padding = Padding::thin, .vad_model = no_model}));
    runtime.load(transcription_kind, "tiny").get();
    return runtime.submit({transcription_kind, "tiny", LiveTranscription{audio, options}});
  }

  void say(const std::vector<float>& samples) {
    BOOST_TEST_REQUIRE(audio->push(std::as_bytes(std::span(samples))));
  }

  /// A letter for each event but text, which stands as it is.
  std::string events() {
    std::string all;
    Chunk chunk = handle.next();
    for (; std::holds_alternative<Data>(chunk); chunk = handle.next()) {
      const auto& event = std::any_cast<const LiveEvent&>(std::get<Data>(chunk).payload);
      constexpr std::array marks{"(", "", ")", "|", "x"};
      all.append(marks.at(static_cast<int>(event.kind))).append(event.text);
    }
    if (const auto& error = std::get<Ending>(chunk).error) throw Error(*error);
    return all;
  }

  // A stop must not race the model, which sanitizers on a busy machine make very slow.
  Runtime runtime{{.stop_grace = std::chrono::minutes(5)}};
  std::shared_ptr<LiveAudio> audio =
      std::make_shared<LiveAudio>(PcmFormat{PcmFormat::Encoding::float32});
  Handle handle;
};

BOOST_AUTO_TEST_CASE(a_stop_flushes_the_last_words) {
  Call call({.partial_text = false});
  call.say(test::go_forward());
  call.runtime.stop();
  const std::string events = call.events();
  BOOST_TEST((events.starts_with("()") && events.ends_with("10 meters.|")), events);
}

BOOST_AUTO_TEST_CASE(a_cleared_turn_has_no_text_and_a_silent_one_is_still_done) {
  Call call({.turns = {.follows_voice = false}, .partial_text = false});
  call.say(test::go_forward());
  call.audio->clear();
  call.say(std::vector<float>(8000));
  call.audio->commit();
  call.audio->close();
  BOOST_TEST(call.events() == "(x()|");
}

BOOST_AUTO_TEST_CASE(a_sample_that_is_no_number_fails_the_stream) {
  Call call;
  call.say({0, std::nanf("")});
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"finite"}, [&] { call.events(); }));
}

BOOST_AUTO_TEST_CASE(a_full_queue_refuses_without_waiting_and_tells_when_it_has_room) {
  LiveAudio audio({}, 40'000);
  const std::vector<std::byte> bytes(20'000);
  int told = 0;
  BOOST_TEST((audio.push(bytes) && audio.push(bytes)));
  BOOST_TEST(!audio.push(bytes, [&] { ++told; }));
  BOOST_TEST(!audio.commit());
  audio.close();
  std::size_t samples = 0;
  while (const auto part = audio.take()) samples += part->samples.size();
  BOOST_TEST((samples == 20'000 && told == 1 && !audio.push(bytes)));
}

BOOST_AUTO_TEST_CASE(a_shelf_keeps_a_stream_for_exactly_as_long_as_its_ticket_lives) {
  speech::StreamCache<int> shelf(2);
  const auto running = shelf.add("", std::make_unique<int>(1));
  auto ticket = shelf.put(7, shelf.add("", std::make_unique<int>(2)));
  BOOST_TEST(
      test::fails_with(ErrorCode::overloaded, {"2 live streams"}, [&] { shelf.add("", nullptr); }));
  BOOST_TEST(shelf.places_in_use() == 2U);
  ticket = nullptr;
  BOOST_TEST(shelf.places_in_use() == 1U);
  shelf.add("", nullptr);
  BOOST_TEST(!shelf.take(7).stream);
}

BOOST_AUTO_TEST_CASE(a_caller_that_fills_the_shelf_must_give_another_its_share) {
  speech::StreamCache<int> shelf(5);
  std::vector<std::shared_ptr<void>> tickets;
  const auto open = [&](const std::string& caller) {
    const std::uint64_t id = tickets.size();
    tickets.push_back(shelf.put(id, shelf.add(caller, std::make_unique<int>())));
  };
  for (int stream = 0; stream < 5; ++stream) open("greedy");
  tickets[0] = shelf.put(0, shelf.take(0));
  open("modest");
  open("modest");
  for (const char* caller : {"modest", "greedy"})
    BOOST_TEST(test::fails_with(ErrorCode::overloaded, {"5 live streams"}, [&] { open(caller); }));
  BOOST_TEST(shelf.places_in_use() == 5U);
  for (std::uint64_t id = 0; id < tickets.size(); ++id)
    BOOST_TEST(!shelf.take(id).stream == (id == 1 || id == 2));
}

}  // namespace
}  // namespace troupe
