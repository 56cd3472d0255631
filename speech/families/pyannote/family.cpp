#include "speech/families/pyannote/family.hpp"

#include <cmath>

#include "hub/pinned_file.hpp"
#include "models/pyannote/network.hpp"
#include "speech/batch.hpp"
#include "speech/families/pyannote/weights.hpp"
#include "speech/speakers/tasks.hpp"

namespace troupe::speech {
namespace {

static_assert(SpeakerWindow::length == pyannote::window_samples &&
              SpeakerActivity::frames == pyannote::window_frames &&
              SpeakerActivity::classes.size() == pyannote::classes);

constexpr int usual_batch = 32;
/// For the sound of a member that waits; for the SincNet, which takes one window at a time; and for
/// each window of a turn.
constexpr std::size_t waiting_bytes = std::size_t{1} << 20;
constexpr std::size_t sincnet_bytes = std::size_t{12} << 20;
constexpr std::size_t window_bytes = std::size_t{4} << 20;

/// An LSTM gives only two threads work for each window.
int windows_in_a_turn(const Device& device) {
  return std::min(2 * device.parallel_sequences, usual_batch);
}

std::size_t working_bytes(const Device& device) {
  return sincnet_bytes + window_bytes * windows_in_a_turn(device);
}

class Window final : public Sequence {
 public:
  Window(const pyannote::SincNet& sincnet, SpeakerWindow window)
      : sincnet_(sincnet), sound_(std::move(window.samples)) {}

  Progress preprocess() override {
    sound_ = sincnet_.input_for(std::move(sound_));
    return {Need::decode};
  }

  std::span<const float> input() const { return sound_; }

 private:
  const pyannote::SincNet& sincnet_;
  std::vector<float> sound_;
};

Progress ending_with(Window& /*window*/, std::vector<float> scores) {
  if (!std::ranges::all_of(scores, [](float score) { return std::isfinite(score); }))
    return {.error = Error(ErrorCode::internal,
                           "speaker segmentation gave scores that are not numbers")};
  return {.outputs = {SpeakerActivity{std::move(scores)}}};
}

class Segmentation final : public StagedModel {
 public:
  Segmentation(const hub::TensorMap& weights, const Device& device)
      : limits_{.device = device.name,
                .usual_batch = usual_batch,
                .step_batch = windows_in_a_turn(device)},
        backend_(device.make_backend()),
        network_({*backend_, weights}) {
    backend_->reserve(working_bytes(device));
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<Window>(network_.sincnet(),
                                    std::any_cast<SpeakerWindow>(std::move(segment)));
  }

  std::vector<Progress> step(Batch batch) override {
    return scatter<Window>(batch, network_.classify(gather<Window>(batch, &Window::input)),
                           ending_with);
  }

 private:
  Limits limits_;
  std::unique_ptr<compute::Backend> backend_;
  pyannote::Network network_;
};

hub::PinnedFile published_segmentation() {
  return {segmentation_model, "733a93b6473d019a773298e08cefa686894b1854", "onnx/model.onnx",
          "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25", 5'986'908};
}

std::filesystem::path fetch_segmentation(const std::string& /*model*/,
                                         const DownloadObserver& observer) {
  return hub::fetch_pinned(published_segmentation(), hub::hub_settings_from_environment(),
                           observer);
}

std::size_t segmentation_memory_bytes(const hub::ModelFile& file, const Device& device) {
  return file.size() + waiting_bytes * usual_batch + (device.is_gpu() ? 0 : working_bytes(device));
}

std::shared_ptr<StagedModel> load_segmentation(const hub::ModelFile& file,
                                               const Device& device) try {
  return std::make_shared<Segmentation>(segmentation_weights(hub::read_onnx_graph(file)), device);
} catch (const std::invalid_argument& problem) {
  throw hub::file_error(file.path(),
                        std::string("this is not pyannote's segmentation: ") + problem.what());
}

}  // namespace

SpeakerFamily pyannote_family() {
  return {fetch_segmentation, segmentation_memory_bytes, load_segmentation,
          published_segmentation()};
}

}  // namespace troupe::speech
