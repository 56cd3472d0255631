#pragma once

#include <atomic>
#include <memory>

#include "server/upload.hpp"
#include "troupe/audio_source.hpp"
#include "troupe/config.hpp"

namespace troupe::server {

/// The sound in an upload, which it keeps until the sound has been read.
class UploadedAudio final : public AudioSource {
 public:
  UploadedAudio(std::unique_ptr<Upload> upload, Milliseconds longest);

  std::size_t read(std::span<float> samples) override;
  std::optional<double> expected_seconds() const override { return source_->expected_seconds(); }
  std::vector<std::string> warnings() const override { return source_->warnings(); }
  int channels() const override { return source_->channels(); }
  std::shared_ptr<AudioSource> channel(int index) const override;

  /// Whether this or one of its channels has failed for its length. For any thread.
  bool is_too_long() const { return *is_too_long_; }

 private:
  std::shared_ptr<Upload> upload_;
  std::shared_ptr<AudioSource> source_;
  Milliseconds longest_;
  std::int64_t samples_ = 0;
  std::shared_ptr<std::atomic<bool>> is_too_long_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace troupe::server
