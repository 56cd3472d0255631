#include "audio/cutter.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/raw_speech.hpp"

namespace troupe::audio {
namespace {

/// Builds a recording from stretches of noise: steady, or rising and falling as syllables do.
struct Recording {
  std::mt19937 random{1};
  std::vector<float> samples;
  std::vector<Stretch> spoken;

  Recording& steady(double seconds, float level = 0) {
    std::normal_distribution<float> normal;
    for (int i = 0; i < samples_in(seconds); ++i) samples.push_back(level * normal(random));
    return *this;
  }

  Recording& talk(double seconds, float level = 0.1F) {
    const auto begin = static_cast<int>(samples.size());
    steady(seconds, level);
    spoken.push_back({begin, static_cast<int>(samples.size())});
    for (int i = 0; i < spoken.back().length(); ++i) {
      samples[begin + i] *= 0.55F + 0.45F * std::sin(static_cast<float>(i) * 0.0015F);
    }
    return *this;
  }

  std::vector<Piece> pieces(bool are_long = false) const {
    Cutter cutter(audio_from_samples(samples), Cutter::Silences::leave_out,
                  [&] { return are_long; });
    std::vector<Piece> pieces;
    while (!cutter.finished()) {
      if (auto piece = cutter.next()) pieces.push_back(std::move(*piece));
    }
    BOOST_TEST(cutter.position() == std::ssize(samples));
    return pieces;
  }
};

double start_of(const Piece& piece) { return seconds_of(piece.start); }
std::int64_t end_of(const Piece& piece) { return piece.start + std::ssize(piece.samples); }

BOOST_AUTO_TEST_CASE(a_clip_of_up_to_30_seconds_is_one_piece_as_it_is) {
  const Recording clip = Recording().steady(1.5).talk(13).steady(3).talk(11).steady(1.5);
  const auto pieces = clip.pieces();
  BOOST_TEST_REQUIRE(pieces.size() == 1);
  BOOST_TEST((pieces[0].samples == clip.samples));
}

BOOST_AUTO_TEST_CASE(words_that_are_3_db_below_a_steady_noise_are_kept) {
  const std::vector<float> words = test::go_forward();
  const float energy = std::inner_product(words.begin(), words.end(), words.begin(), 0.0F);
  Recording recording = Recording().steady(20, std::sqrt(2 * energy / std::ssize(words)));
  const std::span place = std::span(recording.samples).subspan(samples_in(8), words.size());
  std::ranges::transform(words, place, place.begin(), std::plus());
  const auto pieces = recording.pieces();
  BOOST_REQUIRE_EQUAL(pieces.size(), 1U);
  // They are spoken from 0.46 s to 2.1 s of their file.
  BOOST_TEST(start_of(pieces[0]) < 8.46);
  BOOST_TEST(seconds_of(end_of(pieces[0])) > 10.1);
}

BOOST_AUTO_TEST_CASE(silence_and_steady_noise_give_no_piece) {
  for (const double seconds : {0.0, 0.001, 0.1, 5.0, 30.0, 30.2, 45.0}) {
    for (const float level : {0.0F, 1e-3F, 0.2F}) {
      BOOST_TEST(Recording().steady(seconds, level).pieces().empty(), seconds << " s of " << level);
    }
  }
}

BOOST_AUTO_TEST_CASE(long_silences_are_left_out_and_quiet_talk_is_not) {
  const auto pieces = Recording().steady(70).talk(3).steady(9).talk(2, 0.001F).steady(10).pieces();
  BOOST_TEST_REQUIRE(pieces.size() == 2);
  BOOST_TEST(std::abs(start_of(pieces[0]) - 69.6) < 0.1);
  BOOST_TEST(std::abs(start_of(pieces[1]) - 81.6) < 0.1);
  BOOST_TEST(pieces[1].samples.size() < static_cast<std::size_t>(samples_in(3)));
}

BOOST_AUTO_TEST_CASE(a_cut_falls_in_the_longest_pause) {
  const auto pieces = Recording().talk(14).steady(0.3).talk(3).steady(0.7).talk(20).pieces();
  BOOST_TEST_REQUIRE(pieces.size() == 2);
  BOOST_TEST(std::abs(start_of(pieces[1]) - 17.65) < 0.3);
  BOOST_TEST(end_of(pieces[0]) == pieces[1].start);
  BOOST_TEST(!pieces[0].overlaps_next);
}

BOOST_AUTO_TEST_CASE(long_pieces_end_in_a_late_pause_if_there_is_one) {
  const Recording both = Recording().talk(14).steady(0.9).talk(13).steady(0.4).talk(9);
  BOOST_TEST(std::abs(start_of(both.pieces().at(1)) - 14.5) < 0.4);
  BOOST_TEST(std::abs(start_of(both.pieces(true).at(1)) - 28.1) < 0.2);
  const Recording early = Recording().talk(14).steady(0.9).talk(22);
  BOOST_TEST(early.pieces(true).at(1).start == early.pieces().at(1).start);
}

BOOST_AUTO_TEST_CASE(with_no_pause_the_pieces_overlap) {
  const auto pieces = Recording().talk(35).pieces();
  BOOST_TEST_REQUIRE(pieces.size() == 2);
  BOOST_TEST(pieces[0].overlaps_next);
  BOOST_TEST(end_of(pieces[0]) - pieces[1].start == samples_in(4));

  const auto [first, second] = halve(pieces[0]);
  BOOST_TEST((first.overlaps_next && second.overlaps_next));
  BOOST_TEST(end_of(first) > second.start);
  BOOST_TEST(end_of(second) == end_of(pieces[0]));
}

BOOST_AUTO_TEST_CASE(all_talk_is_in_some_piece_and_no_piece_is_too_long) {
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    Recording recording{std::mt19937(seed)};
    const auto up_to = [&](double most) {
      return 0.3 + most * std::pow(std::generate_canonical<double, 32>(recording.random), 3);
    };
    for (int i = 0; i < 8; ++i) recording.steady(up_to(40), 1e-4F).talk(up_to(40));
    std::vector<bool> covered(recording.samples.size());
    for (const Piece& piece : recording.pieces()) {
      BOOST_TEST(std::ssize(piece.samples) <= samples_in(30));
      std::fill(covered.begin() + piece.start, covered.begin() + end_of(piece), true);
    }
    for (const auto [begin, end] : recording.spoken) {
      BOOST_TEST(std::count(covered.begin() + begin, covered.begin() + end, false) == 0,
                 "seed " << seed << " at " << begin);
    }
  }
}

BOOST_AUTO_TEST_CASE(only_quiet_sound_is_amplified) {
  BOOST_TEST(Loudness(Recording().talk(2).samples).gain() == 1);
  BOOST_TEST(Loudness(Recording().talk(2, 0.001F).samples).gain() > 100);
}

BOOST_AUTO_TEST_CASE(samples_that_are_not_numbers_are_refused) {
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"sample 1 is nan"},
                              [] { audio_from_samples({0, std::nanf("")}); }));
}

}  // namespace
}  // namespace troupe::audio
