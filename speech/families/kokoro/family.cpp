#include "speech/families/kokoro/family.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

#include "base/utf8.hpp"
#include "models/kokoro/network.hpp"
#include "models/layers/packed_cache.hpp"
#include "speech/batch.hpp"
#include "speech/families/kokoro/lines.hpp"
#include "speech/families/kokoro/voices.hpp"
#include "speech/families/kokoro/weights.hpp"
#include "speech/seeds.hpp"
#include "speech/tts/sentences.hpp"
#include "text/aloud/pronunciation.hpp"
#include "text/normal_forms.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;
using SymbolIds = std::map<char32_t, std::int32_t>;

constexpr double frame_seconds = double{kokoro::samples_per_frame} / kokoro::sample_rate;
/// 25 s. A line that would last longer is cut shorter.
constexpr int most_frames = 1000;
/// The lines that are being vocoded at one time may have this many together.
constexpr int frames_under_way = 1500;
/// For those lines, and for the tensors of one turn.
constexpr std::size_t working_bytes = std::size_t{480} << 20;
/// Sentences that wait for the vocoder take under 1 MB.
constexpr int usual_batch = 64;
/// After a line that ends with a punctuation mark, within a sentence.
constexpr double pause_seconds = 0.15;
/// The network begins a phoneme this long before its first frame.
constexpr double lead_seconds = 0.05;

/// One sentence, a line at a time. Each line is planned on the device, gets its harmonic source off
/// it, is vocoded in steps, and becomes samples off the device again.
class Sentence final : public Sequence {
 public:
  Sentence(const kokoro::Network& network, const SymbolIds& ids, text::Espeak& espeak,
           SentenceTask task)
      : network_(network),
        ids_(ids),
        espeak_(espeak),
        task_(std::move(task)),
        voice_(task_.voice ? *task_.voice : std::string_view()) {}

  Progress preprocess() override {
    if (is_planned()) return make_source();
    if (!std::exchange(is_read_, true)) read();
    return {start_line(limits())};
  }

  /// Its durations are known only once it is planned. It then comes back here to reserve its
  /// memory.
  std::size_t cache_bytes() const override {
    return is_planned() ? network_.held_bytes(utterance_.frames()) : 0;
  }

  Progress plan() {
    network_.plan(utterance_, most_frames);
    if (is_planned()) return {Need::preprocess};
    const std::size_t fitting = line_.size() * most_frames / utterance_.frames() * 3 / 4;
    return {start_line({fitting, fitting})};
  }

  Progress step() { return {network_.step(utterance_) ? Need::decode : Need::postprocess}; }

  Progress postprocess() override {
    std::vector<float> all = kokoro::samples_of(utterance_.spectra);
    if (!std::ranges::all_of(all, [](float sample) { return std::isfinite(sample); }))
      return {.error = Error(ErrorCode::internal, "the voice gave samples that are not numbers")};
    const std::span<float> kept = without_silent_ends(all);
    Stretch stretch{{kept.begin(), kept.end()},
                    kokoro::sample_rate,
                    task_.index,
                    take_words(static_cast<double>(kept.data() - all.data()) / kokoro::sample_rate,
                               static_cast<double>(kept.size()) / kokoro::sample_rate)};
    for (float& sample : stretch.samples) sample = std::clamp(sample, -1.0F, 1.0F);
    done_ += line_.size();
    const bool is_last = std::ranges::none_of(rest(), is_sound, &KokoroSymbol::letter);
    if (!is_last && !is_sound(line_.back().letter)) {
      const double pause = pause_seconds * kokoro::sample_rate / task_.options.speed;
      stretch.samples.insert(stretch.samples.end(), static_cast<std::size_t>(pause), 0);
    }
    utterance_ = {};
    Progress progress{is_last ? Need::nothing : Need::preprocess};
    add_stretch(progress, std::move(stretch));
    return progress;
  }

 private:
  bool is_planned() const { return !utterance_.contours.pitch.empty(); }
  std::span<const KokoroSymbol> rest() const { return std::span(symbols_).subspan(done_); }

  /// A byte of text makes about one symbol.
  LineLimits limits() const {
    return task_.is_played ? limits_for_listener(task_.text_before + done_) : LineLimits();
  }

  void read() {
    const SynthesisOptions& options = task_.options;
    const KokoroLanguage& language = voice_.language();
    text::Pronunciation said =
        options.phonemes
            ? text::pronounce_as_written(base::code_points(text::decomposed(task_.text)))
            : text::pronounce(task_.text, language.tag, options.lexicon,
                              espeak_.reader_for(language.espeak_voice),
                              {.ties = true, .all_punctuation = true, .words = options.words});
    symbols_ = in_kokoro_spelling(said.phonemes, options.phonemes ? "" : language.espeak_voice);
    std::erase_if(symbols_, [&](const KokoroSymbol& each) { return !ids_.contains(each.letter); });
    while (!symbols_.empty() && symbols_.back().letter == ' ') symbols_.pop_back();
    if (options.words) words_ = std::move(said.words);
  }

  Need start_line(LineLimits limits) {
    // A line of nothing but marks is left out.
    for (line_ = {}; std::ranges::none_of(line_, is_sound, &KokoroSymbol::letter);) {
      done_ += line_.size();
      while (!rest().empty() && rest().front().letter == ' ') ++done_;
      if (rest().empty()) return Need::nothing;
      line_ = rest().first(line_length(rest(), limits));
    }
    utterance_ = {{0}, voice_.style_for(line_.size()), task_.options.speed};
    for (const KokoroSymbol& symbol : line_) utterance_.ids.push_back(ids_.at(symbol.letter));
    utterance_.ids.push_back(0);
    return Need::prepare;
  }

  Progress make_source() {
    const float scale = task_.options.noise_scale.value_or(1);
    const std::uint64_t line = std::uint64_t{task_.index} << 32 | done_;
    std::uint64_t drawn = 0;
    const auto uniform = [&] { return uniform_from({task_.options.seed, line, drawn++}); };
    utterance_.spectra = network_.source().spectra(utterance_.contours.pitch, [&] {
      const float radius = std::sqrt(-2 * std::log(1 - uniform()));
      return scale * radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
    });
    return {Need::decode};
  }

  /// Those that begin in the line, for sound that starts `skipped` seconds into it.
  std::vector<SpokenWord> take_words(double skipped, double seconds) {
    const auto time_of = [&](std::size_t source) {
      const auto ids =
          1 + std::ranges::lower_bound(line_, source, {}, &KokoroSymbol::source) - line_.begin();
      const int frames =
          std::reduce(utterance_.durations.begin(), utterance_.durations.begin() + ids);
      return std::clamp(frames * frame_seconds - lead_seconds - skipped, 0.0, seconds);
    };
    std::vector<SpokenWord> words;
    for (; next_word_ < words_.size() && words_[next_word_].begin <= line_.back().source;
         ++next_word_) {
      const text::PronouncedWord& word = words_[next_word_];
      words.push_back({word.text, time_of(word.begin), time_of(word.end)});
    }
    return words;
  }

  const kokoro::Network& network_;
  const SymbolIds& ids_;
  text::Espeak& espeak_;
  SentenceTask task_;
  KokoroVoice voice_;
  bool is_read_ = false;
  std::vector<KokoroSymbol> symbols_;
  std::size_t done_ = 0;  // The symbols before the line.
  std::span<const KokoroSymbol> line_;
  std::vector<text::PronouncedWord> words_;
  std::size_t next_word_ = 0;
  kokoro::Utterance utterance_;
};

/// All that is read of the network.
struct KokoroFiles {
  explicit KokoroFiles(const fs::path& onnx_file)
      : ids(read_kokoro_ids(onnx_file.parent_path().parent_path() / kokoro_symbols_file)),
        weights(onnx_file) {}

  SymbolIds ids;
  hub::ModelFile weights;
};

class Kokoro final : public StagedModel {
 public:
  Kokoro(SymbolIds ids, std::unique_ptr<compute::Backend> backend, const layers::Loader& loader,
         const Device& device, std::shared_ptr<text::Espeak> espeak)
      : ids_(std::move(ids)),
        espeak_(std::move(espeak)),
        device_(device.name),
        backend_(std::move(backend)),
        network_(loader) {
    layers::require(std::ranges::max(std::views::values(ids_)) < network_.symbols(),
                    "it has fewer symbols than its tokenizer");
    layers::require(network_.most_ids() >= int{longest_kokoro_line} + 2,
                    "it has too few positions");
    // A card also holds each row of a convolution's input once for each tap.
    if (device.is_gpu()) backend_->reserve(2 * working_bytes);
    backend_->synchronize();
  }

  /// One line fills a device, so a turn has one member, and the batch's members take turns.
  Limits limits() const override {
    return {.device = device_,
            .cache_bytes = network_.held_bytes(frames_under_way),
            .prepare_batch = 1,
            .usual_batch = usual_batch,
            .step_batch = 1};
  }

  std::unique_ptr<Sequence> open(Payload segment) override {
    return std::make_unique<Sentence>(network_, ids_, *espeak_,
                                      std::any_cast<SentenceTask>(std::move(segment)));
  }

  std::vector<Progress> prepare(Batch batch) override {
    return gather<Sentence>(batch, &Sentence::plan);
  }

  std::vector<Progress> step(Batch batch) override {
    return gather<Sentence>(batch, &Sentence::step);
  }

 private:
  SymbolIds ids_;
  std::shared_ptr<text::Espeak> espeak_;
  std::string device_;
  std::unique_ptr<compute::Backend> backend_;
  kokoro::Network network_;
};

std::size_t kokoro_memory_bytes(const fs::path& onnx_file, const Device& device) {
  // A CPU keeps the vocoder's filters as spectra, which doubles the weights. The file's own, which
  // are there only during the load, fit in the room for the work.
  const std::size_t weights = hub::ModelFile(onnx_file).size();
  return device.is_gpu() ? weights : 2 * weights + working_bytes;
}

std::shared_ptr<StagedModel> load_kokoro(const fs::path& onnx_file, const Device& device,
                                         std::shared_ptr<text::Espeak> espeak) try {
  KokoroFiles files(onnx_file);
  const layers::TensorMap parameters = kokoro_weights(hub::read_onnx_graph(files.weights));
  auto backend = device.make_backend();
  layers::PackedCache packed(*backend, {&files.weights, 1});
  const auto loader = layers::Loader(*backend, parameters, &packed).exact();
  auto model = std::make_shared<Kokoro>(std::move(files.ids), std::move(backend), loader, device,
                                        std::move(espeak));
  packed.save();
  return model;
} catch (const std::invalid_argument& problem) {
  throw hub::file_error(onnx_file, std::string("this is not Kokoro's network: ") + problem.what());
}

}  // namespace

TtsFamily kokoro_family() {
  return {.source = kokoro_voices(),
          .open_files =
              [](const fs::path& file) {
                const KokoroFiles opened(file);
                return std::string("en-us");
              },
          .memory_bytes = kokoro_memory_bytes,
          .load = load_kokoro,
          .read_voice = read_kokoro_voice};
}

}  // namespace troupe::speech
