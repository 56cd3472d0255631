#include "speech/vad/detector.hpp"

#include <utility>

#include "hub/files/model_file.hpp"
#include "hub/snapshot.hpp"
#include "speech/backends.hpp"

namespace troupe::speech {
namespace {

/// Callers wait for the download, and can do without it.
constexpr std::chrono::milliseconds longest_wait_for_hub = std::chrono::seconds(5);

}  // namespace

std::filesystem::path fetch_detector(const VadFamily& family, const std::string& model,
                                     const DownloadObserver& observer) {
  const bool is_short_name = model == family.short_name;
  if (!is_short_name && hub::file_exists(model)) {
    return std::filesystem::is_directory(model) ? std::filesystem::path(model) / family.file_name
                                                : std::filesystem::path(model);
  }
  const std::string repository = is_short_name ? std::string(family.repository) : model;
  if (model.ends_with(".onnx") || !hub::is_repository_name(repository)) {
    throw Error(ErrorCode::model_unavailable,
                "unknown speech detector \"" + model + "\"; give a file, a hub name, " +
                    std::string(family.short_name) + " or " + no_model);
  }
  const std::string file(family.file_name);
  const auto fetch = [&](hub::Snapshot& snapshot) {
    return snapshot.fetch(file) ? std::nullopt : std::optional(file);
  };
  hub::HubSettings settings = hub::hub_settings_from_environment();
  if (is_short_name) {
    settings.max_attempts = 1;
    settings.rate_limit_timeout = {};
    settings.answer_timeout = std::min(settings.answer_timeout, longest_wait_for_hub);
    settings.stall_timeout = std::min(settings.stall_timeout, longest_wait_for_hub);
    settings.lock_timeout = longest_wait_for_hub;
  }
  return hub::fetch_snapshot(repository, {file, fetch}, std::move(settings), observer) / file;
}

SpeechDetector::SpeechDetector(VadFamily family, const std::string& model,
                               DownloadObserver observer)
    : family_(family), observer_(std::move(observer)) {
  if (model != family_.short_name) batcher_ = model == no_model ? nullptr : load(model, observer_);
}

std::optional<std::shared_ptr<FrameBatcher>> SpeechDetector::batcher(std::function<void()> ring) {
  const std::scoped_lock lock(mutex_);
  if (batcher_) return batcher_;
  if (!loader_.joinable())
    loader_ = std::jthread([this](const std::stop_token& stop) { load_default(stop); });
  if (ring) rings_.push_back(std::move(ring));
  return std::nullopt;
}

std::shared_ptr<FrameBatcher> SpeechDetector::load(const std::string& model,
                                                   const DownloadObserver& observer) const {
  const auto file = fetch_detector(family_, model, observer);
  // The network is too small to gain from a GPU or from more threads.
  const Device cpu = choose_devices({"cpu", Precision::float32, 1}).devices.front();
  return std::make_shared<FrameBatcher>(family_.load(file, cpu.make_backend()));
}

void SpeechDetector::load_default(const std::stop_token& stop) {
  const auto tell = [&](const DownloadProgress& progress) {
    return !stop.stop_requested() && (!observer_ || observer_(progress));
  };
  std::shared_ptr<FrameBatcher> loaded;
  try {
    loaded = load(std::string(family_.short_name), tell);
  } catch (const std::exception& error) {
    tell({.model = std::string(family_.repository),
          .notice = "live turns go by loudness, since the speech detector cannot be loaded: " +
                    std::string(error.what())});
  }
  std::unique_lock lock(mutex_);
  batcher_ = std::move(loaded);
  const auto rings = std::exchange(rings_, {});
  lock.unlock();
  for (const auto& ring : rings) ring();
}

}  // namespace troupe::speech
