#include "hub/files/safetensors.hpp"

#include "tests/fuzz/fuzz.hpp"

namespace troupe::fuzz {
namespace {

void check_header(std::string_view bytes) try {
  const hub::ModelFile file("/proc/self/fd/" + std::to_string(file_with(bytes)));
  for (const auto& [name, tensor] : read_safetensors_header(file)) {
    require(tensor.bytes == 0 ||
                (tensor.offset < bytes.size() && tensor.bytes <= bytes.size() - tensor.offset),
            "a tensor lies within its file");
    require(tensor.type == hub::ElementType::other || tensor.elements <= tensor.bytes / 2,
            "a tensor has the bytes for its shape");
  }
} catch (const Error& error) {
  require(error.code() == ErrorCode::model_unavailable, "a bad file is the model's fault");
}

}  // namespace

// Also as a header with the right length before it, which chance would seldom give.
void try_input(std::string_view input) {
  check_header(input);
  const std::uint64_t length = input.size();
  std::string file(reinterpret_cast<const char*>(&length), sizeof length);
  check_header(file.append(input).append(64, '\0'));
}

}  // namespace troupe::fuzz
