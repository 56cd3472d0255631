#include "speech/families/campplus/family.hpp"

#include <cmath>
#include <numeric>

#include "audio/kaldi_banks.hpp"
#include "hub/files/torch_checkpoint.hpp"
#include "hub/pinned_file.hpp"
#include "models/campplus/dense_tdnn.hpp"
#include "models/campplus/front_end.hpp"
#include "speech/batch.hpp"
#include "speech/speakers/tasks.hpp"

namespace troupe::speech {
namespace {

using campplus::FrontEnd;

constexpr int usual_batch = 32;
/// What a turn takes for each of the device's parallel sequences: of one clip in the front end, and
/// of all its clips in the rest of the network. The longest clip fits the latter.
constexpr int front_end_frames = 500;
constexpr int dense_frames = VoiceClip::most_samples / audio::mel_hop;
/// For the tensors of that much work, and for the longest clip while it waits.
constexpr std::size_t working_bytes = std::size_t{32} << 20;
constexpr std::size_t waiting_bytes = std::size_t{5} << 20;

class Clip final : public Sequence {
 public:
  Clip(const audio::KaldiBanks& filters, VoiceClip clip)
      : filters_(filters), samples_(std::move(clip.samples)) {}

  Progress preprocess() override {
    banks_ = filters_.compute(std::exchange(samples_, {}));
    return {Need::prepare};
  }

  int frames() const { return static_cast<int>(banks_.size()) / FrontEnd::bins; }

  /// The stretches of a clip are about equally long.
  FrontEnd::Stretch next_stretch() const {
    const int left = frames() - frames_done_;
    return {banks_, frames_done_, left / compute::after_stride(left, front_end_frames)};
  }

  Progress keep_stretch(compute::Tensor rows) {
    frames_done_ += rows.rows;
    stretches_.push_back(std::move(rows));
    return {frames_done_ < frames() ? Need::prepare : Need::decode};
  }

  std::span<const compute::Tensor> stretches() const { return stretches_; }

 private:
  const audio::KaldiBanks& filters_;
  std::vector<float> samples_;
  std::vector<float> banks_;
  int frames_done_ = 0;
  std::vector<compute::Tensor> stretches_;
};

Progress ending_with(Clip& /*clip*/, std::vector<float> values) {
  const float length =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0F));
  if (!std::isnormal(length))
    return {.error = Error(ErrorCode::internal,
                           "the speaker model gave an embedding that is zero, or not numbers")};
  for (float& value : values) value /= length;
  return {.outputs = {VoiceEmbedding{std::move(values)}}};
}

class Embedder final : public StagedModel {
 public:
  Embedder(const hub::TensorMap& weights, const Device& device)
      : limits_{.device = device.name,
                .prepare_batch = device.parallel_sequences,
                .usual_batch = usual_batch},
        frames_in_a_step_(dense_frames * device.parallel_sequences),
        backend_(device.make_backend()),
        front_end_({*backend_, weights}),
        dense_tdnn_({*backend_, weights}) {
    backend_->reserve(working_bytes * device.parallel_sequences);
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<Clip>(filters_, std::any_cast<VoiceClip>(std::move(segment)));
  }

  std::vector<Progress> prepare(Batch batch) override {
    return scatter<Clip>(batch, front_end_.apply(gather<Clip>(batch, &Clip::next_stretch)),
                         &Clip::keep_stretch);
  }

  /// The members beyond a turn's frames wait for the next.
  std::vector<Progress> step(Batch batch) override {
    std::vector<int> ends = gather<Clip>(batch, &Clip::frames);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const Batch taken =
        batch.first(std::ranges::upper_bound(ends, frames_in_a_step_) - ends.begin());
    auto progress =
        scatter<Clip>(taken, dense_tdnn_.embed(gather<Clip>(taken, &Clip::stretches)), ending_with);
    progress.resize(batch.size(), {Need::decode});
    return progress;
  }

 private:
  Limits limits_;
  int frames_in_a_step_;
  audio::KaldiBanks filters_{FrontEnd::bins};
  std::unique_ptr<compute::Backend> backend_;
  FrontEnd front_end_;
  campplus::DenseTdnn dense_tdnn_;
};

hub::PinnedFile published_checkpoint() {
  return {"iic/speech_campplus_sv_zh_en_16k-common_advanced", "master", "campplus_cn_en_common.pt",
          "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199", 28'044'640};
}

std::filesystem::path fetch_checkpoint(const std::string& model, const DownloadObserver& observer) {
  if (model != default_speaker_model) {
    if (hub::file_exists(model)) return model;
    throw hub::file_error(model, std::string("no such file; a speaker model is \"") +
                                     default_speaker_model +
                                     "\", or the path of a CAM++ checkpoint");
  }
  const hub::PinnedFile file = published_checkpoint();
  const hub::HubSettings settings = hub::modelscope_settings_from_environment();
  try {
    return hub::fetch_pinned(file, settings, observer);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::stopped) throw;
    throw Error(error.code(), std::string(error.what()) + ". You can get the speaker model from " +
                                  file.url(settings) +
                                  " yourself, and give its path with --speaker-model");
  }
}

std::size_t embedder_memory_bytes(const hub::ModelFile& file, const Device& device) {
  // While it loads, the file is in memory three times: as it is, as its entries, and as tensors.
  const std::size_t at_work =
      file.size() + waiting_bytes * usual_batch + working_bytes * device.parallel_sequences;
  return std::max<std::size_t>(3 * file.size(), device.is_gpu() ? 0 : at_work);
}

std::shared_ptr<StagedModel> load_embedder(const hub::ModelFile& file, const Device& device) try {
  return std::make_shared<Embedder>(hub::read_torch_checkpoint(file), device);
} catch (const std::invalid_argument& problem) {
  throw hub::file_error(file.path(), std::string("this is not CAM++: ") + problem.what());
}

}  // namespace

SpeakerFamily campplus_family() {
  return {fetch_checkpoint, embedder_memory_bytes, load_embedder, published_checkpoint()};
}

}  // namespace troupe::speech
