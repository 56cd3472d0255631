#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>

#include "compute/reference_backend.hpp"
#include "cpu/cpu_backend.hpp"
#include "models/whisper/decoder.hpp"

namespace troupe::whisper {
namespace {

constexpr Shape shape{5, 24, 50, {2, 3, 40, 400}, {7, 2, 36, 16}};

/// Random weights. Position embeddings are zero, which makes all padding frames alike.
TensorReader random_tensor(const std::string& name, const std::vector<std::int64_t>& /*shape*/) {
  const float size = name == "encoder.embed_positions.weight" ? 0 : 0.4F;
  return [size, seed = std::hash<std::string>()(name) % 1000](auto first, std::span<float> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = size * static_cast<float>(std::sin(std::pow(seed + first + i, 2)));
    }
  };
}

/// The logits after three tokens, for the last of these windows, all run as one batch.
std::vector<float> logits_of(compute::Backend& backend, const std::vector<Frames>& windows) {
  const Loader loader{backend, random_tensor, shape.width};
  const Encoder encoder(loader, shape);
  const Decoder decoder(loader, shape, std::nullopt);
  const compute::Cache cache = backend.make_cache({shape.decoder.layers, shape.width, 32});
  compute::PagePool pool(32);

  std::vector<Encoding> encodings(windows.size());
  std::vector<Encoding*> batch;
  std::vector<compute::Pages> pages;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    std::vector<float> mel((2 * windows[i].sound + 1) * shape.mel_bins);
    random_tensor("mel", {})(0, mel);
    encodings[i] = {mel, windows[i], pool.take(compute::pages_for(windows[i].size()))};
    batch.push_back(&encodings[i]);
    pages.push_back(pool.take(1));
  }
  encoder.advance(cache, std::span(batch).first(1));  // So that not all are at the same step.
  while (!batch.empty()) {
    encoder.advance(cache, batch);
    std::erase_if(batch, [&](const Encoding* encoding) { return encoder.finished(*encoding); });
  }

  const std::vector<std::int32_t> tokens{7, 49, 3};
  std::vector<Feed> prefixes;
  std::vector<Feed> steps;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    prefixes.push_back({std::span(tokens).first(2), 0, pages[i], encodings[i]});
    steps.push_back({std::span(tokens).last(1), 2, pages[i], encodings[i]});
  }
  decoder.prefill(cache, prefixes);
  const compute::Tensor logits = decoder.logits(cache, steps);
  return backend.download(backend.slice(logits, logits.rows - 1, 1));
}

float distance(const std::vector<float>& left, const std::vector<float>& right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0F, std::plus(),
                               [](float a, float b) { return std::abs(a - b); });
}

std::unique_ptr<compute::Backend> fast(bool int8) {
  return cpu::make_backend(cpu::instruction_sets().front(), int8, 2);
}

BOOST_AUTO_TEST_CASE(thinning_keeps_a_second_and_128_frames_that_weigh_what_the_rest_did) {
  const Frames frames = thinned_window(357, 1500);
  BOOST_TEST(frames.size() == 535);
  BOOST_TEST(frames.positions[406] == 406);
  BOOST_TEST(frames.positions[407] == 411);
  float weight = 0;
  for (const float bias : frames.key_bias) weight += std::exp(bias);
  BOOST_TEST(weight == 1500, boost::test_tools::tolerance(1e-4F));
  BOOST_TEST(!thinned_window(1322, 1500).thinned());
  BOOST_TEST(thinned_window(1321, 1500).size() == 1499);
}

BOOST_AUTO_TEST_CASE(a_thinned_window_gives_the_full_ones_logits_only_with_its_bias) {
  const auto full = logits_of(*fast(false), {full_window(30, 400)});
  Frames thin = thinned_window(30, 400);
  const float with_bias = distance(logits_of(*fast(false), {thin}), full);
  std::ranges::fill(thin.key_bias, 0);
  BOOST_TEST(20 * with_bias < distance(logits_of(*fast(false), {thin}), full));
}

BOOST_AUTO_TEST_CASE(the_cpu_gives_the_references_logits) {
  const std::vector windows{thinned_window(9, 400), thinned_window(30, 400)};
  BOOST_TEST(distance(logits_of(*fast(false), windows),
                      logits_of(*compute::make_reference_backend(), windows)) < 1e-3F);
}

BOOST_AUTO_TEST_CASE(a_batch_changes_no_bit_of_a_members_logits) {
  const Frames own = thinned_window(30, 400);
  for (const bool int8 : {false, true}) {
    BOOST_TEST(logits_of(*fast(int8), {own}) ==
               logits_of(*fast(int8), {thinned_window(1, 400), full_window(77, 400), own}));
  }
}

}  // namespace
}  // namespace troupe::whisper
