#include <boost/test/unit_test.hpp>

#include "compute/real_size_check.hpp"
#include "gpu/gpu.hpp"
#include "tests/gpu/stand_in/machine.hpp"

namespace troupe::gpu {
namespace {

BOOST_AUTO_TEST_CASE(a_sound_card_passes_the_check_at_real_sizes_within_its_stated_memory) {
  stand_in::set_up_machine({{.memory_bytes = 300 << 20}});
  BOOST_TEST(compute::compare_at_real_sizes(*make_backend(0), tolerance).value_or("") == "");
}

}  // namespace
}  // namespace troupe::gpu
