// The operations that are compiled whole for each instruction set, so that they can call vector
// code directly. Part of float_kernels.cpp.

void finish_row(float* row, int columns, bool with_gelu, const float* addend) {
  for (int i = 0; i < columns; i += lanes) {
    const Vector value = with_gelu ? gelu(load(row + i)) : load(row + i);
    save(addend != nullptr ? hn::Add(value, load(addend + i)) : value, row + i);
  }
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector small = exponential(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, all(0)), small, all(1)), hn::Add(all(1), small));
}

/// `columns` are the result's.
void gate_row(const float* row, int columns, compute::Gate kind, float* result) {
  for (int i = 0; i < columns; i += lanes) {
    // The second half may end within a vector that passes the end of the row.
    float last[lanes] = {};
    const float* second = row + columns + i;
    if (columns - i < lanes) second = std::copy_n(second, columns - i, last) - (columns - i);
    const Vector first = load(row + i);
    const Vector value = kind == compute::Gate::silu_times_plain
                             ? hn::Mul(hn::Mul(first, sigmoid(first)), load(second))
                             : hn::Mul(hn::MulSub(all(2), sigmoid(hn::Add(first, first)), all(1)),
                                       sigmoid(load(second)));
    save(first_lanes(columns - i, value, all(0)), result + i);
  }
}

class VectorBackend final : public CommonBackend {
 public:
  using CommonBackend::CommonBackend;

  Tensor normalize(const Tensor& input, const compute::Norm& norm,
                   const compute::AfterNorm& after) override {
    Tensor result = workspace().tensor(input.rows, input.columns);
    workspace().for_each_row(input.rows, input.columns, [&](int row) {
      workspace().kernels.floats->normalize(row_of(input, row), input.columns, norm,
                                            row_of(result, row));
      finish_row(row_of(result, row), input.columns, after.gelu,
                 after.addend ? row_of(*after.addend, row) : nullptr);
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
