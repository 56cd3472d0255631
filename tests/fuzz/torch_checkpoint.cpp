#include "hub/files/torch_checkpoint.hpp"

#include <zip.h>

#include <algorithm>
#include <cmath>

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/scratch_folder.hpp"

namespace troupe::fuzz {
namespace {

void check_checkpoint(const std::filesystem::path& path) try {
  const hub::ModelFile file(path);
  std::size_t values = 0;
  for (const auto& [name, tensor] : hub::read_torch_checkpoint(file)) {
    double count = 1;
    for (const std::int64_t size : tensor.shape) count *= static_cast<double>(size);
    require(count == static_cast<double>(tensor.values.size()),
            "a tensor has the values for its shape");
    require(std::ranges::all_of(tensor.values, [](float each) { return std::isfinite(each); }),
            "every weight is a number");
    values += tensor.values.size();
  }
  require(values * sizeof(float) <= 8 * file.size(), "a small file takes little memory");
} catch (const Error& error) {
  require(error.code() == ErrorCode::model_unavailable, "a bad file is the model's fault");
}

void check_zip(std::string_view input) {
  check_checkpoint("/proc/self/fd/" + std::to_string(file_with(input)));
}

/// In a zip file with the right checksums, which chance would never give.
void check_pickle(std::string_view input) {
  static const test::ScratchFolder folder;
  static const std::string storage(64, '?');
  const std::filesystem::path path = folder / "model.pt";
  zip_t* zip = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  const auto add = [zip](const char* name, std::string_view bytes) {
    const auto index =
        zip_file_add(zip, name, zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
  };
  add("model/data.pkl", input);
  add("model/data/0", storage);
  require(zip_close(zip) == 0, "the scratch file can be written");
  check_checkpoint(path);
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"zip", check_zip}, {"pickle", check_pickle}});
}

}  // namespace troupe::fuzz
