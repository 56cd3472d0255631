// Checks the GPU backend on a card, and times it. It needs nothing but the CUDA toolkit.

#include <algorithm>
#include <cstdio>
#include <set>
#include <string_view>

#include "bench/gpu/measure.hpp"
#include "fixtures/small_voice.hpp"
#include "fixtures/small_whisper.hpp"

namespace troupe::bench {
namespace {

constexpr const char* usage =
    "usage: gpu_bench [--small] [conformance] [network] [kernels] [whisper]\n"
    "Runs these parts, or all, on the first card that CUDA_VISIBLE_DEVICES leaves.\n"
    "--small times a toy in place of large-v3, for runs under compute-sanitizer.\n";

Workload large_v3() {
  return {
      .shape = {128, 1280, 51866, {32, 20, 5120, 1500}, {32, 20, 5120, 448}},
      .batches = {1, 32, 128},
      .encoded_at_once = 8,
      .tokens = 100,
      .alignment_heads = 10,
      .largest_product = 8192,
      .seconds_for_each_kernel = 0.1,
      .large_trials = {{{2, 1}, 1499, 20, 64, 51866, 100}, {{500, 300}, 1000, 20, 64, 1280, 101}}};
}

Workload toy() { return {{8, 64, 300, {1, 1, 128, 150}, {2, 1, 128, 64}}, {1, 3}, 2, 6, 2, 64, 0}; }

bool conforms(const gpu::Card& card, const Workload& workload) {
  auto trials = compute::awkward_trials();
  trials.insert(trials.end(), workload.large_trials.begin(), workload.large_trials.end());
  const auto backend = gpu::make_backend(card.index);
  int passed = 0;
  for (const compute::Trial& trial : trials) {
    const auto differences = compute::compare_with_reference(*backend, gpu::tolerance, trial);
    for (const std::string& line : differences)
      std::printf("Trial %u: %s\n", trial.seed, line.c_str());
    if (differences.empty()) ++passed;
  }
  std::printf("\nConformance: %d of %zu trials passed.\n", passed, trials.size());
  return passed == std::ssize(trials);
}

bool gives_the_references_logits(const gpu::Card& card) {
  const float error = fixtures::error_in_logits(*gpu::make_backend(card.index));
  std::printf("\nA small Whisper's logits are within %.1e of the reference's; %.0e is allowed.\n",
              error, fixtures::float16_error_in_logits);
  return error < fixtures::float16_error_in_logits;
}

bool gives_the_references_sound(const gpu::Card& card) {
  const double decibels = fixtures::agreement_with_reference(*gpu::make_backend(card.index));
  std::printf("A small voice agrees with the reference's to %.0f dB; %.0f are needed.\n", decibels,
              fixtures::float16_decibels);
  return decibels > fixtures::float16_decibels;
}

int run(std::set<std::string_view> parts) {
  const std::set<std::string_view> all_parts{"conformance", "network", "kernels", "whisper"};
  const Workload workload = parts.erase("--small") != 0 ? toy() : large_v3();
  if (parts.empty()) parts = all_parts;
  if (!std::ranges::includes(all_parts, parts)) {
    std::fputs(usage, stderr);
    return parts.contains("--help") ? 0 : 2;
  }
  const gpu::Survey survey = gpu::find_cards();
  if (survey.cards.empty()) throw std::runtime_error("there is no GPU: " + survey.why_none);
  const gpu::Card& card = survey.cards.front();
  if (!card.problem.empty()) throw std::runtime_error(card.model + " is unusable: " + card.problem);
  std::printf("%s, %zu MiB, %d multiprocessors\n", card.model.c_str(), card.memory_bytes >> 20,
              card.multiprocessors);

  bool sound = !parts.contains("conformance") || conforms(card, workload);
  if (parts.contains("network") && !gives_the_references_logits(card)) sound = false;
  if (parts.contains("network") && !gives_the_references_sound(card)) sound = false;
  if (!sound) return 1;
  if (parts.contains("kernels")) time_kernels(card, workload);
  if (parts.contains("whisper")) time_whisper(card, workload);
  return 0;
}

}  // namespace
}  // namespace troupe::bench

int main(int count, char** arguments) {
  try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return troupe::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu_bench: %s\n", error.what());
    return 1;
  }
}
