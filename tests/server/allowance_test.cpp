#include "server/allowance.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::server {
namespace {

std::size_t take_all(Allowance& allowance, Holder holder) {
  std::size_t taken = 0;
  while (allowance.take(holder)) ++taken;
  return taken;
}

BOOST_AUTO_TEST_CASE(a_lone_holder_may_have_all_of_a_limit) {
  Allowance allowance(256, 1);
  BOOST_TEST(take_all(allowance, 0) == 256U);
  allowance.give_back(0, 6);
  BOOST_TEST((allowance.has_room(0, 6) && !allowance.has_room(0, 7)));
}

BOOST_AUTO_TEST_CASE(each_holder_finds_its_part_whatever_the_others_took) {
  Allowance allowance(240, 3);
  BOOST_TEST(allowance.most_for_one() == 160U);
  BOOST_TEST(take_all(allowance, 1) == 160U);
  BOOST_TEST(take_all(allowance, 0) == 40U);
  BOOST_TEST(take_all(allowance, 2) == 40U);
  BOOST_TEST(allowance.used() == 240U);
}

BOOST_AUTO_TEST_CASE(with_more_holders_than_places_one_still_gets_half_and_leaves_half) {
  Allowance allowance(10, 100);
  BOOST_TEST(take_all(allowance, 0) == 5U);
  for (Holder holder = 1; holder <= 6; ++holder)
    BOOST_TEST(take_all(allowance, holder) == (holder <= 5 ? 1U : 0U));
}

}  // namespace
}  // namespace troupe::server
