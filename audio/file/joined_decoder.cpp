#include "audio/file/joined_decoder.hpp"

#include <algorithm>

#include "audio/file/file_end.hpp"
#include "audio/file/recognise_format.hpp"
#include "audio/file/signatures.hpp"

namespace troupe::audio {
namespace {

/// Tags, padding and repeated headers leave scraps of up to this size between files.
constexpr std::int64_t max_scrap_bytes = 2048;
constexpr int max_scraps = 4 * JoinedDecoder::max_parts;

}  // namespace

bool JoinedDecoder::decode(std::vector<float>& samples) {
  const AVInputFormat* format = nullptr;
  if (!decoder_) {
    format = parts_ + scraps_ == 0 ? &recognise_format(input_) : find_part();
    if (format == nullptr) {
      if (first_failure_ && seconds_ == 0) throw Error(*first_failure_);
      return false;
    }
    ++parts_;
    if (needs_seeking(*format)) input_.make_seekable();
    next_file_ = place_of_next_file(input_, *format);
    input_.end_before(next_file_);
  }
  try {
    decode_part(format, samples);
  } catch (const Error& error) {
    const bool gave_sound = decoder_ && decoder_->timeline().length() > 0;
    // A pipe that starts with no sound is not read to its end in the hope of some.
    const bool may_go_on = parts_ > 1 || input_.size().has_value();
    if (error.code() != ErrorCode::invalid_input || gave_sound || !may_go_on) throw;
    skip_part(error);
  }
  return true;
}

const AVInputFormat* JoinedDecoder::find_part() {
  while (!input_.peek(1).empty()) {
    if (parts_ >= max_parts || scraps_ >= max_scraps) {
      has_too_many_parts_ = true;
      break;
    }
    const bool has_tag = drop_id3_tags(input_);
    const bool has_signature = !signature_of(input_.peek(max_signature_bytes)).empty();
    input_.end_before({.any_kind_from = 1});
    if (const AVInputFormat* format = sure_format(input_)) {
      input_.drop_front(0);  // Only the format can tell which signatures lie within the file.
      input_.peek(first_probe_bytes);
      return format;
    }

    // What is left over is an index or a tag, unless it starts like a file.
    const auto content = std::ranges::count_if(input_.head(), [](char byte) { return byte != 0; });
    const bool starts_file = has_signature || (has_tag && !is_description(input_.head()));
    if (starts_file && content > max_scrap_bytes) {
      ++parts_;
      warn("left out: is not in any known audio format");
    }
    ++scraps_;
    input_.drop_front(NextFile::nowhere);
  }
  return nullptr;
}

void JoinedDecoder::decode_part(const AVInputFormat* to_open, std::vector<float>& samples) {
  if (to_open != nullptr)
    decoder_ = std::make_unique<Decoder>(input_, *to_open, only_channel_, silence_, output_rate_);
  const bool goes_on = decoder_->decode(samples);
  channels_ = std::max(channels_, decoder_->channels());
  if (to_open != nullptr) estimate_length();
  if (goes_on) return;

  for (std::string& text : decoder_->warnings()) warn(std::move(text));
  seconds_ += decoder_->timeline().length();
  silence_ = decoder_->timeline().silence();
  std::int64_t end = std::max<std::int64_t>(decoder_->bytes_read(), 1);
  if (next_file_.any_kind_from != NextFile::nowhere) end = std::max(end, next_file_.any_kind_from);
  decoder_.reset();
  input_.drop_front(end);
}

/// Assumes that the joined files still to come have the same bit rate as this one.
void JoinedDecoder::estimate_length() {
  const auto seconds = decoder_->expected_seconds();
  if (!seconds) return;
  const auto size = static_cast<double>(input_.size().value_or(0));
  const auto with_rest = static_cast<double>(input_.size_with_rest().value_or(0));
  expected_seconds_ = seconds_ + *seconds * (with_rest > size && size > 0 ? with_rest / size : 1);
}

void JoinedDecoder::skip_part(const Error& error) {
  decoder_.reset();
  if (!first_failure_) first_failure_ = error;
  const bool is_scrap = signature_of(input_.head()).empty() ||
                        input_.size().value_or(NextFile::nowhere) <= max_scrap_bytes;
  input_.drop_front(NextFile::nowhere);
  if (is_scrap && !input_.peek(1).empty()) {
    --parts_;
    ++scraps_;
  } else {
    warn(std::string("left out: ") + error.what());
  }
}

void JoinedDecoder::warn(std::string text) {
  if (warnings_.size() < max_warnings) {
    warnings_.push_back({parts_, seconds_, std::move(text)});
  } else {
    ++warnings_left_out_;
  }
}

std::vector<std::string> JoinedDecoder::warnings() const {
  std::vector<std::string> found;
  found.reserve(warnings_.size());
  for (const auto& [part, start, text] : warnings_) {
    found.push_back(parts_ == 1 ? text
                                : "joined file " + std::to_string(part) + ", at " +
                                      in_seconds(start) + ": " + text);
  }
  if (warnings_left_out_ > 0)
    found.push_back("later joined files have " + std::to_string(warnings_left_out_) +
                    " more warnings");
  if (has_too_many_parts_)
    found.push_back("only the first " + std::to_string(parts_) + " joined files were read");
  return found;
}

}  // namespace troupe::audio
