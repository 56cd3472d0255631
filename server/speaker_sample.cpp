#include "server/speaker_sample.hpp"

#include <utility>

#include "server/base64.hpp"
#include "server/http/message.hpp"

namespace troupe::server {
namespace {

constexpr std::string_view data_scheme = "data:";
constexpr std::size_t longest_media_type = 256;

[[noreturn]] void refuse_sample() {
  throw HttpError(400,
                  "a speaker's sample must be a file, or a URL such as data:audio/wav;base64,…",
                  SpeakerSample::field);
}

}  // namespace

void SpeakerSample::append(std::string_view bytes) {
  pending_ += bytes;
  if (encoding_ == Encoding::not_yet_known) find_encoding();
  if (encoding_ == Encoding::none) upload_->append(std::exchange(pending_, {}));
  if (encoding_ != Encoding::base64) return;
  std::erase_if(pending_, [](char byte) { return byte == '\r' || byte == '\n'; });
  const std::size_t whole_groups = pending_.size() / 4 * 4;
  const auto decoded = bytes_of_base64(std::string_view(pending_).substr(0, whole_groups));
  if (!decoded) refuse_sample();
  upload_->append(*decoded);
  pending_.erase(0, whole_groups);
}

std::unique_ptr<Upload> SpeakerSample::finish() {
  if (encoding_ == Encoding::not_yet_known || !pending_.empty()) refuse_sample();
  return std::move(upload_);
}

void SpeakerSample::find_encoding() {
  if (pending_.size() < data_scheme.size()) return;
  if (!pending_.starts_with(data_scheme)) return void(encoding_ = Encoding::none);
  const std::string_view head = std::string_view(pending_).substr(0, pending_.find(','));
  if (head.size() > longest_media_type) refuse_sample();
  if (head.size() == pending_.size()) return;
  if (!head.ends_with(";base64")) refuse_sample();
  pending_.erase(0, head.size() + 1);
  encoding_ = Encoding::base64;
}

}  // namespace troupe::server
