#include "speech/asr/piece_codec.hpp"

#include "speech/asr/live/stream_segments.hpp"
#include "speech/asr/pieces.hpp"
#include "troupe/codec.hpp"

// A change to any of these is a new version of the cluster's protocol.
namespace troupe {
TROUPE_FIELDS(TranscriptionOptions, language, translate, prompt, temperature, seed, guards,
              candidate_languages, no_translate, chinese_script, keywords)
TROUPE_FIELDS(Word, text, start, end, probability, is_overlapped, is_unspoken)
TROUPE_FIELDS(Token, id, bytes, logprob)

namespace audio {
TROUPE_FIELDS(Piece, start, samples, overlaps_next)
}

namespace speech {

TROUPE_FIELDS(PieceTask, piece, options, is_draft, neighbours, languages_to_skip, earlier_language)
TROUPE_FIELDS(SoundWarning, start, end, message)
TROUPE_FIELDS(StreamTask, stream, start, samples, known_tokens, is_last, options, caller)
TROUPE_FIELDS(DecodedWord, word, tokens, language)
TROUPE_FIELDS(PieceText, start, end, overlaps_next, language, words, temperature, avg_logprob,
              compression_ratio, no_speech_prob, translated, doubtful_sound, warnings, model)

/// All but the ticket, which stays on the node.
template <class Value>
  requires std::is_same_v<const Value, const StreamText>
auto fields_of(Value& heard) {  // NOLINT(misc-use-internal-linkage): found by its argument.
  return std::tie(heard.is_missing, heard.tokens, heard.text);
}

namespace {

template <class First, class Second>
struct Either {
  static std::string encode(const Payload& payload) {
    const auto* first = std::any_cast<First>(&payload);
    using Both = std::variant<First, Second>;
    return to_bytes(first != nullptr ? Both(*first) : Both(std::any_cast<const Second&>(payload)));
  }

  static Payload decode(std::string_view bytes) {
    return std::visit([](auto own) { return Payload(std::move(own)); },
                      from_bytes<std::variant<First, Second>>(bytes));
  }
};

class PieceCodec final : public Codec {
  using Input = Either<PieceTask, StreamTask>;
  using Output = Either<PieceTexts, StreamText>;

 public:
  std::string encode_input(const Payload& input) const override { return Input::encode(input); }
  Payload decode_input(std::string_view bytes) const override { return Input::decode(bytes); }
  std::string encode_output(const Payload& output) const override { return Output::encode(output); }
  Payload decode_output(std::string_view bytes) const override { return Output::decode(bytes); }
};

}  // namespace

std::shared_ptr<const Codec> make_piece_codec() { return std::make_shared<PieceCodec>(); }

}  // namespace speech
}  // namespace troupe
