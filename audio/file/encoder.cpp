#include "audio/file/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "audio/file/ffmpeg.hpp"
#include "audio/g711.hpp"

namespace troupe::audio {
namespace {

constexpr std::uint32_t unknown_size = std::numeric_limits<std::uint32_t>::max();

struct Recipe {
  const char* container;
  const char* codec;
  AVSampleFormat samples;
  const char* options;  // For the codec and the container. They favour speed and low delay.
};

std::optional<Recipe> recipe_for(SoundFormat format) {
  switch (format) {
    case SoundFormat::mp3:
      return Recipe{"mp3", "libmp3lame", AV_SAMPLE_FMT_S16P,
                    "b=64000:compression_level=7:write_xing=0:id3v2_version=0"};
    case SoundFormat::opus:
      return Recipe{"ogg", "libopus", AV_SAMPLE_FMT_S16,
                    "b=48000:compression_level=3:page_duration=60000"};
    case SoundFormat::aac:
      return Recipe{"adts", "aac", AV_SAMPLE_FMT_FLTP, "b=64000:aac_coder=fast"};
    case SoundFormat::flac:
      return Recipe{"flac", "flac", AV_SAMPLE_FMT_S16, "metadata_header_padding=0"};
    default:
      return std::nullopt;
  }
}

int rate_for(SoundFormat format, int input_rate, int wanted) {
  if (wanted == 0 && format == SoundFormat::pcm) return 24000;
  if (wanted == 0 && format >= SoundFormat::mu_law) return 8000;
  const int rate = wanted != 0 ? wanted : input_rate;
  if (format == SoundFormat::opus) return rate <= 24000 ? 24000 : 48000;
  if (format != SoundFormat::mp3 && format != SoundFormat::aac) return rate;
  return *std::ranges::lower_bound(sample_rates, std::min(rate, sample_rates.back()));
}

std::int16_t sixteen_bits(float sample) {
  return static_cast<std::int16_t>(std::lrint(std::fmax(-1.0F, std::fmin(sample, 1.0F)) * 32767));
}

std::string little_endian_bytes(std::uint32_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

std::string wav_header(int rate) {
  std::string header = "RIFF";
  header.append(little_endian_bytes(unknown_size, 4))
      .append("WAVEfmt ")
      .append(little_endian_bytes(16, 4));
  header.append(little_endian_bytes(1, 2))
      .append(little_endian_bytes(1, 2));  // Integers, and one channel.
  header.append(little_endian_bytes(rate, 4)).append(little_endian_bytes(2 * rate, 4));
  header.append(little_endian_bytes(2, 2))
      .append(little_endian_bytes(16, 2));  // Bytes and bits of a sample.
  return header.append("data").append(little_endian_bytes(unknown_size, 4));
}

void check(int status) {
  if (status < 0)
    throw Error(ErrorCode::internal, "cannot encode the sound: " + ffmpeg_message(status));
}

}  // namespace

/// One of FFmpeg's codecs and containers, writing to a string.
class Encoder::Compressor {
 public:
  Compressor(const Recipe& recipe, int rate, std::string& output) {
    silence_ffmpeg();
    const AVCodec* encoder = avcodec_find_encoder_by_name(recipe.codec);
    if (encoder == nullptr)
      throw Error(ErrorCode::invalid_input,
                  std::string("this FFmpeg has no encoder ") + recipe.codec);
    constexpr int buffer_bytes = 4096;
    io_ = own(avio_alloc_context(static_cast<unsigned char*>(av_malloc(buffer_bytes)), buffer_bytes,
                                 1, &output, nullptr, append_to, nullptr));
    AVFormatContext* container = nullptr;
    check(avformat_alloc_output_context2(&container, nullptr, recipe.container, nullptr));
    container_ = own(container);
    container->pb = io_.get();
    container->flags |= AVFMT_FLAG_BITEXACT | AVFMT_FLAG_CUSTOM_IO;

    codec_ = own(avcodec_alloc_context3(encoder));
    codec_->sample_fmt = recipe.samples;
    codec_->sample_rate = rate;
    codec_->time_base = {1, rate};
    av_channel_layout_default(&codec_->ch_layout, 1);
    // The codec and the container each take the options that they know out of the list.
    AVDictionary* options = nullptr;
    const std::unique_ptr<AVDictionary*, void (*)(AVDictionary**)> owner(&options, av_dict_free);
    check(av_dict_parse_string(&options, recipe.options, "=", ":", 0));
    check(avcodec_open2(codec_.get(), encoder, &options));
    const AVStream* stream = avformat_new_stream(container, nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    check(avcodec_parameters_from_context(stream->codecpar, codec_.get()));
    check(avformat_write_header(container, &options));
  }

  void push(const std::vector<float>& samples) {
    held_.insert(held_.end(), samples.begin(), samples.end());
    std::span<const float> rest = held_;
    for (; std::ssize(rest) >= codec_->frame_size; rest = rest.subspan(codec_->frame_size))
      send(frame_of(rest.first(codec_->frame_size)).get());
    held_.erase(held_.begin(), held_.end() - std::ssize(rest));
    avio_flush(io_.get());
  }

  void finish() {
    if (!held_.empty()) send(frame_of(held_).get());
    send(nullptr);
    check(av_write_trailer(container_.get()));
  }

 private:
  /// Whether the bytes are const depends on FFmpeg's version.
  static constexpr auto append_to = [](void* output, auto* bytes, int count) {
    static_cast<std::string*>(output)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  };

  Owned<AVFrame> frame_of(std::span<const float> samples) {
    auto frame = own(av_frame_alloc());
    frame->format = codec_->sample_fmt;
    frame->nb_samples = static_cast<int>(samples.size());
    frame->pts = std::exchange(position_, position_ + frame->nb_samples);
    av_channel_layout_default(&frame->ch_layout, 1);
    check(av_frame_get_buffer(frame.get(), 0));
    if (codec_->sample_fmt == AV_SAMPLE_FMT_FLTP) {
      std::memcpy(frame->data[0], samples.data(), samples.size_bytes());
    } else {
      std::ranges::transform(samples, reinterpret_cast<std::int16_t*>(frame->data[0]),
                             sixteen_bits);
    }
    return frame;
  }

  void send(const AVFrame* frame) {
    check(avcodec_send_frame(codec_.get(), frame));
    for (const auto packet = own(av_packet_alloc());; av_packet_unref(packet.get())) {
      const int status = avcodec_receive_packet(codec_.get(), packet.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status);
      av_packet_rescale_ts(packet.get(), codec_->time_base, container_->streams[0]->time_base);
      check(av_write_frame(container_.get(), packet.get()));
    }
  }

  Owned<AVIOContext> io_;
  Owned<AVFormatContext> container_;
  Owned<AVCodecContext> codec_;
  std::vector<float> held_;  // Less than a frame.
  std::int64_t position_ = 0;
};

Encoder::Encoder(SoundFormat format, int input_rate, int wanted_rate)
    : format_(format),
      rate_(rate_for(format, input_rate, wanted_rate)),
      resampler_(input_rate, rate_) {
  if (format == SoundFormat::wav) ready_ = wav_header(rate_);
  if (const auto recipe = recipe_for(format))
    compressor_ = std::make_unique<Compressor>(*recipe, rate_, ready_);
}

Encoder::~Encoder() = default;

void Encoder::encode(const std::vector<float>& samples) {
  if (compressor_) return compressor_->push(samples);
  for (const float sample : samples) {
    const std::int16_t value = sixteen_bits(sample);
    if (format_ >= SoundFormat::mu_law) {
      ready_ +=
          static_cast<char>(format_ == SoundFormat::mu_law ? mu_law_of(value) : a_law_of(value));
    } else {
      ready_ += static_cast<char>(value);
      ready_ += static_cast<char>(value >> 8);
    }
  }
}

std::string Encoder::push(std::span<const float> samples) {
  std::vector<float> resampled;
  resampler_.push(samples, resampled);
  encode(resampled);
  return std::exchange(ready_, {});
}

std::string Encoder::finish() {
  std::vector<float> resampled;
  resampler_.finish(resampled);
  encode(resampled);
  if (compressor_) compressor_->finish();
  return std::exchange(ready_, {});
}

}  // namespace troupe::audio

void troupe::set_wav_sizes(std::span<char, wav_header_bytes> header, std::uint64_t stream_bytes) {
  if (stream_bytes > audio::unknown_size) return;
  // Each size counts the bytes that follow it.
  for (const std::size_t end : {std::size_t{8}, wav_header_bytes})
    audio::little_endian_bytes(static_cast<std::uint32_t>(stream_bytes - end), 4)
        .copy(&header[end - 4], 4);
}
