#include "speech/tts/adapter.hpp"

#include <mutex>
#include <utility>

#include "base/digest/digest.hpp"
#include "hub/files/fingerprint.hpp"
#include "hub/files/model_file.hpp"
#include "speech/tts/sentences.hpp"
#include "speech/tts/synthesiser.hpp"
#include "text/aloud/lexicon.hpp"
#include "troupe/codec.hpp"

namespace troupe {

// A change to any of these is a new version of the cluster's protocol.
TROUPE_FIELDS(SynthesisOptions, speaker, speed, seed, format, sample_rate, noise_scale,
              duration_noise_scale, phonemes, words, lexicon)
TROUPE_FIELDS(SpokenWord, text, start, end)

namespace speech {
TROUPE_FIELDS(SentenceTask, text, options, index, is_played, text_before, voice)
TROUPE_FIELDS(Stretch, samples, sample_rate, index, words, warning)

namespace {

// Sentences under way for one request. Those that finish early wait in memory, and a listener
// gains nothing by more than a few.
constexpr int sentences_for_listener = 3;
constexpr int sentences_for_file = 16;

/// Any language's dictionary may be read, for a foreign word.
std::string hash_of(const text::Espeak::Installation& espeak) {
  const std::string dictionaries = hub::fingerprint_files([&] {
    for (const auto& entry : std::filesystem::directory_iterator(espeak.data_folder)) {
      if (entry.path().string().ends_with("_dict")) const hub::ModelFile dictionary(entry.path());
    }
  });
  return Digest().add(espeak.version + "\n" + dictionaries).hex();
}

class TtsAdapter final : public Adapter {
 public:
  TtsAdapter(TtsFamilies families, PiperOptions options)
      : families_(families),
        options_(std::move(options)),
        lexicon_(
            std::make_shared<Lexicon>(text::checked_lexicon(std::exchange(options_.lexicon, {})))),
        choice_(choose_devices(options_.device, options_.on_devices)) {}

  Placement placement() const override { return choice_.placement(); }

  Plan plan(Request& request) override {
    auto* synthesis = std::any_cast<Synthesis>(&request.payload);
    if (synthesis == nullptr)
      throw Error(ErrorCode::invalid_input, "the payload must be a troupe::Synthesis");
    const TtsFamily& family = family_of_voice(families_, request.model);
    VoiceReader read_voice;
    if (synthesis->recording) {
      if (family.clone_voice == nullptr)
        throw Error(ErrorCode::invalid_input, "this voice cannot clone a recording");
      read_voice = [&family, recording = synthesis->recording](const SynthesisOptions& options) {
        return family.clone_voice(recording(), options);
      };
    } else if (family.read_voice != nullptr) {
      read_voice = [&family, voice = request.model,
                    observer = options_.on_download](const SynthesisOptions& options) {
        return family.read_voice(voice, options, observer);
      };
    }
    request.model = family.source.model_for(request.model);
    return {.way = Way::staged,
            .segmenter = make_synthesiser(std::move(*synthesis), request.stream, lexicon_,
                                          std::move(read_voice)),
            .most_segments = request.stream ? sentences_for_listener : sentences_for_file};
  }

  std::vector<std::string> models_behind(const std::string& voice) const override {
    return {family_of_voice(families_, voice).source.model_for(voice)};
  }

  std::size_t memory_bytes(const Replica& replica) override {
    const auto [family, path] = fetch(replica.model);
    return family.memory_bytes(path, choice_.device_of(replica));
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    const auto [family, path] = fetch(replica.model);
    auto voice = family.load(path, choice_.device_of(replica), espeak());
    choice_.tell_of_fallback(replica, options_.on_devices);
    return voice;
  }

  std::shared_ptr<const Codec> codec() const override {
    return std::make_shared<PlainCodec<SentenceTask, Stretch>>();
  }

  std::string fingerprint(const std::string& model) override {
    const FetchedVoice voice = fetch(model);
    std::string language;
    std::string lines =
        hub::fingerprint_files([&] { language = voice.family.open_files(voice.path); });
    if (!language.empty())
      lines += hash_of(espeak()->require_voice(language)) + " espeak-ng-data\n";
    return lines;
  }

 private:
  struct FetchedVoice {
    const TtsFamily& family;
    std::filesystem::path path;
  };

  FetchedVoice fetch(const std::string& voice) const {
    const TtsFamily& family = family_of_voice(families_, voice);
    return {family, family.source.fetch(voice, options_.on_download)};
  }

  /// The loaded voices share it, so its processes end with the last of them.
  std::shared_ptr<text::Espeak> espeak() {
    const std::scoped_lock lock(espeak_mutex_);
    auto shared = espeak_.lock();
    if (!shared) espeak_ = shared = std::make_shared<text::Espeak>();
    return shared;
  }

  TtsFamilies families_;
  PiperOptions options_;
  std::shared_ptr<const Lexicon> lexicon_;
  DeviceChoice choice_;
  std::mutex espeak_mutex_;
  std::weak_ptr<text::Espeak> espeak_;
};

}  // namespace

std::shared_ptr<Adapter> make_tts_adapter(TtsFamilies families, PiperOptions options) {
  return std::make_shared<TtsAdapter>(families, std::move(options));
}

}  // namespace speech
}  // namespace troupe
