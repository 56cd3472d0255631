#include "speech/lockstep/model.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "speech/files/fingerprint.hpp"
#include "speech/lockstep/sequence.hpp"
#include "speech/text/token_table_maker.hpp"
#include "troupe/streaming_model.hpp"

namespace troupe::speech {
namespace {

constexpr std::size_t most_streams = 256;
constexpr std::size_t working_bytes = std::size_t{256} << 20;

struct MemoryPlan {
  int streams = 0;  // A quarter are for files.
  std::size_t total_bytes = 0;
};

MemoryPlan plan_memory(const lockstep::Shape& shape, const compute::Backend& backend,
                       const Device& device, std::size_t wanted_bytes) {
  const std::size_t fixed = backend.weight_bytes(shape.parameters()) + working_bytes;
  const std::size_t each = lockstep::Network::stream_bytes(backend, shape);
  const std::size_t there = device.is_gpu() ? device.free_bytes() : device.memory_bytes;
  const std::size_t cache = wanted_bytes != 0 ? wanted_bytes : (there - std::min(there, fixed)) / 2;
  const std::size_t streams = std::clamp<std::size_t>(cache / each, 2, most_streams);
  if (fixed + streams * each <= there) return {static_cast<int>(streams), fixed + streams * each};
  throw Error(ErrorCode::model_unavailable, "the model needs " +
                                                std::to_string((fixed + streams * each) >> 20) +
                                                " MiB of memory, and " + device.name + " has " +
                                                std::to_string(there >> 20) + " MiB");
}

/// All that is read from a model's folder. Both loading and the fingerprint start from this.
struct LockstepFiles {
  explicit LockstepFiles(const std::filesystem::path& folder)
      : shape(read_lockstep_shape(folder)),
        table(std::make_shared<const TokenTable>(make_token_table(folder, shape.vocabulary))),
        weights(folder) {
    weights.refuse_spare_layers("audio_tower.layers.", shape.encoder.layers,
                                "audio_config.num_hidden_layers");
    weights.refuse_spare_layers("language_model.model.layers.", shape.decoder.layers,
                                "text_config.num_hidden_layers");
  }

  lockstep::Shape shape;
  std::shared_ptr<const TokenTable> table;
  WeightFiles weights;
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
                const WeightFiles& files, const Device& device, int streams)
      : backend_(std::move(backend)),
        assets_(std::move(assets)),
        limits_{.device = device.name,
                .cache_bytes = places_for_files(streams) * assets_.stream_bytes,
                .usual_batch = streams},
        network_({*backend_, files}, assets_.shape, streams),
        mask_(backend_->upload(mask_of(assets_), assets_.shape.vocabulary)),
        shelf_(streams - places_for_files(streams)) {
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::size_t kept_cache_bytes() const override {
    return shelf_.places_in_use() * assets_.stream_bytes;
  }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return open_sequence(assets_, shelf_, std::move(segment));
  }

  std::vector<Progress> step(Batch batch) override {
    std::vector<lockstep::Network::Feed> feeds;
    feeds.reserve(batch.size());
    for (Sequence* each : batch)
      feeds.push_back(static_cast<LockstepSequence*>(each)->stream().feed(network_));
    const auto choices = backend_->sample(network_.logits(feeds), mask_,
                                          std::vector<compute::Sampler>(batch.size()));
    std::vector<Progress> progress(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i)
      progress[i] = static_cast<LockstepSequence*>(batch[i])->hear(choices[i]);
    return progress;
  }

 private:
  std::unique_ptr<compute::Backend> backend_;
  LockstepAssets assets_;
  Limits limits_;
  lockstep::Network network_;
  compute::Tensor mask_;
  Shelf<Hearing> shelf_;
};

}  // namespace

std::size_t lockstep_memory_bytes(const std::filesystem::path& folder, const Device& device,
                                  std::size_t cache_bytes) {
  if (device.is_gpu()) return working_bytes;
  return plan_memory(read_lockstep_shape(folder), *device.make_backend(), device, cache_bytes)
      .total_bytes;
}

std::string lockstep_fingerprint(const std::filesystem::path& folder) {
  return fingerprint_files([&] { const LockstepFiles files(folder); });
}

std::shared_ptr<StagedModel> load_lockstep(const std::filesystem::path& folder,
                                           const Device& device, std::size_t cache_bytes) {
  const LockstepFiles files(folder);
  const lockstep::Shape& shape = files.shape;
  auto backend = device.make_backend();
  const MemoryPlan plan = plan_memory(shape, *backend, device, cache_bytes);
  LockstepAssets assets{shape, files.table, audio::MelSpectrogram(shape.mel_bins),
                        lockstep::Network::stream_bytes(*backend, shape)};
  assets.protocol_for({});  // So that a tokenizer that does not fit fails the load.
  backend->reserve(plan.total_bytes);
  return std::make_shared<LockstepModel>(std::move(backend), std::move(assets), files.weights,
                                         device, plan.streams);
}

}  // namespace troupe::speech
