#include "speech/families/parakeet/config.hpp"

#include <bit>

#include "audio/cutter.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::speech {
namespace {

int odd_size(const hub::JsonSettings& file, const std::string& key) {
  const int size = file.integer(key, 1, 63);
  if (size % 2 == 0) file.refuse(key + " must be odd");
  return size;
}

parakeet::SubsamplingShape read_subsampling(const hub::JsonSettings& file) {
  file.expect("encoder_config.subsampling_conv_stride", 2);
  file.expect("encoder_config.subsampler_hidden_act", "relu");
  const auto factor =
      static_cast<unsigned>(file.integer("encoder_config.subsampling_factor", 2, 16));
  const parakeet::SubsamplingShape shape{
      file.integer("encoder_config.num_mel_bins", 2, 256),
      file.integer("encoder_config.subsampling_conv_channels", 16, 1024),
      odd_size(file, "encoder_config.subsampling_conv_kernel_size"), std::countr_zero(factor),
      file.flag("encoder_config.scale_input", true)};
  if (!std::has_single_bit(factor) || shape.mel_bins % shape.factor() != 0)
    file.refuse("subsampling_factor must be a power of two that divides num_mel_bins");
  if (shape.channels % 16 != 0) file.refuse("subsampling_conv_channels must be a multiple of 16");
  return shape;
}

parakeet::ConformerShape read_conformer(const hub::JsonSettings& file) {
  file.expect("encoder_config.hidden_act", "silu");
  const int width = file.integer("encoder_config.hidden_size", 2, 8192);
  const parakeet::ConformerShape shape{file.integer("encoder_config.num_hidden_layers", 1, 256),
                                       width,
                                       file.integer("encoder_config.num_attention_heads", 1, width),
                                       file.integer("encoder_config.intermediate_size", 1, 32768),
                                       odd_size(file, "encoder_config.conv_kernel_size"),
                                       file.flag("encoder_config.attention_bias", true),
                                       file.flag("encoder_config.convolution_bias", true)};
  if (width % 2 != 0 || width % shape.heads != 0)
    file.refuse("hidden_size must be even, and a multiple of num_attention_heads");
  file.expect("encoder_config.num_key_value_heads", shape.heads);
  return shape;
}

parakeet::DecoderShape read_transducer(const hub::JsonSettings& file) {
  file.expect("hidden_act", "relu");
  const int vocabulary = file.integer("vocab_size", 2, 1 << 18);
  parakeet::DecoderShape shape{
      .layers = file.integer("num_decoder_layers", 1, 16),
      .width = file.integer("decoder_hidden_size", 1, 8192),
      .vocabulary = vocabulary,
      .blank = file.integer("blank_token_id", 0, vocabulary - 1),
      .most_tokens_per_frame = file.integer("max_symbols_per_step", 1, 100)};
  for (const auto& frames : file.list("durations"))
    shape.durations.push_back(file.integer("each of durations", &frames, 0, 100));
  if (shape.durations.empty()) file.refuse("durations is missing or empty");
  return shape;
}

audio::StandardisedMel::Settings read_mel_settings(const std::filesystem::path& folder, int bins) {
  const bool is_older = hub::file_exists(folder / preprocessor_file_name);
  const hub::JsonSettings file(folder / (is_older ? preprocessor_file_name : processor_file_name));
  const std::string within = is_older ? "" : "feature_extractor.";
  file.expect(within + "sampling_rate", speech_sample_rate);
  if (file.has(within + "feature_size") && file.integer(within + "feature_size", 1, 4096) != bins)
    file.refuse("feature_size differs from num_mel_bins in config.json");
  const int transform_size = file.integer(within + "n_fft", 64, 4096);
  if (transform_size % 2 != 0) file.refuse("n_fft must be even");
  const std::string preemphasis = within + "preemphasis";  // Null means none.
  const float if_unset = file.has(preemphasis) ? 0 : audio::StandardisedMel::Settings().preemphasis;
  return {bins, file.integer(within + "hop_length", 80, 640),
          file.integer(within + "win_length", 64, transform_size), transform_size,
          file.number(preemphasis, 0, 1, if_unset)};
}

}  // namespace

ParakeetConfig read_parakeet_config(const std::filesystem::path& folder) {
  const hub::JsonSettings file(folder / "config.json");
  ParakeetConfig config{{read_subsampling(file), read_conformer(file), read_transducer(file)}};
  config.mel = read_mel_settings(folder, config.shape.subsampling.mel_bins);
  config.shape.most_frames = config.frames_for(audio::longest_piece + closing_silence);
  return config;
}

}  // namespace troupe::speech
