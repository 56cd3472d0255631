#include "speech/asr/adapter.hpp"

#include <mutex>
#include <utility>

#include "hub/files/fingerprint.hpp"
#include "speech/asr/align/aligner.hpp"
#include "speech/asr/auto/earlier_language.hpp"
#include "speech/asr/channels.hpp"
#include "speech/asr/live/draft_reader.hpp"
#include "speech/asr/live/stream_reader.hpp"
#include "speech/asr/model_files.hpp"
#include "speech/asr/piece_codec.hpp"
#include "speech/asr/piece_lengths.hpp"
#include "speech/asr/pieces.hpp"
#include "speech/asr/transcriber.hpp"

namespace troupe::speech {
namespace {

MemoryPlan reserve_memory(const AsrFamily& family, const std::filesystem::path& folder,
                          compute::Backend& backend, const Device& device,
                          std::size_t wanted_cache_bytes) {
  const MemoryNeeds needs = family.memory_needs(folder, backend, device);
  // Without the lock, two loads at once would each count on the same free memory.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const MemoryPlan plan = plan_memory(family.input, needs, device, wanted_cache_bytes);
  backend.reserve(needs.fixed);
  backend.earmark(plan.total_bytes - needs.fixed);
  return plan;
}

class AsrAdapter final : public Adapter {
 public:
  AsrAdapter(AsrFamilies families, const ModelPair& pair, const VadFamily& vad,
             WhisperOptions options)
      : families_(families),
        pair_(pair),
        options_(std::move(options)),
        choice_(choose_devices(options_.device, options_.on_devices)),
        detector_(std::make_shared<SpeechDetector>(vad, options_.vad_model, options_.on_download)),
        piece_lengths_(std::make_shared<PieceLengths>(families, options_.padding)) {}

  Placement placement() const override { return choice_.placement(); }

  Plan plan(Request& request) override {
    Plan plan{Way::staged, {}, segmenter_for(request)};
    if (request.model != default_model) return plan;
    const bool is_live = request.payload.type() == typeid(LiveTranscription);
    plan.workflow = make_auto_workflow(pair_, is_live);
    if (plan.segmenter && !is_live) tell_earlier_languages(plan);
    return plan;
  }

  std::vector<std::string> models_behind(const std::string& model) const override {
    return pair_.behind(model);
  }

  std::size_t memory_bytes(const Replica& replica) override {
    const auto folder = folder_of(replica.model);
    const AsrFamily& family = family_of(families_, folder);
    const Device& device = choice_.device_of(replica);
    if (device.is_gpu()) return family.host_bytes_beside_gpu;
    const MemoryNeeds needs = family.memory_needs(folder, *device.make_backend(), device);
    return plan_memory(family.input, needs, device, options_.cache_bytes).total_bytes;
  }

  std::shared_ptr<Model> load(const Replica& replica) override {
    const auto folder = folder_of(replica.model);
    auto model = load_asr_model(families_, folder, choice_.device_of(replica), options_);
    piece_lengths_->learn(replica.model, folder);
    choice_.tell_of_fallback(replica, options_.on_devices);
    return model;
  }

  std::shared_ptr<const Codec> codec() const override { return make_piece_codec(); }

  std::string fingerprint(const std::string& model) override {
    const auto folder = folder_of(model);
    const AsrFamily& family = family_of(families_, folder);
    std::string fingerprint = hub::fingerprint_files([&] { family.open_files(folder); });
    piece_lengths_->learn(model, folder);
    return fingerprint;
  }

 private:
  /// Null for a single piece, which is what workflows submit.
  std::unique_ptr<Segmenter> segmenter_for(Request& request) const {
    if (request.payload.type() == typeid(PieceTask)) return nullptr;
    if (auto* live = std::any_cast<LiveTranscription>(&request.payload)) {
      const auto make_reader = [families = families_, model = request.model,
                                caller = request.caller](const LiveOptions& options) {
        const bool streams =
            model != default_model &&
            family_of(families, fetch_model(families, model)).input == AsrInput::streams;
        return streams ? make_stream_reader(options, caller) : make_draft_reader(options);
      };
      return make_listener(std::move(*live), make_reader, detector_);
    }
    auto* transcription = std::any_cast<Transcription>(&request.payload);
    if (transcription == nullptr) {
      throw Error(ErrorCode::invalid_input,
                  "the payload must be a troupe::Transcription or LiveTranscription");
    }
    const Hearer model = hearer_for(request.model);
    if (auto script = std::exchange(transcription->script, std::nullopt)) {
      if (transcription->splits_channels || transcription->options.translate) {
        throw Error(ErrorCode::invalid_input,
                    "a script cannot be timed with split channels, or with translation");
      }
      transcription->options.no_translate = true;
      return make_aligner(make_transcriber(std::move(*transcription), model), std::move(*script));
    }
    return transcription->splits_channels ? make_channel_splitter(std::move(*transcription), model)
                                          : make_transcriber(std::move(*transcription), model);
  }

  Hearer hearer_for(const std::string& model) const {
    Hearer hearer{public_model_name(families_, model)};
    if (model == default_model) return hearer;
    hearer.wants_long_pieces = std::bind_front(&PieceLengths::are_long, piece_lengths_, model);
    return hearer;
  }

  std::filesystem::path folder_of(const std::string& model) const {
    return fetch_model(families_, model, options_.on_download);
  }

  AsrFamilies families_;
  const ModelPair& pair_;
  WhisperOptions options_;
  DeviceChoice choice_;
  std::shared_ptr<SpeechDetector> detector_;
  std::shared_ptr<PieceLengths> piece_lengths_;
};

}  // namespace

std::shared_ptr<StagedModel> load_asr_model(AsrFamilies families,
                                            const std::filesystem::path& folder,
                                            const Device& device, const WhisperOptions& options) {
  const AsrFamily& family = family_of(families, folder);
  auto backend = device.make_backend();
  const MemoryPlan plan = reserve_memory(family, folder, *backend, device, options.cache_bytes);
  return family.load({folder, device, std::move(backend), plan, options.padding});
}

std::shared_ptr<Adapter> make_asr_adapter(AsrFamilies families, const ModelPair& pair,
                                          const VadFamily& vad, WhisperOptions options) {
  return std::make_shared<AsrAdapter>(families, pair, vad, std::move(options));
}

}  // namespace troupe::speech
