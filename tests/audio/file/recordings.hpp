#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.hpp"
#include "troupe/audio_file.hpp"
#include "troupe/error.hpp"

namespace troupe::test {

/// 7.1 seconds of speech: 16 kHz, mono, 16 bits, after a 44-byte header.
inline const std::string speech_file =
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav";

struct Sound {
  std::vector<float> samples;
  std::string warnings;

  double seconds() const { return static_cast<double>(samples.size()) / speech_sample_rate; }
};

inline Sound read_all(AudioSource& source, std::size_t read_size = 4000) {
  Sound sound;
  std::vector<float> block(read_size);
  while (const std::size_t count = source.read(block)) {
    sound.samples.insert(sound.samples.end(), block.begin(), block.begin() + count);
  }
  for (const std::string& warning : source.warnings()) sound.warnings += warning + '\n';
  return sound;
}

inline Sound read_file(const std::string& path) { return read_all(*audio_from_file(path)); }

inline Sound read_output_of(const std::string& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  return read_all(*audio_from_descriptor(fileno(pipe.get())));
}

inline Sound read_through_pipe(const std::string& path) { return read_output_of("cat " + path); }

/// The message with which reading fails.
inline std::string refusal(const std::string& path) {
  try {
    return "accepted, with " + std::to_string(read_file(path).samples.size()) + " samples";
  } catch (const Error& error) {
    return error.code() == ErrorCode::invalid_input ? error.what() : "wrong code";
  }
}

inline std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// 1 for the same wave at any volume. A shift of a millisecond brings speech far below 0.9.
inline double likeness(std::span<const float> a, std::span<const float> b) {
  const auto dot = [count = std::min(a.size(), b.size())](auto x, auto y) {
    return std::inner_product(x.begin(), x.begin() + count, y.begin(), 0.0);
  };
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

/// Makes test inputs from `speech_file`.
struct Recordings {
  ScratchFolder folder;
  std::vector<float> speech = read_file(speech_file).samples;

  /// Runs the ffmpeg program, with the speech as its first input.
  std::string convert(const std::string& arguments, const std::string& name) const {
    const std::string path = folder / name;
    const std::string command =
        "ffmpeg -nostdin -v error -y -i " + speech_file + " " + arguments + " " + path;
    if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
    return path;
  }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }
};

}  // namespace troupe::test
