#include "audio/live/window_reader.hpp"

#include <boost/test/unit_test.hpp>
#include <limits>
#include <numeric>

#include "tests/audio/live/splitting.hpp"
#include "tests/support/errors.hpp"

namespace troupe::audio {
namespace {

using enum WindowReader::Window::State;
using Samples = std::vector<float>;
using Numbers = std::vector<std::int64_t>;

// The first prompt ends where the sound starts, and the second reaches into the sound.
const WindowPlan short_prompt{18, 18, 840, 14, false};
const WindowPlan long_prompt{18, 22, 840, 15, true};

auto is_refused(std::string_view cause, const std::function<void()>& action) {
  return test::fails_with(ErrorCode::invalid_input, {cause}, action);
}

/// 1, 2, 3 and so on, so that each sample tells its place.
Samples counting(std::size_t length) {
  Samples samples(length);
  std::iota(samples.begin(), samples.end(), 1.0F);
  return samples;
}

std::span<const std::byte> bytes_of(const Samples& samples) {
  return std::as_bytes(std::span(samples));
}

Samples window_of(const Samples& source, const WindowPlan& plan, std::int64_t index) {
  Samples timeline(23040);
  timeline.insert(timeline.end(), source.begin(), source.end());
  const auto [begin, end] = plan.timeline_range(index);
  timeline.resize(end);
  return {timeline.begin() + begin, timeline.end()};
}

std::vector<Samples> read_in_order(WindowReader& reader, const Samples& source, unsigned seed) {
  std::vector<Samples> windows;
  const auto take_ready = [&] {
    for (;;) {
      auto window = reader.window(std::ssize(windows));
      if (window.state != ready) return window.state;
      windows.push_back(std::move(window.samples));
    }
  };
  for (auto part : test::split_at_random(bytes_of(source), seed)) {
    for (; !part.empty(); take_ready()) part = part.subspan(reader.push(part));
  }
  reader.finish();
  BOOST_TEST((take_ready() == finished));
  return windows;
}

BOOST_AUTO_TEST_SUITE(window_reader)

BOOST_AUTO_TEST_CASE(gives_the_same_windows_however_the_bytes_are_split) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    std::mt19937 random(seed);
    const auto delay = static_cast<int>(1 + random() % 30);
    const WindowPlan plan = seed % 2 == 0 ? WindowPlan{18, 19 + delay, 840, delay + 12, true}
                                          : WindowPlan{18, 18, 840, delay + 11, false};
    const Samples source = counting(random() % (seed % 7 == 0 ? 80 : 50'000));
    WindowReader reader(plan, seed % 4 < 2 ? 0 : static_cast<int>(random() % 9000));
    const auto windows = read_in_order(reader, source, seed);
    BOOST_TEST(std::ssize(windows) == plan.window_count(std::ssize(source)));
    for (int index = 0; index < std::ssize(windows); ++index)
      BOOST_TEST_REQUIRE((windows[index] == window_of(source, plan, index)));
    BOOST_TEST(reader.samples() == std::ssize(source));
    BOOST_TEST(reader.sha256() == Digest().add(bytes_of(source)).hex());
  }
}

BOOST_AUTO_TEST_CASE(retains_one_window_at_most) {
  for (const auto& [plan, most] : {std::pair(short_prompt, 2160), std::pair(long_prompt, 5160)}) {
    WindowReader reader(plan);
    read_in_order(reader, counting(200'000), 14);
    BOOST_TEST(reader.max_retained_samples() == most);
  }
  BOOST_TEST(is_refused("65536", [] { WindowReader(short_prompt, 65536 - 2159); }));
}

BOOST_AUTO_TEST_CASE(takes_only_what_a_window_needs_and_then_releases_it) {
  const Samples source = counting(5000);
  WindowReader reader(short_prompt);
  BOOST_TEST(reader.push(bytes_of(source).first(159)) == 159);
  BOOST_TEST((reader.window(0).state == needs_input));
  BOOST_TEST(reader.push(bytes_of(source).subspan(159)) == 1);
  BOOST_TEST((reader.window(0).samples == window_of(source, short_prompt, 0)));
  BOOST_TEST(reader.wanted_bytes() == 0);
  BOOST_TEST(!reader.eof());
}

BOOST_AUTO_TEST_CASE(skips_ahead_and_repeats_but_does_not_go_back) {
  const Samples source = counting(200'000);
  WindowReader reader(short_prompt);
  BOOST_TEST((reader.window(100).state == needs_input));
  BOOST_TEST(reader.wanted_bytes() == 8192);
  BOOST_TEST(reader.push(bytes_of(source)) == 4 * (100 * 1280 + 40));
  BOOST_TEST(is_refused("discarded", [&] { reader.window(99); }));
  for (int time = 0; time < 2; ++time)
    BOOST_TEST((reader.window(100).samples == window_of(source, short_prompt, 100)));
  BOOST_TEST(reader.max_retained_samples() == 2160);
}

BOOST_AUTO_TEST_CASE(stays_failed_after_a_sample_that_is_not_finite) {
  using Limits = std::numeric_limits<float>;
  for (const float bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    WindowReader reader(short_prompt);
    BOOST_TEST(reader.push(bytes_of({1})) == 4);
    BOOST_TEST(is_refused("sample 2", [&] { std::ignore = reader.push(bytes_of({2, bad})); }));
    BOOST_TEST(is_refused("sample 2", [&] { std::ignore = reader.push(bytes_of({2})); }));
    BOOST_TEST(is_refused("sample 2", [&] { reader.finish(); }));
    BOOST_TEST(is_refused("sample 2", [&] { reader.window(0); }));
    BOOST_TEST(reader.samples() == 1);
    BOOST_TEST(reader.sha256() ==
               "e00e5eb9444182f352323374ef4e08ebcb784725fdd4fd612d7730540b3e0c8c");
  }
}

BOOST_AUTO_TEST_CASE(refuses_an_end_inside_a_sample_and_sound_after_the_end) {
  WindowReader broken(short_prompt);
  BOOST_TEST(broken.push(bytes_of({1, 2}).first(7)) == 7);
  BOOST_TEST(is_refused("inside sample 1", [&] { broken.finish(); }));
  BOOST_TEST(is_refused("inside sample 1", [&] { broken.window(0); }));
  WindowReader ended(short_prompt);
  ended.finish();
  BOOST_TEST(ended.eof());
  BOOST_TEST(is_refused("already ended", [&] { std::ignore = ended.push(bytes_of({1})); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::audio
