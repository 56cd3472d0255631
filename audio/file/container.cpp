#include "audio/file/container.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include "audio/file/file_end.hpp"
#include "audio/file/recognise_format.hpp"
#include "audio/file/truncation.hpp"
#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr int io_buffer_bytes = 32'768;
constexpr std::size_t max_description_bytes = 65'536;
/// A demuxer of plain samples may read this much for one packet.
constexpr int read_ahead_bytes = 8192;
constexpr int max_failed_reads_in_a_row = 64;

std::span<AVStream*> streams(const AVFormatContext& format) {
  return {format.streams, format.nb_streams};
}

bool is_sound(const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

bool is_moving_picture(const AVStream* stream) {
  return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

/// Searching packets for the streams costs more than decoding a short clip, so it is done only
/// where the header does not tell.
bool header_tells_tracks(const AVFormatContext& format) {
  return (format.ctx_flags & AVFMTCTX_NOHEADER) == 0 && !is_among(*format.iformat, "mpegts") &&
         std::ranges::none_of(streams(format), [](const AVStream* stream) {
           return is_sound(stream) && stream->codecpar->codec_id == AV_CODEC_ID_NONE;
         });
}

/// Makes the demuxer read to the end of the input. False if it has no such option.
bool ignore_length(AVFormatContext& format) {
  return av_opt_set_int(&format, "ignore_length", 1, AV_OPT_SEARCH_CHILDREN) >= 0;
}

int refuse_to_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, const char* /*address*/,
                   int /*flags*/, AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

}  // namespace

bool needs_seeking(const AVInputFormat& format) { return is_among(format, "mov,caf,mxf,wtv"); }

Container::Container(ByteInput& input, const AVInputFormat& format) : input_(input) {
  // The header states the size of the samples only after any chunks of description and padding.
  // Live sound would wait seconds for that many bytes, so they are read only if they are needed.
  if (is_among(format, "aiff") ||
      (is_among(format, "wav") &&
       input_.head().substr(0, 256).find("data") == std::string_view::npos))
    input_.peek(max_description_bytes);
  read_header(format);
  choose_track();
}

void Container::read_header(const AVInputFormat& format) {
  std::unique_ptr<void, void (*)(void*)> buffer(av_malloc(io_buffer_bytes), av_free);
  if (!buffer) throw std::bad_alloc();
  io_ = own(avio_alloc_context(static_cast<unsigned char*>(buffer.get()), io_buffer_bytes, 0, this,
                               read_bytes, nullptr, seek_bytes));
  if (!input_.seekable()) io_->seekable = 0;
  io_->buffer = static_cast<unsigned char*>(buffer.release());

  AVFormatContext* context = own(avformat_alloc_context()).release();
  context->pb = io_.get();
  context->io_open = refuse_to_open;
  av_opt_set(context, "protocol_whitelist", "none", 0);
  // Otherwise plain samples are searched, many times over, for a hidden compressed stream.
  if (is_among(format, "wav,w64")) context->max_probe_packets = 1;
  const int status = avformat_open_input(&context, "", &format, nullptr);  // Frees it on failure.
  format_.reset(context);
  read_failure_.rethrow();
  if (status < 0) {
    throw Error(ErrorCode::invalid_input,
                is_among(format, "mov")
                    ? "the MP4 index is missing or damaged, as when a recording or "
                      "download is cut off; nothing can be decoded without it"
                    : "the header is damaged or cut off: " + ffmpeg_message(status));
  }

  const std::int64_t samples_offset = avio_tell(io_.get());
  if (const auto bytes = promised_sample_bytes(input_.head(), samples_offset)) {
    promised_size_ = samples_offset + *bytes;
  } else if (!input_.seekable() && input_.head().starts_with("RIFF") && is_among(format, "wav")) {
    // A writer to a pipe may go on past the 2 GiB that it put in the header.
    ignore_length(*format_);
  }

  if (!header_tells_tracks(*format_)) {
    // A failure here shows as a missing track or decoder.
    avformat_find_stream_info(format_.get(), nullptr);
    read_failure_.rethrow();
  }
}

// av_find_best_stream skips a track whose header gives no sample rate, as an MP3's never does, and
// among equals it takes the highest bit rate, whereas the manual promises the first.
void Container::choose_track() {
  const auto best = std::ranges::max_element(streams(*format_), {}, [](const AVStream* stream) {
    return std::pair(is_sound(stream), (stream->disposition & AV_DISPOSITION_DEFAULT) != 0);
  });
  if (track_count() == 0) {
    throw Error(ErrorCode::invalid_input, std::ranges::any_of(streams(*format_), is_moving_picture)
                                              ? "is a video with no audio track"
                                              : "has no audio track");
  }
  track_ = *best;
  for (AVStream* stream : streams(*format_)) {
    if (stream != track_ && !is_moving_picture(stream)) stream->discard = AVDISCARD_ALL;
  }
}

int Container::track_count() const {
  return static_cast<int>(std::ranges::count_if(streams(*format_), is_sound));
}

std::optional<double> Container::promised_seconds() const {
  if (!header_tells_tracks(*format_)) return std::nullopt;
  // Where a header has no length, as for these on a pipe, the demuxers make one up.
  if (is_among(*format_->iformat, "wav,w64")) return std::nullopt;
  if (track_->duration > 0)
    return static_cast<double>(track_->duration) * av_q2d(track_->time_base);
  if (format_->duration > 0 && format_->nb_streams == 1)
    return static_cast<double>(format_->duration) / AV_TIME_BASE;
  return std::nullopt;
}

std::optional<double> Container::estimated_seconds(std::int64_t bit_rate) const {
  if (format_->duration > 0) return static_cast<double>(format_->duration) / AV_TIME_BASE;
  const auto size = input_.size();
  if (!size || bit_rate <= 0 || format_->nb_streams != 1) return std::nullopt;
  return 8 * static_cast<double>(*size) / static_cast<double>(bit_rate);
}

bool Container::read(AVPacket& packet) {
  for (int failures = 0; failures < max_failed_reads_in_a_row;) {
    av_packet_unref(&packet);
    check_promised_size();
    const int status = av_read_frame(format_.get(), &packet);
    read_failure_.rethrow();
    if (status == AVERROR_EOF) break;
    if (status < 0) {
      damaged_ = damaged_ || status != AVERROR(EAGAIN);
      ++failures;
    } else if (packet.stream_index != track_->index) {
      pass_over(packet);
    } else if (packet.size > 0) {  // An empty packet would tell the decoder to finish.
      last_packet_position_ = std::max(last_packet_position_, packet.pos);
      return true;
    }
  }
  damaged_ = damaged_ || is_cut_off();
  return false;
}

void Container::check_promised_size() {
  if (!promised_size_ || has_checked_size_ || bytes_read() + read_ahead_bytes < *promised_size_)
    return;
  has_checked_size_ = true;
  const AfterSamples after = look_after_samples(input_, *promised_size_);
  if (after == AfterSamples::no_samples) samples_end_ = promised_size_;
  if (after == AfterSamples::more_samples) left_samples_out_ = !ignore_length(*format_);
}

void Container::pass_over(const AVPacket& packet) {
  AVStream* stream = streams(*format_)[packet.stream_index];
  if ((packet.flags & AV_PKT_FLAG_DISCARD) != 0) return;  // It is edited out, and never shown.
  if (!picture_start_ && is_moving_picture(stream) && packet.pts != AV_NOPTS_VALUE)
    picture_start_ = static_cast<double>(packet.pts) * av_q2d(stream->time_base);
  stream->discard = AVDISCARD_ALL;
}

bool Container::is_cut_off() const {
  const auto size = input_.size();
  if (!size) return false;
  if (is_among(*format_->iformat, "ogg")) return ends_inside_ogg_page(input_.tail());
  if (is_among(*format_->iformat, "matroska")) {
    return *size < promised_matroska_bytes(input_.head()) ||
           ends_inside_matroska_cluster(input_.tail());
  }
  return promised_size_ && *size < *promised_size_;
}

bool Container::skipped_its_end() const {
  // A packet's position is that of its page, which has up to 64 KiB.
  constexpr std::int64_t max_page_bytes = 65'536;
  const bool skips_quietly = is_among(*format_->iformat, "ogg,mpegts,mpeg");
  return skips_quietly && track_count() == 1 && !picture_start_ && last_packet_position_ > 0 &&
         bytes_read() - last_packet_position_ > 2 * max_page_bytes;
}

int Container::read_bytes(void* self, std::uint8_t* bytes, int count) noexcept {
  auto& container = *static_cast<Container*>(self);
  if (container.samples_end_ && container.input_.position() >= *container.samples_end_)
    return AVERROR_EOF;
  return container.read_failure_.guard([&] {
    const std::size_t got =
        container.input_.read({reinterpret_cast<char*>(bytes), static_cast<std::size_t>(count)});
    return got == 0 ? AVERROR_EOF : static_cast<int>(got);
  });
}

std::int64_t Container::seek_bytes(void* self, std::int64_t offset, int whence) noexcept {
  auto& container = *static_cast<Container*>(self);
  ByteInput& input = container.input_;
  // Zero means unknown. An error would make the MP3 demuxer distrust its header's length.
  const auto size = [&] { return input.seekable() ? input.size().value_or(0) : 0; };
  if (whence == AVSEEK_SIZE) return container.read_failure_.guard(size);
  if (!input.seekable()) return AVERROR(ESPIPE);
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0 || offset >= NextFile::nowhere)
    return AVERROR(EINVAL);
  input.seek(offset);
  return offset;
}

}  // namespace troupe::audio
