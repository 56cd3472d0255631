#include "troupe/synthesis.hpp"

#include <algorithm>

#include "config/units.hpp"
#include "server/http/syntax.hpp"
#include "server/inner_request.hpp"
#include "server/json_fields.hpp"
#include "server/wyoming/tasks.hpp"
#include "text/pattern.hpp"
#include "text/sentences.hpp"

namespace troupe::server {
namespace {

/// All voices use one rate, since Home Assistant keeps the first that it is told.
constexpr int rate = 22050;
constexpr std::size_t pause_bytes = rate * 3 / 10 * 2;

Json::Members sound_format() { return {{"rate", rate}, {"width", 2}, {"channels", 1}}; }

/// "en_us" for "en-US".
std::string plain_language(const std::string& language) {
  std::string plain = lower_case(language);
  std::ranges::replace(plain, '-', '_');
  return plain;
}

/// The first voice of that language, and if there is one, of that region too.
std::string voice_for(const Catalogue& catalogue, const std::string& language) {
  const std::string wanted = plain_language(language);
  const auto without_region = [](const std::string& code) {
    return code.substr(0, code.find('_'));
  };
  std::string nearest;
  for (const AllowedModel& each : catalogue.all()) {
    if (each.kind != synthesis_kind || wanted.empty()) continue;
    const std::string own = plain_language(catalogue.facts_of(each).language);
    if (own == wanted) return each.id;
    if (nearest.empty() && without_region(own) == without_region(wanted)) nearest = each.id;
  }
  return nearest;
}

/// Text that comes in parts is spoken as soon as a sentence is whole.
class Speaking final : public WyomingTask {
 public:
  Speaking(const WyomingClient& client, const WyomingEvent& first)
      : client_(client),
        streams_(first.type == "synthesize-start"),
        is_ssml_(text_of(first.data, "text_format") == "ssml") {
    const boost::json::object none;
    const auto* given = object_at(first.data, "voice");
    const auto& fields = given != nullptr ? *given : none;
    const Catalogue& catalogue = client.service.catalogue;
    std::string name = text_of(fields, "name");
    if (name.empty()) name = voice_for(catalogue, text_of(fields, "language"));
    const auto [voice, speaker] = catalogue.find_voice(name, "");
    voice_ = &voice;
    options_.speaker = text_of(fields, "speaker");
    if (options_.speaker.empty()) options_.speaker = speaker;
  }

  bool take(const WyomingEvent& event) override {
    // A stream's `synthesize` only repeats the whole text, for older servers.
    if (event.type == (streams_ ? "synthesize-chunk" : "synthesize")) {
      const std::string more = text_of(event.data, "text");
      text_ += more;
      has_new_words_ = has_new_words_ || more.find_first_not_of(" \t\r\n") != std::string::npos;
    }
    const std::size_t limit = client_.service.config.max_text;
    if (text_.size() > limit)
      throw HttpError(413, "the text is larger than max_text (" + config::size_text(limit) + ")",
                      nullptr, "too_large");
    if (!streams_ && text_.empty()) throw HttpError(400, "there is no text to speak", "text");
    if (!streams_ || event.type == "synthesize-stop") end_input();
    return true;
  }

  std::string next() override {
    while (request_ || start_next()) {
      if (const auto data = request_->next()) {
        const auto& sound = std::any_cast<const Sound&>(*data);
        request_->job().count_sound(sound);
        if (!sound.bytes.empty())
          return audio_start_if_due() + chunk_of(std::exchange(pause_, {}) + sound.bytes);
      } else if (request_->is_done()) {
        request_.reset();
        pause_.assign(pause_bytes, '\0');
      } else {
        return "";
      }
    }
    if (!has_all_input()) return "";
    is_done_ = true;
    return audio_start_if_due() + wyoming_frame("audio-stop") +
           (streams_ ? wyoming_frame("synthesize-stopped") : "");
  }

  bool is_done() const override { return is_done_; }

  void note(const HttpError& error) override {
    if (request_) request_->note(error);
  }

 private:
  static std::string chunk_of(const std::string& bytes) {
    return wyoming_frame("audio-chunk", sound_format(), bytes);
  }

  std::string audio_start_if_due() {
    return std::exchange(has_begun_, true) ? "" : wyoming_frame("audio-start", sound_format());
  }

  /// How much of the text is whole sentences.
  std::size_t whole_bytes() const {
    if (has_all_input()) return text_.size();
    if (is_ssml_) return 0;  // A tag may be cut anywhere.
    std::size_t whole = 0;
    for (std::string_view rest = text_; !rest.empty(); text::take_sentence(rest))
      whole = text_.size() - rest.size();
    return whole;
  }

  bool start_next() {
    static const text::Pattern tag("<[^<>]*>");
    // Blanks start no sentence, and a search of all the text after each would hold up the server.
    if (!std::exchange(has_new_words_, false) && !has_all_input()) return false;
    const std::size_t size = whole_bytes();
    if (size == 0) return false;
    std::string text = text_.substr(0, size);
    text_.erase(0, size);
    if (is_ssml_) text = tag.replace(text, [](const auto&) { return " "; });
    request_ = std::make_unique<InnerRequest>(client_.service, client_.peer, "synthesize");
    request_->job().start(*voice_,
                          {.payload = Synthesis{std::move(text), options_}, .stream = true}, "",
                          client_.wake);
    return true;
  }

  const WyomingClient& client_;
  bool streams_;
  bool is_ssml_;
  const AllowedModel* voice_ = nullptr;
  SynthesisOptions options_{.format = SoundFormat::pcm, .sample_rate = rate};

  std::string text_;  // The text that is not yet being spoken.
  bool has_new_words_ = false;
  std::unique_ptr<InnerRequest> request_;
  std::string pause_;
  bool has_begun_ = false;
  bool is_done_ = false;
};

}  // namespace

std::unique_ptr<WyomingTask> make_synthesis(const WyomingClient& client,
                                            const WyomingEvent& first) {
  return std::make_unique<Speaking>(client, first);
}

}  // namespace troupe::server
