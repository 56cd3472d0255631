#include "speech/families/pocket/family.hpp"

#include <algorithm>

#include "hub/files/weight_files.hpp"
#include "models/layers/packed_cache.hpp"
#include "speech/batch.hpp"
#include "speech/families/pocket/cloner.hpp"
#include "speech/families/pocket/sentence.hpp"
#include "speech/families/pocket/stored_voice.hpp"
#include "speech/families/pocket/voice_names.hpp"
#include "speech/families/pocket/voice_order.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {
namespace {

/// A voice of 10 s, 30 tokens, and the frames that those may take.
constexpr int usual_positions = 320;
/// About 40 stored voices, or 14 recordings of the greatest length.
constexpr std::size_t voice_cache_bytes = std::size_t{256} << 20;
/// For the tensors of one member in Mimi, or of a prefill.
constexpr std::size_t turn_bytes = std::size_t{48} << 20;

int batch_for(const Device& device) {
  return device.is_gpu() ? 128 : 24 * device.parallel_sequences;
}

/// How the KV caches are sized. They take memory only as far as they are used.
struct CachePlan {
  CachePlan(const pocket::Shape& shape, const compute::Backend& backend, const Device& device)
      : page_bytes(pocket::Transformer::page_bytes(backend, shape.backbone)),
        stream_bytes(pocket::MimiDecoder::stream_bytes(backend, shape)) {
    const auto bytes_for = [&](int positions) {
      return compute::pages_for(positions) * page_bytes + stream_bytes;
    };
    const int longest =
        longest_voice_prompt + most_part_tokens + frame_limit(most_part_tokens, shape);
    bytes = std::max(bytes_for(longest), std::min(batch_for(device) * bytes_for(usual_positions),
                                                  device.memory_bytes / 4));
  }

  // The backbone and Mimi share the one budget, in whatever parts the sentences need.
  int pages() const { return static_cast<int>(bytes / page_bytes); }
  int streams() const { return static_cast<int>(bytes / (page_bytes + stream_bytes)); }

  std::size_t page_bytes;
  std::size_t stream_bytes;
  std::size_t bytes = 0;
};

/// All that is read of a model before its first sentence.
struct OpenPocket {
  explicit OpenPocket(const std::filesystem::path& path)
      : files(path),
        found(files.weights()),
        weights(hub::ModelFile(found.file)),
        pieces(text::read_unigram_model(files.tokenizer())) {
    if (const int wanted = files.config().shape.vocabulary; std::ssize(pieces.pieces) != wanted) {
      throw hub::file_error(files.tokenizer(), "it has " + std::to_string(pieces.pieces.size()) +
                                                   " pieces, but n_bins is " +
                                                   std::to_string(wanted));
    }
  }

  PocketFiles files;
  PocketFiles::Weights found;
  hub::WeightFiles weights;
  text::UnigramModel pieces;
};

class PocketModel final : public StagedModel {
 public:
  PocketModel(const OpenPocket& open, std::unique_ptr<compute::Backend> backend,
              const layers::Loader& loader, const CachePlan& plan, const Device& device)
      : limits_{.device = device.name, .cache_bytes = plan.bytes, .usual_batch = batch_for(device)},
        decoded_together_(device.parallel_sequences),
        assets_{open.files,           text::UnigramTokenizer(open.pieces),
                open.found.can_clone, plan.page_bytes,
                plan.stream_bytes,    VoiceCache(voice_cache_bytes)},
        backend_(std::move(backend)),
        language_model_(loader, assets_.shape(),
                        plan.pages() + Cloner::backbone_pages(assets_.shape())),
        decoder_(loader, assets_.shape(), plan.streams()) {
    if (assets_.can_clone)
      cloner_ = std::make_unique<Cloner>(loader, assets_.shape(), language_model_, assets_.voices);
    backend_->reserve(turn_bytes * device.parallel_sequences);
    backend_->earmark(plan.bytes);
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<PocketSentence>(assets_,
                                            std::any_cast<SentenceTask>(std::move(segment)));
  }

  std::vector<Progress> prepare(Batch batch) override {
    for (Sequence* member : batch) {
      auto& sentence = static_cast<PocketSentence&>(*member);
      if (sentence.await_voice() != Need::prepare) continue;
      cloner_->advance(sentence.voice(), sentence.voice_order());
      break;
    }
    return gather<PocketSentence>(
        batch, [](PocketSentence& sentence) { return Progress{sentence.await_voice()}; });
  }

  std::vector<Progress> prefill(Batch batch) override {
    const auto starts = gather<PocketSentence>(
        batch, [&](PocketSentence& sentence) { return sentence.start(language_model_, decoder_); });
    return scatter<PocketSentence>(batch, language_model_.start(starts),
                                   &PocketSentence::hear_frame);
  }

  std::vector<Progress> step(Batch batch) override {
    return scatter<PocketSentence>(
        batch, language_model_.step(gather<PocketSentence>(batch, &PocketSentence::step)),
        &PocketSentence::hear_frame);
  }

  /// On a CPU a few members fill the cores, and more would only push their tensors out of its
  /// cache.
  std::vector<Progress> finalize(Batch batch) override {
    const auto pieces = gather<PocketSentence>(batch, &PocketSentence::piece);
    std::vector<std::vector<float>> sounds;
    for (std::span rest(pieces); !rest.empty();) {
      const std::size_t count = std::min(decoded_together_, rest.size());
      std::ranges::move(decoder_.decode(rest.first(count)), std::back_inserter(sounds));
      rest = rest.subspan(count);
    }
    return scatter<PocketSentence>(batch, std::move(sounds), &PocketSentence::hear_sound);
  }

 private:
  Limits limits_;
  std::size_t decoded_together_;
  PocketAssets assets_;
  std::unique_ptr<compute::Backend> backend_;
  pocket::LanguageModel language_model_;
  pocket::MimiDecoder decoder_;
  std::unique_ptr<Cloner> cloner_;  // Null if the weights cannot clone.
};

std::string open_pocket_files(const std::filesystem::path& path) {
  const OpenPocket open(path);
  // The makers' stored voices are named by their commit, and are fetched only when first used.
  if (!open.files.repository().empty()) return "";
  for (const std::string& name : open.files.voices())
    const hub::ModelFile voice(open.files.fetch_voice(name, {}));
  return "";
}

std::size_t pocket_memory_bytes(const std::filesystem::path& path, const Device& device) {
  if (device.is_gpu()) return voice_cache_bytes + turn_bytes;
  const PocketFiles files(path);
  const auto backend = device.make_backend();
  std::size_t bytes = voice_cache_bytes + turn_bytes * device.parallel_sequences +
                      CachePlan(files.config().shape, *backend, device).bytes;
  for (const auto& [name, tensor] :
       hub::read_safetensors_header(hub::ModelFile(files.weights().file))) {
    bytes += name.starts_with("flow_lm.transformer.") ? backend->weight_bytes(tensor.elements)
                                                      : sizeof(float) * tensor.elements;
  }
  return bytes;
}

// NOLINTBEGIN(performance-unnecessary-value-param): the table sets its parameters.
std::shared_ptr<StagedModel> load_pocket(const std::filesystem::path& path, const Device& device,
                                         std::shared_ptr<text::Espeak> /*espeak*/) {
  // NOLINTEND(performance-unnecessary-value-param)
  const OpenPocket open(path);
  try {
    auto backend = device.make_backend();
    const CachePlan plan(open.files.config().shape, *backend, device);
    layers::PackedCache packed(*backend, open.weights.files());
    const layers::Loader loader(*backend, open.weights, "", &packed);
    auto model = std::make_shared<PocketModel>(open, std::move(backend), loader, plan, device);
    packed.save();
    return model;
  } catch (const std::invalid_argument& problem) {
    throw hub::file_error(open.found.file, problem.what());
  }
}

void refuse_if(bool is_asked, const char* what) {
  if (is_asked) throw Error(ErrorCode::invalid_input, std::string("Pocket TTS ") + what);
}

void check_pocket_options(const SynthesisOptions& options) {
  refuse_if(options.speed != 1, "has only its own speed, which is 1");
  refuse_if(options.phonemes, "reads text, and takes no phonemes");
  refuse_if(options.words, "cannot tell the times of words");
  refuse_if(options.duration_noise_scale.has_value(),
            "has no duration_noise_scale; noise_scale also varies its rhythm");
}

std::string read_pocket_voice(const std::string& voice, const SynthesisOptions& options,
                              const DownloadObserver& /*observer*/) {
  check_pocket_options(options);
  if (!options.speaker.empty()) return order_stored_voice(options.speaker);
  const PocketVoiceName name(voice);
  if (name.recording.empty()) return order_stored_voice(name.stored);
  return order_cloned_voice(read_voice_recording(name.recording));
}

std::string clone_pocket_voice(std::span<const float> recording, const SynthesisOptions& options) {
  check_pocket_options(options);
  refuse_if(!options.speaker.empty(), "takes a recording or a speaker, but not both");
  require_clonable(recording);
  return order_cloned_voice(recording);
}

}  // namespace

TtsFamily pocket_family() {
  return {.source = pocket_voices(),
          .open_files = open_pocket_files,
          .memory_bytes = pocket_memory_bytes,
          .load = load_pocket,
          .read_voice = read_pocket_voice,
          .clone_voice = clone_pocket_voice};
}

}  // namespace troupe::speech
