#include "audio/resampler.hpp"

#include <soxr.h>

#include <array>
#include <mutex>
#include <string>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

void check(soxr_error_t error) {
  if (error != nullptr) throw Error(ErrorCode::internal, std::string("cannot resample: ") + error);
}

soxr_t make_filter(int input_rate, int output_rate) {
  for (const int rate : {input_rate, output_rate}) {
    if (rate < Resampler::min_rate || rate > Resampler::max_rate) {
      throw Error(ErrorCode::invalid_input, "the sample rate of " + std::to_string(rate) +
                                                " Hz is not between " +
                                                std::to_string(Resampler::min_rate) + " and " +
                                                std::to_string(Resampler::max_rate));
    }
  }
  if (input_rate == output_rate) return nullptr;

  // Making a filter writes to soxr's global tables.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto quality = soxr_quality_spec(SOXR_HQ, 0);
  const auto one_thread = soxr_runtime_spec(1);
  soxr_error_t error = nullptr;
  soxr_t filter = soxr_create(input_rate, output_rate, 1, &error, nullptr, &quality, &one_thread);
  check(error);
  return filter;
}

}  // namespace

Resampler::Resampler(int input_rate, int output_rate)
    : input_rate_(input_rate), filter_(make_filter(input_rate, output_rate), soxr_delete) {}

void Resampler::push(std::span<const float> input, std::vector<float>& output) {
  if (!filter_) {
    output.insert(output.end(), input.begin(), input.end());
  } else if (!input.empty()) {
    convert(input.data(), input.size(), output);
  }
}

void Resampler::finish(std::vector<float>& output) {
  if (filter_) convert(nullptr, 0, output);  // A null input is soxr's sign for the end.
}

void Resampler::convert(const float* input, std::size_t count, std::vector<float>& output) {
  std::array<float, 4096> block;
  std::size_t made = 0;
  do {
    std::size_t used = 0;
    check(soxr_process(filter_.get(), input, count, &used, block.data(), block.size(), &made));
    output.insert(output.end(), block.begin(), block.begin() + made);
    input += used;
    count -= used;
  } while (count > 0 || made == block.size());
}

}  // namespace troupe::audio
