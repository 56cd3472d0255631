#include "gpu/stream.hpp"

#include <algorithm>
#include <utility>

#include "gpu/status.hpp"

namespace troupe::gpu {

Stream::Stream(int card) : card_(card) {
  select_card(card);
  void* staging = nullptr;
  check(cudaMallocHost(&staging, staging_bytes), "pinning memory");
  staging_ = {staging, [card](void* pinned) {
                if (succeeded(cudaSetDevice(card))) succeeded(cudaFreeHost(pinned));
              }};
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_ = {stream, [card](cudaStream_t own) {
               if (!succeeded(cudaSetDevice(card))) return;
               succeeded(cudaStreamSynchronize(own));
               succeeded(cudaStreamDestroy(own));
             }};
}

cudaStream_t Stream::use() {
  if (const auto place = std::exchange(place_of_gathered_, nullptr))
    upload(std::as_bytes(std::span(gathered_)), place.get());
  return selected();
}

cudaStream_t Stream::selected() const {
  select_card(card_);
  return stream_.get();
}

void Stream::wait() {
  check(cudaStreamSynchronize(selected()), "queued work");
  staged_ = 0;
}

std::shared_ptr<void> Stream::gather_for_upload(std::span<const std::int32_t> indices, Pool& pool) {
  const std::size_t room = pool.is_on() ? gathered_bytes : 0;
  if (place_of_gathered_ && std::span(gathered_).size_bytes() + indices.size_bytes() > room) use();
  if (!place_of_gathered_) {
    place_of_gathered_ = pool.allocate(std::max(room, indices.size_bytes()));
    gathered_.clear();
  }
  auto* place = static_cast<std::int32_t*>(place_of_gathered_.get()) + gathered_.size();
  gathered_.insert(gathered_.end(), indices.begin(), indices.end());
  return {place_of_gathered_, place};
}

std::span<std::byte> Stream::stage(std::size_t wanted) {
  const std::size_t size = std::min(wanted, staging_bytes);
  if (staged_ + size > staging_bytes) wait();
  const std::span room(static_cast<std::byte*>(staging_.get()) + staged_, size);
  constexpr std::size_t alignment = 256;
  staged_ += (size + alignment - 1) / alignment * alignment;
  return room;
}

void Stream::upload(std::span<const std::byte> from, void* to) {
  for (std::size_t done = 0; done < from.size();) {
    const auto room = stage(from.size() - done);
    std::ranges::copy(from.subspan(done, room.size()), room.begin());
    check(cudaMemcpyAsync(static_cast<std::byte*>(to) + done, room.data(), room.size(),
                          cudaMemcpyHostToDevice, selected()),
          "an upload");
    done += room.size();
  }
}

void Stream::download(const void* from, std::span<std::byte> to) {
  for (std::size_t done = 0; done < to.size();) {
    const auto room = stage(to.size() - done);
    check(cudaMemcpyAsync(room.data(), static_cast<const std::byte*>(from) + done, room.size(),
                          cudaMemcpyDeviceToHost, selected()),
          "a download");
    wait();
    std::ranges::copy(room, to.subspan(done).begin());
    done += room.size();
  }
}

}  // namespace troupe::gpu
