#include <algorithm>
#include <array>
#include <cmath>

#include "audio/file/truncation.hpp"
#include "audio/live/pcm_decoder.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "troupe/error.hpp"

// Live sound with no header, and the signs that a sound file was cut off.
namespace troupe::fuzz {
namespace {

using namespace audio;

/// None if it is refused.
std::optional<std::vector<float>> decoded(PcmFormat format,
                                          const std::vector<std::string_view>& pieces) try {
  PcmDecoder decoder(format);
  std::vector<float> samples;
  for (const std::string_view piece : pieces)
    decoder.push(std::as_bytes(std::span(piece)), samples);
  decoder.flush(samples);
  return samples;
} catch (const Error& error) {
  require(error.code() == ErrorCode::invalid_input, "bad sound is the caller's fault");
  return std::nullopt;
}

/// The first three bytes choose the encoding, the rate and the channels.
void check_pcm(std::string_view input) {
  // 44.1 kHz is left out, since making its large filter would take most of the run.
  constexpr std::array rates{0, 8000, 12000, 16000, 24000, 48000};
  constexpr std::array<std::size_t, 6> sample_bytes{2, 3, 4, 4, 1, 1};
  if (input.size() < 3) return;
  const auto choice = [&](int place, std::size_t count) {
    return static_cast<unsigned char>(input[place]) % count;
  };
  const std::size_t encoding = choice(0, sample_bytes.size());
  const PcmFormat format{static_cast<PcmFormat::Encoding>(encoding), rates[choice(1, rates.size())],
                         static_cast<int>(choice(2, 10))};
  input.remove_prefix(3);

  const auto whole = decoded(format, {input});
  require(decoded(format, pieces_of(input, 7)) == whole, "splitting changes no sample");
  if (!whole) return;
  const std::size_t frames = input.size() / (sample_bytes[encoding] * format.channels);
  require(whole->size() == (frames * speech_sample_rate + format.rate - 1) / format.rate,
          "the sound keeps its length");
  // The filter rings a little beyond full scale.
  require(std::ranges::all_of(*whole, [](float sample) { return std::abs(sample) < 3; }),
          "every sample is a number near full scale or below it");
}

void check_stated_sizes(std::string_view head) {
  for (std::int64_t offset = -1; offset <= std::min<std::int64_t>(std::ssize(head) + 1, 100);
       ++offset) {
    const auto size = promised_sample_bytes(head, offset);
    require(!size || (*size > 0 && *size < std::int64_t{1} << 31), "a placeholder is no size");
  }
  require(promised_matroska_bytes(head) >= 0, "a size is not negative");
}

/// Any bytes as the content of a whole Ogg page or Matroska cluster, and of one that lacks its end.
void check_cut_content(std::string_view content) {
  if (content.size() > 250) return;
  const char size = static_cast<char>(content.size());
  const auto check = [&](std::string_view mark, const std::string& header, auto ends_inside) {
    const std::string whole = std::string(mark).append(header).append(content);
    // A mark within the content is taken for a later start.
    if (whole.rfind(mark) != 0) return;
    require(!ends_inside(whole), "a whole file is not called cut off");
    require(ends_inside(whole.substr(0, whole.size() - 1)), "a missing last byte is noticed");
  };
  check("OggS", std::string(22, '\0') + '\1' + size, ends_inside_ogg_page);
  check("\x1F\x43\xB6\x75", std::string("\xFF\xA3\x40") + size, ends_inside_matroska_cluster);
}

void check_truncation(std::string_view bytes) {
  check_stated_sizes(bytes);
  check_cut_content(bytes);
  const std::string longer = "earlier bytes " + std::string(bytes);
  require(ends_inside_ogg_page(bytes) == ends_inside_ogg_page(longer) &&
              ends_inside_matroska_cluster(bytes) == ends_inside_matroska_cluster(longer),
          "only the last page or cluster counts");
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"pcm", check_pcm}, {"file", check_truncation}});
}

}  // namespace troupe::fuzz
