#include <boost/test/unit_test.hpp>

#include "tests/gpu/stand_in/machine.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/raw_speech.hpp"
#include "troupe/runtime.hpp"
#include "troupe/transcription.hpp"
#include "troupe/whisper.hpp"

// The real tiny model, through the runtime and the kernels.
namespace troupe {
namespace {

constexpr const char* tiny = "openai/whisper-tiny";
constexpr stand_in::CardSetup small_card{.memory_bytes = 480 << 20};

struct Service {
  explicit Service(DeviceOptions device = {}) {
    const auto on_devices = [this](const std::vector<DeviceReport>& reports) {
      for (const DeviceReport& report : reports) told.append(report.name).append(" ");
    };
    runtime.add_adapter(transcription_kind, make_whisper_adapter({.device = std::move(device),
                                                                  .padding = Padding::thin,
                                                                  .on_devices = on_devices}));
    runtime.load(transcription_kind, tiny).get();
  }

  Handle submit() {
    return runtime.submit(
        {transcription_kind, tiny, Transcription{audio_from_samples(test::go_forward()), {}}});
  }

  Transcript transcribe() {
    Handle handle = submit();
    return read_transcript(handle);
  }

  std::string told;
  // Whatever is on a card must have gone before the next test, however slow the stand-in is.
  Runtime runtime{RuntimeConfig{.stop_grace = std::chrono::minutes(5)}};
};

const std::string& exact_text() {
  static const std::string text = Service({"cpu", Precision::float32}).transcribe().text();
  return text;
}

BOOST_AUTO_TEST_CASE(two_cards_share_the_work_and_take_their_caches_only_for_it) {
  stand_in::set_up_machine({small_card, small_card});
  Service service;
  const std::array before{stand_in::counts_of(0), stand_in::counts_of(1)};
  const std::array idle_bytes{stand_in::used_bytes(0), stand_in::used_bytes(1)};
  std::array handles{service.submit(), service.submit()};
  for (Handle& handle : handles) BOOST_TEST(read_transcript(handle).text() == exact_text());
  BOOST_TEST(exact_text().find("10 meters") != std::string::npos);
  for (const int card : {0, 1}) {
    const stand_in::Counts after = stand_in::counts_of(card);
    BOOST_TEST(after.kernels > before[card].kernels);
    BOOST_TEST(after.allocations == before[card].allocations + 1);
    const std::size_t grown = stand_in::used_bytes(card) - idle_bytes[card];
    BOOST_TEST((grown > 0 && grown <= std::size_t{33} << 20), grown);
    BOOST_TEST(after.device_waits == before[card].device_waits);
    BOOST_TEST(after.streams == before[card].streams);
  }
}

BOOST_AUTO_TEST_CASE(the_cpu_finishes_what_began_on_cards_that_all_fail) {
  stand_in::set_up_machine({small_card, small_card, small_card});
  Service service;
  for (const int card : {0, 1, 2}) stand_in::poison_after(card, 5 * card);
  BOOST_TEST(service.transcribe().text().find("10 meters") != std::string::npos);
  for (const DeviceState& device : service.runtime.state().get().devices) {
    BOOST_TEST(device.problem.ends_with("illegal address") == (device.name != "cpu"), device.name);
  }
}

BOOST_AUTO_TEST_CASE(a_model_that_does_not_fit_is_refused_or_with_auto_runs_on_the_cpu) {
  stand_in::set_up_machine({{.memory_bytes = 300 << 20}});
  BOOST_TEST(test::is_unavailable({"cuda:0 has", "free"}, [] { Service({"cuda:0"}); }));
  Service service;
  BOOST_TEST(service.transcribe().text().find("10 meters") != std::string::npos);
  BOOST_TEST(service.told == "cuda:0 cpu ");
}

}  // namespace
}  // namespace troupe
