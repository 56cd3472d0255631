#pragma once

#include <memory>
#include <string>

#include "server/upload.hpp"

namespace troupe::server {

/// A recording of a known speaker, which is stored like any upload. It comes as a file, or as a
/// base64 data URL, which is decoded as it arrives. Its members throw `HttpError`.
class SpeakerSample {
 public:
  static constexpr const char* field = "known_speaker_references";

  explicit SpeakerSample(UploadBudget budget)
      : upload_(std::make_unique<Upload>(std::move(budget))) {}

  void append(std::string_view bytes);
  /// Call it once, after the last `append`.
  std::unique_ptr<Upload> finish();

 private:
  enum class Encoding { not_yet_known, none, base64 };

  void find_encoding();

  std::unique_ptr<Upload> upload_;
  Encoding encoding_ = Encoding::not_yet_known;
  std::string pending_;
};

}  // namespace troupe::server
