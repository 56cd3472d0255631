#pragma once

#include <string>
#include <string_view>

#include "troupe/error.hpp"

namespace troupe::actors {

/// Why a node refuses a model whose fingerprint is not its server's. It starts as `other_weights`
/// does. Where the fingerprints are lines of "HASH NAME", it goes on to name those that differ.
Error fingerprint_mismatch(const std::string& model, std::string_view on_server,
                           std::string_view on_node);

}  // namespace troupe::actors
