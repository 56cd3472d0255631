#include "server/uploaded_audio.hpp"

#include "config/units.hpp"
#include "troupe/audio_file.hpp"
#include "troupe/error.hpp"

namespace troupe::server {

UploadedAudio::UploadedAudio(std::unique_ptr<Upload> upload, Milliseconds longest)
    : upload_(std::move(upload)),
      source_(audio_from_descriptor(upload_->descriptor())),
      longest_(longest) {}

std::shared_ptr<AudioSource> UploadedAudio::channel(int index) const {
  if (!upload_) return nullptr;
  auto one = std::make_shared<UploadedAudio>(*this);
  one->source_ = source_->channel(index);
  one->samples_ = 0;
  return one;
}

std::size_t UploadedAudio::read(std::span<float> samples) {
  std::size_t count = 0;
  try {
    count = source_->read(samples);
  } catch (const Error& error) {
    throw Error(error.code(), std::string("file: ") + error.what());
  }
  if (count == 0 && !samples.empty()) upload_.reset();
  samples_ += static_cast<std::int64_t>(count);
  if (samples_ <= longest_.count() * (speech_sample_rate / 1000)) return count;
  *is_too_long_ = true;
  throw Error(ErrorCode::invalid_input,
              "the recording is longer than max_audio (" + config::duration_text(longest_) + ")");
}

}  // namespace troupe::server
