#include "cpu/cpu_backend.hpp"

#include "compute/packing.hpp"
#include "cpu/common_backend.hpp"

namespace troupe::cpu {

Tensor CommonBackend::upload(std::span<const float> values, int columns) {
  Tensor tensor = workspace_.tensor(static_cast<int>(values.size() / columns), columns);
  for (int row = 0; row < tensor.rows; ++row) {
    std::copy_n(&values[static_cast<std::size_t>(row) * columns], columns, row_of(tensor, row));
  }
  return tensor;
}

Indices CommonBackend::upload(std::span<const std::int32_t> values) {
  return compute::host_copy(values);
}

std::vector<float> CommonBackend::download(const Tensor& tensor) {
  std::vector<float> values;
  values.reserve(static_cast<std::size_t>(tensor.rows) * tensor.columns);
  for (int row = 0; row < tensor.rows; ++row) {
    values.insert(values.end(), row_of(tensor, row), row_of(tensor, row) + tensor.columns);
  }
  return values;
}

Tensor CommonBackend::slice(const Tensor& tensor, int first_row, int rows) {
  return {{tensor.memory, row_of(tensor, first_row)}, rows, tensor.columns};
}

Tensor CommonBackend::concatenate(std::span<const Tensor> parts) {
  if (parts.size() == 1) return parts.front();
  int rows = 0;
  for (const Tensor& part : parts) rows += part.rows;
  Tensor result = workspace_.tensor(rows, parts.front().columns);
  float* next = row_of(result, 0);
  for (const Tensor& part : parts) {
    next = std::copy(row_of(part, 0), row_of(part, part.rows), next);
  }
  return result;
}

Tensor CommonBackend::reshape(const Tensor& tensor, int columns) {
  return {tensor.memory, tensor.rows * tensor.columns / columns, columns};
}

Tensor CommonBackend::gather(const Tensor& table, const Indices& rows, int taps) {
  Tensor result = workspace_.tensor(rows.size / taps, table.columns * taps);
  workspace_.for_each_row(result.rows, result.columns, [&](int row) {
    float* next = row_of(result, row);
    for (const int source : compute::host_indices(rows).subspan(row * taps, taps)) {
      next = source < 0 ? std::fill_n(next, table.columns, 0.0F)
                        : std::copy_n(row_of(table, source), table.columns, next);
    }
  });
  return result;
}

void CommonBackend::copy_columns(const Tensor& part, Tensor& whole, int first_column) {
  workspace_.for_each_row(part.rows, part.columns, [&](int row) {
    std::copy_n(row_of(part, row), part.columns, row_of(whole, row) + first_column);
  });
}

void CommonBackend::rotate(Tensor& rows, const Tensor& rotations, int heads) {
  const int half = rotations.columns / 2;
  workspace_.for_each_row(rows.rows, rows.columns, [&](int row) {
    const float* cosines = row_of(rotations, row);
    for (int head = 0; head < heads; ++head) {
      float* values = row_of(rows, row) + head * rotations.columns;
      for (int i = 0; i < half; ++i) {
        const float first = values[i];
        values[i] = first * cosines[i] - values[half + i] * cosines[half + i];
        values[half + i] = first * cosines[half + i] + values[half + i] * cosines[i];
      }
    }
  });
}

std::unique_ptr<compute::Backend> make_backend(const InstructionSet& kernels, bool int8,
                                               int threads) {
  return kernels.floats->make_backend(kernels, int8, threads);
}

}  // namespace troupe::cpu
