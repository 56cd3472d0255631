// Vector types and elementary functions. Part of float_kernels.cpp.

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, widest_vector>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
/// For heads whose size is no multiple of a vector.
using OneFloat = hn::CappedTag<float, 1>;

constexpr Floats floats;
constexpr Integers integers;
constexpr int lanes = static_cast<int>(hn::MaxLanes(floats));
constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE float sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(floats, vector)); }
HWY_INLINE float highest_of(Vector vector) { return hn::GetLane(hn::MaxOfLanes(floats, vector)); }

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const float* from) {
  return hn::LoadU(tag, from);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const hwy::float16_t* from) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<hwy::float16_t, Tag>(), from));
}

HWY_INLINE Vector load(const float* from) { return load(floats, from); }

template <class Tag>
HWY_INLINE void save(Tag tag, hn::Vec<Tag> vector, float* to) {
  hn::StoreU(vector, tag, to);
}

template <class Tag>
HWY_INLINE void save(Tag /*tag*/, hn::Vec<Tag> vector, hwy::float16_t* to) {
  const hn::Rebind<hwy::float16_t, Tag> halves;
  hn::StoreU(hn::DemoteTo(halves, vector), halves, to);
}

HWY_INLINE void save(Vector vector, float* to) { save(floats, vector, to); }

/// The first `count` lanes of `vector`, and then those of `rest`.
HWY_INLINE Vector first_lanes(int count, Vector vector, Vector rest) {
  if (HWY_LIKELY(count >= lanes)) return vector;
  return hn::IfThenElse(hn::FirstN(floats, count), vector, rest);
}

/// e^x for x <= 0, within 3e-7. It never goes below 2^-100, since denormal products are slow.
HWY_INLINE Vector exponential(Vector x) {
  const Vector power = hn::Max(hn::Mul(x, all(std::numbers::log2e_v<float>)), all(-100));
  // Adding 1.5 x 2^23 rounds to a whole number and leaves it in the low bits.
  const Vector shifted = hn::Add(power, all(12582912.0F));
  const Vector fraction = hn::Sub(power, hn::Sub(shifted, all(12582912.0F)));
  Vector sum = all(1.327647e-3F);
  // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient, and not quite ln 2.
  for (const float coefficient : {9.675541e-3F, 5.550713e-2F, 0.24022120F, 0.69314697F, 1.0F}) {
    sum = hn::MulAdd(sum, fraction, all(coefficient));
  }
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(integers, shifted));
  return hn::BitCast(floats, hn::Add(hn::BitCast(integers, sum), exponent));
}

/// The exact GELU, through formula 7.1.26 of Abramowitz and Stegun for erfc.
HWY_INLINE Vector gelu(Vector x) {
  const Vector size = hn::Abs(x);
  const Vector t = hn::Div(all(1), hn::MulAdd(size, all(0.3275911F * 0.70710678F), all(1)));
  Vector sum = all(1.061405429F / 2);
  for (const float coefficient : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F}) {
    sum = hn::MulAdd(sum, t, all(coefficient / 2));
  }
  const Vector tail = hn::Mul(hn::Mul(sum, t), exponential(hn::Mul(hn::Mul(x, x), all(-0.5F))));
  return hn::NegMulAdd(size, tail, hn::Max(x, all(0)));
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector small = exponential(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, all(0)), small, all(1)), hn::Add(all(1), small));
}

HWY_INLINE Vector hyperbolic_tangent(Vector x) {
  return hn::MulSub(all(2), sigmoid(hn::Add(x, x)), all(1));
}

/// sin²(πx), within 3e-7.
HWY_INLINE Vector squared_sine(Vector x) {
  const Vector rest = hn::Sub(x, hn::Round(x));
  const Vector square = hn::Mul(rest, rest);
  Vector sum = all(0.07765594F);
  // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient, and not quite π.
  for (const float coefficient : {-0.59829042F, 2.55007739F, -5.16771008F, 3.14159264F})
    sum = hn::MulAdd(sum, square, all(coefficient));
  return hn::Mul(square, hn::Mul(sum, sum));
}

/// Each keeps a zero as it is, so a row's padding stays zero.
HWY_INLINE Vector activated(Vector x, compute::Activation activation) {
  if (activation == compute::Activation::none) return x;
  if (activation == compute::Activation::gelu) return gelu(x);
  if (activation == compute::Activation::silu) return hn::Mul(x, sigmoid(x));
  if (activation == compute::Activation::gelu_tanh) {
    const Vector slope = hn::MulAdd(hn::Mul(x, x), all(1.59576912F * 0.044715F), all(1.59576912F));
    return hn::Mul(x, sigmoid(hn::Mul(x, slope)));
  }
  if (activation == compute::Activation::leaky_relu)
    return hn::Max(x, hn::Mul(x, all(compute::leaky_relu_slope)));
  if (activation == compute::Activation::elu)
    return hn::IfThenElse(hn::Lt(x, all(0)), hn::Sub(exponential(x), all(1)), x);
  // ReLU. Unlike a maximum, the comparison lets a NaN through, for the sampler to notice.
  return hn::IfThenZeroElse(hn::Lt(x, all(0)), x);
}

/// The `count` values at `from`, or a vector's worth. It is for a part of a row that may end within
/// a vector that passes the end of the row.
HWY_INLINE Vector load_part(const float* from, int count) {
  if (HWY_LIKELY(count >= lanes)) return load(from);
  float last[lanes] = {};
  std::copy_n(from, count, last);
  return load(last);
}
