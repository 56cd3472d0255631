#include "models/pocket/language_model.hpp"

#include <array>

#include "models/pocket/exact_weights.hpp"

namespace troupe::pocket {
namespace {

int condition_width_of(const Shape& shape) {
  return shape.condition_width > 0 ? shape.condition_width : shape.backbone.width;
}

}  // namespace

LanguageModel::LanguageModel(const layers::Loader& loader, const Shape& shape, int pages)
    : backend_(loader.backend),
      latent_(shape.latent),
      backbone_(loader, "flow_lm.transformer", shape.backbone, pages),
      last_norm_(loader.layer_norm("flow_lm.out_norm", shape.backbone.width)),
      end_(exact_linear(loader, {"flow_lm.out_eos", 1}, condition_width_of(shape))),
      flow_(loader, shape.flow, condition_width_of(shape), shape.latent) {
  const auto matrix = [&](const char* name, int outputs, int inputs) {
    return exact_linear(loader, {name, outputs, layers::Bias::none}, inputs);
  };
  const int width = shape.backbone.width;
  const int rank = shape.embedding_rank;
  // The table's last row is for padding.
  embeddings_ = matrix("flow_lm.conditioner.embed", shape.vocabulary + 1, rank > 0 ? rank : width);
  if (rank > 0) widening_ = matrix("flow_lm.conditioner.proj", width, rank);
  if (shape.condition_width > 0)
    narrowing_ = matrix("flow_lm.z_proj", shape.condition_width, width);
  input_ = matrix("flow_lm.input_linear", width, latent_);
  speech_start_ = backend_.linear(
      backend_.upload(loader.find("flow_lm.bos_emb", {latent_}).values(), latent_), input_, {});
  if (shape.marks_voice_start)
    voice_start_ =
        backend_.upload(loader.find("flow_lm.bos_before_voice", {1, 1, width}).values(), width);
}

std::vector<Frame> LanguageModel::start(std::span<const Start> members) const {
  std::vector<Transformer::Run> runs;
  std::vector<std::int32_t> tokens;
  std::vector<std::int32_t> order;  // Row 0 is the start of speech, and the tokens follow.
  std::vector<std::int32_t> last_rows;
  std::vector<float> noise;
  for (const Start& member : members) {
    backbone_.restore(member.voice, member.state);
    runs.push_back({member.state, static_cast<int>(member.tokens.size()) + 1});
    for (const std::int32_t token : member.tokens) {
      tokens.push_back(token);
      order.push_back(static_cast<int>(tokens.size()));
    }
    last_rows.push_back(static_cast<int>(order.size()));
    order.push_back(0);
    noise.insert(noise.end(), member.noise.begin(), member.noise.end());
  }
  compute::Tensor text = layers::zeros(backend_, tokens.size(), embeddings_.inputs);
  backend_.add_embeddings(embeddings_, backend_.upload(tokens), text);
  if (widening_) text = backend_.linear(text, *widening_, {});
  compute::Tensor hidden = backend_.gather(backend_.concatenate(std::array{speech_start_, text}),
                                           backend_.upload(order), 1);
  backbone_.run(hidden, runs);
  return frames_after(backend_.gather(hidden, backend_.upload(last_rows), 1), noise);
}

std::vector<Frame> LanguageModel::step(std::span<const Step> members) const {
  std::vector<Transformer::Run> runs;
  std::vector<float> latents;
  std::vector<float> noise;
  for (const Step& member : members) {
    runs.push_back({member.state, 1});
    latents.insert(latents.end(), member.latent.begin(), member.latent.end());
    noise.insert(noise.end(), member.noise.begin(), member.noise.end());
  }
  compute::Tensor hidden = backend_.linear(backend_.upload(latents, latent_), input_, {});
  backbone_.run(hidden, runs);
  return frames_after(hidden, noise);
}

std::vector<Frame> LanguageModel::frames_after(const compute::Tensor& hidden,
                                               std::span<const float> noise) const {
  compute::Tensor conditions = backend_.normalize(hidden, last_norm_, {});
  if (narrowing_) conditions = backend_.linear(conditions, *narrowing_, {});
  const compute::Tensor end_logits = backend_.linear(conditions, end_, {});
  const auto latents =
      backend_.download(flow_.latents(conditions, backend_.upload(noise, latent_)));
  std::vector<Frame> frames;
  for (auto latent = latents.begin(); const float end_logit : backend_.download(end_logits)) {
    frames.push_back({{latent, latent + latent_}, end_logit});
    latent += latent_;
  }
  return frames;
}

void LanguageModel::listen(compute::Tensor rows, KvState& state, Prompt& voice) const {
  if (state.position == 0 && voice_start_)
    rows = backend_.concatenate(std::array{*voice_start_, rows});
  backbone_.run(rows, std::array{Transformer::Run{state, rows.rows}}, &voice);
}

}  // namespace troupe::pocket
