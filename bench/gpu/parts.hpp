#pragma once

#include <filesystem>

#include "gpu/gpu.hpp"

// The parts of scripts/gpu-check. Each prints Markdown, and either throws or returns false if the
// card fails it. With `small` they take sizes at which the host's stand-in is quick.
namespace troupe::bench {

struct Setting {
  gpu::Card card;
  bool small = false;
  std::filesystem::path bundle;  ///< Unpacked. Models are written into it.
};

/// Every operation at awkward and at real sizes, and four networks, against the reference.
bool check_conformance(const Setting& setting);
/// The small ones of those, with the pool off, for a memory checker to watch.
bool check_without_pool(const Setting& setting);
/// Real speech and real weights through the runtime, against the CPU's text.
bool check_speech(const Setting& setting);
void time_kernels(const Setting& setting);
/// From sound to text, for one of the bundle's models with random weights.
void time_model(const Setting& setting, const std::string& name);

}  // namespace troupe::bench
