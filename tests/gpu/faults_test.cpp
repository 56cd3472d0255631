#include <boost/test/unit_test.hpp>

#include "gpu/gpu.hpp"
#include "tests/gpu/stand_in/machine.hpp"
#include "tests/support/errors.hpp"

namespace troupe::gpu {
namespace {

bool is_sound(compute::Backend& backend) {
  return compute::compare_with_reference(backend, tolerance, {{5}, 1, 1, 8, 8}).empty();
}

BOOST_AUTO_TEST_CASE(whichever_call_fails_is_reported_and_nothing_is_leaked) {
  int calls = 0;
  for (;; ++calls) {
    stand_in::set_up_machine({{}});
    stand_in::fail_a_call_after(calls);
    std::unique_ptr<compute::Backend> backend;
    const auto failed = test::fails_with(ErrorCode::internal, {"failed on the GPU"}, [&] {
      free_bytes(0);
      backend = make_backend(0);
      is_sound(*backend);
    });
    if (!stand_in::fail_a_call_after(-1)) break;
    BOOST_TEST_CONTEXT("call " << calls) { BOOST_TEST(failed); }
    if (backend && calls % 16 == 0) BOOST_TEST(is_sound(*backend));
  }
  BOOST_TEST(calls > 50);
}

BOOST_AUTO_TEST_CASE(a_lack_of_memory_fails_one_operation_and_no_later_one) {
  stand_in::set_up_machine({{.memory_bytes = 100 << 20}});
  const auto backend = make_backend(0);
  BOOST_TEST(test::fails_with(ErrorCode::overloaded, {"out of memory"},
                              [&] { backend->reserve(100 << 20); }));
  BOOST_TEST(is_sound(*backend));
}

BOOST_AUTO_TEST_CASE(a_poisoned_card_is_lost_for_good_and_the_other_is_not) {
  stand_in::set_up_machine({{}, {}});
  const std::array backends{make_backend(0), make_backend(1)};
  stand_in::poison_after(1, 3);
  BOOST_CHECK_THROW(is_sound(*backends[1]), DeviceLost);
  BOOST_CHECK_THROW(backends[1]->synchronize(), DeviceLost);
  BOOST_CHECK_THROW(make_backend(1), DeviceLost);
  BOOST_TEST(is_sound(*backends[0]));
}

}  // namespace
}  // namespace troupe::gpu
