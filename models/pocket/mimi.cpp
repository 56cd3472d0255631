#include "models/pocket/mimi.hpp"

#include <array>

#include "models/pocket/exact_weights.hpp"

namespace troupe::pocket {
namespace {

// The numbers in a history: that of the change of frame rate, and then SEANet's.
constexpr std::size_t resampling_number = 0;
constexpr std::size_t first_seanet_number = 1;

int ring_pages_of(const Shape& shape, const CodecShape& half, int frames) {
  return Transformer::ring_pages(half.transformer, frames * shape.rows_per_frame(half));
}

/// The projection of latents and the depthwise transposed convolution after it, as one convolution.
CausalConvolution load_latent_upsampling(const layers::Loader& loader, const Shape& shape) {
  const int width = shape.decoder.transformer.width;
  const int stride = shape.rows_per_frame(shape.decoder);
  const int taps = 2 * stride;
  const auto projection =
      loader.find("mimi.quantizer.output_proj.weight", {width, shape.latent, 1}).values();
  const auto filters = loader.find("mimi.upsample.convtr.convtr.weight", {width, 1, taps}).values();
  const auto weight_at = [&](int output, int input) {
    const std::size_t channel = output % width;
    const int tap = output / width + (input < shape.latent ? stride : 0);
    return filters[channel * taps + tap] *
           projection[channel * shape.latent + input % shape.latent];
  };
  return {.weights = exact_matrix(loader, stride * width, 2 * shape.latent, weight_at),
          .taps = 2,
          .upsampling = stride};
}

}  // namespace

MimiDecoder::MimiDecoder(const layers::Loader& loader, const Shape& shape, int streams)
    : backend_(loader.backend),
      samples_per_frame_(shape.samples_per_frame),
      ring_pages_(ring_pages_of(shape, shape.decoder, most_frames)),
      deviations_(loader.find("flow_lm.emb_std", {shape.latent}).values()),
      means_(loader.find("flow_lm.emb_mean", {shape.latent}).values()),
      upsampling_(load_latent_upsampling(loader, shape)),
      transformer_(loader.exact(), "mimi.decoder_transformer.transformer",
                   shape.decoder.transformer, streams * ring_pages_),
      seanet_(Seanet::decoder(loader, shape.decoder.seanet)) {}

std::size_t MimiDecoder::stream_bytes(const compute::Backend& backend, const Shape& shape) {
  return ring_pages_of(shape, shape.decoder, most_frames) *
         Transformer::page_bytes(backend, shape.decoder.transformer);
}

std::vector<std::vector<float>> MimiDecoder::decode(std::span<const Piece> pieces) const {
  const std::size_t width = means_.size();
  Streams streams;
  std::vector<Transformer::Run> runs;
  std::vector<float> latents;
  for (const auto& [state, own] : pieces) {
    const auto frames = static_cast<int>(own.size() / width);
    streams.add(state.history, frames);
    runs.push_back({state.cache, frames * upsampling_.upsampling});
    for (std::size_t i = 0; i < own.size(); ++i)
      latents.push_back(own[i] * deviations_[i % width] + means_[i % width]);
  }
  compute::Tensor rows = upsampling_.apply(
      backend_, backend_.upload(latents, static_cast<int>(width)), streams, resampling_number);
  transformer_.run(rows, runs);
  const auto samples =
      backend_.download(seanet_.apply(backend_, rows, streams, first_seanet_number));

  std::vector<std::vector<float>> sounds;
  sounds.reserve(pieces.size());
  for (auto next = samples.begin(); const std::ptrdiff_t frames : streams.frames) {
    sounds.emplace_back(next, next + frames * samples_per_frame_);
    next += frames * samples_per_frame_;
  }
  return sounds;
}

MimiEncoder::MimiEncoder(const layers::Loader& loader, const Shape& shape)
    : backend_(loader.backend),
      samples_per_frame_(shape.samples_per_frame),
      ring_pages_(ring_pages_of(shape, shape.encoder, most_frames)),
      seanet_(Seanet::encoder(loader, shape.encoder.seanet)),
      transformer_(loader.exact(), "mimi.encoder_transformer.transformer",
                   shape.encoder.transformer, ring_pages_),
      downsampling_(
          load_convolution(loader, "mimi.downsample.conv.conv",
                           {shape.encoded_width, shape.encoder.transformer.width,
                            2 * shape.rows_per_frame(shape.encoder),
                            shape.rows_per_frame(shape.encoder), layers::Bias::none, false})) {
  downsampling_.repeats_first_row = true;
  const layers::Parameter projection =
      loader.find("flow_lm.speaker_proj_weight", {shape.backbone.width, shape.encoded_width});
  projection_ = loader.exact().load(projection.as_source());
}

compute::Tensor MimiEncoder::encode(std::span<const float> samples, CodecState& state) const {
  Streams stream;
  stream.add(state.history, static_cast<int>(samples.size()) / samples_per_frame_);
  compute::Tensor rows =
      seanet_.apply(backend_, backend_.upload(samples, 1), stream, first_seanet_number);
  transformer_.run(rows, std::array{Transformer::Run{state.cache, rows.rows}});
  return backend_.linear(downsampling_.apply(backend_, rows, stream, resampling_number),
                         projection_, {});
}

}  // namespace troupe::pocket
