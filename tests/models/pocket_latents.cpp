// pocket_latents VOICE DEVICE FRAMES TEXT...: writes a line of JSON for each text, with its tokens.
// Unless FRAMES is 0, the line also has the noise and the latents of so many frames, and the sound
// that Mimi makes of them in pieces of changing lengths.

#include <array>
#include <cmath>
#include <iostream>

#include "base/json.hpp"
#include "hub/files/weight_files.hpp"
#include "speech/backends.hpp"
#include "speech/families/pocket/cloner.hpp"
#include "speech/families/pocket/sentence.hpp"
#include "speech/families/pocket/stored_voice.hpp"
#include "speech/families/pocket/voice_names.hpp"
#include "speech/families/pocket/voice_order.hpp"
#include "troupe/voice_recording.hpp"

namespace troupe::speech {
namespace {

using base::Json;

constexpr int pages = 16;

pocket::Prompt prompt_of(const PocketVoiceName& name, const PocketFiles& files,
                         const layers::Loader& loader, pocket::LanguageModel& language_model) {
  const pocket::Shape& shape = files.config().shape;
  if (name.recording.empty())
    return read_stored_voice(files.fetch_voice(name.stored, {}), shape.backbone);
  VoiceCache cache(0);
  Cloner cloner(loader, shape, language_model, cache);
  const auto order =
      std::make_shared<const std::string>(order_cloned_voice(read_voice_recording(name.recording)));
  const auto voice = cache.find_or_add("");
  while (!voice->prompt()) cloner.advance(voice, order);
  return *voice->prompt();
}

std::vector<float> sound_of(std::span<const float> latents, const layers::Loader& loader,
                            const pocket::Shape& shape) {
  pocket::MimiDecoder decoder(loader, shape, 1);
  pocket::CodecState state = decoder.open();
  std::vector<float> sound;
  for (std::size_t frames = 1; !latents.empty();
       frames = frames % pocket::MimiDecoder::most_frames + 1) {
    const pocket::MimiDecoder::Piece piece{
        state, latents.first(std::min(latents.size(), frames * shape.latent))};
    std::ranges::copy(decoder.decode({&piece, 1}).front(), std::back_inserter(sound));
    latents = latents.subspan(piece.latents.size());
  }
  return sound;
}

Json::Members spoken(const PocketVoiceName& name, const PocketFiles& files,
                     const std::string& device, int frames, std::span<const std::int32_t> tokens) {
  const Precision precision = device == "cpu" ? Precision::float32 : Precision::automatic;
  const auto backend = choose_devices({device, precision}).devices.front().make_backend();
  const hub::WeightFiles weights{hub::ModelFile(files.weights().file)};
  const layers::Loader loader(*backend, weights);
  const pocket::Shape& shape = files.config().shape;
  pocket::LanguageModel model(loader, shape, pages);
  const pocket::Prompt voice = prompt_of(name, files, loader, model);

  pocket::KvState state = model.open(pages);
  std::vector<float> noises;
  std::vector<float> latents;
  std::vector<float> end_logits;
  for (int index = 0; index < frames; ++index) {
    const auto noise =
        noise_of_frame(0, 0, 0, index, shape.latent, std::sqrt(files.config().temperature));
    const pocket::Frame frame =
        index == 0
            ? model.start(std::array{pocket::LanguageModel::Start{state, voice, tokens, noise}})
                  .front()
            : model
                  .step(std::array{pocket::LanguageModel::Step{
                      state, std::span(latents).last(shape.latent), noise}})
                  .front();
    std::ranges::copy(noise, std::back_inserter(noises));
    std::ranges::copy(frame.latent, std::back_inserter(latents));
    end_logits.push_back(frame.end_logit);
  }
  return {{"noise", Json::list(noises)},
          {"latents", Json::list(latents)},
          {"end_logits", Json::list(end_logits)},
          {"sound", Json::list(sound_of(latents, loader, shape))}};
}

void run(std::span<char*> arguments) {
  if (arguments.size() < 5)
    throw std::invalid_argument("usage: pocket_latents VOICE DEVICE FRAMES TEXT...");
  const PocketVoiceName name(arguments[1]);
  const PocketFiles files(name.model);
  const int frames = std::stoi(arguments[3]);
  const text::UnigramTokenizer tokenizer(text::read_unigram_model(files.tokenizer()));
  for (const char* text : arguments.subspan(4)) {
    const auto tokens = parts_of_sentence(text, files.config().text, tokenizer).at(0).tokens;
    Json::Members members;
    if (frames > 0) members = spoken(name, files, arguments[2], frames, tokens);
    members.emplace_back("tokens", Json::list(tokens));
    std::cout << Json::object(members).text() << '\n';
  }
}

}  // namespace
}  // namespace troupe::speech

int main(int count, char** arguments) try {
  troupe::speech::run({arguments, static_cast<std::size_t>(count)});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
