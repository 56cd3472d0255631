#include "server/form.hpp"

#include "config/units.hpp"
#include "server/http/message.hpp"
#include "server/http/syntax.hpp"
#include "troupe/diarization.hpp"
#include "troupe/transcription.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t longest_name = 255;
constexpr std::size_t largest_fields_in_all = 4;

// Keywords have limits of their own, since a full list is far beyond those of other fields.
constexpr const char* keywords_field = "keywords";
constexpr std::size_t most_keyword_bytes =
    TranscriptionOptions::most_keywords * (TranscriptionOptions::longest_keyword + sizeof "\r\n");

[[noreturn]] void refuse_keywords() {
  throw HttpError(400,
                  "there may be " + std::to_string(TranscriptionOptions::most_keywords) +
                      " keywords, of " + std::to_string(TranscriptionOptions::longest_keyword) +
                      " bytes each",
                  keywords_field);
}

}  // namespace

void Form::begin_part(const std::string& name, const std::string& own_file_name) {
  name_ = name.substr(0, std::min(longest_name, name.size() - (name.ends_with("[]") ? 2 : 0)));
  if (name_ == "audio_sample") name_ = "file";  // OpenAI's name, for the recording of a voice.
  if (name_ == keywords_field) {
    if (fields[name_].size() == TranscriptionOptions::most_keywords) refuse_keywords();
  } else if (++parts_ > config_.max_fields) {
    throw HttpError(
        413, "the form has more than max_fields (" + std::to_string(config_.max_fields) + ")");
  }
  if (name_ == SpeakerSample::field) {
    if (speaker_samples.size() == KnownSpeaker::most) {
      throw HttpError(400,
                      "at most " + std::to_string(KnownSpeaker::most) + " speakers may be known",
                      SpeakerSample::field);
    }
    return void(speaker_samples.emplace_back(budget_));
  }
  if (name_ == "script") {
    if (script) throw HttpError(400, "a request takes one script", "script");
    return void(script = std::make_unique<Upload>(budget_));
  }
  if (name_ != "file") return void(fields[name_].emplace_back());
  if (file) throw HttpError(400, "a request takes one file", "file");
  file = std::make_unique<Upload>(budget_);
  file_name = own_file_name.substr(0, longest_name);
}

void Form::add(std::string_view bytes) {
  if (name_ == "file") return file->append(bytes);
  if (name_ == "script") {
    if (script->size() + bytes.size() <= Transcription::longest_script)
      return script->append(bytes);
    throw HttpError(413,
                    "the script is larger than " + config::size_text(Transcription::longest_script),
                    "script", "too_large");
  }
  if (name_ == SpeakerSample::field) return speaker_samples.back().append(bytes);
  std::string& value = fields[name_].back();
  if (name_ == keywords_field) {
    keyword_bytes_ += bytes.size();
    if (keyword_bytes_ > most_keyword_bytes) refuse_keywords();
    return void(value += bytes);
  }
  field_bytes_ += bytes.size();
  if (value.size() + bytes.size() > config_.max_field) {
    throw HttpError(413, "the field " + shown(name_) + " is larger than max_field (" +
                             config::size_text(config_.max_field) +
                             "); the recording belongs in the field \"file\"");
  }
  if (field_bytes_ > largest_fields_in_all * config_.max_field) {
    throw HttpError(413, "the fields together are larger than four times max_field");
  }
  value += bytes;
}

}  // namespace troupe::server
