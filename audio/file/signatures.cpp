#include "audio/file/signatures.hpp"

#include <algorithm>
#include <array>

namespace troupe::audio {
namespace {

using namespace std::string_view_literals;

// "?" is any byte, "~" is zero, "*" is a byte below 8, and "@" is a capital, a digit or zero.
constexpr std::array signatures{
    "RIFF????WAVE"sv,
    "RIFX????WAVE"sv,
    "RF64????WAVE"sv,
    "RIFF????AVI "sv,
    "riff\x2E\x91\xCF\x11"sv,
    "FORM????AIF"sv,
    "caff~\1~~desc"sv,
    ".snd~~??????~~~"sv,
    "NIST_1A\n"sv,
    ".SoX?~~~"sv,
    "Creative Voice File"sv,
    "\x64\xA3\1~????*~~~"sv,  // IRCAM
    "TTA1\1~*~"sv,
    ".RMF~~~\x12"sv,
    "#!AMR\n"sv,
    "#!AMR-WB\n"sv,
    R"(fLaC?~~")"sv,
    "OggS~\2~~~~~~~~"sv,
    "~~~?ftyp"sv,
    "\x1A\x45\xDF\xA3?\x42\x86"sv,  // Matroska, with a short and a long size.
    "\x1A\x45\xDF\xA3\1~~~~~~"sv,
    "\x30\x26\xB2\x75\x8E\x66\xCF\x11"sv,  // WMA
    "FLV\1*~~~\x09"sv,
    "ID3*~?*???@@@"sv,
    // The frame that states an MP3's length. The word's place depends on the rate and channels.
    "\xFF?????~~~~~~~Xing"sv,
    "\xFF?????~~~~~~~Info"sv,
    "\xFF?????~~~~~~~~~~~~~~~Xing"sv,
    "\xFF?????~~~~~~~~~~~~~~~Info"sv,
    "\xFF?????~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~Xing"sv,
    "\xFF?????~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~Info"sv,
    "\xFF?????~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~VBRI"sv,
};
static_assert(std::ranges::max(signatures, {}, &std::string_view::size).size() ==
              max_signature_bytes);

bool fits(unsigned char byte, unsigned char wanted) {
  switch (wanted) {
    case '?':
      return true;
    case '~':
      return byte == 0;
    case '*':
      return byte < 8;
    case '@':
      return byte == 0 || (byte >= '0' && byte <= 'Z');
    default:
      return byte == wanted;
  }
}

bool starts_with(std::string_view bytes, std::string_view signature) {
  return std::ranges::equal(bytes.substr(0, signature.size()), signature, fits);
}

}  // namespace

std::string_view signature_of(std::string_view bytes) {
  for (const std::string_view signature : signatures) {
    if (starts_with(bytes, signature)) return signature;
  }
  return {};
}

std::size_t find_signature(std::string_view bytes, std::string_view signature) {
  if (signature.empty()) return std::string_view::npos;
  // Quiet sound is full of 0x00 and 0xFF, so the search is for the first three other bytes.
  const std::size_t offset = signature.find_first_not_of("?~\xFF");
  const std::string_view word = signature.substr(offset, 3);
  std::size_t at = bytes.find(word, offset);
  while (at != std::string_view::npos && !starts_with(bytes.substr(at - offset), signature))
    at = bytes.find(word, at + 1);
  return at == std::string_view::npos ? at : at - offset;
}

std::size_t find_any_signature(std::string_view bytes) {
  std::size_t first = std::string_view::npos;
  for (const std::string_view signature : signatures)
    first = std::min(first, find_signature(bytes, signature));
  return first;
}

}  // namespace troupe::audio
