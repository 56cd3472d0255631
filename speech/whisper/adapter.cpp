#include "speech/lockstep/config.hpp"
#include "speech/lockstep/model.hpp"
#include "speech/lockstep/turn_reader.hpp"
#include "speech/whisper/channels.hpp"
#include "speech/whisper/model.hpp"
#include "speech/whisper/transcriber.hpp"
#include "speech/whisper/travel.hpp"
#include "speech/whisper/turn_reader.hpp"

namespace troupe {
namespace {

class WhisperAdapter final : public Adapter {
 public:
  explicit WhisperAdapter(WhisperOptions options)
      : options_(std::move(options)), choice_(speech::choose_devices(options_.device)) {
    if (options_.on_devices && !options_.device.choice) options_.on_devices(choice_.tried);
  }

  Placement placement() const override { return choice_.placement(); }

  Plan plan(Request& request) override {
    if (auto* live = std::any_cast<LiveTranscription>(&request.payload)) {
      const auto make_reader = [model = request.model,
                                caller = request.caller](const LiveOptions& options) {
        return speech::is_lockstep(fetch_model(model))
                   ? speech::make_lockstep_turn_reader(options, caller)
                   : speech::make_whisper_turn_reader(options);
      };
      return {Way::staged, {}, speech::make_listener(std::move(*live), make_reader)};
    }
    auto* transcription = std::any_cast<Transcription>(&request.payload);
    if (transcription == nullptr) {
      throw Error(ErrorCode::invalid_input,
                  "the payload must be a troupe::Transcription or LiveTranscription");
    }
    if (transcription->splits_channels)
      return {Way::staged, {}, speech::make_channel_splitter(std::move(*transcription))};
    return {Way::staged, {}, speech::make_transcriber(std::move(*transcription))};
  }

  std::size_t memory_bytes(const Replica& replica) override {
    const auto folder = fetch_model(replica.model, options_.on_download);
    const speech::Device& device = choice_.device_of(replica);
    return speech::is_lockstep(folder)
               ? speech::lockstep_memory_bytes(folder, device, options_.cache_bytes)
               : speech::whisper_memory_bytes(folder, device, options_);
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    const auto folder = fetch_model(replica.model, options_.on_download);
    const speech::Device& device = choice_.device_of(replica);
    auto model = speech::is_lockstep(folder)
                     ? speech::load_lockstep(folder, device, options_.cache_bytes)
                     : speech::load_whisper(folder, device, options_);
    choice_.tell_of_fallback(replica, options_.on_devices);
    return model;
  }

  std::shared_ptr<const Codec> codec() const override { return speech::make_piece_codec(); }

  std::string fingerprint(const std::string& model) override {
    const auto folder = fetch_model(model, options_.on_download);
    return speech::is_lockstep(folder) ? speech::lockstep_fingerprint(folder)
                                       : speech::whisper_fingerprint(folder);
  }

 private:
  WhisperOptions options_;
  speech::DeviceChoice choice_;
};

}  // namespace

std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options) {
  return std::make_shared<WhisperAdapter>(std::move(options));
}

}  // namespace troupe
