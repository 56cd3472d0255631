#pragma once

#include <filesystem>

namespace troupe::bench {

/// Makes a model of the bundle loadable, by writing the model.safetensors that its weights.json
/// describes. bench/gpu/stored_models.py has the format.
void expand_weights(const std::filesystem::path& folder);

}  // namespace troupe::bench
