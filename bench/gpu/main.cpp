// One part of scripts/gpu-check. Each is a process of its own, since a fault on the card leaves the
// process no use of it.

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/gpu/parts.hpp"

namespace troupe::bench {
namespace {

constexpr const char* usage =
    "usage: gpu_check [--small] card | conformance | without-pool | kernels\n"
    "       gpu_check [--small] speech BUNDLE\n"
    "       gpu_check [--small] speed BUNDLE MODEL\n"
    "Runs one part of scripts/gpu-check, on the first card that CUDA_VISIBLE_DEVICES leaves.\n";

gpu::Card first_card() {
  const gpu::Survey survey = gpu::find_cards();
  if (survey.cards.empty()) throw std::runtime_error("there is no GPU: " + survey.why_none);
  const gpu::Card& card = survey.cards.front();
  if (!card.problem.empty()) throw std::runtime_error(card.model + " is unusable: " + card.problem);
  return card;
}

int run(std::vector<std::string> words) {
  const bool small = std::erase(words, "--small") > 0;
  const auto asks_for = [&](const char* part, std::size_t arguments) {
    return words.size() == 1 + arguments && words.front() == part;
  };
  const auto setting = [&] {
    return Setting{first_card(), small, words.size() > 1 ? words[1] : ""};
  };
  if (asks_for("conformance", 0)) return check_conformance(setting()) ? 0 : 1;
  if (asks_for("without-pool", 0)) return check_without_pool(setting()) ? 0 : 1;
  if (asks_for("speech", 1)) return check_speech(setting()) ? 0 : 1;
  if (asks_for("kernels", 0)) {
    time_kernels(setting());
  } else if (asks_for("speed", 2)) {
    time_model(setting(), words[2]);
  } else if (asks_for("card", 0)) {
    const gpu::Card card = first_card();
    std::printf("%s, %zu MiB, %d multiprocessors\n", card.model.c_str(), card.memory_bytes >> 20,
                card.multiprocessors);
  } else {
    std::fputs(usage, stderr);
    return asks_for("--help", 0) ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace troupe::bench

int main(int count, char** arguments) {
  try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return troupe::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu_check: %s\n", error.what());
    return 1;
  }
}
