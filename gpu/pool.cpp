#include "gpu/pool.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "gpu/status.hpp"

namespace troupe::gpu {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t least_region = std::size_t{16} << 20;

/// What a tensor's handle points to.
struct Storage {
  std::shared_ptr<void> block;
  Matrix matrix;
};

const Storage& storage_of(const compute::Tensor& tensor) {
  return *static_cast<const Storage*>(tensor.memory.get());
}

compute::Tensor tensor_of(Storage storage) {
  const Matrix matrix = storage.matrix;
  return {std::make_shared<Storage>(std::move(storage)), matrix.rows, matrix.columns};
}

struct Earmarks {
  std::mutex mutex;
  std::map<int, std::size_t> bytes_by_card;
};

/// Never destroyed, since a pool may be released while the process exits.
Earmarks& earmarks() {
  static auto& all = *new Earmarks;
  return all;
}

}  // namespace

/// Takes memory from the driver, and keeps one pool's part of the card's earmarks.
class Pool::Regions {
 public:
  explicit Regions(int card) : card_(card) {}
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;
  ~Regions() { lower_earmark(earmarked_); }

  void earmark(std::size_t bytes) {
    const std::scoped_lock lock(earmarks().mutex);
    earmarks().bytes_by_card[card_] += bytes;
    earmarked_ += bytes;
  }

  std::shared_ptr<void> take(std::size_t bytes) {
    select_card(card_);
    void* region = nullptr;
    check(cudaMalloc(&region, std::max<std::size_t>(bytes, 1)), "an allocation");
    lower_earmark(bytes);
    return {region, [card = card_](void* own) {
              if (succeeded(cudaSetDevice(card))) succeeded(cudaFree(own));
            }};
  }

 private:
  void lower_earmark(std::size_t bytes) {
    bytes = std::min(bytes, earmarked_);
    if (bytes == 0) return;
    const std::scoped_lock lock(earmarks().mutex);
    earmarks().bytes_by_card[card_] -= bytes;
    earmarked_ -= bytes;
  }

  int card_;
  std::size_t earmarked_ = 0;
};

std::size_t earmarked_bytes(int card) {
  const std::scoped_lock lock(earmarks().mutex);
  return earmarks().bytes_by_card[card];
}

Pool::Pool(int card, Pooling pooling)
    : pooling_(pooling), regions_(std::make_shared<Regions>(card)) {
  const auto take = [regions = regions_](std::size_t bytes) { return regions->take(bytes); };
  tensors_ =
      std::make_shared<compute::Arena>(compute::Arena::Source{alignment, least_region, take});
  pages_ = std::make_shared<compute::Arena>(compute::Arena::Source{alignment, 0, take});
}

std::shared_ptr<void> Pool::allocate(std::size_t bytes) {
  return is_on() ? tensors_->allocate(bytes) : regions_->take(bytes);
}

std::shared_ptr<void> Pool::allocate_pages(std::size_t bytes) {
  return is_on() ? pages_->allocate(bytes) : regions_->take(bytes);
}

void Pool::earmark(std::size_t bytes) { regions_->earmark(bytes); }

compute::Tensor Pool::tensor(Format format, int rows, int columns) {
  Matrix matrix{nullptr, format, rows, columns, padded(columns)};
  auto block = allocate(matrix.bytes());
  matrix.data = block.get();
  return tensor_of({std::move(block), matrix});
}

const Matrix& matrix_of(const compute::Tensor& tensor) { return storage_of(tensor).matrix; }

bool are_neighbours(const compute::Tensor& first, const compute::Tensor& second) {
  return storage_of(first).block == storage_of(second).block &&
         matrix_of(first).slice(first.rows, 0).data == matrix_of(second).data;
}

compute::Tensor slice_of(const compute::Tensor& tensor, int first_row, int rows) {
  return tensor_of({storage_of(tensor).block, matrix_of(tensor).slice(first_row, rows)});
}

compute::Tensor reshaped(const compute::Tensor& tensor, int columns) {
  const Matrix& old = matrix_of(tensor);
  const int rows = static_cast<int>(std::int64_t{old.rows} * old.columns / columns);
  return tensor_of({storage_of(tensor).block, {old.data, old.format, rows, columns, columns}});
}

}  // namespace troupe::gpu
