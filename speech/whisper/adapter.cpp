#include "speech/whisper/model.hpp"
#include "speech/whisper/transcriber.hpp"

namespace troupe {
namespace {

class WhisperAdapter final : public Adapter {
 public:
  explicit WhisperAdapter(WhisperOptions options)
      : options_(std::move(options)), device_(speech::choose_device(options_.device)) {}

  std::unique_ptr<Segmenter> open(Payload payload) override {
    auto* transcription = std::any_cast<Transcription>(&payload);
    if (transcription == nullptr) {
      throw Error(ErrorCode::invalid_input, "the payload must be a troupe::Transcription");
    }
    return speech::make_transcriber(std::move(*transcription));
  }

  std::shared_ptr<StagedModel> load(const std::string& model) override {
    return speech::load_whisper(fetch_model(model, options_.on_download), device_, options_);
  }

 private:
  WhisperOptions options_;
  speech::Device device_;
};

}  // namespace

std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options) {
  return std::make_shared<WhisperAdapter>(std::move(options));
}

}  // namespace troupe
