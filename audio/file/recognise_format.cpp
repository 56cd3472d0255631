#include "audio/file/recognise_format.hpp"

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr int max_id3_tags = 8;

// A list of what is allowed, so that no demuxer that opens other files, today's or a later
// FFmpeg's, ever runs.
constexpr const char* self_contained_formats =
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,codec2,dsf,dss,dts,dtshd,dv,eac3,flac,flv,gsm,iff,ircam,"
    "live_flv,loas,matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,qcp,rm,"
    "shn,sox,tak,truehd,tta,voc,w64,wav,wtv,wv,xwma";
constexpr const char* referring_formats = "concat,dash,hls,imf,sdp,vobsub";

constexpr const char* is_playlist = "is a playlist; files that it refers to are not opened";

struct Signature {
  std::string_view bytes;
  const char* complaint;
};

// These are checked before probing, which may find something like sound inside a document.
constexpr std::array refused_signatures{
    Signature{"#EXTM3U", is_playlist},
    Signature{"[playlist]", is_playlist},
    Signature{"%PDF-", "is a PDF document, not audio"},
    Signature{"PK\x03\x04", "is a ZIP archive, not audio"},
    Signature{"<!DOCTYPE html", "is a web page, not audio"},
    Signature{"<!doctype html", "is a web page, not audio"},
    Signature{"version https://git-lfs", "is a Git LFS pointer, not the audio that it stands for"},
};

[[noreturn]] void refuse(const std::string& cause) { throw Error(ErrorCode::invalid_input, cause); }

struct Guess {
  const AVInputFormat* format = nullptr;
  int score = 0;
};

/// Judges these bytes as a whole, for a place in the middle of a file.
Guess probe(std::string_view bytes) {
  std::string padded(bytes);
  padded.append(AVPROBE_PADDING_SIZE, '\0');
  const AVProbeData data{.filename = "",
                         .buf = reinterpret_cast<unsigned char*>(padded.data()),
                         .buf_size = static_cast<int>(bytes.size())};
  Guess guess;
  guess.format = av_probe_input_format3(&data, 1, &guess.score);
  return guess;
}

/// Gives FFmpeg as much of the input's start as it asks for, and leaves those bytes unread.
struct Peeker {
  ByteInput& input;
  std::size_t position = 0;
  CallbackFailure failure;

  static int read(void* self, std::uint8_t* bytes, int count) {
    auto& peeker = *static_cast<Peeker*>(self);
    return peeker.failure.guard([&] {
      const std::string_view head = peeker.input.peek(peeker.position + count);
      if (head.size() <= peeker.position) return AVERROR_EOF;
      const std::size_t from = std::exchange(peeker.position, head.size());
      return static_cast<int>(head.copy(reinterpret_cast<char*>(bytes), count, from));
    });
  }
};

Guess probe(ByteInput& input) {
  Peeker peeker{input};
  // It has no buffer, since filling one would make live sound wait.
  const auto io = own(avio_alloc_context(nullptr, 0, 0, &peeker, Peeker::read, nullptr, nullptr));
  Guess guess;
  guess.score = av_probe_input_buffer2(io.get(), &guess.format, "", nullptr, 0, 0);
  peeker.failure.rethrow();
  if (guess.score == AVERROR(ENOMEM)) throw std::bad_alloc();
  return guess;
}

const AVInputFormat* if_sure_of_sound(Guess guess) {
  const bool is_sure = guess.format != nullptr && guess.score > AVPROBE_SCORE_RETRY;
  return is_sure && is_among(*guess.format, self_contained_formats) ? guess.format : nullptr;
}

}  // namespace

bool is_among(const AVInputFormat& format, const char* names) {
  const std::string_view aliases = format.name;
  return av_match_name(std::string(aliases.substr(0, aliases.find(','))).c_str(), names) != 0;
}

// Cover art makes these tags longer than any probe, and nothing in them is needed.
bool drop_id3_tags(ByteInput& input) {
  constexpr std::size_t header_bytes = 10;
  int tags = 0;
  for (; tags < max_id3_tags; ++tags) {
    const std::string_view header = input.peek(header_bytes);
    if (header.size() < header_bytes || !header.starts_with("ID3")) break;
    std::size_t length = 0;
    for (const char digit : header.substr(6)) length = length << 7 | (digit & 0x7F);
    const bool has_footer = (header[5] & 0x10) != 0;
    input.drop_front(header_bytes + length + (has_footer ? header_bytes : 0));
  }
  return tags > 0;
}

const AVInputFormat* sure_format(std::string_view bytes) { return if_sure_of_sound(probe(bytes)); }
const AVInputFormat* sure_format(ByteInput& input) { return if_sure_of_sound(probe(input)); }

const AVInputFormat& recognise_format(ByteInput& input) {
  const std::string_view head = input.peek(first_probe_bytes);
  if (head.empty()) refuse("is empty (0 bytes)");
  for (const Signature& signature : refused_signatures) {
    if (head.starts_with(signature.bytes)) refuse(signature.complaint);
  }

  drop_id3_tags(input);
  const auto [format, score] = probe(input);
  // A score of 1 is one plausible frame header, which most binary files have by chance.
  if (format == nullptr || score <= 1) refuse("is not in any known audio or video format");
  if (is_among(*format, referring_formats)) refuse(is_playlist);
  if (!is_among(*format, self_contained_formats)) {
    refuse(std::string("is not in a supported audio format; it looks like: ") +
           (format->long_name != nullptr ? format->long_name : format->name));
  }
  return *format;
}

}  // namespace troupe::audio
