#pragma once

#include <memory>

#include "troupe/adapter.hpp"

// What Whisper needs to run on the nodes of a cluster.
namespace troupe::speech {

/// From `PieceTask` to `PieceTexts`.
std::shared_ptr<const Codec> make_piece_codec();

}  // namespace troupe::speech
