#include "speech/families/piper/family.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "hub/files/model_file.hpp"
#include "models/layers/packed_cache.hpp"
#include "models/vits/network.hpp"
#include "speech/batch.hpp"
#include "speech/families/piper/phoneme_ids.hpp"
#include "speech/families/piper/voice_files.hpp"
#include "speech/families/piper/voice_weights.hpp"
#include "speech/tts/sentences.hpp"
#include "text/aloud/pronunciation.hpp"
#include "text/aloud/words.hpp"

namespace troupe::speech {
namespace {

/// About 24 s of speech. It bounds the encoder's turn, and voices have learnt nothing longer.
constexpr std::size_t most_ids = 768;
/// A reply's first stretch is short so that it is heard early, and each then doubles, up to as many
/// frames as this much work gives. Below the least, a stretch would be mostly margins.
constexpr int first_frames = 16;
constexpr double work_per_stretch = 2.2e9;
constexpr int least_frames = 32;
constexpr int most_frames = 128;
/// A member that waits takes under 2 MB.
constexpr int usual_batch = 128;
/// For the tensors of one member's turn.
constexpr std::size_t working_bytes = std::size_t{48} << 20;

text::Pronunciation pronunciation_of(const SentenceTask& task, const VoiceConfig& voice,
                                     text::Espeak& espeak) {
  const SynthesisOptions& options = task.options;
  if (options.phonemes) return text::pronounce_as_written(letters_of(task.text, voice));
  if (voice.espeak_voice.empty()) {
    const std::string words = text::spoken_words(task.text, voice.language, options.lexicon);
    return text::pronounce_as_written(letters_of(words, voice));
  }
  // With no region, it is that of eSpeak NG's voice, whose plain English is British.
  const std::string& tag = voice.language == "en" ? voice.espeak_voice : voice.language;
  return text::pronounce(task.text, tag == "en" ? "en-GB" : tag, options.lexicon,
                         espeak.reader_for(voice.espeak_voice), {.words = options.words});
}

/// One sentence, which the network takes as one line or, if it is very long, as several.
class Sentence final : public Sequence {
 public:
  Sentence(const VoiceConfig& voice, text::Espeak& espeak, SentenceTask task, int longest_stretch,
           int samples_per_frame)
      : voice_(voice),
        espeak_(espeak),
        task_(std::move(task)),
        speaker_(voice.speaker_number(task_.options.speaker)),
        longest_stretch_(longest_stretch),
        samples_per_frame_(samples_per_frame) {}

  Progress preprocess() override {
    text::Pronunciation said = pronunciation_of(task_, voice_, espeak_);
    lines_ = phoneme_ids(said.phonemes, voice_, most_ids);
    if (task_.options.words) words_ = std::move(said.words);
    return {start_next_line()};
  }

  vits::Utterance& utterance() { return utterance_; }

  Progress hear(std::vector<float> samples) {
    if (!std::ranges::all_of(samples, [](float sample) { return std::abs(sample) <= 1; }))
      return {.error = Error(ErrorCode::internal, "the voice gave samples that are not numbers")};
    std::vector<SpokenWord> words = take_words_of_line();
    utterance_.next_frames = std::min(2 * utterance_.next_frames, longest_stretch_);
    Progress progress{utterance_.frames_spoken < utterance_.frames() ? Need::decode
                                                                     : start_next_line()};
    add_stretch(progress, {std::move(samples), voice_.sample_rate, task_.index, std::move(words)});
    return progress;
  }

 private:
  /// They all go with the line's first stretch. One that is cut between lines ends with the first.
  std::vector<SpokenWord> take_words_of_line() {
    const PhonemeRun& line = lines_[next_line_ - 1];
    const auto time_of = [&](std::size_t phoneme) {
      const auto id = std::ranges::lower_bound(line.sources, phoneme) - line.sources.begin();
      const int frame = utterance_.frame_ends[line.opening_ids + id - 1];
      return static_cast<double>(frame) * samples_per_frame_ / voice_.sample_rate;
    };
    std::vector<SpokenWord> words;
    for (; next_word_ < words_.size() && words_[next_word_].begin <= line.sources.back();
         ++next_word_) {
      const text::PronouncedWord& word = words_[next_word_];
      // A space with no punctuation is no pause: the voice spends it on the next word's onset.
      const bool follows_at_once = next_word_ > 0 && words_[next_word_ - 1].end + 1 == word.begin;
      SpokenWord timed{word.text, time_of(word.begin - (follows_at_once ? 1 : 0)),
                       time_of(word.end)};
      if (timed.end > timed.start) words.push_back(std::move(timed));
    }
    return words;
  }

  Need start_next_line() {
    if (next_line_ == lines_.size()) return Need::nothing;
    const SynthesisOptions& options = task_.options;
    // The large odd factor keeps a line of one seed from getting the noise of a line of the next.
    const std::uint64_t place = std::uint64_t{task_.index} << 16 | next_line_;
    utterance_ = {{.ids = std::move(lines_[next_line_++].ids),
                   .speaker = speaker_,
                   .seed = options.seed * 0x9e3779b97f4a7c15 + place,
                   .length_scale = voice_.length_scale / options.speed,
                   .noise_scale = options.noise_scale.value_or(voice_.noise_scale),
                   .duration_noise_scale =
                       options.duration_noise_scale.value_or(voice_.duration_noise_scale)}};
    utterance_.next_frames = place == 0 ? first_frames : longest_stretch_;
    return Need::prepare;
  }

  const VoiceConfig& voice_;
  text::Espeak& espeak_;
  SentenceTask task_;
  int speaker_;
  int longest_stretch_;
  int samples_per_frame_;
  std::vector<PhonemeRun> lines_;
  std::size_t next_line_ = 0;
  std::vector<text::PronouncedWord> words_;
  std::size_t next_word_ = 0;
  vits::Utterance utterance_;
};

std::vector<vits::Utterance*> utterances_of(StagedModel::Batch batch) {
  return gather<Sentence>(batch, [](Sentence& sentence) { return &sentence.utterance(); });
}

/// All that is read of a voice.
struct VoiceFiles {
  explicit VoiceFiles(const std::filesystem::path& onnx_file)
      : config(read_voice_config(onnx_file)), weights(onnx_file) {}

  VoiceConfig config;
  hub::ModelFile weights;
};

/// eSpeak NG 1.51 gives the phonemes that Piper's voices learnt, except in two languages. It reads
/// Mandarin's syllables by English rules, and nearly half of its Ukrainian phonemes are others.
void require_phonemes(const VoiceConfig& config, text::Espeak& espeak) {
  if (config.espeak_voice.empty()) return;
  const std::string version = espeak.require_voice(config.espeak_voice).version;
  const bool is_mandarin = config.espeak_voice.starts_with("cmn") || config.espeak_voice == "zh";
  if ((is_mandarin || config.espeak_voice == "uk") && strverscmp(version.c_str(), "1.52") < 0) {
    throw hub::file_error(
        config.file,
        std::string("eSpeak NG ") + version + " does not give the " +
            (is_mandarin ? "Mandarin" : "Ukrainian") +
            " phonemes that this voice learnt; it needs 1.52 or later, as Debian 13 has");
  }
}

std::filesystem::path fetch_usable_voice(const std::string& voice,
                                         const DownloadObserver& observer) {
  const auto check = [](const VoiceConfig& config) {
    text::Espeak espeak;
    require_phonemes(config, espeak);
  };
  return fetch_piper_voice_if(check, voice, observer);
}

void require_settings_fit(const VoiceConfig& config, const vits::Network& network) {
  if (config.speakers > network.speakers()) {
    throw hub::file_error(config.file, "num_speakers is " + std::to_string(config.speakers) +
                                           ", but the weights have " +
                                           std::to_string(network.speakers()));
  }
  for (const auto& [phoneme, ids] : config.phoneme_ids) {
    if (const int id = std::ranges::max(ids); id >= network.symbols()) {
      throw hub::file_error(config.file, "phoneme_id_map has the id " + std::to_string(id) +
                                             ", but the weights have only " +
                                             std::to_string(network.symbols()) + " phonemes");
    }
  }
}

class Voice final : public StagedModel {
 public:
  Voice(VoiceConfig config, std::unique_ptr<compute::Backend> backend, const layers::Loader& loader,
        const Device& device, std::shared_ptr<text::Espeak> espeak)
      : config_(std::move(config)),
        espeak_(std::move(espeak)),
        limits_{.device = device.name,
                .prepare_batch = device.parallel_sequences,
                .usual_batch = usual_batch,
                .step_batch = device.parallel_sequences},
        backend_(std::move(backend)),
        network_(loader) {
    require_settings_fit(config_, network_);
    backend_->reserve(working_bytes * device.parallel_sequences);
    backend_->synchronize();
  }

  Limits limits() const override { return limits_; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    const double frames = work_per_stretch / network_.vocoder().work_per_frame();
    return std::make_unique<Sentence>(
        config_, *espeak_, std::any_cast<SentenceTask>(std::move(segment)),
        static_cast<int>(std::clamp<double>(frames, least_frames, most_frames)),
        network_.vocoder().samples_per_frame());
  }

  std::vector<Progress> prepare(Batch batch) override {
    network_.encode(utterances_of(batch));
    return {batch.size(), {Need::dispatch}};
  }

  std::vector<Progress> prefill(Batch batch) override {
    network_.time(utterances_of(batch));
    return {batch.size(), {Need::decode}};
  }

  std::vector<Progress> step(Batch batch) override {
    return scatter<Sentence>(batch, network_.speak(utterances_of(batch)), &Sentence::hear);
  }

 private:
  VoiceConfig config_;
  std::shared_ptr<text::Espeak> espeak_;
  Limits limits_;
  std::unique_ptr<compute::Backend> backend_;
  vits::Network network_;
};

std::size_t voice_memory_bytes(const std::filesystem::path& onnx_file, const Device& device) {
  // The weights are there twice while they load, which also covers the members that wait.
  const std::size_t weights = 2 * hub::ModelFile(onnx_file).size();
  return weights + working_bytes * (device.is_gpu() ? 1 : device.parallel_sequences);
}

std::shared_ptr<StagedModel> load_voice(const std::filesystem::path& onnx_file,
                                        const Device& device,
                                        std::shared_ptr<text::Espeak> espeak) {
  VoiceFiles files(onnx_file);
  VoiceConfig& config = files.config;
  // So that a language which eSpeak NG lacks fails the load, and not each request.
  require_phonemes(config, *espeak);
  try {
    const layers::TensorMap parameters = read_voice_weights(files.weights);
    auto backend = device.make_backend();
    layers::PackedCache packed(*backend, {&files.weights, 1});
    const layers::Loader loader(*backend, parameters, &packed);
    auto voice = std::make_shared<Voice>(std::move(config), std::move(backend), loader, device,
                                         std::move(espeak));
    packed.save();
    return voice;
  } catch (const std::invalid_argument& problem) {
    throw hub::file_error(onnx_file, std::string("this is no voice of Piper's: ") + problem.what());
  }
}

}  // namespace

TtsFamily piper_family() {
  VoiceSource source = piper_voices();
  source.fetch = fetch_usable_voice;
  return {.source = source,
          .open_files = [](const auto& file) { return VoiceFiles(file).config.espeak_voice; },
          .memory_bytes = voice_memory_bytes,
          .load = load_voice};
}

}  // namespace troupe::speech
