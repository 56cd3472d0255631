#include "speech/tts/synthesiser.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "audio/file/encoder.hpp"
#include "speech/tts/sentences.hpp"
#include "text/aloud/characters.hpp"
#include "text/aloud/lexicon.hpp"
#include "text/aloud/markdown.hpp"
#include "text/sentences.hpp"

namespace troupe::speech {
namespace {

constexpr double pause_seconds = 0.3;
/// Before a heading and at a rule, so that a listener hears where a chapter or a scene begins.
constexpr double section_pause_seconds = 1.2;
/// How fast text is spoken. The guess is on the quick side, since a sentence that is made too early
/// does no harm.
constexpr double usual_bytes_per_second = 20;
constexpr int most_warnings = 100;
constexpr int rate_of_silence = 22050;

void require(bool holds, const char* problem) {
  if (!holds) throw Error(ErrorCode::invalid_input, problem);
}

void check(const Synthesis& synthesis) {
  using Options = SynthesisOptions;
  const Options& options = synthesis.options;
  require(!synthesis.text.empty(), "the text is empty");
  require(synthesis.text.size() <= Synthesis::longest_text, "the text is longer than 16 MiB");
  require(options.speed >= Options::slowest && options.speed <= Options::fastest,
          "the speed must be from 0.25 to 4");
  for (const auto& scale : {options.noise_scale, options.duration_noise_scale})
    require(!scale || (*scale >= 0 && *scale <= Options::most_noise),
            "a noise scale must be from 0 to 2");
  require(options.sample_rate == 0 || std::ranges::binary_search(sample_rates, options.sample_rate),
          "the sample rate must be 8000, 16000, 22050, 24000, 32000, 44100 or 48000");
  require(options.speaker.size() <= Request::longest_text, "the speaker's name is too long");
}

class Synthesiser final : public Segmenter {
 public:
  Synthesiser(Synthesis synthesis, bool is_played, std::shared_ptr<const Lexicon> shared_lexicon,
              VoiceReader read_voice)
      : text_(std::move(synthesis.text)),
        options_(std::move(synthesis.options)),
        lexicon_(text::checked_lexicon(std::exchange(options_.lexicon, {}))),
        shared_lexicon_(std::move(shared_lexicon)),
        read_voice_(std::move(read_voice)),
        is_played_(is_played) {}

  Cut cut() override {
    if (next_index_ == 0) {
      text_ = text::plain_characters(text_);
      if (!options_.phonemes) text_ = text::words_of_markdown(text_);
      rest_ = text_;
      if (read_voice_) voice_ = std::make_shared<std::string>(read_voice_(options_));
    }
    const auto before = static_cast<std::uint32_t>(text_.size() - rest_.size());
    const double progress = before / static_cast<double>(text_.size());
    const std::string_view sentence = text::take_sentence(rest_);
    if (sentence.empty()) return {};
    const auto earlier = std::string_view(text_).substr(0, before);
    const bool starts_section = !options_.phonemes && earlier.ends_with("\n\n");
    expected_.push_back(
        {static_cast<double>(sentence.size()) / usual_bytes_per_second / options_.speed, progress,
         starts_section ? section_pause_seconds : pause_seconds});
    SentenceTask task{std::string(sentence), options_, next_index_, is_played_, before, voice_};
    task.options.lexicon = entries_for(sentence);
    // The first sound should not wait for the encoding of later sentences.
    const Then more = next_index_++ == 0 && is_played_ ? Then::await_outputs : Then::cut_again;
    return {std::move(task), rest_.empty() ? Then::end_of_input : more};
  }

  std::vector<Payload> join(Payload output) override {
    auto stretch = std::any_cast<Stretch>(std::move(output));
    double wait = 0;
    for (; joining_ < stretch.index && expected_.size() > 1; ++joining_) {
      expected_.pop_front();
      wait = std::max(wait, expected_.front().pause_before);
    }
    const std::size_t pause = encoder_ ? samples_in(wait, stretch.sample_rate) : 0;
    stretch.samples.insert(stretch.samples.begin(), pause, 0);
    const double start = seconds_joined_ + static_cast<double>(pause) / stretch.sample_rate;
    Sound sound = encode(stretch);
    if (!stretch.warning.empty() && ++warnings_ <= most_warnings + 1)
      sound.warnings.push_back(warnings_ <= most_warnings ? stretch.warning
                                                          : "later warnings are left out");
    for (SpokenWord& word : stretch.words)
      sound.words.push_back({std::move(word.text), start + word.start, start + word.end});
    if (!expected_.empty()) {
      expected_.front().seconds = std::max(0.0, expected_.front().seconds - sound.seconds);
      sound.progress = expected_.front().progress;
    }
    return {std::move(sound)};
  }

  std::vector<Payload> finish() override {
    // With nothing to say, it is still a file that any player takes.
    Sound sound = encoder_ ? Sound()
                           : encode({std::vector<float>(samples_in(pause_seconds, rate_of_silence)),
                                     rate_of_silence});
    sound.bytes += encoder_->finish();
    sound.progress = 1;
    return {std::move(sound)};
  }

  std::optional<std::chrono::nanoseconds> playing_time() const override {
    if (!is_played_) return std::nullopt;
    double seconds = seconds_joined_;
    for (const Expected& each : expected_) seconds += each.seconds;
    return duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
  }

 private:
  struct Expected {
    double seconds;   ///< That are still to come of a sentence.
    double progress;  ///< The share of the text that is before it.
    double pause_before;
  };

  /// A sentence may go to another machine, so it carries only the entries that it needs.
  Lexicon entries_for(std::string_view sentence) const {
    Lexicon entries = text::entries_used_in(sentence, lexicon_);
    // Where the request has a term, the shared lexicon must not match it in another case.
    const std::string rest =
        text::replace_terms(sentence, lexicon_, [](auto&&...) { return "\n"; });
    entries.merge(text::entries_used_in(rest, *shared_lexicon_));
    return entries;
  }

  std::size_t samples_in(double pause, int rate) const {
    return static_cast<std::size_t>(pause * rate / options_.speed);
  }

  Sound encode(const Stretch& stretch) {
    if (!encoder_)
      encoder_ = std::make_unique<audio::Encoder>(options_.format, stretch.sample_rate,
                                                  options_.sample_rate);
    const double seconds = static_cast<double>(stretch.samples.size()) / stretch.sample_rate;
    seconds_joined_ += seconds;
    return {encoder_->push(stretch.samples), seconds};
  }

  std::string text_;
  std::string_view rest_;
  SynthesisOptions options_;
  Lexicon lexicon_;
  std::shared_ptr<const Lexicon> shared_lexicon_;
  VoiceReader read_voice_;
  std::shared_ptr<const std::string> voice_;
  bool is_played_;
  std::uint32_t next_index_ = 0;

  std::unique_ptr<audio::Encoder> encoder_;  // From the first stretch, which tells the rate.
  std::uint32_t joining_ = 0;
  std::deque<Expected> expected_;  // For that sentence, and for each later one.
  double seconds_joined_ = 0;
  int warnings_ = 0;
};

}  // namespace

std::unique_ptr<Segmenter> make_synthesiser(Synthesis synthesis, bool is_played,
                                            std::shared_ptr<const Lexicon> shared_lexicon,
                                            VoiceReader read_voice) {
  check(synthesis);
  return std::make_unique<Synthesiser>(std::move(synthesis), is_played, std::move(shared_lexicon),
                                       std::move(read_voice));
}

}  // namespace troupe::speech

troupe::Sound troupe::read_sound(Handle& handle) {
  Sound whole;
  while (true) {
    const Chunk chunk = handle.next();
    if (const auto* ending = std::get_if<Ending>(&chunk)) {
      if (ending->error) throw Error(*ending->error);
      break;
    }
    append_sound(whole, std::any_cast<const Sound&>(std::get<Data>(chunk).payload));
  }
  finish_sound(whole);
  return whole;
}

void troupe::append_sound(Sound& whole, const Sound& part) {
  whole.bytes += part.bytes;
  whole.seconds += part.seconds;
  whole.words.insert(whole.words.end(), part.words.begin(), part.words.end());
  whole.warnings.insert(whole.warnings.end(), part.warnings.begin(), part.warnings.end());
  whole.progress = part.progress;
}

void troupe::finish_sound(Sound& whole) {
  if (whole.bytes.starts_with("RIFF\xFF\xFF\xFF\xFFWAVE") && whole.bytes.size() >= wav_header_bytes)
    set_wav_sizes(std::span(whole.bytes).first<wav_header_bytes>(), whole.bytes.size());
}
