// The operations that are compiled whole for each instruction set, so that they can call vector
// code directly. Part of float_kernels.cpp.

void finish_row(float* row, int columns, compute::Activation activation, const float* addend) {
  for (int i = 0; i < columns; i += lanes) {
    const Vector value = activated(load(row + i), activation);
    save(addend != nullptr ? hn::Add(value, load(addend + i)) : value, row + i);
  }
}

void add_rows(const float* left, const float* right, int columns, compute::Activation activation,
              float* result) {
  for (int i = 0; i < columns; i += lanes)
    save(activated(hn::Add(load(left + i), load(right + i)), activation), result + i);
}

void activate_row(const float* row, int columns, compute::Activation activation, float* result) {
  for (int i = 0; i < columns; i += lanes) save(activated(load(row + i), activation), result + i);
}

void multiply_add_rows(const float* left, const float* right, const float* addend, int columns,
                       float* result) {
  for (int i = 0; i < columns; i += lanes)
    save(hn::MulAdd(load(left + i), load(right + i), load(addend + i)), result + i);
}

HWY_INLINE Vector gated(Vector first, Vector second, compute::Gate kind) {
  if (kind == compute::Gate::silu_times_plain)
    return hn::Mul(hn::Mul(first, sigmoid(first)), second);
  if (kind == compute::Gate::tanh_times_sigmoid) first = hyperbolic_tangent(first);
  return hn::Mul(first, sigmoid(second));
}

/// `columns` are the result's.
void gate_row(const float* row, int columns, compute::Gate kind, float* result) {
  for (int i = 0; i < columns; i += lanes) {
    const Vector value = gated(load(row + i), load_part(row + columns + i, columns - i), kind);
    save(first_lanes(columns - i, value, all(0)), result + i);
  }
}

void step_lstm_row(const float* gates, int columns, float* cells, float* hidden) {
  for (int i = 0; i < columns; i += lanes) {
    const Vector input = sigmoid(load_part(gates + i, columns - i));
    const Vector forget = sigmoid(load_part(gates + columns + i, columns - i));
    const Vector candidate = hyperbolic_tangent(load_part(gates + 2 * columns + i, columns - i));
    const Vector output = sigmoid(load_part(gates + 3 * columns + i, columns - i));
    const Vector cell = hn::MulAdd(forget, load(cells + i), hn::Mul(input, candidate));
    save(first_lanes(columns - i, cell, all(0)), cells + i);
    save(first_lanes(columns - i, hn::Mul(output, hyperbolic_tangent(cell)), all(0)), hidden + i);
  }
}

class VectorBackend final : public CommonBackend {
 public:
  using CommonBackend::CommonBackend;

  Tensor convolve_depthwise(const Tensor& input, const Tensor& filter, const compute::Runs& runs,
                            const compute::Sliding& how) override {
    Tensor result =
        workspace().tensor(compute::after_stride(input.rows, how.stride),
                           compute::after_stride(how.width, how.stride) * filter.columns);
    for (const compute::RowRun& run : compute::host_runs(runs)) {
      const int rows = compute::after_stride(run.rows, how.stride);
      workspace().for_each_row(rows, result.columns, [&](int row) {
        convolve_depthwise_row(input, filter, run, how, row * how.stride,
                               row_of(result, run.first_row / how.stride + row));
      });
    }
    return result;
  }

  Tensor add(const Tensor& left, const Tensor& right, compute::Activation activation) override {
    Tensor result = workspace().tensor(left.rows, left.columns);
    workspace().for_each_row(left.rows, left.columns, [&](int row) {
      add_rows(row_of(left, row), row_of(right, row), left.columns, activation,
               row_of(result, row));
    });
    return result;
  }

  Tensor activate(const Tensor& input, compute::Activation activation) override {
    Tensor result = workspace().tensor(input.rows, input.columns);
    workspace().for_each_row(input.rows, input.columns, [&](int row) {
      activate_row(row_of(input, row), input.columns, activation, row_of(result, row));
    });
    return result;
  }

  Tensor multiply_add(const Tensor& left, const Tensor& right, const Tensor& addend) override {
    Tensor result = workspace().tensor(left.rows, left.columns);
    workspace().for_each_row(left.rows, left.columns, [&](int row) {
      multiply_add_rows(row_of(left, row), row_of(right, row), row_of(addend, row), left.columns,
                        row_of(result, row));
    });
    return result;
  }

  Tensor step_lstm(const Tensor& gates, Tensor& cells) override {
    Tensor hidden = workspace().tensor(cells.rows, cells.columns);
    workspace().for_each_row(cells.rows, gates.columns, [&](int row) {
      step_lstm_row(row_of(gates, row), cells.columns, row_of(cells, row), row_of(hidden, row));
    });
    return hidden;
  }

  Tensor normalize(const Tensor& input, const compute::Norm& norm,
                   const compute::AfterNorm& after) override {
    Tensor result = workspace().tensor(input.rows, input.columns);
    workspace().for_each_row(input.rows, input.columns, [&](int row) {
      workspace().kernels.floats->normalize(row_of(input, row), input.columns, norm,
                                            row_of(result, row));
      finish_row(row_of(result, row), input.columns, after.activation,
                 after.addend ? row_of(*after.addend, row) : nullptr);
    });
    return result;
  }

  Tensor normalize_runs(const Tensor& input, const compute::Norm& norm, const compute::Runs& runs,
                        const compute::RunActivation& after) override {
    Tensor result = workspace().tensor(input.rows, input.columns);
    for (const compute::RowRun& run : compute::host_runs(runs)) {
      const Tensor moments =
          workspace().tensor(divide_up(run.rows, rows_per_block), 2 * stride_of(input.columns));
      workspace().pool.run(moments.rows, [&](int block) {
        const int first = block * rows_per_block;
        measure_block(input, {run.first_row + first, std::min(rows_per_block, run.rows - first)},
                      row_of(moments, block));
      });
      const ColumnMaps maps(moments, run.rows, norm, after);
      workspace().for_each_row(run.rows, input.columns, [&](int row) {
        maps.apply(row_of(input, run.first_row + row), row_of(result, run.first_row + row));
      });
    }
    return result;
  }

  Tensor pool(const Tensor& input, const compute::Runs& runs,
              compute::Statistic statistic) override {
    const auto list = compute::host_runs(runs);
    Tensor result = workspace().tensor(static_cast<int>(list.size()), input.columns);
    workspace().for_each_row(result.rows, runs.most_rows * input.columns, [&](int row) {
      pool_run(input, list[row], statistic, row_of(result, row));
    });
    return result;
  }

  Tensor gate(const Tensor& input, compute::Gate kind) override {
    Tensor result = workspace().tensor(input.rows, input.columns / 2);
    workspace().for_each_row(input.rows, input.columns, [&](int row) {
      gate_row(row_of(input, row), result.columns, kind, row_of(result, row));
    });
    return result;
  }

  Tensor attend_nearby(const Tensor& rows, const compute::Runs& runs,
                       const compute::Neighbourhood& near) override {
    const auto list = compute::host_runs(runs);
    Tensor result = workspace().tensor(rows.rows, rows.columns - 2 * near.width_of(rows));
    workspace().pool.run(static_cast<int>(list.size()) * near.heads, [&](int task) {
      attend_nearby_head(rows, list[task / near.heads], near, task % near.heads, result);
    });
    return result;
  }

  Tensor attend_relative(const Tensor& rows, const compute::Runs& runs,
                         const compute::RelativePositions& positions) override {
    const auto list = compute::host_runs(runs);
    Tensor result = workspace().tensor(rows.rows, rows.columns / 3);
    workspace().pool.run(static_cast<int>(list.size()) * positions.heads, [&](int task) {
      attend_relative_head(rows, list[task / positions.heads], positions, task % positions.heads,
                           result);
    });
    return result;
  }

  std::vector<compute::Choice> sample(const Tensor& logits, const Tensor& masks,
                                      std::span<const compute::Sampler> samplers) override {
    std::vector<compute::Choice> choices(logits.rows);
    workspace().pool.run(logits.rows, [&](int row) {
      choices[row] = sample_row(row_of(logits, row), row_of(masks, samplers[row].mask),
                                logits.columns, samplers[row]);
    });
    return choices;
  }
};

std::unique_ptr<compute::Backend> make_vector_backend(const InstructionSet& set, bool int8,
                                                      int threads) {
  return std::make_unique<VectorBackend>(set, int8, threads);
}
