#include "models/vits/network.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace troupe::vits {
namespace {

/// Each run of the flow recomputes wide margins, so it runs well ahead of the vocoder. Its first
/// run is short, since the first sound waits for it.
constexpr int first_flow_frames = 64;
constexpr int flow_frames = 512;

std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

enum class Use : std::uint8_t { durations = 1, prior };

/// Two normal random numbers that depend on the arguments alone.
std::array<float, 2> normal_pair(std::uint64_t seed, Use use, std::uint64_t place) {
  const std::uint64_t key = scramble(scramble(seed) + static_cast<std::uint64_t>(use));
  const std::uint64_t bits = scramble(key + place * 0x9e3779b97f4a7c15);
  constexpr float unit = 0x1p-24F;
  const float radius = std::sqrt(-2 * std::log(static_cast<float>((bits >> 40) + 1) * unit));
  const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(bits & 0xffffff) * unit;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

int count_speakers(const Loader& loader) {
  if (!loader.contains(speaker_table)) return 1;
  return static_cast<int>(loader.find(speaker_table, {Loader::any, Loader::any}).shape[0]);
}

Excerpts phonemes_of(Network::Batch batch) {
  Excerpts rows;
  for (const Utterance* each : batch) {
    const Span all{0, static_cast<int>(each->input.ids.size())};
    rows.add({all, all.end, each->input.speaker}, all);
  }
  return rows;
}

Excerpt next_stretch(const Utterance& each) {
  return {{each.frames_spoken, std::min(each.frames(), each.frames_spoken + each.next_frames)},
          each.frames(),
          each.input.speaker};
}

void sample_prior(const Utterance& each, Span frames, std::size_t width, std::vector<float>& rows) {
  for (int frame = frames.first; frame < frames.end; ++frame) {
    const auto phoneme = std::ranges::upper_bound(each.frame_ends, frame) - each.frame_ends.begin();
    const float* means = &each.prior[2 * width * phoneme];
    for (std::size_t i = 0; i < width; i += 2) {
      const auto [first, second] = normal_pair(each.input.seed, Use::prior, frame * width + i);
      rows.push_back(means[i] + first * means[width + i]);
      rows.push_back(means[i + 1] + second * means[width + i + 1]);
    }
  }
}

}  // namespace

Network::Network(const Loader& loader)
    : backend_(loader.backend),
      speakers_(count_speakers(loader)),
      encoder_(loader),
      durations_(loader, encoder_.width()),
      flow_(loader, encoder_.latent_width()),
      vocoder_(loader, encoder_.latent_width()) {}

void Network::encode(Batch batch) const {
  std::vector<std::int32_t> ids;
  for (const Utterance* each : batch)
    ids.insert(ids.end(), each->input.ids.begin(), each->input.ids.end());
  const Excerpts rows = phonemes_of(batch);
  const auto [text, prior] = encoder_.run(backend_, ids, rows);
  const std::size_t width = encoder_.latent_width();
  for (std::size_t member = 0; member < batch.size(); ++member) {
    Utterance& each = *batch[member];
    const compute::RowRun run = rows.run(member);
    each.text = backend_.slice(text, run.first_row, run.rows);
    each.prior = backend_.download(backend_.slice(prior, run.first_row, run.rows));
    for (std::size_t first = width; first < each.prior.size(); first += 2 * width) {
      for (float& value : std::span(each.prior).subspan(first, width))
        value = std::exp(value) * each.input.noise_scale;
    }
  }
}

void Network::time(Batch batch) const {
  std::vector<compute::Tensor> texts;
  DurationPredictor::Noise noise;
  for (Utterance* each : batch) {
    texts.push_back(std::exchange(each->text, {}));
    for (std::size_t phoneme = 0; phoneme < each->input.ids.size(); ++phoneme) {
      const auto pair = normal_pair(each->input.seed, Use::durations, phoneme);
      for (const int i : {0, 1})
        noise.at(i).push_back(pair.at(i) * each->input.duration_noise_scale);
    }
  }
  const auto lengths =
      durations_.run(backend_, backend_.concatenate(texts), phonemes_of(batch), std::move(noise));
  for (auto next = lengths.begin(); Utterance * each : batch) {
    each->frame_ends.resize(each->input.ids.size());
    for (int end = 0; int& own : each->frame_ends) {
      const float frames = std::ceil(*next++ * each->input.length_scale);
      end += static_cast<int>(std::fmin(std::fmax(frames, 1), most_frames_per_phoneme));
      own = end;
    }
  }
}

void Network::run_flow(Batch batch) const {
  Excerpts rows;
  std::vector<float> sample;
  for (Utterance* each : batch) {
    Span& frames = each->latent_frames;
    frames = vocoder_.input_for(next_stretch(*each));
    const int ahead = frames.end < first_flow_frames ? first_flow_frames : flow_frames;
    frames.end = std::max(frames.end, frames.first + ahead);
    // A short remainder is included, since it is not worth the margins of another run.
    if (frames.end + ahead / 2 > each->frames()) frames.end = each->frames();
    const Excerpt excerpt{frames, each->frames(), each->input.speaker};
    rows.add(excerpt, excerpt.with_margin(flow_.reach()));
    sample_prior(*each, excerpt.with_margin(flow_.reach()), encoder_.latent_width(), sample);
  }
  const compute::Tensor latent =
      flow_.run(backend_, backend_.upload(sample, encoder_.latent_width()), rows);
  for (std::size_t member = 0; member < batch.size(); ++member)
    batch[member]->latent =
        backend_.slice(latent, rows.run(member).first_row, rows.run(member).rows);
}

std::vector<std::vector<float>> Network::speak(Batch batch) const {
  std::vector<Utterance*> behind;
  std::ranges::copy_if(batch, std::back_inserter(behind), [&](const Utterance* each) {
    return !each->latent_frames.holds(vocoder_.input_for(next_stretch(*each)));
  });
  if (!behind.empty()) run_flow(behind);

  std::vector<Vocoder::Job> jobs;
  jobs.reserve(batch.size());
  for (Utterance* each : batch) {
    const Excerpt stretch = next_stretch(*each);
    const Span input = vocoder_.input_for(stretch);
    jobs.push_back({stretch, backend_.slice(each->latent, input.first - each->latent_frames.first,
                                            input.size())});
    each->frames_spoken = stretch.wanted.end;
  }
  return vocoder_.run(backend_, jobs);
}

}  // namespace troupe::vits
