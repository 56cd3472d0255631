#include <algorithm>
#include <cmath>

#include "hub/files/safetensors.hpp"
#include "speech/families/lockstep/config.hpp"
#include "speech/families/parakeet/config.hpp"
#include "speech/families/piper/voice_config.hpp"
#include "speech/families/piper/voice_weights.hpp"
#include "speech/families/whisper/model_config.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"
#include "text/token_table_maker.hpp"
#include "text/utf8.hpp"

// The files of models and voices, apart from safetensors and token tables, which have their own
// targets. Where a reader needs several files, the input has them in order with a zero byte
// between.
namespace troupe::fuzz {
namespace {

namespace fs = std::filesystem;
using namespace hub;
using namespace speech;
using namespace text;

/// Calls `check` with a folder that holds the input under those names. A file is left out if the
/// input ends before it, and the last one takes all the rest.
void with_files(std::string_view input, std::initializer_list<const char*> names,
                const auto& check) {
  static const test::ScratchFolder folder;
  for (const auto& old : fs::directory_iterator(folder.path())) fs::remove(old);
  for (std::size_t left = names.size(); const char* name : names) {
    const std::size_t end = --left > 0 ? input.find('\0') : std::string_view::npos;
    test::write_whole_file(folder / name, input.substr(0, end));
    if (end == std::string_view::npos) break;
    input.remove_prefix(end + 1);
  }
  try {
    check(folder.path());
  } catch (const Error& error) {
    require(error.code() == ErrorCode::model_unavailable, "a bad file is the model's fault");
    require(std::string_view(error.what()).starts_with(folder.path().native()),
            "an error names the file");
  }
}

bool all_below(int limit, const auto& ids) {
  return std::ranges::all_of(ids, [&](int id) { return id >= 0 && id < limit; });
}

void check_whisper(std::string_view input) {
  const auto names = {"config.json", "tokenizer.json", "generation_config.json"};
  with_files(input, names, [](const fs::path& folder) {
    const WhisperConfig config = read_whisper_config(folder, text::Tokenizer(folder));
    const whisper::Shape& shape = config.shape;
    require(shape.width % shape.encoder.heads == 0 && shape.width % shape.decoder.heads == 0,
            "heads divide the width");
    const SpecialTokens& tokens = config.tokens;
    std::vector ids{tokens.end,       tokens.start,         tokens.start_of_prompt,
                    tokens.no_speech, tokens.no_timestamps, tokens.transcribe,
                    tokens.translate};
    for (const auto& [code, id] : tokens.languages) ids.push_back(id);
    require(all_below(shape.vocabulary, ids) && all_below(shape.vocabulary, config.suppressed) &&
                all_below(shape.vocabulary, config.suppressed_at_start),
            "every id is one of the model's");
    const std::string& language = config.default_task.language;
    require(language.empty() || tokens.languages.contains(language) ||
                (language == "en" && !config.multilingual()),
            "a model knows its own default language");
    require(!config.alignment_heads.empty(), "some head aligns the words");
    for (const auto& [layer, head] : config.alignment_heads) {
      require(layer < shape.decoder.layers && head < shape.decoder.heads,
              "an alignment head is one of the decoder's");
    }
  });
}

void check_lockstep(std::string_view input) {
  with_files(input, {"config.json"}, [](const fs::path& folder) {
    const lockstep::Shape shape = read_lockstep_shape(folder);
    for (const lockstep::StackShape& stack : {shape.encoder, shape.decoder}) {
      require(stack.head_size > 0 && stack.heads % stack.key_heads == 0,
              "heads have a size, and are in equal groups");
      require(stack.window > stack.kept + stack.dropped, "a window has room to move");
    }
    require(shape.parameters() > 0, "a model has weights");
  });
}

void check_parakeet(std::string_view input) {
  with_files(
      input, {"config.json", processor_file_name, "tokenizer.json"}, [](const fs::path& folder) {
        const auto [shape, mel] = read_parakeet_config(folder);
        require(shape.conformer.width % shape.conformer.heads == 0, "heads divide the width");
        require(shape.decoder.blank < shape.decoder.vocabulary, "the blank is one of the tokens");
        require(mel.window <= mel.transform_size, "a window fits its transform");
        const text::TokenTable table = text::read_sentence_pieces(folder / "tokenizer.json");
        for (int id = 0; id < table.count(); ++id)
          require(table.text(id).find("▁") == std::string_view::npos, "a space is spelt as one");
      });
}

void check_shards(std::string_view input) {
  with_files(input, {"index.json"}, [](const fs::path& folder) {
    for (const auto& [shard, tensors] : hub::read_shard_index(folder / "index.json")) {
      require((folder / shard).lexically_normal().parent_path() == folder &&
                  shard.find('\0') == std::string::npos,
              "a shard lies in the model's folder");
    }
  });
}

void check_tokenizer_in(const fs::path& folder, std::string_view text) {
  const text::Tokenizer tokenizer(folder);
  const std::vector<int> ids = tokenizer.encode(text);
  require(ids.size() <= text::valid_utf8(text).size(), "a byte gives at most one token");
  require(all_below(tokenizer.table()->count(), ids), "a text gives only tokens that there are");
}

/// The first line is a text to encode.
void check_tokenizer(std::string_view input) {
  const std::string_view text = take_line(input);
  with_files(input, {"tokenizer.json"},
             [&](const fs::path& folder) { check_tokenizer_in(folder, text); });
}

/// Likewise.
void check_vocabulary(std::string_view input) {
  const std::string_view text = take_line(input);
  with_files(input, {"vocab.json", "merges.txt", "added_tokens.json", "tokenizer_config.json"},
             [&](const fs::path& folder) { check_tokenizer_in(folder, text); });
}

void check_table_maker(std::string_view input) {
  with_files(input, {"tekken.json", "config.json"}, [](const fs::path& folder) {
    const text::TokenTable table = text::make_token_table(folder);
    require(table.count() <= table.model_count, "the model has every token of its table");
    require(std::ranges::all_of(table.special_ids, [&](int id) { return table.is_hidden(id); }),
            "a special token gives no text");
  });
}

void check_voice(std::string_view input) {
  with_files(input, {"voice.onnx.json"}, [](const fs::path& folder) {
    const VoiceConfig voice = read_voice_config(folder / "voice.onnx");
    require(voice.sample_rate > 0 && voice.length_scale > 0, "a voice's sound has a length");
    for (const char32_t mark : {U'^', U'$', U'_'})
      require(voice.phoneme_ids.contains(std::u32string(1, mark)),
              "a voice has ids for start, end and padding");
    for (const auto& [name, number] : voice.speaker_numbers) {
      require(all_below(voice.speakers, std::array{number, voice.speaker_number(name)}),
              "a named speaker is one of the voice's");
    }
  });
}

void check_onnx(std::string_view input) {
  with_files(input, {"voice.onnx"}, [](const fs::path& folder) {
    for (const auto& [name, tensor] : read_voice_weights(hub::ModelFile(folder / "voice.onnx"))) {
      double count = 1;
      for (const std::int64_t size : tensor.shape) count *= static_cast<double>(size);
      require(count == static_cast<double>(tensor.values.size()) &&
                  std::ranges::all_of(tensor.shape, [](std::int64_t size) { return size >= 0; }),
              "a tensor has the values for its shape");
      require(std::ranges::all_of(tensor.values, [](float each) { return std::isfinite(each); }),
              "every weight is a number");
    }
  });
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"whisper", check_whisper},
                           {"lockstep", check_lockstep},
                           {"parakeet", check_parakeet},
                           {"shards", check_shards},
                           {"tokenizer", check_tokenizer},
                           {"vocabulary", check_vocabulary},
                           {"table", check_table_maker},
                           {"voice", check_voice},
                           {"onnx", check_onnx}});
}

}  // namespace troupe::fuzz
