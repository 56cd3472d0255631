#include "speech/families/parakeet/family.hpp"

#include <utility>

#include "hub/files/weight_files.hpp"
#include "models/layers/packed_cache.hpp"
#include "speech/batch.hpp"
#include "speech/families/parakeet/languages.hpp"
#include "speech/families/parakeet/sequence.hpp"
#include "text/vocabulary.hpp"

namespace troupe::speech {
namespace {

/// A block's tensors that are alive at once, as multiples of its input, with room for gaps.
constexpr std::size_t hidden_sizes_in_a_block = 24;

/// All that is read from a model's folder.
struct ParakeetFiles {
  explicit ParakeetFiles(const std::filesystem::path& folder)
      : config(read_parakeet_config(folder)),
        tokens(std::make_shared<const text::TokenTable>(
            text::read_sentence_pieces(folder / "tokenizer.json"))),
        weights(folder) {
    const parakeet::Shape& shape = config.shape;
    weights.refuse_spare_layers("encoder.layers.", shape.conformer.layers,
                                "encoder_config.num_hidden_layers");
    if (weights.contains("decoder.lstm.weight_ih_l" + std::to_string(shape.decoder.layers)))
      throw hub::file_error(folder / "config.json",
                            "the weights have more layers than num_decoder_layers");
    // The blank may be among the tokens, or follow them.
    if (tokens->count() != shape.decoder.vocabulary && tokens->count() != shape.decoder.blank) {
      throw hub::file_error(folder / "tokenizer.json",
                            "it has " + std::to_string(tokens->count()) +
                                " tokens, but vocab_size is " +
                                std::to_string(shape.decoder.vocabulary) + " and blank_token_id " +
                                std::to_string(shape.decoder.blank));
    }
  }

  ParakeetConfig config;
  std::shared_ptr<const text::TokenTable> tokens;
  hub::WeightFiles weights;
};

/// Parakeet has no KV cache. What a sequence holds instead is its frames, and their spectrogram.
std::size_t bytes_for_a_page(const parakeet::Shape& shape) {
  return sizeof(float) * compute::page_positions *
         (shape.conformer.width + shape.subsampling.factor() * shape.subsampling.mel_bins);
}

class ParakeetModel final : public StagedModel {
 public:
  ParakeetModel(AsrLoading loading, const ParakeetFiles& files, const layers::Loader& loader)
      : backend_(std::move(loading.backend)),
        assets_{files.config, files.tokens, languages_spelt_by(*files.tokens),
                audio::StandardisedMel(files.config.mel), bytes_for_a_page(files.config.shape)},
        limits_{.device = loading.device.name,
                .cache_bytes = loading.plan.cache_pages * assets_.page_bytes,
                .prepare_batch = loading.device.parallel_sequences},
        encoder_(loader, files.config.shape),
        steps_in_a_turn_(loading.device.steps_in_a_turn(encoder_.steps())),
        decoder_(loader, files.config.shape.decoder,
                 tokens_by_scripts(*files.tokens, files.config.shape.decoder.vocabulary)) {
    if (loading.plan.batch > 0) limits_.usual_batch = loading.plan.batch;
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<ParakeetSequence>(assets_,
                                              std::any_cast<PieceTask>(std::move(segment)));
  }

  std::vector<Progress> prepare(Batch batch) override {
    encoder_.advance(gather<ParakeetSequence>(
                         batch, [](ParakeetSequence& member) { return &member.encoding(); }),
                     steps_in_a_turn_);
    backend_->synchronize();
    return gather<ParakeetSequence>(batch, [&](ParakeetSequence& member) {
      return Progress{encoder_.finished(member.encoding()) ? Need::decode : Need::prepare};
    });
  }

  std::vector<Progress> step(Batch batch) override {
    std::vector<parakeet::Decoding*> decodings;
    auto counts = gather<ParakeetSequence>(batch, [&](ParakeetSequence& member) {
      const auto own = member.decodings();
      decodings.insert(decodings.end(), own.begin(), own.end());
      return own.size();
    });
    const auto outlooks = decoder_.look_ahead(decodings);
    std::size_t first = 0;
    return scatter<ParakeetSequence>(
        batch, std::move(counts), [&](ParakeetSequence& member, std::size_t count) {
          return member.hear_step(
              std::span(outlooks).subspan(std::exchange(first, first + count), count));
        });
  }

 private:
  std::unique_ptr<compute::Backend> backend_;
  ParakeetAssets assets_;
  Limits limits_;
  parakeet::Encoder encoder_;
  int steps_in_a_turn_;
  parakeet::Decoder decoder_;
};

std::optional<std::string> fetch_parakeet_files(hub::Snapshot& snapshot,
                                                std::string_view /*type*/) {
  if (!snapshot.fetch("tokenizer.json")) return "tokenizer.json";
  if (snapshot.fetch(processor_file_name) || snapshot.fetch(preprocessor_file_name))
    return std::nullopt;
  return processor_file_name;
}

MemoryNeeds parakeet_memory_needs(const std::filesystem::path& folder,
                                  const compute::Backend& backend, const Device& device) {
  const parakeet::Shape shape = read_parakeet_config(folder).shape;
  const std::size_t hidden = sizeof(float) * shape.most_frames * shape.conformer.width;
  const std::size_t page = bytes_for_a_page(shape);
  return {.fixed = backend.weight_bytes(shape.parameters()) +
                   sizeof(float) * shape.position_values() +
                   hidden_sizes_in_a_block * hidden * device.parallel_sequences,
          .window = page * compute::pages_for(shape.most_frames),
          .page = page,
          .beside_window = 3 * sizeof(float) * shape.decoder.outputs()};
}

std::shared_ptr<StagedModel> load_parakeet(AsrLoading loading) {
  const ParakeetFiles files(loading.folder);
  layers::PackedCache packed(*loading.backend, files.weights.files());
  const layers::Loader loader(*loading.backend, files.weights, "", &packed);
  auto model = std::make_shared<ParakeetModel>(std::move(loading), files, loader);
  packed.save();
  return model;
}

}  // namespace

AsrFamily parakeet_family() {
  return {.model_types = {"parakeet_tdt"},
          .short_names = {{"parakeet", "nvidia/parakeet-tdt-0.6b-v3"}},
          .languages_by_name =
              [](std::string_view name) {
                return name.ends_with("parakeet-tdt-0.6b-v3") ? parakeet_languages()
                                                              : std::vector<std::string>();
              },
          .fetch_files = fetch_parakeet_files,
          .open_files = [](const auto& folder) { const ParakeetFiles files(folder); },
          .memory_needs = parakeet_memory_needs,
          .load = load_parakeet};
}

}  // namespace troupe::speech
