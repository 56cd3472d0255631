#pragma once

#include <cstddef>
#include <vector>

// A test's hold on the pretended machine. The stand-in is stricter than a card: what would be slow
// or undefined there ends the process here, with a message.
namespace troupe::stand_in {

/// Under AddressSanitizer work runs as it is queued, so that each access is checked against the
/// tensors that are alive. Otherwise it runs only when it is waited for, so that a missing wait
/// shows.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool defers_work = false;
#else
inline constexpr bool defers_work = true;
#endif

struct CardSetup {
  std::size_t memory_bytes = std::size_t{1} << 30;
  int capability = 90;
  bool gives_wrong_products = false;
  int least_wrong_inputs = 0;  ///< Products of shorter rows are right all the same.
};

/// Since the machine was set up.
struct Counts {
  int allocations = 0;
  int device_waits = 0;
  int stream_waits = 0;
  int streams = 0;
  int kernels = 0;
  int uploads = 0;
  std::size_t downloaded_bytes = 0;
};

/// Everything of the machine before must have been released.
void set_up_machine(const std::vector<CardSetup>& cards, int driver_version = 13000);

Counts counts_of(int card);
std::size_t used_bytes(int card);

/// After this many more of its kernels have run, every call for the card fails for good.
void poison_after(int card, int kernels);
/// After this many more calls, one fails, and harms nothing. Returns whether the last one has.
bool fail_a_call_after(int calls);

}  // namespace troupe::stand_in
