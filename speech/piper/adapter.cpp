#include <mutex>

#include "speech/piper/model.hpp"
#include "speech/piper/pieces.hpp"
#include "speech/piper/speaker.hpp"
#include "troupe/codec.hpp"
#include "troupe/piper.hpp"

namespace troupe {

// A change to any of these is a new version of the cluster's protocol.
TROUPE_FIELDS(SynthesisOptions, speaker, speed, seed, format, sample_rate, noise_scale,
              duration_noise_scale, phonemes)

namespace speech {
TROUPE_FIELDS(SentenceTask, text, options, index)
TROUPE_FIELDS(Stretch, samples, sample_rate, index)
}  // namespace speech

namespace {

// Sentences under way for one request. Those that finish early wait in memory, and a listener
// gains nothing by more than a few.
constexpr int sentences_for_listener = 3;
constexpr int sentences_for_file = 16;

class PiperAdapter final : public Adapter {
 public:
  explicit PiperAdapter(PiperOptions options)
      : options_(std::move(options)), choice_(speech::choose_devices(options_.device)) {
    if (options_.on_devices && !options_.device.choice) options_.on_devices(choice_.tried);
  }

  Placement placement() const override { return choice_.placement(); }

  Plan plan(Request& request) override {
    auto* synthesis = std::any_cast<Synthesis>(&request.payload);
    if (synthesis == nullptr)
      throw Error(ErrorCode::invalid_input, "the payload must be a troupe::Synthesis");
    return {.way = Way::staged,
            .segmenter = speech::make_speaker(std::move(*synthesis), request.stream),
            .most_segments = request.stream ? sentences_for_listener : sentences_for_file};
  }

  std::size_t memory_bytes(const Replica& replica) override {
    return speech::voice_memory_bytes(file_of(replica.model), choice_.device_of(replica));
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    auto voice = speech::load_voice(file_of(replica.model), choice_.device_of(replica), espeak());
    choice_.tell_of_fallback(replica, options_.on_devices);
    return voice;
  }

  std::shared_ptr<const Codec> codec() const override {
    return std::make_shared<PlainCodec<speech::SentenceTask, speech::Stretch>>();
  }

  std::string fingerprint(const std::string& model) override {
    return speech::voice_fingerprint(file_of(model), *espeak());
  }

 private:
  std::filesystem::path file_of(const std::string& voice) const {
    return fetch_voice(voice, options_.on_download);
  }

  /// The loaded voices share it, so its processes end with the last of them.
  std::shared_ptr<speech::Espeak> espeak() {
    const std::scoped_lock lock(espeak_mutex_);
    auto shared = espeak_.lock();
    if (!shared) espeak_ = shared = std::make_shared<speech::Espeak>();
    return shared;
  }

  PiperOptions options_;
  speech::DeviceChoice choice_;
  std::mutex espeak_mutex_;
  std::weak_ptr<speech::Espeak> espeak_;
};

}  // namespace

std::shared_ptr<Adapter> make_piper_adapter(PiperOptions options) {
  return std::make_shared<PiperAdapter>(std::move(options));
}

}  // namespace troupe
