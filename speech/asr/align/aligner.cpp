#include "speech/asr/align/aligner.hpp"

#include <utility>

#include "speech/asr/align/alignment.hpp"
#include "speech/asr/align/departures.hpp"

namespace troupe::speech {
namespace {

class Aligner final : public Segmenter {
 public:
  Aligner(std::unique_ptr<Segmenter> transcriber, std::string script)
      : transcriber_(std::move(transcriber)), script_file_(std::move(script)) {}

  Cut cut() override {
    if (script_.words.empty()) script_ = read_script(std::exchange(script_file_, {}));
    return transcriber_->cut();
  }

  std::vector<Payload> join(Payload output) override {
    if (!keep(transcriber_->join(std::move(output)))) return {};
    return {Transcript{.language = heard_.language,
                       .duration = heard_.duration,
                       .expected_duration = heard_.expected_duration,
                       .is_aligned = true}};
  }

  std::vector<Payload> finish() override {
    keep(transcriber_->finish());
    Transcript aligned = align_script(script_, std::move(heard_));
    aligned.append({.warnings = departures_from_script(aligned)});
    return {std::move(aligned)};
  }

 private:
  /// Returns whether there was any.
  bool keep(std::vector<Payload> parts) {
    for (Payload& part : parts) heard_.append(std::any_cast<Transcript>(std::move(part)));
    return !parts.empty();
  }

  std::unique_ptr<Segmenter> transcriber_;
  std::string script_file_;
  Script script_;
  Transcript heard_;
};

}  // namespace

std::unique_ptr<Segmenter> make_aligner(std::unique_ptr<Segmenter> transcriber,
                                        std::string script) {
  return std::make_unique<Aligner>(std::move(transcriber), std::move(script));
}

}  // namespace troupe::speech
