#include "speech/asr/channels.hpp"

#include <map>
#include <utility>

#include "speech/asr/language_tally.hpp"

namespace troupe::speech {
namespace {

constexpr int most_channels = 16;

class ChannelSplitter final : public Segmenter {
 public:
  ChannelSplitter(Transcription transcription, Hearer model)
      : whole_(std::move(transcription)), model_(std::move(model)) {
    source_ = whole_.audio ? whole_.audio->channel(0) : nullptr;
    transcriber_ =
        make_transcriber({source_ ? source_ : whole_.audio, whole_.options}, model_, chinese_);
  }

  Cut cut() override {
    if (!source_)
      throw Error(ErrorCode::invalid_input, "its channels can be split only if it is a file");
    if (channel_has_ended_) {
      keep(transcriber_->finish());
      source_ = whole_.audio->channel(++channel_);
      transcriber_ = make_transcriber({source_, whole_.options}, model_, chinese_);
    }
    Cut cut = transcriber_->cut();
    if (source_->channels() > most_channels)
      throw Error(ErrorCode::invalid_input, "it has more than 16 channels to split");
    channel_has_ended_ = cut.then == Then::end_of_input;
    if (channel_has_ended_ && channel_ + 1 < source_->channels()) cut.then = Then::await_outputs;
    return cut;
  }

  std::vector<Payload> join(Payload output) override {
    keep(transcriber_->join(std::move(output)));
    return {};
  }

  std::vector<Payload> finish() override {
    keep(transcriber_->finish());
    for (auto& [start, segment] : by_start_) all_.segments.push_back(std::move(segment));
    if (!spoken_.leader().empty()) all_.language = spoken_.leader();
    if (channel_ == 0) {
      for (TranscriptSegment& segment : all_.segments) segment.channel = 0;
      all_.warnings.emplace_back(
          "the recording has only one channel, so its speakers are not told apart");
    }
    return {std::move(all_)};
  }

 private:
  void keep(std::vector<Payload> parts) {
    for (Payload& payload : parts) {
      auto& part = std::any_cast<Transcript&>(payload);
      for (TranscriptSegment& segment : std::exchange(part.segments, {})) {
        segment.channel = channel_ + 1;
        spoken_.add(segment.language, segment.end - segment.start);
        by_start_.emplace(segment.start, segment);
      }
      all_.append(std::move(part));
    }
  }

  Transcription whole_;
  Hearer model_;
  int channel_ = 0;
  std::shared_ptr<text::ChineseWriter> chinese_ = std::make_shared<text::ChineseWriter>();
  LanguageTally spoken_;
  std::shared_ptr<AudioSource> source_;
  std::unique_ptr<Segmenter> transcriber_;
  bool channel_has_ended_ = false;
  Transcript all_;  // All of the result except its segments.
  std::multimap<double, TranscriptSegment> by_start_;
};

}  // namespace

std::unique_ptr<Segmenter> make_channel_splitter(Transcription transcription, Hearer model) {
  return std::make_unique<ChannelSplitter>(std::move(transcription), std::move(model));
}

}  // namespace troupe::speech
