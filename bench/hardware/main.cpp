// Prints, as JSON, the most that these cores do in a second: operations of each kind of product on
// numbers that are in the first-level cache, and bytes read from memory.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>

#include "base/json.hpp"
#include "config/machine.hpp"
#include "cpu/workspace.hpp"

namespace troupe::cpu {
namespace {

constexpr int rounds = 15;
constexpr int depth_bytes = 384;  // A panel of 24 kB.
constexpr int products_per_round = 20'000;
constexpr std::size_t memory_bytes = std::size_t{1} << 30;

/// The best of several rounds in which each thread does `amount` by calling `work(thread)`.
template <class Work>
double best_rate(ThreadPool& pool, int threads, double amount, const Work& work) {
  double best = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    pool.run(threads, work);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, threads * amount / taken.count());
  }
  return best;
}

template <class Row, class Weight, class Sum, class Hint>
double product_rate(ThreadPool& pool, int threads, int number_bytes,
                    void (*product)(const Row*, int, int, const Weight*, Sum*, Hint), Hint hint,
                    int count = rows_per_tile) {
  const double operations = 2.0 * count * panel_columns * depth_bytes / number_bytes;
  return best_rate(pool, threads, operations * products_per_round, [&](int) {
    constexpr int depth = depth_bytes / sizeof(Row);
    alignas(64) std::array<Row, most_rows_per_tile * depth> rows;
    alignas(64) std::array<Weight, panel_columns * depth> panel;
    alignas(64) std::array<Sum, most_rows_per_tile * panel_columns> tile;
    rows.fill(1);
    panel.fill(1);
    for (int i = 0; i < products_per_round; ++i)
      product(rows.data(), depth, count, panel.data(), tile.data(), hint);
  });
}

double memory_rate(ThreadPool& pool, int threads) {
  constexpr std::size_t streams = 4;  // One alone does not keep a core's requests in flight.
  constexpr std::size_t words_in_line = 8;
  constexpr std::size_t words_ahead = 1024;
  constexpr std::size_t all_words = memory_bytes / sizeof(std::uint64_t);
  const std::size_t words = all_words / threads / streams;
  const auto memory = make_arena()->allocate(memory_bytes + words_ahead * sizeof(std::uint64_t));
  auto* all = static_cast<std::uint64_t*>(memory.get());
  std::iota(all, all + all_words, 0);
  return best_rate(pool, threads, static_cast<double>(memory_bytes) / threads, [&](int thread) {
    std::uint64_t* own = all + thread * streams * words;
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < words; i += words_in_line) {
      for (std::size_t stream = 0; stream < streams; ++stream) {
        fetch(own + stream * words + i + words_ahead);
        sum += own[stream * words + i];
      }
    }
    *own = sum;
  });
}

void print_rates() {
  const int threads = config::usable_cores();
  ThreadPool pool(threads);
  const InstructionSet set = instruction_sets().front();
  const double floats = product_rate(pool, threads, 4, set.floats->multiply_panel, panel_columns);
  auto* const pairs = set.int8->multiply_pairs;
  std::cout << base::Json::object(
                   {{"int8", product_rate(pool, threads, 1, set.int8->multiply_panel, {},
                                          set.int8->tile_rows)},
                    {"attention",
                     pairs != nullptr ? product_rate(pool, threads, 2, pairs, {}) : floats},
                    {"float32", floats},
                    {"memory", memory_rate(pool, threads)}})
                   .text()
            << '\n';
}

}  // namespace
}  // namespace troupe::cpu

int main() try { troupe::cpu::print_rates(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
