#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"
#include "text/unigram.hpp"

namespace troupe::text {
namespace {

namespace json = boost::json;
using google::protobuf::UnknownField;

/// It bounds the work for each byte of a text. SentencePiece's own limit is 16 characters.
constexpr std::size_t longest_piece = 256;

/// A message of sentencepiece_model.proto, read by the numbers of its fields. SentencePiece's own
/// library cannot be linked, since it exports another release of protobuf under the same names.
class ProtoMessage {
 public:
  explicit ProtoMessage(const std::string& bytes) {
    if (!fields_.ParseFromString(bytes)) throw std::invalid_argument("it is damaged");
  }

  std::vector<const UnknownField*> all(int number, UnknownField::Type type) const {
    std::vector<const UnknownField*> found;
    for (int i = 0; i < fields_.field_count(); ++i) {
      if (fields_.field(i).number() == number && fields_.field(i).type() == type)
        found.push_back(&fields_.field(i));
    }
    return found;
  }
  std::string bytes(int number) const {
    const auto found = all(number, UnknownField::TYPE_LENGTH_DELIMITED);
    return found.empty() ? "" : std::string(found.back()->length_delimited());
  }
  std::uint64_t integer(int number, std::uint64_t otherwise) const {
    const auto found = all(number, UnknownField::TYPE_VARINT);
    return found.empty() ? otherwise : found.back()->varint();
  }
  float real(int number) const {
    const auto found = all(number, UnknownField::TYPE_FIXED32);
    return found.empty() ? 0 : std::bit_cast<float>(found.back()->fixed32());
  }

 private:
  google::protobuf::UnknownFieldSet fields_;
};

UnigramModel model_of_sentencepiece(const std::string& bytes) {
  enum ModelField : std::uint8_t { pieces_field = 1, trainer_field = 2, normaliser_field = 3 };
  enum TrainerField : std::uint8_t { algorithm_field = 3, byte_fallback_field = 35 };
  enum NormaliserField : std::uint8_t { rules_name_field = 1, first_space_field = 3 };
  enum PieceField : std::uint8_t { text_field = 1, score_field = 2, kind_field = 3 };
  enum Kind : std::uint8_t { normal = 1, unknown = 2, control = 3, unused = 5 };

  const ProtoMessage whole(bytes);
  const ProtoMessage trainer(whole.bytes(trainer_field));
  const ProtoMessage normaliser(whole.bytes(normaliser_field));
  if (trainer.integer(algorithm_field, 1) != 1)
    throw std::invalid_argument("it is not a unigram model");
  const std::string rules = normaliser.bytes(rules_name_field);
  UnigramModel model{.falls_back_to_bytes = trainer.integer(byte_fallback_field, 0) != 0,
                     .adds_first_space = normaliser.integer(first_space_field, 1) != 0,
                     .uses_nfkc = rules.ends_with("nfkc")};
  if (!model.uses_nfkc && !rules.empty() && rules != "identity")
    throw std::invalid_argument("it normalises text by rules other than NFKC");
  for (const UnknownField* field : whole.all(pieces_field, UnknownField::TYPE_LENGTH_DELIMITED)) {
    const ProtoMessage piece{std::string(field->length_delimited())};
    const std::uint64_t kind = piece.integer(kind_field, normal);
    if (kind == unknown) model.unknown = static_cast<int>(model.pieces.size());
    model.pieces.push_back({piece.bytes(text_field), piece.real(score_field),
                            kind == unknown || kind == control || kind == unused});
  }
  return model;
}

bool has_value(const json::value& object, std::string_view key, const json::value& wanted) {
  const json::value* found = hub::member(&object, key);
  return found != nullptr && *found == wanted;
}

/// The normalisers and pre-tokenisers, and the members of those that are sequences.
std::vector<const json::value*> steps_of(const json::value& whole) {
  std::vector<const json::value*> steps;
  for (const char* key : {"normalizer", "pre_tokenizer"}) {
    const json::value* step = hub::member(&whole, key);
    if (step != nullptr && !step->is_null()) steps.push_back(step);
  }
  for (std::size_t next = 0; next < steps.size(); ++next) {
    for (const char* key : {"normalizers", "pretokenizers"}) {
      const json::value* members = hub::member(steps[next], key);
      if (members == nullptr) continue;
      for (const json::value& member : members->as_array()) steps.push_back(&member);
    }
  }
  return steps;
}

/// It takes the kinds that stand for SentencePiece's own steps.
void follow_step(const json::value& step, UnigramModel& model) {
  const auto is = [&](const char* type) { return has_value(step, "type", type); };
  const bool replaces_spaces =
      is("Replace") && (has_value(step, "content", "▁") || has_value(step, "content", " "));
  if (is("Metaspace")) {
    if (!has_value(step, "prepend_scheme", "never") && !has_value(step, "add_prefix_space", false))
      model.adds_first_space = true;
  } else if (is("Prepend")) {
    model.adds_first_space = true;
  } else if (is("NFKC") || is("Precompiled")) {
    model.uses_nfkc = true;
  } else if (!is("Sequence") && !is("Strip") && !replaces_spaces) {
    throw std::invalid_argument("it prepares text in a way that SentencePiece does not");
  }
}

UnigramModel model_of_json(const json::value& whole) {
  const json::value& own = whole.at("model");
  if (!has_value(own, "type", "Unigram")) throw std::invalid_argument("it is not a unigram model");
  UnigramModel model{.unknown = own.at("unk_id").to_number<int>(),
                     .falls_back_to_bytes = has_value(own, "byte_fallback", true)};
  for (const json::value& piece : own.at("vocab").as_array())
    model.pieces.push_back({std::string(piece.at(0).as_string()),
                            static_cast<float>(piece.at(1).to_number<double>())});
  model.pieces.at(model.unknown).is_special = true;
  if (const json::value* added = hub::member(&whole, "added_tokens")) {
    for (const json::value& token : added->as_array()) {
      if (has_value(token, "special", true))
        model.pieces.at(token.at("id").to_number<std::size_t>()).is_special = true;
    }
  }
  for (const json::value* step : steps_of(whole)) follow_step(*step, model);
  return model;
}

}  // namespace

UnigramModel read_unigram_model(const std::filesystem::path& file) {
  UnigramModel model;
  try {
    model = file.extension() == ".json" ? model_of_json(hub::read_json_object(file))
                                        : model_of_sentencepiece(hub::read_text_file(file));
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& problem) {
    throw hub::file_error(file, std::string("this tokenizer cannot be used: ") + problem.what());
  }
  const auto is_sound = [](const UnigramModel::Piece& piece) {
    return !piece.text.empty() && piece.text.size() <= longest_piece && std::isfinite(piece.score);
  };
  if (model.pieces.empty() || !std::ranges::all_of(model.pieces, is_sound))
    throw hub::file_error(file, "this tokenizer has no pieces, or a damaged one");
  return model;
}

}  // namespace troupe::text
