#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/backend.hpp"

// Voice activity detection (VAD): a model that tells for each frame of sound whether it is speech.
namespace troupe::speech {

/// What a model keeps of one stream.
class VadState {
 public:
  virtual ~VadState() = default;

  /// Takes the next frame, at 16 kHz. It uses no backend, so streams may do this side by side.
  virtual void push(std::span<const float> frame) = 0;
  /// One for each frame that has been judged since the last call.
  virtual std::vector<float> take_probabilities() = 0;
};

class VadModel {
 public:
  virtual ~VadModel() = default;

  virtual int frame_samples() const = 0;
  virtual std::unique_ptr<VadState> open() const = 0;
  /// Judges the frames that wait in these states of its own. Calls come one at a time.
  virtual void judge(std::span<VadState* const> states) = 0;
};

/// All that live transcription needs to know of a family of speech detectors.
struct VadFamily {
  std::string_view short_name;
  std::string_view repository;
  std::string_view file_name;  ///< In that repository, or in any other that the user names.
  /// Throws an `Error` that names the file and the cause.
  std::unique_ptr<VadModel> (*load)(const std::filesystem::path& file,
                                    std::unique_ptr<compute::Backend>) = nullptr;
};

}  // namespace troupe::speech
