#include "audio/file/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

// Headers count an encoder's delay and padding, which are not decoded.
constexpr double max_missing_seconds = 0.3;
constexpr int max_failed_frames_in_a_row = 64;

Owned<AVCodecContext> open_codec(const AVStream& track) {
  const std::string name = avcodec_get_name(track.codecpar->codec_id);
  const AVCodec* codec = avcodec_find_decoder(track.codecpar->codec_id);
  if (codec == nullptr) {
    throw Error(ErrorCode::invalid_input, "the audio codec (" + name + ") is not supported");
  }
  auto context = own(avcodec_alloc_context3(codec));
  int status = avcodec_parameters_to_context(context.get(), track.codecpar);
  context->thread_count = 1;
  context->pkt_timebase = track.time_base;  // Lets it cut off the encoder's delay.
  if (status >= 0) status = avcodec_open2(context.get(), codec, nullptr);
  if (status < 0) {
    throw Error(ErrorCode::invalid_input,
                "the " + name + " header is damaged or cut off: " + ffmpeg_message(status));
  }
  return context;
}

}  // namespace

std::string in_seconds(double seconds) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(1) << seconds << " s";
  return text.str();
}

Decoder::Decoder(ByteInput& input, const AVInputFormat& format, std::optional<int> only_channel,
                 double earlier_silence, int output_rate)
    : container_(input, format),
      codec_(open_codec(container_.track())),
      mixer_(only_channel),
      timeline_(earlier_silence),
      output_rate_(output_rate) {}

bool Decoder::decode(std::vector<float>& samples) {
  if (!silence_before_frame_ && receive_frame()) place_frame(samples);
  if (!resampler_) {
    check_for_sound();
    return false;
  }
  if (!silence_before_frame_) {
    resampler_->finish(samples);
    return false;
  }
  if (const auto count = std::min<std::int64_t>(*silence_before_frame_, frame_->sample_rate)) {
    resampler_->push(std::vector<float>(count), samples);
    *silence_before_frame_ -= count;
  } else {
    resampler_->push(mixer_.mix(*frame_), samples);
    silence_before_frame_.reset();
  }
  return true;
}

bool Decoder::receive_frame() {
  int failures = 0;
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), frame_.get());
    if (status == AVERROR_EOF) return false;
    if (status >= 0) {
      if (frame_->nb_samples > 0 && frame_->ch_layout.nb_channels > 0) return true;
    } else if (status != AVERROR(EAGAIN) && ++failures < max_failed_frames_in_a_row) {
      count_bad_packet();
    } else if (input_ended_) {
      return false;
    } else {
      failures = 0;
      input_ended_ = !container_.read(*packet_);
      if (avcodec_send_packet(codec_.get(), input_ended_ ? nullptr : packet_.get()) < 0) {
        count_bad_packet();
      }
    }
  }
}

void Decoder::count_bad_packet() {
  constexpr std::size_t id3v1_bytes = 128;
  const std::string_view bytes(reinterpret_cast<const char*>(packet_->data), packet_->size);
  const bool is_padding = !bytes.empty() && bytes.find_first_not_of('\0') == std::string_view::npos;
  const bool has_tag =
      bytes.size() >= id3v1_bytes && bytes.substr(bytes.size() - id3v1_bytes).starts_with("TAG");
  // Demuxers pass padding and tags on as packets, which is not damage. If real sound is lost with
  // them, the result falls short of the length in the header, and that is reported.
  if (!(is_padding || has_tag) || !container_.promised_seconds()) ++bad_packets_;
}

void Decoder::place_frame(std::vector<float>& samples) {
  const int rate = frame_->sample_rate;
  if (!resampler_ || resampler_->input_rate() != rate) {
    if (resampler_) resampler_->finish(samples);
    resampler_.emplace(rate, output_rate_);
  }
  std::optional<double> timestamp;
  if (frame_->pts != AV_NOPTS_VALUE) {
    timestamp = static_cast<double>(frame_->pts) * av_q2d(container_.track().time_base);
  }
  if (const auto start = container_.picture_start()) timeline_.start_at(*start);
  const double length = static_cast<double>(frame_->nb_samples) / rate;
  silence_before_frame_ = std::llround(timeline_.place(timestamp, length) * rate);
}

void Decoder::check_for_sound() const {
  if (bad_packets_ > 0) {
    throw Error(ErrorCode::invalid_input, "the audio is damaged; none of it can be decoded");
  }
  if (container_.damaged() || broken_promise()) {
    throw Error(ErrorCode::invalid_input,
                "holds none of the audio that its header promises: it is cut off, or refers to "
                "another file, which is not opened");
  }
}

std::optional<double> Decoder::broken_promise() const {
  const auto promised = container_.promised_seconds();
  const double reached = std::max(timeline_.length(), timeline_.end_timestamp());
  return promised && reached < *promised - max_missing_seconds ? promised : std::nullopt;
}

std::optional<double> Decoder::expected_seconds() const {
  const auto promised = container_.promised_seconds();
  return promised ? promised : container_.estimated_seconds(codec_->bit_rate);
}

std::vector<std::string> Decoder::warnings() const {
  std::vector<std::string> found;
  const std::string decoded = in_seconds(timeline_.length());
  if (container_.left_samples_out()) {
    found.push_back("the header states less sound than there is; only " + decoded + " was read");
  } else if (const auto promised = broken_promise()) {
    found.push_back("the recording is cut off or damaged: " + decoded + " of " +
                    in_seconds(*promised) + " could be decoded");
  } else if (container_.skipped_its_end()) {
    found.push_back("what follows the first " + decoded +
                    " is damaged or in another format, and was not read");
  } else if (container_.damaged() || bad_packets_ > 0) {
    found.push_back("the recording is cut off or damaged: " + decoded + " could be decoded");
  }
  if (mixer_.replaced_values()) {
    found.emplace_back("samples that are not numbers, or far too large, were read as silence");
  }
  if (timeline_.closed_a_gap()) {
    found.emplace_back("the timestamps jump too far ahead; later times leave that gap out");
  }
  if (container_.track_count() > 1) {
    found.push_back("of " + std::to_string(container_.track_count()) +
                    " audio tracks, only stream " + std::to_string(container_.track().index) +
                    " was read");
  }
  return found;
}

}  // namespace troupe::audio
