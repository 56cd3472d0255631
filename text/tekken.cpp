#include "text/tekken.hpp"

#include <openssl/evp.h>

#include "hub/files/json_file.hpp"
#include "hub/files/model_file.hpp"

namespace troupe::text {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

int number_below(int limit, const json::value* parent, const std::string& key,
                 const fs::path& file) {
  const auto* number = hub::member(parent, key);
  if (number == nullptr || !number->is_int64() || number->get_int64() < 0 ||
      number->get_int64() >= limit)
    throw hub::file_error(file, key + " is not a whole number below " + std::to_string(limit));
  return static_cast<int>(number->get_int64());
}

std::string_view text_of(const json::value& token, const std::string& key, const fs::path& file) {
  const auto* text = hub::member(&token, key);
  if (text == nullptr || !text->is_string()) throw hub::file_error(file, "a token has no " + key);
  return text->get_string();
}

std::string bytes_of(const json::value& token, const fs::path& file) {
  const std::string_view base64 = text_of(token, "token_bytes", file);
  std::string bytes(base64.size(), '\0');
  const int length = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(base64.data()),
                                     static_cast<int>(base64.size()));
  // OpenSSL counts the padding too, and takes "=" anywhere for six zero bits.
  const int padding = int{base64.ends_with('=')} + int{base64.ends_with("==")};
  if (length <= 0 || base64.find('=') < base64.size() - padding)
    throw hub::file_error(file, "a token's bytes are not Base64");
  bytes.resize(length - padding);
  return bytes;
}

}  // namespace

bool is_tekken(const json::object& root) {
  const auto* tokens = root.if_contains("vocab");
  return root.contains("config") && tokens != nullptr && tokens->is_array();
}

Vocabulary read_tekken(const json::object& root, const fs::path& file) {
  const auto* config = root.if_contains("config");
  const int size = number_below(max_token_ids + 1, config, "default_vocab_size", file);
  const int specials = number_below(size, config, "default_num_special_tokens", file);
  // The list may go on beyond what the model uses.
  const json::array& tokens = root.at("vocab").get_array();
  if (std::ssize(tokens) < size - specials)
    throw hub::file_error(file, "it has fewer tokens than its default_vocab_size");

  Vocabulary vocabulary;
  for (int rank = 0; rank < size - specials; ++rank) {
    if (number_below(size, &tokens[rank], "rank", file) != rank)
      throw hub::file_error(file, "its tokens are not in the order of their ranks");
    vocabulary.table.set(specials + rank, bytes_of(tokens[rank], file));
  }
  const auto* named = root.if_contains("special_tokens");
  if (named != nullptr && named->is_array()) {
    for (const json::value& token : named->get_array()) {
      vocabulary.add_special(text_of(token, "token_str", file),
                             number_below(specials, &token, "rank", file));
    }
  } else if (specials > 2) {  // Older files leave the names to convention.
    vocabulary.add_special("<s>", 1);
    vocabulary.add_special("</s>", 2);
  }
  return vocabulary;
}

}  // namespace troupe::text
