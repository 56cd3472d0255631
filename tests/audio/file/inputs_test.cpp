#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <thread>

#include "tests/audio/file/recordings.hpp"

namespace troupe::test {
namespace {

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(inputs, Recordings)

BOOST_AUTO_TEST_CASE(the_size_of_reads_does_not_change_the_samples) {
  const std::string path = convert("-ar 44100 -ac 2", "s.mp3");
  const Sound expected = read_file(path);
  for (const std::size_t size : {1, 417, 1'000'000}) {
    BOOST_CHECK(read_all(*audio_from_file(path), size).samples == expected.samples);
  }
}

BOOST_AUTO_TEST_CASE(a_file_is_open_only_from_its_first_read_to_its_last) {
  const auto before = open_descriptors();
  const auto source = audio_from_file(speech_file);
  BOOST_TEST(open_descriptors() == before);
  std::array<float, 10> samples{};
  source->read(samples);
  BOOST_TEST(open_descriptors() == before + 1);
  read_all(*source);
  BOOST_TEST(open_descriptors() == before);
  BOOST_TEST(source->read(samples) == 0);

  const auto refused = audio_from_file(write("text", "no sound"));
  BOOST_CHECK_THROW(refused->read(samples), Error);
  BOOST_TEST(open_descriptors() == before);
  BOOST_CHECK_THROW(refused->read(samples), Error);
}

BOOST_AUTO_TEST_CASE(the_length_is_known_after_the_first_read) {
  for (const auto& path : {speech_file, convert("", "s.flac"), convert("-write_xing 0", "s.mp3")}) {
    const auto source = audio_from_file(path);
    std::array<float, 1> sample{};
    source->read(sample);
    BOOST_TEST(std::abs(source->expected_seconds().value_or(0) - 7.1) < 0.2, path);
  }
}

BOOST_AUTO_TEST_CASE(a_descriptor_is_read_from_its_position_and_left_open) {
  const int descriptor = open(write("late", "junk" + bytes_of(speech_file)).c_str(), O_RDONLY);
  lseek(descriptor, 4, SEEK_SET);
  BOOST_CHECK(read_all(*audio_from_descriptor(descriptor)).samples == speech);
  BOOST_TEST(close(descriptor) == 0);
}

BOOST_AUTO_TEST_CASE(bytes_are_read_like_a_file_by_a_channel_that_outlives_their_source) {
  BOOST_CHECK(read_all(*audio_from_bytes(bytes_of(speech_file))).samples == speech);
  const auto channel = audio_from_bytes(bytes_of(speech_file))->channel(0);
  BOOST_CHECK(read_all(*channel).samples == speech);
  BOOST_CHECK_THROW(read_all(*audio_from_bytes("")), Error);
}

BOOST_AUTO_TEST_CASE(a_named_pipe_is_read_like_a_file) {
  BOOST_REQUIRE_EQUAL(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer([this] { write("pipe", bytes_of(speech_file)); });
  BOOST_CHECK(read_file(folder / "pipe").samples == speech);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
