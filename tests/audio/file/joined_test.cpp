#include <boost/test/unit_test.hpp>

#include "tests/audio/file/recordings.hpp"

namespace troupe::test {
namespace {

using namespace std::string_literals;

const std::string id3v1 = "TAG" + std::string(125, 'x');

std::string little_endian(std::size_t size) {
  return {static_cast<char>(size), static_cast<char>(size >> 8), static_cast<char>(size >> 16),
          static_cast<char>(size >> 24)};
}

std::string chunk(const std::string& name, const std::string& content) {
  return name + little_endian(content.size()) + content;
}

struct Joined : Recordings {
  std::string wav = bytes_of(speech_file);

  std::string made(const std::string& arguments, const std::string& name) const {
    return bytes_of(convert(arguments, name));
  }

  /// From a file, after checking that a pipe gives the same.
  Sound read(const std::string& bytes) const {
    const std::string path = write("joined", bytes);
    Sound sound = read_file(path);
    const Sound piped = read_through_pipe(path);
    BOOST_TEST(piped.samples.size() == sound.samples.size());
    BOOST_CHECK(piped.samples == sound.samples);
    BOOST_TEST(piped.warnings == sound.warnings);
    return sound;
  }

  /// Joined, the parts must give just the samples that they give one by one.
  void check_whole(const std::vector<std::string>& parts) const {
    std::string bytes;
    std::vector<float> expected;
    for (const std::string& part : parts) {
      bytes += part;
      std::ranges::copy(read_file(write("part", part)).samples, std::back_inserter(expected));
    }
    const Sound sound = read(bytes);
    BOOST_TEST(sound.samples.size() == expected.size());
    BOOST_CHECK(sound.samples == expected);
    BOOST_TEST(sound.warnings == "");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(joined, Joined)

BOOST_AUTO_TEST_CASE(files_of_one_kind_are_all_read_whatever_their_rates_and_channels) {
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"", "wav"},
      {"-rf64 always", "wav"},
      {"-seekable 0", "wav"},
      {"-c:a mp3", "wav"},
      {"", "w64"},
      {"", "aiff"},
      {"", "au"},
      {"", "caf"},
      {"", "flac"},
      {"", "mp3"},
      {"-id3v2_version 0", "mp3"},
      {"-write_xing 0 -id3v2_version 3", "mp3"},
      {"-q:a 5 -write_id3v1 1 -metadata title=t", "mp3"},
      {"-write_id3v2 1", "aac"},
      {"", "ogg"},
      {"-fflags bitexact", "ogg"},
      {"", "opus"},
      {"", "oga"},
      {"", "m4a"},
      {"-movflags faststart", "m4a"},
      {"-movflags empty_moov -frag_duration 500000", "mp4"},
      {"-c:a flac", "mka"},
      {"-live 1", "webm"},
      {"", "wma"},
      {"", "avi"},
      {"", "tta"},
      {"", "voc"},
      {"", "sox"},
      {"", "ircam"},
  };
  for (const auto& [arguments, extension] : kinds) {
    BOOST_TEST_CONTEXT(arguments << " " << extension) {
      const std::string first = made(arguments + " -t 2", "a." + extension);
      check_whole({first, made(arguments + " -t 1 -ar 48000 -ac 2", "b." + extension), first});
    }
  }
}

BOOST_AUTO_TEST_CASE(files_of_different_kinds_are_all_read) {
  std::vector<std::string> parts{made("-t 1 -c:a pcm_u8", "a.wav"),
                                 made("-t 1 -c:a pcm_f32le", "b.wav")};
  for (const char* name :
       {"s.mp3", "s.flac", "s.ogg", "s.opus", "s.m4a", "s.aiff", "s.avi", "s.webm"})
    parts.push_back(made("-t 1", name));
  check_whole(parts);
  std::ranges::reverse(parts);
  check_whole(parts);
  // These have no signature, and are found because the file before them states its size.
  check_whole({wav, made("-t 1", "s.aac")});
  check_whole({made("-t 1", "s.m4a"), made("-t 1 -write_xing 0 -id3v2_version 0", "s.mp3")});
}

BOOST_AUTO_TEST_CASE(streams_with_no_header_follow_one_another) {
  for (const auto& [arguments, name] : std::vector<std::pair<std::string, std::string>>{
           {"", "s.aac"}, {"-write_xing 0 -id3v2_version 0", "s.mp3"}, {"", "s.ts"}}) {
    for (const std::string& tag : {""s, id3v1}) {
      if (name == "s.ts" && !tag.empty()) continue;
      BOOST_TEST_CONTEXT(name << " " << tag.size()) {
        const std::string fast = made(arguments + " -ar 48000 -ac 2", name).append(tag);
        const std::string slow = made(arguments + " -ar 22050", name).append(tag);
        const Sound sound = read(std::string(fast).append(slow).append(fast));
        BOOST_TEST(std::abs(sound.seconds() - 21.4) < 0.2);
        BOOST_TEST(sound.warnings == "");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(what_trails_a_wav_is_neither_sound_nor_damage) {
  const std::string tag = "ID3\3\0\0\0\0\x40\0APIC"s + std::string(8188, '\x5A');
  const std::string list = chunk("LIST", "INFO" + chunk("ICMT", std::string(5000, 'c')));
  for (const std::string& trailer : {list, chunk("id3 ", tag) + list, tag, id3v1, "\0"s + list,
                                     std::string(4096, '\0'), "\r\n"s}) {
    for (const bool is_counted : {false, true}) {
      BOOST_TEST_CONTEXT(trailer.size() << " bytes, counted: " << is_counted) {
        std::string bytes = wav + trailer;
        if (is_counted) bytes.replace(4, 4, little_endian(bytes.size() - 8));
        BOOST_CHECK(read(bytes).samples == speech);
        check_whole({bytes, bytes});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(padding_and_tags_between_files_are_no_damage) {
  const std::string mp3 = made("-id3v2_version 0", "s.mp3");
  const std::string flac = made("", "s.flac");
  check_whole({std::string(3000, '\0') + mp3, mp3 + std::string(1000, '\0'), flac + id3v1, flac});
}

BOOST_AUTO_TEST_CASE(sound_that_cannot_be_found_after_a_file_has_a_warning) {
  const std::string bare = made("-ar 44100 -b:a 320k -write_xing 0 -id3v2_version 0", "s.mp3");
  for (const std::string& bytes : {made("", "s.ogg") + bare, made("", "s.ts") + wav})
    BOOST_TEST(read(bytes).warnings.ends_with("in another format, and was not read\n"));
}

BOOST_AUTO_TEST_CASE(a_wav_is_read_past_a_size_that_is_too_small) {
  for (const std::size_t stated : {2, 4096, 100'000}) {
    BOOST_TEST_CONTEXT(stated) {
      std::string bytes = wav;
      bytes.replace(4, 4, little_endian(stated + 36)).replace(40, 4, little_endian(stated));
      BOOST_CHECK(read(bytes).samples == speech);
      check_whole({bytes, wav});
    }
  }
}

BOOST_AUTO_TEST_CASE(room_that_a_recorder_left_unused_is_no_sound_unless_some_follows) {
  const std::string room(300'000, '\0');
  BOOST_CHECK(read_file(write("unused", wav + room)).samples == speech);
  BOOST_TEST(read(wav + room + wav.substr(44)).samples.size() == 2 * speech.size() + 150'000);
}

BOOST_AUTO_TEST_CASE(an_aiff_with_a_size_that_is_too_small_has_a_warning) {
  std::string bytes = made("", "s.aiff");
  bytes.replace(bytes.find("SSND") + 4, 4, "\0\0\xFA\x08"s);
  BOOST_TEST(read(bytes).warnings ==
             "the header states less sound than there is; only 2.0 s was read\n");
}

BOOST_AUTO_TEST_CASE(a_file_within_a_file_is_not_a_joined_one) {
  const std::string attach = "-attach " + speech_file + " -metadata:s:t mimetype=audio/wav ";
  for (const char* more : {"-c:a flac", "-c:a flac -live 1"})
    BOOST_CHECK(read(made(attach + more, "s.mka")).samples == speech);
  // `flac --keep-foreign-metadata` keeps the header of the WAV in a block.
  const Sound sound = read(made("", "s.flac").insert(42, "\2\0\0\x30riff"s + wav.substr(0, 44)));
  BOOST_CHECK(sound.samples == speech);
  BOOST_TEST(sound.warnings == "");
}

BOOST_AUTO_TEST_CASE(a_damaged_part_is_named_and_the_others_are_read) {
  const Sound cut = read(wav + wav.substr(0, 64'044) + made("-ar 8000", "s.wav"));
  BOOST_TEST(cut.seconds() == 16.2, boost::test_tools::tolerance(0.0001));
  BOOST_TEST(
      cut.warnings ==
      "joined file 2, at 7.1 s: the recording is cut off or damaged: 2.0 s could be decoded\n");

  const std::string mp3 = made("", "s.mp3");
  BOOST_TEST(read(mp3.substr(0, mp3.size() / 2) + mp3)
                 .warnings.starts_with("joined file 1, at 0.0 s: the recording is cut off"));

  const Sound lost = read(wav + made("", "s.m4a").substr(0, 9000));
  BOOST_CHECK(lost.samples == speech);
  BOOST_TEST(lost.warnings.starts_with("joined file 2, at 7.1 s: left out: the MP4 index"));

  const Sound slow = read(wav + made("-ar 500", "slow.wav") + wav);
  BOOST_TEST(slow.samples.size() == 2 * speech.size());
  BOOST_TEST(slow.warnings.starts_with("joined file 2, at 7.1 s: left out: the sample rate"));
}

BOOST_AUTO_TEST_CASE(a_signature_is_found_across_the_end_of_a_read) {
  std::string open = wav;
  open.replace(4, 4, 4, '\xFF').replace(40, 4, 4, '\xFF');
  const std::string next = made("-t 1 -ar 44100 -ac 2 -id3v2_version 0", "s.mp3");
  for (std::size_t size = 65'440; size <= 65'540; size += 10)
    check_whole({open.substr(0, size), next});

  // The writer fills the pipe within the signature, and is slow to go on.
  const std::string path = write("joined", open.substr(0, 65'510) + next);
  const std::string writer =
      "dd status=none bs=65536 count=1 if=" + path + "; sleep 0.03; tail -c +65537 " + path;
  BOOST_CHECK(read_output_of(writer).samples == read_file(path).samples);
}

BOOST_AUTO_TEST_CASE(the_expected_length_counts_all_parts) {
  const auto source = audio_from_file(write("joined", wav + wav + wav));
  std::array<float, 1> sample{};
  source->read(sample);
  BOOST_TEST(std::abs(source->expected_seconds().value_or(0) - 21.3) < 0.1);
}

BOOST_AUTO_TEST_CASE(the_channels_are_those_of_the_widest_part) {
  const std::string stereo = made("-af 'pan=stereo|c1=c0'", "s.wav");
  const auto right = audio_from_file(write("joined", wav + stereo))->channel(1);
  std::vector<float> expected(speech.size());
  expected.insert(expected.end(), speech.begin(), speech.end());
  BOOST_CHECK(read_all(*right).samples == expected);
  BOOST_TEST(right->channels() == 2);
}

BOOST_AUTO_TEST_CASE(the_number_of_parts_has_a_limit) {
  const std::string part = made("-t 0.001", "s.wav");
  std::string bytes;
  for (int count = 0; count < 10'001; ++count) bytes += part;
  const Sound sound = read_file(write("joined", bytes));
  BOOST_TEST(sound.samples.size() == 10'000 * 16);
  BOOST_TEST(sound.warnings == "only the first 10000 joined files were read\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
