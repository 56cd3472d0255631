// The sampler, which turns a row of logits into a token. Part of float_kernels.cpp.

/// A row of logits, with or without a mask.
struct Scores {
  const float* logits;
  const float* mask;
  int columns;

  HWY_INLINE Vector at(int i) const {
    const Vector score = mask ? hn::Add(load(logits + i), load(mask + i)) : load(logits + i);
    return first_lanes(columns - i, score, all(minus_infinity));
  }

  float highest() const {
    Vector highest = all(minus_infinity);
    for (int i = 0; i < columns; i += lanes) highest = hn::Max(highest, at(i));
    return highest_of(highest);
  }

  HWY_INLINE Vector weights_at(int i, float highest, float temperature) const {
    return exponential(hn::Mul(hn::Sub(at(i), all(highest)), all(1 / temperature)));
  }

  float total_weight(float highest, float temperature) const {
    Vector sum = all(0);
    for (int i = 0; i < columns; i += lanes)
      sum = hn::Add(sum, weights_at(i, highest, temperature));
    return sum_of(sum);
  }

  int first_with(float score) const {
    for (int i = 0; i < columns; i += lanes) {
      const auto lane = hn::FindFirstTrue(floats, hn::Eq(at(i), all(score)));
      // If no score is a number, it is the padding that matches.
      if (lane >= 0) return std::min(i + static_cast<int>(lane), columns - 1);
    }
    return 0;
  }

  /// The token at which the running weight passes `uniform` of the total.
  int draw(float highest, float temperature, float uniform) const {
    double left = static_cast<double>(uniform) * total_weight(highest, temperature);
    for (int i = 0; i < columns; i += lanes) {
      float weights[lanes];
      save(weights_at(i, highest, temperature), weights);
      for (int token = i; token < std::min(columns, i + lanes); ++token) {
        if (mask[token] != 0) continue;
        left -= weights[token - i];
        if (left < 0) return token;
      }
    }
    return first_with(highest);  // Rounding left a little of the total over.
  }
};

/// NaN if any logit is not finite, and otherwise 0. The maximum and the exponential would hide it.
float fault_in(const float* logits, int columns) {
  Vector sum = all(0);
  for (int i = 0; i < columns; i += lanes) {
    sum = hn::MulAdd(first_lanes(columns - i, load(logits + i), all(0)), all(0), sum);
  }
  return sum_of(sum);
}

compute::Choice sample_row(const float* logits, const float* mask, int columns,
                           const compute::Sampler& sampler) {
  const Scores allowed{logits, mask, columns};
  const Scores every{logits, nullptr, columns};
  const float highest = allowed.highest();
  const float top = every.highest();
  const float log_allowed = highest + std::log(allowed.total_weight(highest, 1));
  const float log_every = top + std::log(every.total_weight(top, 1));
  // Below this the draw is the likeliest token anyway, and the inverse could overflow.
  const int token = sampler.temperature > 1e-6F
                        ? allowed.draw(highest, sampler.temperature, sampler.uniform)
                        : allowed.first_with(highest);
  return {token, logits[token] - log_allowed + fault_in(logits, columns),
          std::exp(log_allowed - log_every), std::exp(logits[sampler.watched_token] - log_every)};
}
