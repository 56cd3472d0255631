#include <boost/json/serialize.hpp>
#include <boost/test/unit_test.hpp>

#include "hub/files/json_file.hpp"
#include "speech/asr/adapter.hpp"
#include "speech/families/asr_table.hpp"
#include "speech/families/whisper/model.hpp"
#include "speech/families/whisper/padding.hpp"
#include "speech/families/whisper/sequence.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/raw_speech.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"
#include "troupe/runtime.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

using test::fails_with;
using test::is_unavailable;

constexpr const char* tiny = "openai/whisper-tiny";

/// The tiny model, with values in its JSON files changed.
struct EditedModel {
  EditedModel() {
    for (const auto& file : std::filesystem::directory_iterator(fetch_model(tiny))) {
      create_symlink(file.path(), folder / file.path().filename());
    }
  }

  EditedModel& set(const char* file, const char* key, const boost::json::value& value) {
    auto object = hub::read_json_object(folder / file);
    object[key] = value;
    remove(folder / file);
    test::write_whole_file(folder / file, serialize(object));
    return *this;
  }

  void load() const {
    load_asr_model(asr_families(), folder.path(), choose_devices({"cpu"}).devices.front(), {});
  }

  test::ScratchFolder folder;
};

Transcript transcribe(const std::string& model, const TranscriptionOptions& options = {}) {
  Runtime runtime;
  runtime.add_adapter(transcription_kind, make_whisper_adapter({.padding = Padding::thin}));
  Handle handle = runtime.submit(
      {transcription_kind, model, Transcription{audio_from_samples(test::go_forward()), options}});
  return read_transcript(handle);
}

BOOST_AUTO_TEST_CASE(raw_samples_are_transcribed_with_or_without_a_generation_config) {
  const EditedModel model;
  remove(model.folder / "generation_config.json");
  for (const std::string& name : {std::string(tiny), model.folder.path().string()}) {
    const Transcript transcript = transcribe(name);
    BOOST_TEST(transcript.language == "en");
    BOOST_TEST(transcript.text().find("10 meters") != std::string::npos, transcript.text());
  }
}

BOOST_AUTO_TEST_CASE(a_language_that_the_model_lacks_is_refused) {
  BOOST_TEST(fails_with(ErrorCode::invalid_input, {"cantonese"},
                        [] { transcribe(tiny, {.language = "yue"}); }));
  const WhisperConfig no_languages;
  WhisperAssets english{text::Tokenizer(fetch_model(tiny)), no_languages,
                        audio::MelSpectrogram(80)};
  BOOST_TEST(fails_with(ErrorCode::invalid_input, {"only transcribes English"}, [&] {
    const WhisperSequence sequence(english, {{}, {.language = "de"}});
  }));
}

BOOST_AUTO_TEST_CASE(an_inconsistent_file_is_named_with_its_fault) {
  const auto refuses = [](const char* file, const char* key, const boost::json::value& value,
                          std::initializer_list<std::string_view> words) {
    return is_unavailable(words, [&] { EditedModel().set(file, key, value).load(); });
  };
  BOOST_TEST(refuses("config.json", "model_type", "bert", {"config.json", "bert"}));
  BOOST_TEST(refuses("config.json", "d_model", nullptr, {"config.json", "d_model is missing"}));
  BOOST_TEST(refuses("config.json", "encoder_layers", -1, {"config.json", "1 to 256"}));
  BOOST_TEST(refuses("config.json", "decoder_attention_heads", 5, {"config.json", "divide"}));
  BOOST_TEST(refuses("config.json", "encoder_layers", 5, {"model.safetensors", "layers.4"}));
  BOOST_TEST(refuses("config.json", "decoder_layers", 3, {"config.json", "decoder_layers"}));
  BOOST_TEST(refuses("config.json", "num_mel_bins", 128, {"model.safetensors", "conv1"}));
  BOOST_TEST(refuses("generation_config.json", "suppress_tokens", boost::json::array{60000},
                     {"generation_config.json", "suppress_tokens"}));
  BOOST_TEST(refuses("generation_config.json", "eos_token_id", 13,
                     {"generation_config.json", "tokenizer's is 50257"}));
  BOOST_TEST(refuses("generation_config.json", "is_multilingual", false,
                     {"generation_config.json", "contradicts"}));
  auto few_tokens =
      hub::read_json_object(fetch_model(tiny) / "tokenizer.json").at("model").as_object();
  few_tokens["merges"] = boost::json::array();
  few_tokens["vocab"].as_object().erase("Ġthe");
  BOOST_TEST(refuses("tokenizer.json", "model", few_tokens, {"tokenizer.json", "no token 264"}));
}

BOOST_AUTO_TEST_CASE(the_cache_follows_memory_and_a_model_that_cannot_fit_is_refused) {
  Device device = choose_devices({"cpu"}).devices.front();
  const auto cache_bytes = [&](std::size_t memory) {
    device.memory_bytes = memory;
    return load_asr_model(asr_families(), fetch_model(tiny), device, {})->limits().cache_bytes;
  };
  BOOST_TEST(cache_bytes(128 << 20) < cache_bytes(1 << 30));
  BOOST_TEST(is_unavailable({"may use 64 MiB"}, [&] { cache_bytes(64 << 20); }));
}

BOOST_AUTO_TEST_CASE(an_unknown_device_gets_the_choices) {
  BOOST_TEST(fails_with(ErrorCode::invalid_input, {"\"tpu\"", "cpu:portable"},
                        [] { make_whisper_adapter({.device = {"tpu"}}); }));
}

BOOST_AUTO_TEST_CASE(a_loaded_model_needs_its_files_no_more_for_a_long_recording) {
  const EditedModel model;
  Runtime runtime;
  runtime.add_adapter(transcription_kind, make_whisper_adapter());
  const std::string name = model.folder.path().string();
  runtime.load(transcription_kind, name).get();
  remove(model.folder / "config.json");
  std::vector<float> samples;
  while (std::ssize(samples) <= audio::longest_piece)
    std::ranges::copy(test::go_forward(), std::back_inserter(samples));
  Handle handle = runtime.submit(
      {transcription_kind, name, Transcription{audio_from_samples(samples), {.guards = false}}});
  BOOST_TEST(!read_transcript(handle).text().empty());
}

BOOST_AUTO_TEST_CASE(an_attempt_that_capitalises_cannot_begin_with_a_small_letter) {
  const WhisperFiles files(fetch_model(tiny));
  const WhisperAssets assets{files.tokenizer, files.config, audio::MelSpectrogram(80)};
  const std::vector<float> masks = make_masks(assets);
  const auto may_begin = [&](const std::string& text, bool capitalises) {
    const Attempt attempt(files.config.tokens, {}, {.language = "en", .capitalises = capitalises});
    const int row = attempt.next_sampler().mask * files.config.shape.vocabulary;
    return masks.at(row + files.tokenizer.encode(text).front()) == 0;
  };
  for (const char* text : {" he", " это"})
    BOOST_TEST((may_begin(text, false) && !may_begin(text, true)), text);
  for (const char* text : {" He", " Это", " 25"}) BOOST_TEST(may_begin(text, true), text);
}

BOOST_AUTO_TEST_CASE(only_the_measured_sizes_are_thinned_by_default) {
  const auto shape = [](int width, int encoder_layers, int decoder_layers) {
    return whisper::Shape{.width = width, .encoder = {encoder_layers}, .decoder = {decoder_layers}};
  };
  const auto small = shape(768, 12, 12);
  const auto turbo = shape(1280, 32, 4);
  const auto large = shape(1280, 32, 32);
  BOOST_TEST((thins_padding(small, Padding::automatic) && thinning_for(small).whole_end == 0));
  BOOST_TEST((thins_padding(turbo, Padding::automatic) && thinning_for(turbo).whole_end == 128));
  BOOST_TEST((!thins_padding(large, Padding::automatic) && thins_padding(large, Padding::thin)));
  BOOST_TEST(!wants_long_pieces(small, Padding::automatic));
  BOOST_TEST((wants_long_pieces(small, Padding::full) && wants_long_pieces(turbo, Padding::thin)));
}

}  // namespace
}  // namespace troupe::speech
