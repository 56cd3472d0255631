#include "troupe/audio_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <exception>
#include <variant>

#include "audio/file/joined_decoder.hpp"

namespace troupe {
namespace {

bool is_pipe_or_device(const std::filesystem::path& path) {
  std::error_code shown_by_the_read;
  return std::filesystem::is_other(path, shown_by_the_read);
}

bool is_pipe_or_device(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode);
}

bool is_pipe_or_device(std::span<const char> /*bytes*/) { return false; }

/// Serves reads of any size from decoded frames. The file is open from the first read to the last.
class FileSource final : public AudioSource {
 public:
  using Place = std::variant<std::filesystem::path, int, std::span<const char>>;

  explicit FileSource(Place place, std::shared_ptr<const void> owner = {},
                      std::optional<int> only_channel = {})
      : place_(std::move(place)), owner_(std::move(owner)), only_channel_(only_channel) {}

  std::size_t read(std::span<float> samples) override {
    if (failure_) std::rethrow_exception(failure_);
    std::size_t filled = 0;
    while (filled < samples.size() && (taken_ < decoded_.size() || !ended_)) {
      if (taken_ == decoded_.size()) decode_more();
      const std::size_t count = std::min(samples.size() - filled, decoded_.size() - taken_);
      std::ranges::copy(std::span(decoded_).subspan(taken_, count), samples.begin() + filled);
      taken_ += count;
      filled += count;
    }
    return filled;
  }

  std::optional<double> expected_seconds() const override { return expected_seconds_; }
  std::vector<std::string> warnings() const override { return warnings_; }
  int channels() const override { return channels_; }

  std::shared_ptr<AudioSource> channel(int index) const override {
    const auto can_be_reread = [](const auto& place) { return !is_pipe_or_device(place); };
    if (!std::visit(can_be_reread, place_)) return nullptr;
    return std::make_shared<FileSource>(place_, owner_, index);
  }

 private:
  void decode_more() try {
    const auto open = [&](const auto& place) {
      return std::make_unique<audio::JoinedDecoder>(place, only_channel_, speech_sample_rate);
    };
    if (!decoder_) decoder_ = std::visit(open, place_);
    decoded_.clear();
    taken_ = 0;
    ended_ = !decoder_->decode(decoded_);
    channels_ = decoder_->channels();
    expected_seconds_ = decoder_->expected_seconds();
    if (ended_) {
      warnings_ = decoder_->warnings();
      decoder_.reset();
    }
  } catch (...) {
    decoder_.reset();
    failure_ = std::current_exception();
    throw;
  }

  Place place_;
  std::shared_ptr<const void> owner_;  // Of the descriptor or the bytes.
  std::optional<int> only_channel_;
  int channels_ = 1;
  std::unique_ptr<audio::JoinedDecoder> decoder_;
  std::vector<float> decoded_;
  std::size_t taken_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::optional<double> expected_seconds_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::shared_ptr<AudioSource> audio_from_file(std::filesystem::path path) {
  return std::make_shared<FileSource>(std::move(path));
}

std::shared_ptr<AudioSource> audio_from_descriptor(int descriptor,
                                                   std::shared_ptr<const void> owner) {
  return std::make_shared<FileSource>(descriptor, std::move(owner));
}

std::shared_ptr<AudioSource> audio_from_bytes(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return std::make_shared<FileSource>(std::span(*kept), kept);
}

}  // namespace troupe
