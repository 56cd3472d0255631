// transcribe MODEL FILE: prints what is said in a recording.
#include <iostream>
#include <troupe/audio_file.hpp>
#include <troupe/runtime.hpp>
#include <troupe/transcription.hpp>
#include <troupe/whisper.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: transcribe MODEL FILE\n";
    return 2;
  }
  try {
    troupe::Runtime runtime;
    runtime.add_adapter(troupe::transcription_kind, troupe::make_whisper_adapter());
    troupe::Handle handle =
        runtime.submit({.kind = troupe::transcription_kind,
                        .model = argv[1],
                        .payload = troupe::Transcription{troupe::audio_from_file(argv[2])}});
    std::cout << troupe::read_transcript(handle).text() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
