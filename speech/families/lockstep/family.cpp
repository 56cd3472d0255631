#include "speech/families/lockstep/family.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "hub/files/weight_files.hpp"
#include "models/layers/packed_cache.hpp"
#include "speech/batch.hpp"
#include "speech/families/lockstep/sequence.hpp"
#include "text/token_table_maker.hpp"
#include "troupe/streaming_model.hpp"

namespace troupe::speech {
namespace {

constexpr std::size_t working_bytes = std::size_t{256} << 20;

/// All that is read from a model's folder.
struct LockstepFiles {
  explicit LockstepFiles(const std::filesystem::path& folder)
      : shape(read_lockstep_shape(folder)),
        table(std::make_shared<const text::TokenTable>(
            text::make_token_table(folder, shape.vocabulary))),
        weights(folder) {
    weights.refuse_spare_layers("audio_tower.layers.", shape.encoder.layers,
                                "audio_config.num_hidden_layers");
    weights.refuse_spare_layers("language_model.model.layers.", shape.decoder.layers,
                                "text_config.num_hidden_layers");
  }

  lockstep::Shape shape;
  std::shared_ptr<const text::TokenTable> table;
  hub::WeightFiles weights;
};

int places_for_files(int streams) { return (streams + 3) / 4; }

/// The end token would silence a stream while its sound goes on.
std::vector<float> mask_of(const LockstepAssets& assets) {
  std::vector<float> mask(assets.shape.vocabulary);
  mask.at(assets.table->end_id()) = -std::numeric_limits<float>::infinity();
  return mask;
}

/// Encoder and decoder both run in `step`, so that all streams are in one batch.
class LockstepModel final : public StreamingModel {
 public:
  LockstepModel(std::unique_ptr<compute::Backend> backend, LockstepAssets assets,
                const layers::Loader& loader, const Device& device, int streams)
      : backend_(std::move(backend)),
        assets_(std::move(assets)),
        limits_{.device = device.name,
                .cache_bytes = places_for_files(streams) * assets_.stream_bytes,
                .usual_batch = streams},
        network_(loader, assets_.shape, streams),
        mask_(backend_->upload(mask_of(assets_), assets_.shape.vocabulary)),
        stream_cache_(streams - places_for_files(streams)) {
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::size_t kept_cache_bytes() const override {
    return stream_cache_.places_in_use() * assets_.stream_bytes;
  }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return open_sequence(assets_, stream_cache_, std::move(segment));
  }

  std::vector<Progress> step(Batch batch) override {
    const auto feeds = gather<LockstepSequence>(
        batch, [&](LockstepSequence& member) { return member.stream().feed(network_); });
    auto choices = backend_->sample(network_.logits(feeds), mask_,
                                    std::vector<compute::Sampler>(batch.size()));
    return scatter<LockstepSequence>(batch, std::move(choices), &LockstepSequence::hear);
  }

 private:
  std::unique_ptr<compute::Backend> backend_;
  LockstepAssets assets_;
  Limits limits_;
  lockstep::Network network_;
  compute::Tensor mask_;
  StreamCache<Hearing> stream_cache_;
};

std::vector<std::string> audio8_languages(std::string_view name) {
  if (name.find("audio8") == std::string_view::npos) return {};
  return {"en", "zh"};
}

std::optional<std::string> fetch_tokenizer(hub::Snapshot& snapshot, std::string_view model_type) {
  const char* file = model_type == voxtral_type ? "tekken.json" : "tokenizer.json";
  if (snapshot.fetch(file)) return std::nullopt;
  return file;
}

MemoryNeeds lockstep_memory_needs(const std::filesystem::path& folder,
                                  const compute::Backend& backend, const Device& /*device*/) {
  const lockstep::Shape shape = read_lockstep_shape(folder);
  return {.fixed = backend.weight_bytes(shape.parameters()) + working_bytes,
          .window = lockstep::Network::stream_bytes(backend, shape)};
}

std::shared_ptr<StagedModel> load_lockstep(AsrLoading loading) {
  const LockstepFiles files(loading.folder);
  LockstepAssets assets{files.shape, files.table, audio::MelSpectrogram(files.shape.mel_bins),
                        lockstep::Network::stream_bytes(*loading.backend, files.shape)};
  assets.protocol_for({});  // So that a tokenizer that does not fit fails the load.
  layers::PackedCache packed(*loading.backend, files.weights.files());
  const layers::Loader loader(*loading.backend, files.weights, "", &packed);
  auto model = std::make_shared<LockstepModel>(std::move(loading.backend), std::move(assets),
                                               loader, loading.device, loading.plan.batch);
  packed.save();
  return model;
}

}  // namespace

AsrFamily lockstep_family() {
  return {.model_types = {audio8_type, voxtral_type},
          .short_names = {{"audio8", "Edge0/Audio8-ASR-Infinite"},
                          {"voxtral", "mistralai/Voxtral-Mini-4B-Realtime-2602"}},
          .input = AsrInput::streams,
          .host_bytes_beside_gpu = working_bytes,
          .languages_by_name = audio8_languages,
          .fetch_files = fetch_tokenizer,
          .open_files = [](const auto& folder) { const LockstepFiles files(folder); },
          .memory_needs = lockstep_memory_needs,
          .load = load_lockstep};
}

}  // namespace troupe::speech
