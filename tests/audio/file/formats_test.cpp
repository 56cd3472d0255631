#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <cstring>

#include "tests/audio/file/recordings.hpp"

namespace troupe::test {
namespace {

const std::string picture = "-f lavfi -i color=s=32x32:r=5:d=9 ";
const std::string one_picture = "-f lavfi -i color=s=32x32:r=1:d=1 ";

struct Case {
  std::string arguments;
  std::string name;
  double extra_seconds = 0;  ///< Padding that the container gives no way to remove.
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(formats, Recordings)

BOOST_AUTO_TEST_CASE(samples_at_the_speech_rate_are_exact) {
  const std::string bytes = bytes_of(speech_file).substr(44);
  std::vector<std::int16_t> integers(bytes.size() / 2);
  std::memcpy(integers.data(), bytes.data(), bytes.size());
  std::vector<float> expected(integers.begin(), integers.end());
  for (float& sample : expected) sample /= 32768;
  BOOST_CHECK(speech == expected);
  BOOST_CHECK(read_file(convert("", "s.flac")).samples == expected);
}

BOOST_AUTO_TEST_CASE(every_format_gives_the_same_wave_at_the_same_time_also_from_a_pipe) {
  const std::vector<Case> cases{
      {"-ar 48000 -ac 2 -c:a pcm_s24le", "24bit.wav"},
      {"-ar 48000 -af 'pan=stereo|c1=c0' -c:a pcm_f32le", "right_only.wav"},
      {"-af 'pan=stereo|c0=c0|c1=-1*c0'", "opposite_phase.wav"},
      {"-af 'pan=5.1|FC=c0' -ar 48000", "surround.flac"},
      {"-af 'pan=5.1|LFE=c0'", "fourth_of_six.wav"},
      {"-ar 8000 -c:a pcm_mulaw", "telephone.wav"},
      {"-c:a pcm_u8", "8bit.wav"},
      {"-ar 22050", "s.aiff"},
      {"-ar 44100 -ac 2", "s.mp3"},
      {one_picture + "-map 0 -map 1 -c:v png -disposition:v attached_pic", "cover.m4a", .07},
      {"-ar 44100", "index_last.m4a", 0.03},
      {"-ar 44100", "vorbis.ogg", 0.03},
      {"", "s.opus"},
      {"-c:a libopus -live 1", "browser.webm", 0.02},
      {picture + "-c:v mpeg4 -ar 48000", "video.mp4", 0.03},
      {picture + "-c:v mpeg4 -c:a flac", "video.mkv"},
      {"-f flac", "wrong.mp3"},
      {"-f mp3", "no_extension"},
  };
  for (const Case& format : cases) {
    BOOST_TEST_CONTEXT(format.name) {
      const std::string path = convert(format.arguments, format.name);
      const Sound sound = read_file(path);
      BOOST_TEST(likeness(sound.samples, speech) > 0.95);
      BOOST_TEST(std::abs(sound.seconds() - 7.1) <= format.extra_seconds + 0.001);
      BOOST_TEST(sound.warnings == "");
      const Sound piped = read_through_pipe(path);
      BOOST_CHECK(piped.samples == sound.samples);
      BOOST_TEST(piped.warnings == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(formats_that_do_not_state_their_delay_are_read_whole) {
  const std::vector<Case> cases{
      {"-ar 44100", "s.aac"},
      {"-ar 48000 -ac 6", "s.ac3"},
      {"-ar 44100", "s.wma"},
      {"-ar 44100 -f mp2", "s.mp2"},
      {"-ar 44100 -q:a 5 -write_xing 0", "plain.mp3"},
      {"-movflags empty_moov -frag_duration 1000000", "fragments.mp4"},
      {picture + "-ar 48000 -c:a aac -c:v mpeg4", "video.ts"},
      {picture + "-ar 44100", "video.flv"},
      {picture + "-ar 44100", "video.avi"},
  };
  for (const Case& format : cases) {
    BOOST_TEST_CONTEXT(format.name) {
      const Sound sound = read_file(convert(format.arguments, format.name));
      BOOST_TEST(std::abs(sound.seconds() - 7.1) < 0.15);
      BOOST_TEST(std::ranges::max(sound.samples) > 0.05);
      BOOST_TEST(sound.warnings == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(floats_on_the_scale_of_integers_are_turned_down) {
  const Sound sound = read_file(convert("-af volume=32768 -c:a pcm_f64le", "loud.wav"));
  const auto after_a_second = [](std::span<const float> all) { return all.subspan(16000); };
  BOOST_TEST(likeness(after_a_second(sound.samples), after_a_second(speech)) > 0.95);
}

BOOST_AUTO_TEST_CASE(a_tag_with_large_cover_art_is_passed) {
  const std::string tag = std::string("ID3\4\0\0\1\0\0\0", 10) + std::string(1 << 21, '\xFF');
  const std::string path = write("cover.mp3", tag + bytes_of(convert("", "s.mp3")));
  BOOST_TEST(likeness(read_file(path).samples, speech) > 0.95);
  BOOST_CHECK(read_through_pipe(path).samples == read_file(path).samples);
}

BOOST_AUTO_TEST_CASE(wav_sizes_that_a_writer_could_not_fill_in_are_ignored) {
  for (const char filler : {'\0', '\xFF'}) {
    std::string bytes = bytes_of(speech_file);
    bytes.replace(4, 4, 4, filler).replace(40, 4, 4, filler);
    const std::string path = write("streamed.wav", bytes);
    for (const Sound& sound : {read_file(path), read_through_pipe(path)}) {
      BOOST_CHECK(sound.samples == speech);
      BOOST_TEST(sound.warnings == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_header_with_no_samples_is_an_empty_success) {
  for (const char* name : {"empty.wav", "empty.flac"}) {
    const Sound sound = read_file(convert("-t 0", name));
    BOOST_TEST(sound.samples.empty());
    BOOST_TEST(sound.warnings == "");
  }
}

BOOST_AUTO_TEST_CASE(rate_and_layout_may_change_on_the_way) {
  const std::string bare = " -write_xing 0 -id3v2_version 0";
  const Sound sound =
      read_file(write("joined.mp3", bytes_of(convert("-ar 44100 -ac 2" + bare, "a.mp3")) +
                                        bytes_of(convert("-ar 22050" + bare, "b.mp3"))));
  BOOST_TEST(std::abs(sound.seconds() - 14.2) < 0.2);
}

BOOST_AUTO_TEST_CASE(chained_ogg_streams_follow_one_another) {
  const Sound sound = read_file(
      write("chain.opus", bytes_of(convert("", "a.opus")) + bytes_of(convert("", "b.opus"))));
  BOOST_TEST(std::abs(sound.seconds() - 14.2) < 0.05);
}

BOOST_AUTO_TEST_CASE(the_default_track_is_read_and_the_others_are_mentioned) {
  const Sound sound = read_file(convert(
      "-f lavfi -i sine=d=3 -map 1 -map 0 -c:a flac -disposition:0 0 -disposition:1 default",
      "two.mka"));
  BOOST_CHECK(sound.samples == speech);
  BOOST_TEST(sound.warnings == "of 2 audio tracks, only stream 1 was read\n");
}

BOOST_AUTO_TEST_CASE(with_no_default_track_the_first_is_read_whatever_the_bit_rates) {
  const Sound sound =
      read_file(convert("-f lavfi -i sine=d=3:r=48000 -map 0 -map 1 -c:a pcm_s16le", "two.avi"));
  BOOST_CHECK(sound.samples == speech);
  BOOST_TEST(sound.warnings == "of 2 audio tracks, only stream 0 was read\n");
}

BOOST_AUTO_TEST_CASE(a_gap_in_the_timestamps_becomes_silence) {
  const Sound sound = read_file(convert("-af 'asetpts=PTS+2/TB*gte(T\\,3)' -c:a flac", "gap.mka"));
  BOOST_TEST(std::abs(sound.seconds() - 9.1) < 0.002);
  BOOST_TEST(sound.warnings == "");
  const auto last_second = [](std::span<const float> all) { return all.last(speech_sample_rate); };
  BOOST_TEST(likeness(last_second(sound.samples), last_second(speech)) > 0.999);
}

BOOST_AUTO_TEST_CASE(sound_that_starts_after_the_picture_keeps_its_place) {
  const Sound sound =
      read_file(convert(picture + "-af asetpts=PTS+2/TB -c:v mpeg4 -c:a flac", "late.mkv"));
  BOOST_REQUIRE_EQUAL(sound.samples.size(), speech.size() + 2 * speech_sample_rate);
  BOOST_TEST(likeness(std::span(sound.samples).last(speech.size()), speech) > 0.999);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
