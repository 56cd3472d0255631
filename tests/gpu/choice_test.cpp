#include <boost/test/unit_test.hpp>

#include "gpu/gpu.hpp"
#include "speech/families/whisper/family.hpp"
#include "tests/gpu/stand_in/machine.hpp"
#include "tests/hub/scoped_variables.hpp"
#include "tests/support/errors.hpp"

namespace troupe::speech {
namespace {

using stand_in::set_up_machine;

std::string chosen_for(const DeviceOptions& options) {
  const DeviceChoice choice = choose_devices(options);
  std::string names;
  for (const Device& device : choice.devices) names.append(device.name).append(" ");
  return choice.spare ? names + "or " + choice.spare->name : names + "alone";
}

auto refuses(const DeviceOptions& options, std::initializer_list<std::string_view> words) {
  return test::fails_with(ErrorCode::invalid_input, words, [&] { choose_devices(options); });
}

BOOST_AUTO_TEST_CASE(auto_takes_every_card_that_gives_the_right_results) {
  set_up_machine(
      {{}, {.gives_wrong_products = true}, {.capability = 70}, {.memory_bytes = 1 << 20}, {}});
  BOOST_TEST(chosen_for({}) == "cuda:0 cuda:4 or cpu");
  BOOST_TEST(chosen_for({"cuda"}) == "cuda:0 cuda:4 or cpu");
  const auto reports = list_devices();
  BOOST_TEST(reports[0].description == "Stand-in, 1024 MiB");
  BOOST_TEST(reports[1].problem.starts_with("linear gave"));
  BOOST_TEST(reports[2].problem.ends_with("below 7.5"));
  BOOST_TEST(reports[3].problem.ends_with("out of memory"));
  BOOST_TEST((reports[0].is_default && reports[4].is_default));
  BOOST_TEST(std::ranges::count(reports, true, &DeviceReport::is_default) == 2);
}

BOOST_AUTO_TEST_CASE(auto_takes_the_cpu_when_no_card_is_sound_and_says_why) {
  set_up_machine({{.gives_wrong_products = true}});
  BOOST_TEST(chosen_for({}) == "cpu alone");
  const auto tried = choose_devices({}).tried;
  BOOST_TEST((tried.front().name == "cuda:0" && !tried.front().problem.empty()));
  BOOST_TEST((tried.back().name.starts_with("cpu:") && tried.back().problem.empty()));
  BOOST_TEST(refuses({"cuda:0"}, {"cuda:0", "linear gave"}));
}

BOOST_AUTO_TEST_CASE(a_card_that_is_not_chosen_is_not_touched) {
  set_up_machine({{}, {}});
  BOOST_TEST(chosen_for({"cuda:1"}) == "cuda:1 or cpu");
  BOOST_TEST(chosen_for({"cpu"}) == "cpu alone");
  BOOST_TEST(chosen_for({.precision = Precision::float32}) == "cpu alone");
  BOOST_TEST(refuses({"cuda:0", Precision::int8}, {"float16"}));
  BOOST_TEST(refuses({"cuda:2"}, {"\"cuda:2\"", "cuda:0, cuda:1"}));
  BOOST_TEST(stand_in::counts_of(0).allocations == 0);
}

BOOST_AUTO_TEST_CASE(the_reason_for_no_card_is_given) {
  for (const auto& [driver, reason] :
       {std::pair{0, "no NVIDIA driver is installed"},
        {12040, "the driver is for CUDA 12.4, and this build needs 13.0 (driver 580 or later)"},
        {13000, "the driver sees no GPU"}}) {
    set_up_machine({}, driver);
    BOOST_TEST(refuses({"cuda:0"}, {"cuda:0", reason}));
    BOOST_TEST(list_devices().back().problem == reason);
    BOOST_TEST(chosen_for({}) == "cpu alone");
  }
}

BOOST_AUTO_TEST_CASE(auto_tells_of_a_driver_that_it_cannot_use_unless_the_cards_are_hidden) {
  set_up_machine({{}}, 12040);
  const auto first_told_with = [](const char* visible) {
    test::ScopedVariables variables;
    variables.set("CUDA_VISIBLE_DEVICES", visible);
    DeviceReport first;
    choose_devices({}, [&](const auto& tried) { first = tried.front(); });
    return first;
  };
  BOOST_TEST(first_told_with("0").problem.starts_with("the driver is for CUDA 12.4"));
  BOOST_TEST(first_told_with("").name.starts_with("cpu:"));
}

BOOST_AUTO_TEST_CASE(a_card_that_is_wrong_only_at_real_sizes_is_refused) {
  set_up_machine({{std::size_t{2} << 30, 90, true, 1024}});
  BOOST_TEST(compute::compare_with_reference(*gpu::make_backend(0), gpu::tolerance).empty());
  BOOST_TEST(refuses({"cuda:0"}, {"cuda:0", "a step's linear gave"}));
}

BOOST_AUTO_TEST_CASE(the_batch_follows_the_cards_memory) {
  set_up_machine({{}});
  constexpr whisper::Shape large{128, 1280, 51866, {32, 20, 5120, 1500}, {32, 20, 5120, 448}};
  const auto backend = gpu::make_backend(0);
  const auto batch = [&](std::size_t gibibytes, std::size_t free, std::size_t cache = 0) {
    const Device card{"cuda:0", gibibytes << 30, 8, {}, [=] { return free << 30; }};
    const MemoryPlan plan = plan_memory(
        AsrInput::pieces, whisper_memory_needs(large, *backend, card), card, cache << 30);
    BOOST_TEST(plan.total_bytes < free << 30);
    return plan.batch;
  };
  BOOST_TEST(batch(140, 139) == 128);
  BOOST_TEST(batch(80, 79) == 110);
  BOOST_TEST(batch(80, 40) == 110);  // As at a reload.
  BOOST_TEST(batch(80, 20) == 49);
  BOOST_TEST(batch(12, 11) == 16);
  BOOST_TEST(batch(8, 7) == 9);
  BOOST_TEST(batch(80, 79, 3) == 10);
  BOOST_TEST(test::is_unavailable({"cuda:0 has 4096 MiB free", "cpu"}, [&] { batch(4, 4); }));
}

}  // namespace
}  // namespace troupe::speech
