#include <boost/test/unit_test.hpp>

#include "speech/asr/adapter.hpp"
#include "speech/asr/model_files.hpp"
#include "speech/families/asr_table.hpp"
#include "tests/speech/families/toy/family.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/raw_speech.hpp"
#include "tests/support/scratch_folder.hpp"
#include "troupe/live.hpp"
#include "troupe/runtime.hpp"

namespace troupe::speech {
namespace {

/// A runtime whose table has one more row, and a model of that family.
struct WithToyFamily {
  WithToyFamily() {
    table.push_back(toy_family());
    adapter =
        make_asr_adapter(table, auto_models(), {}, {.device = {"cpu"}, .vad_model = no_model});
    runtime.add_adapter(transcription_kind, adapter);
    set_config(R"({"model_type": "toy", "word": "Hello."})");
  }

  void set_config(const std::string& json) const {
    test::write_whole_file(folder / "config.json", json);
  }

  std::string text_by(const std::string& name) {
    Handle handle = runtime.submit(
        {transcription_kind, name, Transcription{audio_from_samples(test::go_forward())}});
    return read_transcript(handle).text();
  }

  test::ScratchFolder folder;
  std::string model = folder.path();
  std::vector<AsrFamily> table{asr_families().begin(), asr_families().end()};
  std::shared_ptr<Adapter> adapter;
  Runtime runtime;
};

BOOST_FIXTURE_TEST_SUITE(one_folder_and_one_row, WithToyFamily)

BOOST_AUTO_TEST_CASE(transcribe_beside_the_other_families) {
  BOOST_TEST(text_by(model) == "Hello.");
  BOOST_TEST(text_by("tiny").find("forward") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(hear_live_turns) {
  const auto sound = std::make_shared<LiveAudio>(PcmFormat{PcmFormat::Encoding::float32});
  Handle handle = runtime.submit({transcription_kind, model, LiveTranscription{sound}});
  const std::vector<float> samples = test::go_forward();
  BOOST_TEST_REQUIRE(sound->push(std::as_bytes(std::span(samples))));
  sound->close();
  std::string heard;
  for (Chunk chunk = handle.next(); std::holds_alternative<Data>(chunk); chunk = handle.next())
    heard += std::any_cast<const LiveEvent&>(std::get<Data>(chunk).payload).text;
  BOOST_TEST(heard == "Hello.");
}

BOOST_AUTO_TEST_CASE(give_a_name_a_memory_plan_and_a_fingerprint) {
  BOOST_TEST(repository_of(table, "toy") == "acme/toy");
  BOOST_TEST(adapter->memory_bytes({model, adapter->placement().devices.front()}) >= 2U << 20);
  const std::string before = adapter->fingerprint(model);
  set_config(R"({"model_type": "toy", "word": "Goodbye."})");
  BOOST_TEST(adapter->fingerprint(model) != before);
}

BOOST_AUTO_TEST_CASE(are_offered_for_an_unknown_type) {
  set_config(R"({"model_type": "bert"})");
  BOOST_TEST(
      test::is_unavailable({"config.json", "bert", "whisper", " toy"}, [&] { text_by(model); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::speech
