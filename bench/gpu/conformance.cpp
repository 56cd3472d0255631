#include <cstdio>
#include <future>

#include "bench/gpu/parts.hpp"
#include "bench/gpu/speaker_networks.hpp"
#include "fixtures/small_voice.hpp"
#include "fixtures/small_whisper.hpp"

namespace troupe::bench {
namespace {

using compute::Trial;

std::vector<Trial> small_trials(const Setting& setting) {
  std::vector<Trial> trials = compute::awkward_trials();
  if (setting.small) trials.resize(4);
  return trials;
}

/// Those of large-v3: an encoder's window, long prompts before its widest product, a step with a
/// full cache, a step of a large batch, and its longest sums, with the largest heads. The window
/// has four heads, or the reference would take minutes; the start-up check gives it all twenty.
std::vector<Trial> real_trials(const Setting& setting) {
  if (setting.small) return {{{130, 3}, 70, 2, 64, 300, 100}};
  return {{{1500}, 1, 4, 64, 1280, 100},
          {{300, 200}, 1000, 20, 64, 5120, 101},
          {{2, 1}, 1499, 20, 64, 51866, 102},
          {std::vector(64, 1), 100, 20, 64, 51866, 103},
          {{40, 3}, 10, 40, 128, 1280, 104}};
}

/// Runs checks, each with a backend of its own, and goes on after one that fails or throws.
class Checks {
 public:
  Checks(const gpu::Card& card, gpu::Pooling pooling) : card_(card.index), pooling_(pooling) {}

  /// `check` returns whether the backend passed.
  bool run(const std::string& name, const std::function<bool(compute::Backend&)>& check) const {
    try {
      return check(*gpu::make_backend(card_, pooling_));
    } catch (const std::exception& error) {
      std::printf("- %s: %s\n", name.c_str(), error.what());
      return false;
    }
  }

  bool run(const Trial& trial) const {
    const std::string name = "Trial " + std::to_string(trial.seed);
    return run(name, [&](compute::Backend& backend) {
      const auto differences = compute::compare_with_reference(backend, gpu::tolerance, trial);
      for (const std::string& line : differences)
        std::printf("- %s: %s\n", name.c_str(), line.c_str());
      return differences.empty();
    });
  }

  bool run_small_ones(const Setting& setting) const {
    const std::vector<Trial> trials = small_trials(setting);
    const auto passed =
        std::ranges::count_if(trials, [&](const Trial& trial) { return run(trial); });
    std::printf("- %td of %zu trials at awkward sizes passed.\n", passed, trials.size());
    const bool has_logits = run("A small Whisper", gives_the_references_logits);
    const bool has_sound = run("A small voice", gives_the_references_sound);
    return passed == std::ssize(trials) && has_logits && has_sound;
  }

  bool run_speaker_network(const char* name, float (*error_on)(compute::Backend&)) const {
    return run(name, [=](compute::Backend& backend) {
      const float error = error_on(backend);
      std::printf("- %s is within %.1e of the reference's; %.0e is allowed.\n", name, error,
                  float16_error_in_speaker_networks);
      return error < float16_error_in_speaker_networks;
    });
  }

 private:
  static bool gives_the_references_logits(compute::Backend& backend) {
    const float error = fixtures::error_in_logits(backend);
    std::printf("- A small Whisper's logits are within %.1e of the reference's; %.0e is allowed.\n",
                error, fixtures::float16_error_in_logits);
    return error < fixtures::float16_error_in_logits;
  }

  static bool gives_the_references_sound(compute::Backend& backend) {
    const double decibels = fixtures::agreement_with_reference(backend);
    std::printf("- A small voice agrees with the reference's to %.0f dB; %.0f are needed.\n",
                decibels, fixtures::float16_decibels);
    return decibels > fixtures::float16_decibels;
  }

  int card_;
  gpu::Pooling pooling_;
};

}  // namespace

bool check_conformance(const Setting& setting) {
  const Checks checks(setting.card, gpu::Pooling::on);
  // Nearly all of a large trial's time is the reference's, on one core, so they run side by side.
  std::vector<std::future<bool>> large;
  for (const Trial& trial : real_trials(setting))
    large.push_back(std::async(std::launch::async, [&checks, trial] { return checks.run(trial); }));
  const bool small_ones_passed = checks.run_small_ones(setting);
  const bool segments = checks.run_speaker_network("Speaker segmentation", error_in_segmentation);
  const bool embeds = checks.run_speaker_network("A speaker's embedding", error_in_embeddings);
  const auto passed = std::ranges::count_if(large, [](auto& trial) { return trial.get(); });
  std::printf("- %td of %zu trials at %s sizes passed.\n", passed, large.size(),
              setting.small ? "larger" : "real");
  return small_ones_passed && segments && embeds && passed == std::ssize(large);
}

bool check_without_pool(const Setting& setting) {
  return Checks(setting.card, gpu::Pooling::off).run_small_ones(setting);
}

}  // namespace troupe::bench
