#include <boost/json/serialize.hpp>
#include <boost/test/unit_test.hpp>

#include "fixtures/small_whisper.hpp"
#include "fixtures/weights_file.hpp"
#include "speech/asr/adapter.hpp"
#include "speech/asr/pieces.hpp"
#include "speech/families/asr_table.hpp"
#include "tests/gpu/stand_in/machine.hpp"
#include "tests/support/raw_speech.hpp"
#include "tests/support/scratch_folder.hpp"

// A card is fast only while it has work queued. These count what would leave it idle.
namespace troupe::speech {
namespace {

/// Notes each tensor that a network asks for.
struct WantedWeights {
  static bool contains(const std::string& /*name*/) { return true; }
  hub::TensorReader reader(const std::string& name, const layers::Dimensions& shape) const {
    auto read = fixtures::RandomWeights::reader("model." + name, shape);
    tensors.push_back({name, shape, [read](std::span<float> values) { read(0, values); }});
    return read;
  }

  std::vector<fixtures::TensorToWrite>& tensors;
};

/// A Whisper with the 32 encoder layers of the large ones, but so narrow that the stand-in is
/// quick.
void write_deep_whisper(const std::filesystem::path& folder, int decoder_layers) {
  const whisper::Shape shape{80, 8, 51865, {32, 1, 8, 50}, {decoder_layers, 1, 8, 12}};
  const boost::json::object config{{"num_mel_bins", shape.mel_bins},
                                   {"d_model", shape.width},
                                   {"vocab_size", shape.vocabulary},
                                   {"encoder_layers", shape.encoder.layers},
                                   {"encoder_attention_heads", shape.encoder.heads},
                                   {"encoder_ffn_dim", shape.encoder.feed_forward},
                                   {"max_source_positions", shape.encoder.positions},
                                   {"decoder_layers", shape.decoder.layers},
                                   {"decoder_attention_heads", shape.decoder.heads},
                                   {"decoder_ffn_dim", shape.decoder.feed_forward},
                                   {"max_target_positions", shape.decoder.positions}};
  test::write_whole_file(folder / "config.json", serialize(config));
  create_symlink(fetch_model("openai/whisper-tiny") / "tokenizer.json", folder / "tokenizer.json");

  std::vector<fixtures::TensorToWrite> tensors;
  const WantedWeights wanted{tensors};
  const auto backend = compute::make_reference_backend();
  const whisper::Encoder encoder({*backend, wanted}, shape);
  const whisper::Decoder decoder({*backend, wanted}, shape, std::nullopt);
  fixtures::write_weights(folder, tensors);
}

/// Three pieces in one batch of such a model, on a card.
struct DeepBatch {
  explicit DeepBatch(int decoder_layers) {
    stand_in::set_up_machine({{}});
    write_deep_whisper(folder.path(), decoder_layers);
    model = load_asr_model(asr_families(), folder.path(),
                           choose_devices({"cuda:0"}).devices.front(), {});
    std::vector<float> samples = test::go_forward();
    samples.resize(speech_sample_rate / 2);
    for (int member = 0; member < 3; ++member) {
      members.push_back(model->open(PieceTask{{0, samples}, {.language = "en", .guards = false}}));
      need = members.back()->preprocess().next;
      batch.push_back(members.back().get());
    }
  }

  /// Gives the batch turns for as long as it needs that stage. Returns their number.
  int run(Need stage, std::vector<Progress> (StagedModel::*turn)(StagedModel::Batch)) {
    BOOST_REQUIRE(need == stage);
    before = stand_in::counts_of(0);
    int turns = 0;
    for (; need == stage; ++turns) need = std::invoke(turn, *model, batch).front().next;
    return turns;
  }

  /// In the last run.
  int count(int stand_in::Counts::* kind) const {
    return stand_in::counts_of(0).*kind - before.*kind;
  }
  int waits() const {
    return count(&stand_in::Counts::stream_waits) + count(&stand_in::Counts::device_waits);
  }

  test::ScratchFolder folder;
  std::shared_ptr<StagedModel> model;
  std::vector<std::unique_ptr<Sequence>> members;
  std::vector<Sequence*> batch;
  Need need = Need::preprocess;
  stand_in::Counts before;
};

BOOST_AUTO_TEST_CASE(an_encoder_pass_waits_at_most_four_times_and_a_step_has_one_upload) {
  for (const int decoder_layers : {4, 32}) {
    DeepBatch deep(decoder_layers);
    deep.run(Need::prepare, &StagedModel::prepare);
    BOOST_TEST_MESSAGE("a pass has " << deep.count(&stand_in::Counts::uploads) << " uploads");
    BOOST_TEST(deep.waits() <= 4);

    deep.run(Need::dispatch, &StagedModel::prefill);
    const int steps = deep.run(Need::decode, &StagedModel::step);
    BOOST_TEST(steps > 1);
    BOOST_TEST(deep.count(&stand_in::Counts::uploads) == steps);
    BOOST_TEST(deep.waits() == steps);
    BOOST_TEST(deep.count(&stand_in::Counts::allocations) == 0);
  }
}

BOOST_AUTO_TEST_CASE(words_are_timed_and_judged_after_the_last_turn_and_without_the_card) {
  DeepBatch deep(1);
  deep.run(Need::prepare, &StagedModel::prepare);
  deep.run(Need::dispatch, &StagedModel::prefill);
  deep.run(Need::decode, &StagedModel::step);
  deep.run(Need::finalize, &StagedModel::finalize);
  BOOST_REQUIRE(deep.need == Need::postprocess);

  stand_in::fail_a_call_after(0);
  const Progress last = deep.members.front()->postprocess();
  BOOST_TEST(!stand_in::fail_a_call_after(-1));
  const PieceText& text = std::any_cast<const PieceTexts&>(last.outputs.at(0)).at(0);
  BOOST_TEST(!text.words.empty());
  BOOST_TEST(text.compression_ratio > 0);
}

}  // namespace
}  // namespace troupe::speech
