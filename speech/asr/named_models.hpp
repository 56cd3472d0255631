#pragma once

#include "speech/asr/family.hpp"
#include "speech/named_model.hpp"

namespace troupe::speech {

/// The families' models that have short names, and then the other repositories in the cache that
/// are of a family's kind. Conversions for other programs are not.
std::vector<NamedModel> named_models_of(AsrFamilies families);

}  // namespace troupe::speech
