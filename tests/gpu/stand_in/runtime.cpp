#include <cuda_runtime.h>

#include <cstring>
#include <utility>

#include "tests/gpu/stand_in/cards.hpp"
#include "tests/gpu/stand_in/threads.hpp"

using troupe::stand_in::call;
using troupe::stand_in::Card;
using troupe::stand_in::current_card;
using troupe::stand_in::machine;
using troupe::stand_in::require;

namespace {

bool exists(int device) { return device >= 0 && std::cmp_less(device, machine().cards.size()); }

void run_all_queued(Card& card) {
  ++card.counts.device_waits;
  for (cudaStream_t stream : card.streams) card.run_queued(stream);
}

/// Unlike a real card, a poisoned one takes its things back, so that leaks can still be found.
template <class Release>
cudaError_t release(Release body) {
  const std::scoped_lock lock(machine().mutex);
  Card& card = machine().cards.at(current_card());
  body(card);
  return card.poisoned ? cudaErrorIllegalAddress : cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

const char* cudaGetErrorString(cudaError_t error) {
  constexpr const char* texts[] = {"no error",  "invalid argument", "out of memory",  "old driver",
                                   "no device", "invalid device",   "illegal address"};
  return texts[error];
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(machine().cards.size());
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  const auto& setup = machine().cards[device].setup;
  *properties = {"Stand-in", setup.memory_bytes, setup.capability / 10, setup.capability % 10, 32,
                 64};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int device) {
  *value = 1'000'000;
  return exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaSetDevice(int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  current_card() = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  return call([](Card& card) {
    run_all_queued(card);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&](Card& card) {
    *total = card.setup.memory_bytes;
    *free = *total - card.used_bytes();
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call([&](Card& card) {
    if (card.used_bytes() + bytes > card.setup.memory_bytes) return cudaErrorMemoryAllocation;
    *memory = card.allocate(bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* memory) {
  return release([&](Card& card) {
    run_all_queued(card);
    card.release(memory);
  });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&](Card& card) {
    auto* block = new std::byte[bytes];
    machine().pinned[block] = bytes;
    *memory = block;
    ++card.counts.allocations;
    return cudaSuccess;
  });
}

cudaError_t cudaFreeHost(void* memory) {
  return release([&](Card& card) {
    run_all_queued(card);
    auto* block = static_cast<std::byte*>(memory);
    require(machine().pinned.erase(block) == 1, "memory was unpinned that was not pinned");
    delete[] block;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  require(flags == cudaStreamNonBlocking, "a stream would wait for the default stream");
  return call([&](Card& card) {
    *stream = new CUstream_st{current_card()};
    card.streams.insert(*stream);
    ++card.counts.streams;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return release([&](Card& card) {
    require(card.streams.erase(stream) == 1, "no stream of the current card was destroyed");
    card.run_queued(stream);
    delete stream;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Card& card) {
    require(card.streams.contains(stream), "no stream of the current card was waited for");
    ++card.counts.stream_waits;
    card.run_queued(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&](Card& card) {
    const bool down = kind == cudaMemcpyDeviceToHost;
    require(card.memory.hold(down ? from : to, bytes), "a copy goes beyond the card's memory");
    require(machine().pinned.hold(down ? to : from, bytes), "a copy's host memory is not pinned");
    if (down) {
      card.counts.downloaded_bytes += bytes;
    } else {
      ++card.counts.uploads;
    }
    card.enqueue(stream, [=] { std::memcpy(to, from, bytes); });
    return cudaSuccess;
  });
}

// NOLINTEND(readability-identifier-naming)

cudaError_t troupe::stand_in::launch(const cudaLaunchConfig_t& config,
                                     std::function<void()> thread) {
  return call([&](Card& card) {
    if (!is_valid(config)) return cudaErrorInvalidValue;
    ++card.counts.kernels;
    card.enqueue(config.stream, [&card, config, thread = std::move(thread)] {
      if (counts_down(card.kernels_until_poison)) {
        card.poisoned = true;
      } else {
        run_grid(config, thread);
      }
    });
    return cudaSuccess;
  });
}
