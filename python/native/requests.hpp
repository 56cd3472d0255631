#pragma once

#include "python/native/convert.hpp"
#include "troupe/config_file.hpp"

// Requests from Python's keyword arguments. `config` has the default model and voice.
namespace troupe::python {

/// A recording that has not been read.
struct Recording {
  std::shared_ptr<AudioSource> source;
};

/// A transcription, an alignment or a diarization.
Request recording_request(const Recording& recording, const nb::dict& options,
                          const Config& config);
Request live_request(std::shared_ptr<LiveAudio> audio, const nb::dict& options,
                     const Config& config);
Request synthesis_request(const nb::dict& options, const Config& config);

}  // namespace troupe::python
