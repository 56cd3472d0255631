#include "tests/speech/families/toy/family.hpp"

#include "hub/files/json_settings.hpp"
#include "speech/asr/pieces.hpp"
#include "speech/batch.hpp"

namespace troupe::speech {
namespace {

std::string read_toy_word(const std::filesystem::path& folder) {
  return hub::JsonSettings(folder / "config.json").text("word");
}

struct ToySequence final : Sequence {
  explicit ToySequence(audio::Piece piece) : piece(std::move(piece)) {}

  Progress hear(const std::string& word) const {
    const double start = audio::seconds_of(piece.start);
    const double end = audio::seconds_of(piece.start + std::ssize(piece.samples));
    PieceText text{.start = start, .end = end, .language = "en"};
    text.words.emplace_back().word = {" " + word, start, end};
    return {Need::nothing, {PieceTexts{text}}};
  }

  audio::Piece piece;
};

class ToyModel final : public StagedModel {
 public:
  explicit ToyModel(std::string word) : word_(std::move(word)) {}

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<ToySequence>(std::any_cast<PieceTask>(std::move(segment)).piece);
  }

  std::vector<Progress> step(Batch batch) override {
    return scatter<ToySequence>(batch, std::vector(batch.size(), word_), &ToySequence::hear);
  }

 private:
  std::string word_;
};

}  // namespace

AsrFamily toy_family() {
  return {.model_types = {"toy"},
          .short_names = {{"toy", "acme/toy"}},
          .fetch_files = [](auto&, auto) { return std::optional<std::string>(); },
          .open_files = [](const auto& folder) { read_toy_word(folder); },
          .memory_needs =
              [](auto&, auto&, auto&) {
                return MemoryNeeds{.fixed = 1 << 20, .window = 1 << 20, .page = 1 << 10};
              },
          // NOLINTNEXTLINE(performance-unnecessary-value-param): the row's type asks for it.
          .load = [](AsrLoading loading) -> std::shared_ptr<StagedModel> {
            return std::make_shared<ToyModel>(read_toy_word(loading.folder));
          }};
}

}  // namespace troupe::speech
