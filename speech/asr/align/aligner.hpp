#pragma once

#include <memory>
#include <string>

#include "troupe/adapter.hpp"

namespace troupe::speech {

/// Cuts as `transcriber` does, and keeps the `Transcript` parts that it joins, to time a script by
/// them at the end. `script` is a file's bytes, which the first cut reads.
std::unique_ptr<Segmenter> make_aligner(std::unique_ptr<Segmenter> transcriber, std::string script);

}  // namespace troupe::speech
