#include "tests/gpu/stand_in/threads.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <span>

#include "gpu/kernels/launch.cuh"
#include "tests/gpu/stand_in/cards.hpp"

namespace {

constexpr std::size_t most_shared_bytes = 48 << 10;
constexpr std::size_t guard_bytes = 1024;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
dim3 gridDim;
dim3 blockIdx;
dim3 threadIdx;
// NOLINTEND(readability-identifier-naming)
alignas(16) unsigned char troupe::gpu::kernels::block_memory[most_shared_bytes + guard_bytes];

namespace troupe::stand_in {
namespace {

using boost::context::fiber;

constexpr unsigned most_threads = 1024;
constexpr std::size_t stack_bytes = 128 << 10;
constexpr std::byte spoiled{0xFF};

enum class Stop { for_warp, for_block, finished };

struct Thread {
  fiber suspended;
  fiber scheduler;
  Stop stop = Stop::finished;
  unsigned meetings = 0;
};

struct Block {
  const std::function<void()>* kernel = nullptr;
  std::span<std::byte> shared;
  std::array<Thread, most_threads> threads;
  // A lane is at most one meeting ahead of the others.
  std::array<std::array<Offer, warp_lanes>, 2> offers{};
  unsigned count = 0;
};

/// Never destroyed: its fibers wait for ever for the next kernel.
Block& block = *new Block;

void stop(Stop reason) {
  Thread& own = block.threads[threadIdx.x];
  own.stop = reason;
  own.scheduler = std::move(own.scheduler).resume();
}

void resume(unsigned index) {
  Thread& thread = block.threads[index];
  if (!thread.suspended) {
    thread.suspended = {std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes),
                        [&thread](fiber&& scheduler) -> fiber {
                          thread.scheduler = std::move(scheduler);
                          for (;;) {
                            thread.meetings = 0;
                            (*block.kernel)();
                            stop(Stop::finished);
                          }
                        }};
  }
  threadIdx.x = index;
  thread.suspended = std::move(thread.suspended).resume();
}

Stop run_warp(unsigned warp) {
  const unsigned first = warp * warp_lanes;
  for (;;) {
    for (unsigned index = first; index < first + warp_lanes; ++index) {
      resume(index);
      require(block.threads[index].stop == block.threads[first].stop,
              "only some lanes of a warp came to a barrier or a shuffle");
    }
    if (block.threads[first].stop != Stop::for_warp) return block.threads[first].stop;
  }
}

void run_block(unsigned warps) {
  const std::span all(block.shared.data(), block.shared.size() + guard_bytes);
  std::memset(all.data(), static_cast<int>(spoiled), all.size());
  const bool backwards = std::popcount(block.count++) % 2 != 0;
  for (unsigned waiting = warps; waiting != 0;) {
    waiting = 0;
    for (unsigned i = 0; i < warps; ++i) {
      if (run_warp(backwards ? warps - 1 - i : i) == Stop::for_block) ++waiting;
    }
    require(waiting == 0 || waiting == warps, "only some warps of a block came to a barrier");
  }
  require(std::ranges::count(all.last(guard_bytes), spoiled) == guard_bytes,
          "a kernel wrote past its shared memory");
}

}  // namespace

bool is_valid(const cudaLaunchConfig_t& config) {
  const auto [x, y, z] = config.gridDim;
  const dim3 threads = config.blockDim;
  require(threads.x % warp_lanes == 0 && threads.y == 1 && threads.z == 1,
          "the stand-in runs only blocks of whole warps, along x");
  return std::min({x, y, z, threads.x}) > 0 && x < 1U << 31 && std::max(y, z) < 1U << 16 &&
         threads.x <= most_threads && config.dynamicSmemBytes <= most_shared_bytes;
}

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  block.kernel = &thread;
  block.shared = {reinterpret_cast<std::byte*>(gpu::kernels::block_memory),
                  config.dynamicSmemBytes};
  gridDim = config.gridDim;
  threadIdx = {0, 0, 0};
  for (blockIdx.z = 0; blockIdx.z < gridDim.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
        run_block(config.blockDim.x / warp_lanes);
      }
    }
  }
}

bool is_shared(const void* start, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(start);
  return first >= block.shared.data() && first + bytes <= block.shared.data() + block.shared.size();
}

const std::array<Offer, warp_lanes>& meet_warp(Offer own) {
  auto& offers = block.offers[block.threads[threadIdx.x].meetings++ % 2];
  offers[threadIdx.x % warp_lanes] = own;
  stop(Stop::for_warp);
  return offers;
}

}  // namespace troupe::stand_in

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
void __syncthreads() { troupe::stand_in::stop(troupe::stand_in::Stop::for_block); }

float __shfl_xor_sync(unsigned lanes, float value, int distance) {
  using namespace troupe::stand_in;
  require(lanes == ~0U, "the stand-in shuffles only whole warps");
  const auto& offers = meet_warp({.values = {value}});
  return offers.at((threadIdx.x % warp_lanes) ^ distance).values[0];
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
