#include "audio/file/file_end.hpp"

#include <algorithm>

#include "audio/file/integers.hpp"
#include "audio/file/recognise_format.hpp"
#include "audio/file/truncation.hpp"

namespace troupe::audio {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t nowhere = NextFile::nowhere;
constexpr std::int64_t max_flac_header_bytes = 1 << 20;
constexpr int max_mp4_boxes = 1'000'000;
constexpr std::size_t max_padding_bytes = 65'536;
constexpr std::int64_t max_chunk_bytes = 64 << 20;
/// Fewer stray bytes than this hold no speech.
constexpr std::size_t least_sample_bytes = 2048;

bool is_chunk_name(std::string_view name) {
  return std::ranges::all_of(name, [](char letter) {
    return av_isdigit(letter) != 0 || letter == ' ' || letter == '_' ||
           (av_toupper(letter) >= 'A' && av_toupper(letter) <= 'Z');
  });
}

/// The size of a WAV, AIFF or AVI file by its header, or 0 if that leaves the size open.
std::int64_t stated_size(std::string_view head) {
  if (head.size() < 28) return 0;
  if (head.starts_with("RF64") || head.starts_with("riff")) {
    const std::int64_t size = little_endian(head.substr(head[0] == 'R' ? 20 : 16, 8));
    return size < 0 || size >= nowhere / 2 ? 0 : size + (head[0] == 'R' ? 8 : 0);
  }
  const std::int64_t size =
      (head.starts_with("RIFF") ? little_endian : big_endian)(head.substr(4, 4));
  return size < least_placeholder ? size + 8 : 0;
}

std::int64_t end_of_flac_header(ByteInput& input) {
  std::int64_t end = 4;
  for (bool is_last = false; !is_last && end < max_flac_header_bytes;) {
    const std::string block = input.bytes_at(end, 4);
    if (block.size() < 4) break;
    is_last = (block[0] & 0x80) != 0;
    end += 4 + big_endian(block.substr(1));
  }
  return end;
}

/// Each track of an Ogg file has a first page, and these come before all others.
std::int64_t end_of_first_ogg_pages(std::string_view head) {
  std::size_t end = 0;
  while (head.substr(end).starts_with("OggS\0\2"sv))
    end = std::min(head.find("OggS", end + 1), head.size());
  return std::max<std::int64_t>(end, 1);
}

std::int64_t end_of_mp4_boxes(ByteInput& input) {
  std::int64_t end = 0;
  bool has_index = false;
  for (int count = 0; count < max_mp4_boxes; ++count) {
    const std::string box = input.bytes_at(end, 16);
    if (box.size() < 8) return end;
    const std::string name = box.substr(4, 4);
    std::int64_t size = big_endian(box.substr(0, 4));
    if (size == 1) size = big_endian(box.substr(8));
    const bool fits = size >= 8 && size <= input.size().value_or(0) - end;
    // The samples may be cut off, or have a size of 0 that stands for the rest of the file.
    if (!fits && name == "mdat") break;
    if (!fits || !is_chunk_name(name) || (has_index && name == "ftyp"))
      return has_index ? end : nowhere;
    has_index = has_index || name == "moov";
    end += size;
  }
  return nowhere;
}

}  // namespace

NextFile place_of_next_file(ByteInput& input, const AVInputFormat& format) {
  const std::string_view head = input.head();
  if (is_among(format, "wav,w64,aiff,avi")) {
    const std::int64_t size = stated_size(head);
    if (size == input.size_with_rest()) return {size, size};  // This spares most files the search.
    const std::size_t samples = head.find(is_among(format, "aiff") ? "SSND" : "data");
    if (samples == std::string_view::npos || is_among(format, "avi"))
      return {1, size > std::ssize(head) ? size : nowhere};
    return {1, std::max<std::int64_t>(size, samples)};
  }
  if (is_among(format, "matroska")) {
    const std::int64_t size = promised_matroska_bytes(head);
    // A size that was left open counts as that of the first few bytes.
    return size > 256 ? NextFile{.any_kind_from = size} : NextFile{.same_kind_from = 1};
  }
  if (is_among(format, "mov")) return {.any_kind_from = end_of_mp4_boxes(input)};
  if (is_among(format, "flac")) return {.any_kind_from = end_of_flac_header(input)};
  if (is_among(format, "ogg")) return {.any_kind_from = end_of_first_ogg_pages(head)};
  // These are nothing but frames or samples.
  if (is_among(format, "aac,ac3,amr,au,eac3,loas,mp3,nistsphere")) return {.any_kind_from = 1};
  return {.same_kind_from = 1};
}

bool is_description(std::string_view bytes) {
  if (bytes.starts_with("ID3") || bytes.starts_with("TAG") || bytes.starts_with("APETAGEX"))
    return true;
  if (bytes.size() < 8 || !is_chunk_name(bytes.substr(0, 4))) return false;
  const std::string_view size = bytes.substr(4, 4);
  return std::min(little_endian(size), big_endian(size)) < max_chunk_bytes;
}

AfterSamples look_after_samples(ByteInput& input, std::int64_t position) {
  constexpr std::string_view padding = "\0\xFF"sv;
  std::string bytes = input.bytes_at(position, max_padding_bytes);
  // A recorder may have reserved far more room than it used. In a pipe we cannot look past that.
  while (input.seekable() && bytes.size() == max_padding_bytes &&
         bytes.find_first_not_of(padding) == std::string::npos) {
    position += std::ssize(bytes);
    bytes = input.bytes_at(position, max_padding_bytes);
  }
  std::string_view rest = bytes;
  rest.remove_prefix(std::min(rest.find_first_not_of(padding), rest.size()));
  if (rest.size() < least_sample_bytes) {
    // Padding that may have samples after it is taken for a pause.
    return bytes.size() < max_padding_bytes ? AfterSamples::no_samples : AfterSamples::more_samples;
  }
  if (rest.starts_with("data")) return AfterSamples::data_chunk;
  return is_description(rest) || sure_format(bytes) != nullptr ? AfterSamples::no_samples
                                                               : AfterSamples::more_samples;
}

}  // namespace troupe::audio
