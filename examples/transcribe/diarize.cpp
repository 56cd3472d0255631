// diarize MODEL FILE [SPEAKER_MODEL]: prints who says what in a recording.
#include <iostream>
#include <troupe/audio_file.hpp>
#include <troupe/diarization.hpp>
#include <troupe/runtime.hpp>
#include <troupe/whisper.hpp>

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: diarize MODEL FILE [SPEAKER_MODEL]\n";
    return 2;
  }
  try {
    const char* speaker_model = argc == 4 ? argv[3] : troupe::default_speaker_model;
    const auto transcription = troupe::make_whisper_adapter();
    troupe::Runtime runtime;
    runtime.add_adapter(troupe::transcription_kind, transcription);
    runtime.add_adapter(troupe::speaker_network_kind, troupe::make_speaker_network_adapter());
    runtime.add_adapter(troupe::diarization_kind,
                        troupe::make_diarization_adapter(transcription, speaker_model));
    troupe::Handle handle =
        runtime.submit({.kind = troupe::diarization_kind,
                        .model = argv[1],
                        .payload = troupe::Diarization{troupe::audio_from_file(argv[2])}});
    std::cout << troupe::read_transcript(handle).text() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
