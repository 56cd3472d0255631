// run_speaker_network MODEL DEVICE auto|float32 THREADS FILE...: submits each file's float32
// samples as a request, all at once, and writes their outputs in order, as float32. Its "cuda" is
// the stand-in. Inputs and outputs pass through the codec, as they would on their way to a node.

#include <cstdio>
#include <cstring>

#include "speech/speakers/tasks.hpp"
#include "tests/support/whole_files.hpp"
#include "troupe/codec.hpp"
#include "troupe/runtime.hpp"

int main(int count, char** arguments) try {
  using namespace troupe;
  using namespace troupe::speech;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const std::string& model = words.at(0);
  const Precision precision = words.at(2) == "float32" ? Precision::float32 : Precision::automatic;
  const auto adapter =
      make_speaker_network_adapter({{words[1], precision, std::stoi(words.at(3))}});
  const auto codec = adapter->codec();
  Runtime runtime;
  runtime.add_adapter(speaker_network_kind, adapter);
  runtime.load(speaker_network_kind, model).get();

  const bool segments = model == segmentation_model;
  std::vector<std::future<Reply>> replies;
  for (const std::string& file : std::span(words).subspan(4)) {
    const std::string bytes = test::read_whole_file(file);
    std::vector<float> samples(bytes.size() / sizeof(float));
    std::memcpy(samples.data(), bytes.data(), samples.size() * sizeof(float));
    const Payload input = segments ? Payload(SpeakerWindow{samples}) : VoiceClip{samples};
    replies.push_back(runtime.submit_for_reply(
        {speaker_network_kind, model, codec->decode_input(codec->encode_input(input))}));
  }
  for (std::future<Reply>& future : replies) {
    const Reply reply = future.get();
    if (reply.ending.error) throw Error(*reply.ending.error);
    const Payload output = codec->decode_output(codec->encode_output(reply.data.at(0)));
    const auto& values = segments ? std::any_cast<const SpeakerActivity&>(output).log_probabilities
                                  : std::any_cast<const VoiceEmbedding&>(output).values;
    std::fwrite(values.data(), sizeof(float), values.size(), stdout);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
