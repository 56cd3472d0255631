#pragma once

#include <boost/json/object.hpp>
#include <filesystem>

#include "text/vocabulary.hpp"

// Mistral's tekken.json: special tokens have the first ids, and a list in Base64 has the rest.
namespace troupe::text {

bool is_tekken(const boost::json::object& root);

/// Gives no merges. Throws an `Error` that names `file`.
Vocabulary read_tekken(const boost::json::object& root, const std::filesystem::path& file);

}  // namespace troupe::text
