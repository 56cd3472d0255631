#include "speech/families/lockstep/config.hpp"

#include "audio/mel.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/model_file.hpp"
#include "speech/families/lockstep/stream_profile.hpp"
#include "text/token_table.hpp"

namespace troupe::speech {
namespace {

using lockstep::Family;

constexpr int largest_size = 1 << 15;
// The window of Audio8's own server, which its files do not state.
constexpr int audio8_window = 375;
constexpr int audio8_kept = 16;
constexpr int audio8_dropped = 36;

lockstep::StackShape read_stack(const hub::JsonSettings& file, const std::string& section,
                                int usual_window) {
  const auto size = [&](const char* key, int most, int otherwise = 0) {
    const std::string name = section + "." + key;
    return otherwise > 0 && file.find(name) == nullptr ? otherwise : file.integer(name, 1, most);
  };
  file.expect(section + ".hidden_act", "silu");
  file.expect(section + ".rope_parameters.rope_type", "default");
  lockstep::StackShape shape{.width = size("hidden_size", largest_size),
                             .feed_forward = size("intermediate_size", 4 * largest_size),
                             .layers = size("num_hidden_layers", 256),
                             .heads = size("num_attention_heads", 256)};
  shape.key_heads = size("num_key_value_heads", shape.heads, shape.heads);
  shape.head_size = size("head_dim", 256, shape.width / shape.heads);
  shape.epsilon = file.number(section + ".rms_norm_eps", 1e-12F, 1, 1e-5F);
  shape.rope_theta = file.number(section + ".rope_parameters.rope_theta", 1, 1e12F,
                                 file.number(section + ".rope_theta", 1, 1e12F, 1e6F));
  shape.window = size("sliding_window", 4 * largest_size, usual_window);
  if (shape.width % 16 != 0 || shape.key_width() % 16 != 0 || shape.head_size % 2 != 0 ||
      shape.heads % shape.key_heads != 0) {
    file.refuse(section +
                " must have widths that are multiples of 16, heads of an even size, and equal "
                "groups of heads");
  }
  return shape;
}

}  // namespace

lockstep::Shape read_lockstep_shape(const std::filesystem::path& folder) {
  const hub::JsonSettings file(folder / "config.json");
  const bool is_audio8 = file.text("model_type") == audio8_type;
  file.expect(is_audio8 ? "weight_format_version" : "downsample_factor", is_audio8 ? 2 : 4);
  file.expect("audio_config.activation_function", "gelu");
  file.expect("projector_hidden_act", "gelu");
  file.expect("text_config.tie_word_embeddings", true);
  lockstep::Shape shape{is_audio8 ? Family::audio8 : Family::voxtral,
                        file.integer("audio_config.num_mel_bins", 1, 512),
                        read_stack(file, "audio_config", 750),
                        read_stack(file, "text_config", 8192),
                        file.integer("text_config.vocab_size", 1, text::max_token_ids)};
  shape.projector_inputs = lockstep::frames_per_token * shape.encoder.width;
  shape.delay_tokens = is_audio8 ? 3 : 6;
  if (file.find("default_num_delay_tokens") != nullptr)
    shape.delay_tokens = file.integer("default_num_delay_tokens", 1, 30);
  if (is_audio8) {
    shape.projector_inputs =
        file.integer("projection_size", shape.projector_inputs, 16 * largest_size);
    shape.decoder.window = audio8_window;
    shape.decoder.kept = audio8_kept;
    shape.decoder.dropped = audio8_dropped;
  }
  return shape;
}

Protocol::Protocol(const lockstep::Shape& shape, const std::string& language) {
  if (shape.family == Family::audio8) {
    if (!language.empty() && language != "en" && language != "zh")
      throw Error(ErrorCode::invalid_input, "this model only transcribes English and Chinese");
    const StreamProfile profile(
        {.delay_tokens = shape.delay_tokens,
         .language_id = language == "zh" ? StreamProfile::chinese_id : StreamProfile::english_id});
    windows = profile.windows();
    prompt = profile.prompt();
    first_mel_centre = audio::mel_hop;
    return;
  }
  constexpr int begin_id = 1;
  constexpr int streaming_pad_id = 32;
  constexpr int silent_periods = 32;
  prompt.assign(1 + silent_periods + shape.delay_tokens, streaming_pad_id);
  prompt.front() = begin_id;
  first_mel_centre = 200;  // Half a frame, so that no mel row needs reflected padding.
  windows = {.periods_before = silent_periods,
             .prompt_length = static_cast<int>(prompt.size()),
             .look_back = first_mel_centre + 3 * audio::mel_hop,
             .periods_after = shape.delay_tokens + 11,
             .fills_last_period = true};
}

}  // namespace troupe::speech
