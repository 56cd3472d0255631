#include "hub/files/torch_checkpoint.hpp"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "base/printable.hpp"
#include "hub/files/pickled_state_dict.hpp"
#include "hub/files/weight_checks.hpp"

// A checkpoint is a zip file with one folder, which holds a pickle and a file for each storage.
namespace troupe::hub {
namespace {

/// Tensors may share a storage, and an entry may be compressed. So that a small file cannot take
/// much memory, its entries and tensors together may be only this many times as large.
constexpr std::uint64_t max_checkpoint_growth = 8;

class Checkpoint {
 public:
  explicit Checkpoint(const ModelFile& file)
      : bytes_(file.read_text(0, file.size())), bytes_left_(max_checkpoint_growth * file.size()) {
    zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) zip_source_free(source);
    const char* first = zip_ ? zip_get_name(zip_.get(), 0, 0) : nullptr;
    if (first == nullptr) {
      throw std::invalid_argument(
          "it is not a checkpoint as PyTorch has saved them since version 1.6, or is cut short");
    }
    const std::string name = first;
    folder_ = name.substr(0, name.find('/') + 1);
  }

  TensorMap tensors() {
    TensorMap found;
    for (const auto& [name, pickled] : read_pickled_state_dict(entry("data.pkl")))
      found[name] = tensor(name, pickled);
    return found;
  }

 private:
  void spend(std::uint64_t bytes) {
    if (bytes > bytes_left_) {
      throw std::invalid_argument("its contents are over " + std::to_string(max_checkpoint_growth) +
                                  " times as large as the file");
    }
    bytes_left_ -= bytes;
  }

  const std::string& entry(const std::string& name) {
    if (const auto known = entries_.find(name); known != entries_.end()) return known->second;
    zip_stat_t facts{};
    if (zip_stat(zip_.get(), (folder_ + name).c_str(), 0, &facts) != 0)
      throw std::invalid_argument("it has no " + base::printable(folder_ + name));
    spend(facts.size);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
        zip_fopen_index(zip_.get(), facts.index, 0), zip_fclose);
    std::string content(facts.size, '\0');
    // The checksum is compared only by a read that finds the end.
    char beyond = 0;
    if (!stream || zip_fread(stream.get(), content.data(), content.size()) != std::ssize(content) ||
        zip_fread(stream.get(), &beyond, 1) != 0) {
      throw std::invalid_argument("its " + base::printable(folder_ + name) +
                                  " is damaged; download or copy the file again");
    }
    return entries_[name] = std::move(content);
  }

  HostTensor tensor(const std::string& name, const PickledTensor& pickled) {
    const std::string& storage = entry("data/" + pickled.storage);
    const std::int64_t stored = std::ssize(storage) / std::int64_t{sizeof(float)};
    std::int64_t count = 1;
    for (std::size_t axis = pickled.shape.size(); axis-- > 0 && count <= stored;) {
      if (pickled.shape[axis] > 1 && pickled.strides[axis] != count)
        throw std::invalid_argument("the tensor " + name + " is not contiguous");
      count *= pickled.shape[axis];
    }
    if (pickled.first_element + count > stored)
      throw std::invalid_argument("the tensor " + name + " lacks values");
    spend(count * sizeof(float));
    HostTensor result{pickled.shape, std::vector<float>(count)};
    std::copy_n(&storage[pickled.first_element * sizeof(float)], count * sizeof(float),
                reinterpret_cast<char*>(result.values.data()));
    return result;
  }

  std::string bytes_;
  std::uint64_t bytes_left_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
  std::string folder_;
  std::map<std::string, std::string> entries_;
};

}  // namespace

TensorMap read_torch_checkpoint(const ModelFile& file) try {
  if (file.size() > max_checkpoint_bytes)
    throw file_error(file.path(), "a checkpoint may have at most 256 MiB");
  TensorMap tensors = Checkpoint(file).tensors();
  if (const auto fault = fault_in(tensors)) throw file_error(file.path(), *fault);
  return tensors;
} catch (const std::invalid_argument& problem) {
  throw file_error(file.path(), problem.what());
}

}  // namespace troupe::hub
