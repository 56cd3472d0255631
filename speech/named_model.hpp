#pragma once

#include <string>
#include <vector>

#include "hub/cache_contents.hpp"

namespace troupe::speech {

/// A model or a voice that can be had by name, and where the cache keeps it.
struct NamedModel {
  enum class Kind {
    transcriber,
    voice,
    voice_network,  ///< What several voices share.
    speakers,
    detector,
  };

  Kind kind = Kind::transcriber;
  std::vector<std::string> names;      ///< The first is the usual one.
  std::vector<std::string> languages;  ///< As far as its name tells.
  std::vector<hub::RepositoryPart> parts;
  bool is_ready = false;   ///< The cache has all that it needs.
  bool is_offered = true;  ///< It has a short name, by which it can be fetched.
};

}  // namespace troupe::speech
