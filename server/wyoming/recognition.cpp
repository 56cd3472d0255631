#include "server/field_values.hpp"
#include "server/inner_request.hpp"
#include "server/json_fields.hpp"
#include "server/transcription_order.hpp"
#include "server/wyoming/tasks.hpp"
#include "troupe/live.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_repeated_text = 64 << 10;  // Each chunk repeats all of it.
constexpr std::size_t bytes_at_once = 16 << 10;

PcmFormat pcm_format_of(const boost::json::object& data) {
  using enum PcmFormat::Encoding;
  constexpr std::array encodings{pcm16, pcm24, pcm32};
  return {encodings.at(choice_of("width", text_of(data, "width"), {"2", "3", "4"})),
          number_of("rate", text_of(data, "rate"), 1, 1'000'000, "a number of samples a second"),
          number_of("channels", text_of(data, "channels"), 1, 8, "from 1 to 8")};
}

LiveOptions live_options_of(const boost::json::object& settings, bool partial_text) {
  Fields fields{{"language", {text_of(settings, "language")}},
                {"keywords", texts_at(settings, "transcript_terms")}};
  std::ranges::move(texts_at(settings, "transcript_names"), std::back_inserter(fields["keywords"]));
  return {read_order(fields).options, {.follows_voice = false}, partial_text};
}

class Recognition final : public WyomingTask {
 public:
  Recognition(const WyomingClient& client, const boost::json::object& settings)
      : client_(client),
        request_(client.service, client.peer, "transcribe"),
        audio_(std::make_shared<LiveAudio>(format_, client.service.config.max_live_audio)) {
    const LiveOptions options = live_options_of(settings, client.service.config.partial_text);
    language_ = language_code(options.transcription.language);
    request_.job().start(client.service.catalogue.find_model(text_of(settings, "name")),
                         {.payload = LiveTranscription{audio_, options}, .stream = true}, "",
                         client.wake);
    if (streams()) unsent_ = wyoming_frame("transcript-start", with_language({}));
  }

  bool take(const WyomingEvent& event) override {
    if (event.type == "audio-stop") end_input();
    if (event.type != "audio-chunk") return true;
    const PcmFormat format = pcm_format_of(event.data);
    if (format != format_ && !audio_->set_format(format))
      throw HttpError(429, "the format changed while the audio that waits was at max_live_audio");
    format_ = format;
    for (; pushed_ < event.payload.size(); pushed_ += bytes_at_once) {
      const std::string_view part = std::string_view(event.payload).substr(pushed_, bytes_at_once);
      if (!audio_->push(std::as_bytes(std::span(part)), client_.wake)) return false;
    }
    pushed_ = 0;
    const int frame_bytes = (2 + static_cast<int>(format.encoding)) * format.channels;
    request_.job().count_audio(static_cast<double>(event.payload.size()) / frame_bytes /
                               format.rate);
    return true;
  }

  std::string next() override {
    const std::size_t before = text_.size();
    while (const auto data = request_.next()) {
      const auto& event = std::any_cast<const LiveEvent&>(*data);
      text_ += event.text;
      if (!event.language.empty()) language_ = event.language;
    }
    if (text_.size() > longest_repeated_text)
      throw HttpError(413, "a transcript may have 64 KiB", nullptr, "too_long");
    if (streams() && text_.size() > before)
      unsent_ += wyoming_frame("transcript-chunk", {{"text", text_}});
    if (request_.is_done()) {
      unsent_ += wyoming_frame("transcript", with_language({{"text", text_}}));
      if (streams()) unsent_ += wyoming_frame("transcript-stop");
    }
    return std::exchange(unsent_, {});
  }

  void end_input() override {
    WyomingTask::end_input();
    audio_->close();
  }

  bool is_done() const override { return request_.is_done(); }
  void note(const HttpError& error) override { request_.note(error); }

 private:
  bool streams() const { return client_.service.config.partial_text; }

  Json::Members with_language(Json::Members members) const {
    if (!language_.empty()) members.emplace_back("language", language_);
    return members;
  }

  const WyomingClient& client_;
  InnerRequest request_;
  PcmFormat format_;
  std::shared_ptr<LiveAudio> audio_;
  std::size_t pushed_ = 0;  // Of a chunk that had to wait.
  std::string language_;
  std::string text_;
  std::string unsent_;
};

}  // namespace

std::unique_ptr<WyomingTask> make_recognition(const WyomingClient& client,
                                              const boost::json::object& settings) {
  return std::make_unique<Recognition>(client, settings);
}

}  // namespace troupe::server
