#include <algorithm>
#include <cstdio>
#include <numeric>

#include "bench/gpu/measure.hpp"
#include "bench/gpu/parts.hpp"
#include "compute/packing.hpp"
#include "gpu/blas.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/pool.hpp"
#include "models/whisper/shape.hpp"

namespace troupe::bench {
namespace {

using compute::Tensor;
using gpu::Format;
using gpu::matrix_of;

struct Workload {
  whisper::Shape shape;
  std::vector<int> batches;
  int encoded_at_once = 0;
  int tokens = 0;           ///< In the text of a window.
  int largest_product = 0;  ///< The side of the product that stands for the card's limit.
  double seconds_for_each_kernel = 0;
};

Workload large_v3() {
  return {.shape = {128, 1280, 51866, {32, 20, 5120, 1500}, {32, 20, 5120, 448}},
          .batches = {1, 32, 128},
          .encoded_at_once = 8,
          .tokens = 100,
          .largest_product = 8192,
          .seconds_for_each_kernel = 0.1};
}

Workload toy() { return {{8, 64, 300, {1, 1, 128, 150}, {2, 1, 128, 64}}, {1, 3}, 2, 6, 64, 0}; }

double bytes_of(const Tensor& tensor) { return static_cast<double>(matrix_of(tensor).bytes()); }

/// Times an operation that is one kernel through the backend, and the parts of `linear` directly.
class KernelTimes {
 public:
  KernelTimes(const gpu::Card& card, const Workload& workload)
      : card_(card),
        workload_(workload),
        width_(workload.shape.width),
        backend_(gpu::make_backend(card.index)),
        pool_(card.index),
        stream_(card.index),
        blas_(stream_, pool_.allocate(gpu::Blas::workspace_bytes)) {}

  void print() {
    const int side = workload_.largest_product;
    operations_per_second_ =
        2.0 * side * side * side / time_product(side, side, side, Format::float16);
    std::printf(
        "The card's limits: %.0f GB/s, by its memory clock, and %.0f TFLOP/s, by a product of "
        "side %d.\nWhat fits in its cache can pass the first.\n\n"
        "| Kernel | Rows | Microseconds | GB/s | TFLOP/s | Of the limit "
        "|\n|---|---|---|---|---|---|\n",
        card_.memory_bytes_per_second / 1e9, operations_per_second_ / 1e12, side);
    const int frames = workload_.shape.encoder.positions;
    layer(workload_.encoded_at_once * frames);
    attention("encoder attention", workload_.encoded_at_once, frames, frames);
    copies(frames);
    voice_and_lockstep(workload_.encoded_at_once * frames);
    conformer(workload_.encoded_at_once, frames / 4);
    speaker_networks(workload_.encoded_at_once, frames / 3);
    for (const int batch : workload_.batches) {
      layer(batch);
      attention("attention to text", batch, 1, workload_.tokens);
      attention("attention to sound", batch, 1, frames);
      product("logits", batch, width_, workload_.shape.vocabulary, Format::float32);
      sampling(batch);
    }
  }

 private:
  Tensor noise(Format format, int rows, int columns) {
    std::vector<float> values(static_cast<std::size_t>(rows) * columns);
    fill_with_noise(values, 0.5F);
    const Tensor floats = backend_->upload(values, columns);
    backend_->synchronize();
    Tensor tensor = pool_.tensor(format, rows, columns);
    gpu::kernels::copy(stream_.use(), matrix_of(floats), matrix_of(tensor));
    stream_.wait();
    return tensor;
  }

  compute::Runs equal_runs(int sequences, int rows_each) {
    std::vector<compute::RowRun> list(sequences);
    for (int i = 0; i < sequences; ++i) list[i] = {i * rows_each, rows_each};
    return upload_runs(*backend_, list);
  }

  /// The mean over many calls in a row, so never less than the host takes to queue one.
  double seconds_for(const std::function<void()>& work) {
    const auto run = [&](int times) {
      return seconds_of([&] {
        for (int i = 0; i < times; ++i) work();
        stream_.wait();
        backend_->synchronize();
      });
    };
    run(1);
    const int times = 1 + static_cast<int>(workload_.seconds_for_each_kernel / run(1));
    return run(times) / times;
  }

  void print_row(const std::string& name, int rows, double bytes, double operations,
                 double seconds) const {
    const double least =
        std::max(bytes / card_.memory_bytes_per_second, operations / operations_per_second_);
    std::printf("| %s | %d | %.1f | %.0f | %.1f | %.0f%% |\n", name.c_str(), rows, seconds * 1e6,
                bytes / seconds / 1e9, operations / seconds / 1e12, 100 * least / seconds);
  }

  double time_product(int rows, int inputs, int outputs, Format format) {
    const Tensor input = noise(Format::float16, rows, inputs);
    const Tensor weights = noise(Format::float16, gpu::padded(outputs), inputs);
    const Tensor result = pool_.tensor(format, rows, outputs);
    return seconds_for(
        [&] { blas_.multiply(matrix_of(input), matrix_of(weights), matrix_of(result)); });
  }

  void product(const std::string& name, int rows, int inputs, int outputs, Format format) {
    const double bytes =
        2.0 * inputs * (rows + outputs) + 1.0 * static_cast<int>(format) * rows * outputs;
    print_row("product, " + name, rows, bytes, 2.0 * rows * inputs * outputs,
              time_product(rows, inputs, outputs, format));
  }

  void layer(int rows) {
    const int wide = workload_.shape.encoder.feed_forward;
    product("queries, keys and values", rows, width_, 3 * width_, Format::float16);
    product("attention's output", rows, width_, width_, Format::float32);
    product("expand", rows, width_, wide, Format::float16);
    product("contract", rows, wide, width_, Format::float32);

    const Tensor hidden = noise(Format::float32, rows, width_);
    const Tensor addition = noise(Format::float32, rows, width_);
    const Tensor normal = noise(Format::float16, rows, width_);
    const Tensor expanded = noise(Format::float16, rows, wide);
    const Tensor bias_tensor = noise(Format::float32, 1, wide);
    const gpu::Matrix& bias = matrix_of(bias_tensor);
    print_row("norm", rows, bytes_of(hidden) + bytes_of(normal), 0, seconds_for([&] {
                gpu::kernels::normalize(stream_.use(), matrix_of(hidden), {bias, bias},
                                        matrix_of(normal));
              }));
    print_row("bias and GELU", rows, 2 * bytes_of(expanded), 0, seconds_for([&] {
                gpu::kernels::finish_product(stream_.use(), matrix_of(expanded),
                                             {bias, compute::Activation::gelu},
                                             matrix_of(expanded));
              }));
    print_row("bias and residual", rows, 3 * bytes_of(hidden), 0, seconds_for([&] {
                gpu::kernels::finish_product(stream_.use(), matrix_of(addition),
                                             {.bias = bias, .addend = matrix_of(hidden)},
                                             matrix_of(hidden));
              }));
  }

  void attention(const std::string& name, int sequences, int rows_each, int keys) {
    std::vector<std::int32_t> pages(compute::pages_for(keys));
    compute::PackingBuilder all_keys;
    compute::PackingBuilder last_rows;
    for (int i = 0; i < sequences; ++i) {
      std::iota(pages.begin(), pages.end(), i * std::ssize(pages));
      all_keys.add(keys, keys, pages);
      last_rows.add(rows_each, keys, pages);
    }
    const int heads = workload_.shape.encoder.heads;
    const auto cache =
        backend_->make_kv_cache({1, width_, sequences * static_cast<int>(pages.size())});
    const std::vector<Tensor> entries(sequences, noise(Format::float16, keys, 2 * width_));
    backend_->store(backend_->concatenate(entries), nullptr,
                    {cache, all_keys.upload(*backend_), 0, heads});

    const int rows = sequences * rows_each;
    const Tensor projected = noise(Format::float16, rows, 3 * width_);
    const compute::Packing packing = last_rows.upload(*backend_);
    const compute::KvView view{cache, packing, 0, heads};
    const double cache_bytes = 4.0 * sequences * keys * width_;
    const double operations = 4.0 * rows * keys * width_;
    print_row(name, rows, cache_bytes + 4.0 * rows * width_, operations,
              seconds_for([&] { backend_->attend(projected, view, false); }));
    print_row(name + ", store", rows, 8.0 * rows * width_, 0,
              seconds_for([&] { backend_->store(projected, nullptr, view); }));
    if (rows_each == 1) return;
    print_row("one head's weights", rows, 4.0 * rows * keys, operations / 2 / heads,
              seconds_for([&] { backend_->attention_weights(projected, view, 0); }));
    const Tensor weights = backend_->attention_weights(projected, view, 0);
    Tensor sum = noise(Format::float32, rows, keys);
    print_row("add to alignment", rows, 3 * bytes_of(sum), 0,
              seconds_for([&] { backend_->add_alignment(weights, packing, sum); }));
  }

  void copies(int rows) {
    const Tensor table = noise(Format::float32, rows, width_);
    const std::vector parts(2, table);
    std::vector<std::int32_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    const compute::Indices indices = backend_->upload(order);
    const compute::Weights embeddings = backend_->load(
        {rows, width_, [](int /*row*/, std::span<float> values) { fill_with_noise(values, 1); }});
    Tensor sum = noise(Format::float32, rows, width_);
    print_row("copy", 2 * rows, 4 * bytes_of(table), 0,
              seconds_for([&] { backend_->concatenate(parts); }));
    print_row("gather", rows, 2 * bytes_of(table), 0,
              seconds_for([&] { backend_->gather(table, indices, 1); }));
    print_row("add embeddings", rows, 2.5 * bytes_of(sum), 0,
              seconds_for([&] { backend_->add_embeddings(embeddings, indices, sum); }));
  }

  void voice_and_lockstep(int rows) {
    const int heads = workload_.shape.encoder.heads;
    Tensor hidden = noise(Format::float16, rows, width_);
    print_row("gate", rows, 1.5 * bytes_of(hidden), 0,
              seconds_for([&] { backend_->gate(hidden, compute::Gate::silu_times_plain); }));
    const Tensor rotations = noise(Format::float32, rows, width_ / heads);
    print_row("rotate", rows, 2 * bytes_of(hidden) + bytes_of(rotations), 0,
              seconds_for([&] { backend_->rotate(hidden, rotations, heads); }));

    const int sentence = 3 * workload_.tokens;
    const std::array whole{compute::RowRun{0, rows}};
    const std::array first{compute::RowRun{0, sentence}};
    constexpr int channels = 128;
    constexpr int taps = 7;
    const Tensor sound = noise(Format::float32, rows, channels);
    const compute::Filter filter = backend_->load_filter(
        {channels, taps * channels,
         [](int /*row*/, std::span<float> values) { fill_with_noise(values, 0.1F); }},
        taps);
    const compute::Runs runs = upload_runs(*backend_, whole);
    print_row("convolution, of three kernels", rows, 2 * bytes_of(sound),
              2.0 * rows * taps * channels * channels,
              seconds_for([&] { backend_->convolve(sound, filter, runs, {}); }));

    const compute::Neighbourhood near{2, 4};
    const Tensor projected =
        noise(Format::float16, sentence, 3 * channels + near.heads * near.offsets());
    const compute::Runs text = upload_runs(*backend_, first);
    print_row("attention to neighbours", sentence, bytes_of(projected) * 4 / 3,
              4.0 * sentence * sentence * channels,
              seconds_for([&] { backend_->attend_nearby(projected, text, near); }));
  }

  void conformer(int sequences, int rows_each) {
    const int rows = sequences * rows_each;
    const compute::Runs runs = equal_runs(sequences, rows_each);
    const Tensor projected = noise(Format::float16, rows, 3 * width_);
    const compute::RelativePositions positions{noise(Format::float32, width_, 2 * rows_each - 1),
                                               noise(Format::float32, 1, width_),
                                               gpu::divide_up(width_, gpu::kernels::largest_head)};
    print_row("attention with relative positions", rows, bytes_of(projected) * 4 / 3,
              6.0 * rows * rows_each * width_,
              seconds_for([&] { backend_->attend_relative(projected, runs, positions); }));

    constexpr int taps = 9;
    const Tensor hidden = noise(Format::float16, rows, width_);
    const Tensor filter = noise(Format::float32, taps + 1, width_);
    print_row("depthwise convolution", rows, 2 * bytes_of(hidden), 0, seconds_for([&] {
                backend_->convolve_depthwise(hidden, filter, runs, {.time_taps = taps});
              }));
    const Tensor addend = noise(Format::float16, rows, width_);
    print_row("add", rows, 3 * bytes_of(hidden), 0,
              seconds_for([&] { backend_->add(hidden, addend, compute::Activation::relu); }));
    const Tensor gates = noise(Format::float16, sequences, 4 * width_);
    Tensor cells = noise(Format::float32, sequences, width_);
    print_row("LSTM step", sequences, bytes_of(gates) + 2.5 * bytes_of(cells), 0,
              seconds_for([&] { backend_->step_lstm(gates, cells); }));
  }

  void speaker_networks(int sequences, int rows_each) {
    constexpr int width = 128;
    const int rows = sequences * rows_each;
    const compute::Runs runs = equal_runs(sequences, rows_each);
    const Tensor hidden = noise(Format::float32, rows, width);
    const compute::Norm norm{noise(Format::float32, 1, width), noise(Format::float32, 1, width)};
    print_row("instance norm", rows, 2 * bytes_of(hidden), 0,
              seconds_for([&] { backend_->normalize_runs(hidden, norm, runs, {}); }));
    print_row("pool", rows, bytes_of(hidden), 0,
              seconds_for([&] { backend_->pool(hidden, runs, compute::Statistic::deviation); }));

    const compute::Weights recurrent =
        backend_->load({4 * width, width, [](int /*row*/, std::span<float> values) {
                          fill_with_noise(values, 0.1F);
                        }});
    const Tensor gates = noise(Format::float16, rows, 8 * width);
    print_row(
        "two-way LSTM", rows, 1.25 * bytes_of(gates), 16.0 * rows * width * width,
        seconds_for([&] { backend_->run_two_way_lstm(gates, {recurrent, recurrent}, runs); }));
  }

  void sampling(int rows) {
    const Tensor logits = noise(Format::float32, rows, workload_.shape.vocabulary);
    const Tensor masks = backend_->upload(std::vector<float>(logits.columns), logits.columns);
    for (const float temperature : {0.0F, 1.0F}) {
      const std::vector<compute::Sampler> samplers(rows,
                                                   {.temperature = temperature, .uniform = 0.5F});
      print_row(temperature > 0 ? "draw a token, and wait" : "take the likeliest token, and wait",
                rows, bytes_of(logits), 0,
                seconds_for([&] { backend_->sample(logits, masks, samplers); }));
    }
  }

  const gpu::Card& card_;
  const Workload& workload_;
  int width_;
  double operations_per_second_ = 0;
  std::unique_ptr<compute::Backend> backend_;
  gpu::Pool pool_;
  gpu::Stream stream_;
  gpu::Blas blas_;
};

}  // namespace

void time_kernels(const Setting& setting) {
  KernelTimes(setting.card, setting.small ? toy() : large_v3()).print();
}

}  // namespace troupe::bench
