#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "troupe/models.hpp"
#include "troupe/transcription.hpp"
#include "troupe/workflow.hpp"

namespace troupe::speech {

/// The two models behind `default_model`. The first is the faster and the more accurate. The second
/// knows more languages, translates and takes a prompt.
struct ModelPair {
  std::string first;
  std::vector<std::string> first_languages;
  std::string second;

  bool first_knows(const std::string& language) const {
    return std::ranges::count(first_languages, language) > 0;
  }
  /// The one that a request with these checked options cannot do without.
  const std::string& needed_for(const TranscriptionOptions& options) const;
  /// Both for `default_model`, and any other model itself.
  std::vector<std::string> behind(const std::string& model) const {
    return model == default_model ? std::vector{first, second} : std::vector{model};
  }
};

/// Turns a `PieceTask` into `PieceTexts`: the first model hears the piece, and the second what the
/// first doubts. If the second cannot be loaded, a recording fails. A live stream must go on, so
/// there the doubtful words give way to a warning. `pair` must outlive the workflow.
Workflow make_auto_workflow(const ModelPair& pair, bool is_live);

}  // namespace troupe::speech
