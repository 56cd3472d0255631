#include "speech/families/whisper/model.hpp"

#include <algorithm>
#include <cmath>

#include "models/layers/packed_cache.hpp"
#include "speech/batch.hpp"
#include "speech/families/whisper/padding.hpp"
#include "speech/families/whisper/sequence.hpp"

namespace troupe::speech {
namespace {

/// That of whisper-tiny. It is so often near a tie between two words that coarse weights cost it
/// accuracy, which they do not cost the wider models.
constexpr int widest_delicate_model = 384;

WhisperAssets make_assets(const WhisperFiles& files, Padding padding,
                          const compute::Backend& backend) {
  const whisper::Shape& shape = files.config.shape;
  return {files.tokenizer,
          files.config,
          audio::MelSpectrogram(shape.mel_bins),
          thins_padding(shape, padding),
          thinning_for(shape),
          backend.page_bytes(shape.decoder.layers, shape.width)};
}

WhisperSequence& own(Sequence* sequence) { return static_cast<WhisperSequence&>(*sequence); }

/// Each language's probability, from a row of logits and the sampler's choice of the likeliest.
LanguageOdds language_odds(const SpecialTokens& special, std::span<const float> logits,
                           const compute::Choice& likeliest) {
  LanguageOdds odds;
  for (const auto& [code, id] : special.languages)
    odds[code] = std::exp(logits[id] - logits[likeliest.token] + likeliest.logprob);
  return odds;
}

class WhisperModel final : public StagedModel {
 public:
  WhisperModel(std::unique_ptr<compute::Backend> backend, WhisperAssets assets,
               const layers::Loader& loader, const Device& device, const MemoryPlan& plan)
      : backend_(std::move(backend)),
        assets_(std::move(assets)),
        limits_{.device = device.name,
                .cache_bytes = plan.cache_pages * assets_.page_bytes,
                .prepare_batch = device.parallel_sequences},
        encoder_(loader, assets_.config.shape),
        steps_in_a_turn_(device.steps_in_a_turn(encoder_.steps())),
        decoder_(loader, assets_.config.shape,
                 assets_.config.tied_output ? std::nullopt : std::optional("proj_out")),
        masks_(backend_->upload(make_masks(assets_), assets_.config.shape.vocabulary)),
        cache_(backend_->make_kv_cache(
            {assets_.config.shape.decoder.layers, assets_.config.shape.width, plan.cache_pages})),
        pages_(plan.cache_pages) {
    if (plan.batch > 0) limits_.usual_batch = plan.batch;
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<WhisperSequence>(assets_, std::any_cast<PieceTask>(std::move(segment)));
  }

  std::vector<Progress> prepare(Batch batch) override {
    const auto encodings = gather<WhisperSequence>(
        batch, [&](WhisperSequence& member) { return &member.encoding(pages_); });
    encoder_.advance(cache_, encodings, steps_in_a_turn_);
    backend_->synchronize();
    std::vector<Progress> progress(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      progress[i].next = encoder_.finished(*encodings[i]) ? Need::dispatch : Need::prepare;
    }
    return progress;
  }

  std::vector<Progress> prefill(Batch batch) override {
    const SpecialTokens& special = assets_.config.tokens;
    const auto probes = gather<WhisperSequence>(batch, &WhisperSequence::probe);
    const std::vector<compute::Sampler> samplers(
        batch.size(), {.mask = languages_only, .watched_token = special.no_speech});
    const compute::Tensor logits = decoder_.logits(cache_, probes, whisper::Decoder::After::first);
    const auto choices = backend_->sample(logits, masks_, samplers);
    const std::vector<float> values = backend_->download(logits);

    std::vector<Progress> progress(batch.size());
    std::vector<whisper::Feed> prefixes;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto row = std::span(values).subspan(i * logits.columns, logits.columns);
      progress[i] = own(batch[i]).hear_probe(choices[i], language_odds(special, row, choices[i]));
      if (progress[i].next != Need::decode) continue;
      const whisper::Feed prefix = own(batch[i]).feed(own(batch[i]).uncached_prefix());
      if (!prefix.tokens.empty()) prefixes.push_back(prefix);
    }
    if (!prefixes.empty()) decoder_.prefill(cache_, prefixes);
    backend_->synchronize();
    return progress;
  }

  std::vector<Progress> step(Batch batch) override {
    const auto samplers = gather<WhisperSequence>(
        batch, [](WhisperSequence& member) { return member.attempt().next_sampler(); });
    const auto feeds = gather<WhisperSequence>(
        batch, [](WhisperSequence& member) { return member.feed(member.step_run()); });
    const compute::Tensor logits = decoder_.logits(cache_, feeds);
    int row = -1;
    return scatter<WhisperSequence>(
        batch, backend_->sample(logits, masks_, samplers),
        [&](WhisperSequence& member, const compute::Choice& choice) {
          ++row;
          if (!member.wants_logits()) return member.hear_step(choice, {});
          return member.hear_step(choice, backend_->download(backend_->slice(logits, row, 1)));
        });
  }

  std::vector<Progress> finalize(Batch batch) override {
    const auto feeds = gather<WhisperSequence>(batch, [](WhisperSequence& member) {
      return member.feed(member.attempt().text_to_align());
    });
    auto maps = decoder_.attention_maps(cache_, feeds, assets_.config.alignment_heads);
    return scatter<WhisperSequence>(batch, std::move(maps), &WhisperSequence::hear_alignment);
  }

 private:
  std::unique_ptr<compute::Backend> backend_;
  WhisperAssets assets_;
  Limits limits_;
  whisper::Encoder encoder_;
  int steps_in_a_turn_;
  whisper::Decoder decoder_;
  compute::Tensor masks_;
  compute::KvCache cache_;
  compute::PagePool pages_;
};

}  // namespace

WhisperFiles::WhisperFiles(const std::filesystem::path& folder)
    : tokenizer(folder), config(read_whisper_config(folder, tokenizer)), weights(folder) {
  for (const std::string root : {"", "model."}) {
    weights.refuse_spare_layers(root + "encoder.layers.", config.shape.encoder.layers,
                                "encoder_layers");
    weights.refuse_spare_layers(root + "decoder.layers.", config.shape.decoder.layers,
                                "decoder_layers");
  }
}

std::shared_ptr<StagedModel> load_whisper(AsrLoading loading) {
  const WhisperFiles files(loading.folder);
  WhisperAssets assets = make_assets(files, loading.padding, *loading.backend);
  if (files.config.shape.width <= widest_delicate_model) loading.backend->prefer_fine_weights();
  layers::PackedCache packed(*loading.backend, files.weights.files());
  const layers::Loader loader(*loading.backend, files.weights, "model.", &packed);
  auto model = std::make_shared<WhisperModel>(std::move(loading.backend), std::move(assets), loader,
                                              loading.device, loading.plan);
  packed.save();
  return model;
}

}  // namespace troupe::speech
