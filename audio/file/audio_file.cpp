#include "troupe/audio_file.hpp"

#include <algorithm>
#include <exception>
#include <variant>

#include "audio/file/decoder.hpp"

namespace troupe {
namespace {

/// Serves reads of any size from whole frames, and holds the input open only in between.
class FileSource final : public AudioSource {
 public:
  using Place = std::variant<std::filesystem::path, int>;

  explicit FileSource(Place place) : place_(std::move(place)) {}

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

 private:
  void decode_more() try {
    const bool is_first = !decoder_;
    if (is_first) {
      const auto open = [](const auto& place) { return std::make_unique<audio::ByteInput>(place); };
      decoder_ = std::make_unique<audio::Decoder>(std::visit(open, place_));
    }
    decoded_.clear();
    taken_ = 0;
    ended_ = !decoder_->decode(decoded_);
    if (is_first) expected_seconds_ = decoder_->expected_seconds();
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
  std::unique_ptr<audio::Decoder> decoder_;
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

std::shared_ptr<AudioSource> audio_from_descriptor(int descriptor) {
  return std::make_shared<FileSource>(descriptor);
}

}  // namespace troupe
