// A node that passes for one of `troupe node`'s, but whose model only waits and hears no words.
//
//   waiting_node HOST:PORT MILLISECONDS BATCH
#include <iostream>
#include <thread>

#include "speech/asr/pieces.hpp"
#include "troupe/cluster.hpp"
#include "troupe/whisper.hpp"

namespace troupe {
namespace {

struct WaitingPiece final : Sequence {
  speech::PieceText text;
};

class WaitingModel final : public StagedModel {
 public:
  WaitingModel(Milliseconds wait, int batch) : wait_(wait), batch_(batch) {}

  Limits limits() const override { return {.usual_batch = batch_}; }

  std::unique_ptr<Sequence> open(Payload segment) override {
    const audio::Piece& piece = std::any_cast<speech::PieceTask&>(segment).piece;
    auto sequence = std::make_unique<WaitingPiece>();
    sequence->text = {.start = audio::seconds_of(piece.start),
                      .end = audio::seconds_of(piece.start + std::ssize(piece.samples)),
                      .language = "en"};
    return sequence;
  }

  std::vector<Progress> prepare(Batch batch) override {
    std::this_thread::sleep_for(wait_ * batch.size());
    std::vector<Progress> progress;
    for (Sequence* member : batch)
      progress.push_back(
          {Need::nothing, {speech::PieceTexts{static_cast<WaitingPiece*>(member)->text}}});
    return progress;
  }

  // No piece gets as far as these.
  std::vector<Progress> prefill(Batch batch) override { return prepare(batch); }
  std::vector<Progress> step(Batch batch) override { return prepare(batch); }
  std::vector<Progress> finalize(Batch batch) override { return prepare(batch); }

 private:
  Milliseconds wait_;
  int batch_;
};

class WaitingAdapter final : public Adapter {
 public:
  WaitingAdapter(Milliseconds wait, int batch) : wait_(wait), batch_(batch) {}

  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    return std::make_shared<WaitingModel>(wait_, batch_);
  }

  std::shared_ptr<const Codec> codec() const override { return whisper_->codec(); }
  std::string fingerprint(const std::string& model) override {
    return whisper_->fingerprint(model);
  }

 private:
  Milliseconds wait_;
  int batch_;
  std::shared_ptr<Adapter> whisper_ = make_whisper_adapter({{.device = "cpu", .threads = 1}});
};

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  using namespace troupe;
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() != 3) throw std::runtime_error("usage: HOST:PORT MILLISECONDS BATCH");
    Runtime runtime;
    runtime.add_adapter(transcription_kind,
                        std::make_shared<WaitingAdapter>(Milliseconds(std::stoi(arguments[1])),
                                                         std::stoi(arguments[2])));
    Node(runtime, {.join = arguments[0]}).run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
