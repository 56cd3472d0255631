#include <boost/test/unit_test.hpp>
#include <cstring>
#include <limits>
#include <random>

#include "tests/audio/file/recordings.hpp"

namespace troupe::test {
namespace {

void check_says(const std::string& message, const std::string& cause) {
  BOOST_TEST(message.find(cause) != std::string::npos, message << " <- lacks: " << cause);
}

bool is_within_full_scale(const Sound& sound) {
  return std::ranges::all_of(sound.samples, [](float sample) { return std::abs(sample) <= 1; });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(damaged, Recordings)

BOOST_AUTO_TEST_CASE(a_cut_off_recording_gives_its_start_and_a_warning) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "s.wav"},          {"", "s.aiff"},
      {"", "s.flac"},         {"", "s.mp3"},
      {"", "s.opus"},         {"-live 1", "s.webm"},
      {"-c:a flac", "s.mka"}, {"-movflags faststart", "s.m4a"},
  };
  for (const auto& [arguments, name] : cases) {
    BOOST_TEST_CONTEXT(name) {
      const std::string whole = bytes_of(convert(arguments, name));
      const std::string path = write("cut", whole.substr(0, whole.size() * 6 / 10));
      for (const Sound& sound : {read_file(path), read_through_pipe(path)}) {
        BOOST_TEST(std::abs(sound.seconds() - 4) < 1.1);
        BOOST_TEST(likeness(sound.samples, speech) > 0.95);
        check_says(sound.warnings, "cut off");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_matroska_file_cut_between_clusters_is_noticed) {
  const std::string whole = bytes_of(convert("-f lavfi -i color=s=32x32:d=7 -c:v mpeg4", "s.mkv"));
  const std::string path = write("cut", whole.substr(0, whole.rfind("\x1F\x43\xB6\x75")));
  check_says(read_file(path).warnings, "cut off");
}

BOOST_AUTO_TEST_CASE(what_holds_no_sound_is_an_error_that_names_the_cause) {
  check_says(refusal(write("empty.wav", "")), "0 bytes");
  check_says(refusal(write("paper.mp3", "%PDF-1.7\n" + bytes_of(convert("", "s.mp3")))), "PDF");
  check_says(refusal(write("notes.wav", "Nothing but words.\n")), "not in any known");
  check_says(refusal(write("zeros.wav", std::string(50'000, '\0'))), "not in any known");
  check_says(refusal(write("header.wav", bytes_of(speech_file).substr(0, 44))), "cut off");
  check_says(refusal(write("half.wav", bytes_of(speech_file).substr(0, 36))), "cut off");
  check_says(refusal(write("cut.m4a", bytes_of(convert("", "s.m4a")).substr(0, 9000))), "index");
  const std::string picture = "-f lavfi -i color=s=32x32:d=1 -map 1 ";
  check_says(refusal(convert(picture + "-c:v mpeg4", "mute.mp4")), "video with no audio");
  check_says(refusal(convert(picture + "-frames:v 1", "photo.png")), "png");
  check_says(refusal(convert("-ar 500", "slow.wav")), "500 Hz");
  check_says(refusal(folder.path()), "folder");
  check_says(refusal(folder / "missing.wav"), "No such file");
}

BOOST_AUTO_TEST_CASE(a_file_that_refers_to_others_is_refused) {
  const std::string target = convert("", "s.mp3");
  for (const std::string& list : {
           "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:7,\n" + target + "\n#EXT-X-ENDLIST\n",
           "[playlist]\nFile1=" + target + "\n",
           std::string("ffconcat version 1.0\nfile s.mp3\n"),
           bytes_of(convert("-f dash", "s.mpd")),
       }) {
    check_says(refusal(write("list.mp3", list)), "playlist");
  }
}

BOOST_AUTO_TEST_CASE(a_name_is_never_taken_for_an_address) {
  check_says(refusal("file:" + speech_file), "No such file");
  check_says(refusal("concat:" + speech_file), "No such file");
}

BOOST_AUTO_TEST_CASE(wild_floats_do_not_spoil_their_neighbours) {
  std::string bytes = bytes_of(convert("-c:a pcm_f32le", "float.wav"));
  const std::array wild{std::numeric_limits<float>::quiet_NaN(),
                        std::numeric_limits<float>::infinity(), 1e30F, -5000.F};
  std::memcpy(&bytes[bytes.size() - 4 * 50'000], wild.data(), sizeof wild);
  const Sound sound = read_file(write("wild.wav", bytes));
  std::ranges::copy(std::array{0.F, 0.F, 0.F, -1.F}, speech.end() - 50'000);
  BOOST_CHECK(sound.samples == speech);
  check_says(sound.warnings, "not numbers");
}

BOOST_AUTO_TEST_CASE(random_damage_gives_usable_samples_or_an_error) {
  std::mt19937 random(1);
  for (const char* name : {"s.wav", "s.flac", "s.mp3", "s.opus", "s.webm", "s.m4a"}) {
    const std::string whole = bytes_of(convert("-t 1", name));
    for (int round = 0; round < 40; ++round) {
      std::string bytes = whole;
      const std::size_t reach = round % 2 == 0 ? 200 : bytes.size();
      for (int hit = 0; hit < 4; ++hit) bytes[random() % reach] = static_cast<char>(random());
      try {
        BOOST_TEST(is_within_full_scale(read_file(write("damaged", bytes))), name << " " << round);
      } catch (const Error& error) {
        BOOST_CHECK(error.code() == ErrorCode::invalid_input);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
