#include "speech/families/pocket/config.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "base/utf8.hpp"
#include "config/yaml_document.hpp"
#include "hub/files/model_file.hpp"
#include "text/utf8.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {
namespace {

constexpr int widest_layer = 16384;
constexpr int most_layers = 128;
constexpr int most_taps = 64;

/// A mapping in the file. It throws `std::invalid_argument` with the whole path of a key.
class Section {
 public:
  Section(const YAML::Node& node, std::string path) : node_(node), path_(std::move(path)) {}

  bool has(const char* key) const { return node_[key].IsDefined() && !node_[key].IsNull(); }
  void require(bool holds, const char* key, const std::string& what) const {
    if (!holds) throw std::invalid_argument(path_ + key + " must be " + what);
  }

  Section section(const char* key) const {
    require(has(key) && node_[key].IsMap(), key, "a section");
    return {node_[key], path_ + key + "."};
  }

  template <class Value>
  Value value(const char* key, const char* what, std::optional<Value> otherwise = {}) const {
    if (otherwise && !has(key)) return *otherwise;
    try {
      return node_[key].as<Value>();
    } catch (const YAML::Exception&) {
      throw std::invalid_argument(path_ + key + " must be " + what);
    }
  }

  template <class Number>
  Number number(const char* key, Number least, Number most,
                std::optional<Number> otherwise = {}) const {
    if (otherwise && !has(key)) return *otherwise;
    std::ostringstream what;
    what << "a number from " << least << " to " << most;
    const auto found = value<Number>(key, what.str().c_str());
    require(found >= least && found <= most, key, what.str());
    return found;
  }

  int width(const char* key, std::optional<int> otherwise = {}) const {
    return number(key, 1, widest_layer, otherwise);
  }
  bool flag(const char* key, bool otherwise) const {
    return value<bool>(key, "true or false", otherwise);
  }
  std::string text(const char* key, const std::string& otherwise = "") const {
    return value<std::string>(key, "a text", otherwise);
  }

 private:
  YAML::Node node_;
  std::string path_;
};

pocket::TransformerShape transformer_of(const Section& own) {
  pocket::TransformerShape shape{.width = own.width("d_model"),
                                 .layers = own.number("num_layers", 1, most_layers),
                                 .heads = own.width("num_heads"),
                                 .longest_period = own.number<double>("max_period", 2, 1e9, 1e4)};
  const int attention_width = own.width("attn_dim", shape.width);
  own.require(attention_width % (2 * shape.heads) == 0, "num_heads",
              "such that heads have an even size");
  shape.head_size = attention_width / shape.heads;
  shape.key_heads = own.width("num_kv_heads", shape.heads);
  own.require(shape.heads % shape.key_heads == 0, "num_kv_heads", "a divisor of num_heads");
  shape.feed_forward = own.has("dim_feedforward") ? own.width("dim_feedforward")
                                                  : shape.width * own.number("hidden_scale", 1, 16);
  return shape;
}

pocket::SeanetShape seanet_of(const Section& own) {
  own.require(own.text("pad_mode") == "constant", "pad_mode", "constant");
  pocket::SeanetShape shape{.width = own.width("dimension"),
                            .filters = own.number("n_filters", 2, 512),
                            .ratios = own.value<std::vector<int>>("ratios", "a list of numbers"),
                            .residual_layers = own.number("n_residual_layers", 0, 4),
                            .first_taps = own.number("kernel_size", 2, most_taps),
                            .residual_taps = own.number("residual_kernel_size", 2, most_taps),
                            .last_taps = own.number("last_kernel_size", 2, most_taps),
                            .dilation_base = own.number("dilation_base", 1, 4),
                            .compression = own.number("compress", 1, 4)};
  own.require(shape.filters >= 2 * shape.compression, "n_filters", "at least twice compress");
  own.require(shape.width % 16 == 0, "dimension", "a multiple of 16");
  own.require(
      shape.ratios.size() <= 5 &&
          std::ranges::all_of(shape.ratios, [](int ratio) { return ratio >= 2 && ratio <= 16; }),
      "ratios", "at most five numbers from 2 to 16");
  return shape;
}

pocket::CodecShape codec_of(const Section& mimi, const char* seanet, const char* transformer,
                            int samples_per_frame) {
  const Section own = mimi.section(transformer);
  pocket::CodecShape shape{seanet_of(mimi.section(seanet)), transformer_of(own)};
  shape.transformer.window = own.number("context", 1, 4096);
  shape.transformer.has_layer_scales = true;
  own.require(shape.transformer.width == shape.seanet.width, "d_model",
              std::string("the dimension of ") + seanet);
  const int rows = samples_per_frame / shape.seanet.samples_per_row();
  mimi.require(
      rows >= 2 && rows <= most_taps && rows * shape.seanet.samples_per_row() == samples_per_frame,
      "frame_rate", std::string("such that a frame has 2 to 64 whole rows of ") + seanet);
  return shape;
}

void read_mimi(const Section& mimi, pocket::Shape& shape) {
  shape.sample_rate = mimi.number("sample_rate", recording_sample_rate, recording_sample_rate);
  mimi.number("channels", 1, 1);
  shape.samples_per_frame =
      static_cast<int>(shape.sample_rate / mimi.number("frame_rate", 5.0, 25.0));
  shape.latent = mimi.section("quantizer").width("dimension");
  shape.encoder = codec_of(mimi, "seanet", "transformer", shape.samples_per_frame);
  shape.decoder = codec_of(mimi, mimi.has("decoder_seanet") ? "decoder_seanet" : "seanet",
                           mimi.has("decoder_transformer") ? "decoder_transformer" : "transformer",
                           shape.samples_per_frame);
  shape.encoded_width = mimi.width("inner_dim", shape.encoder.seanet.width);
}

pocket::FlowShape flow_of(const Section& own) {
  using pocket::FlowKind;
  const std::map<std::string, FlowKind> kinds{{"lsd", FlowKind::self_distilled},
                                              {"pointwise", FlowKind::pointwise},
                                              {"drifting", FlowKind::drifting}};
  const auto kind = kinds.find(own.text("type", "lsd"));
  own.require(kind != kinds.end(), "type", "lsd, pointwise or drifting");
  return {kind->second, own.number("dim", 2, widest_layer), own.number("depth", 1, most_layers)};
}

PocketTextRules text_rules_of(const Section& whole) {
  PocketTextRules rules{.starts_with_capital = whole.flag("capitalize_first_letter", true),
                        .ends_with_stop = whole.flag("append_terminal_punctuation", true),
                        .pads_short_text = whole.flag("pad_with_spaces_for_short_inputs", false)};
  using Table = std::map<std::string, std::string>;
  constexpr const char* key = "replace_characters";
  constexpr const char* what = "a table from single characters to short texts";
  for (const auto& [character, replacement] : whole.value<Table>(key, what, Table())) {
    const std::u32string codes = base::code_points(character);
    whole.require(codes.size() == 1 && replacement.size() <= 32, key, what);
    rules.replacements[codes.front()] = text::valid_utf8(replacement);
  }
  if (whole.flag("remove_semicolons", false)) rules.replacements.emplace(U';', ",");
  return rules;
}

PocketConfig config_of(const Section& whole) {
  const Section language_model = whole.section("flow_lm");
  const Section table = language_model.section("lookup_table");
  const Section mimi = whole.section("mimi");
  for (const Section* part : {&language_model, &mimi})
    part->require(!part->has("weights_path"), "weights_path",
                  "absent; the weights are read from one file");
  PocketConfig config{
      .weights = whole.text("weights_path"),
      .weights_without_cloning = whole.text("weights_path_without_voice_cloning"),
      .tokenizer = table.value<std::string>("tokenizer_path", "a path"),
      .shape = {.vocabulary = table.number("n_bins", 1, 1 << 20),
                .embedding_rank = table.width("rank", 0),
                .backbone = transformer_of(language_model.section("transformer")),
                .condition_width = language_model.width("z_dim", 0),
                .flow = flow_of(language_model.section("flow")),
                .marks_voice_start = language_model.flag("insert_bos_before_voice", false)},
      .text = text_rules_of(whole),
      .temperature = whole.number<float>("default_temperature", 0, 4, 0.3F),
      .end_threshold = whole.number<float>("default_eos_threshold", -1e9F, 1e9F, -4.0F)};
  whole.require(!config.weights.empty() || !config.weights_without_cloning.empty(), "weights_path",
                "a path");
  if (whole.has("model_recommended_frames_after_eos"))
    config.frames_after_end = whole.number("model_recommended_frames_after_eos", 1, 1000);
  read_mimi(mimi, config.shape);
  return config;
}

}  // namespace

PocketConfig parse_pocket_config(const std::string& yaml, const std::filesystem::path& file) try {
  const YAML::Node document = config::parse_yaml(yaml);
  if (!document.IsMap()) throw std::invalid_argument("it is no config of Pocket TTS");
  PocketConfig config = config_of({document, ""});
  config.file = file;
  return config;
} catch (const YAML::Exception& problem) {
  throw hub::file_error(file, problem.msg);
} catch (const std::invalid_argument& problem) {
  throw hub::file_error(file, problem.what());
}

}  // namespace troupe::speech
