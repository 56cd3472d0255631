#include <boost/test/unit_test.hpp>
#include <future>
#include <numeric>

#include "compute/packing.hpp"
#include "fixtures/small_whisper.hpp"
#include "gpu/gpu.hpp"
#include "gpu/kv_pages.hpp"
#include "gpu/stream.hpp"
#include "tests/gpu/stand_in/machine.hpp"
#include "tests/support/errors.hpp"

namespace troupe::gpu {
namespace {

BOOST_AUTO_TEST_CASE(every_operation_matches_the_reference) {
  stand_in::set_up_machine({{}});
  const auto backend = make_backend(0);
  for (const auto& trial : compute::awkward_trials()) {
    for (const auto& line : compute::compare_with_reference(*backend, tolerance, trial)) {
      BOOST_ERROR("seed " << trial.seed << ": " << line);
    }
  }
  BOOST_TEST(stand_in::counts_of(0).kernels > 0);
}

BOOST_AUTO_TEST_CASE(a_small_whisper_gives_the_references_logits_on_two_cards_at_once) {
  stand_in::set_up_machine({{}, {}});
  // Made on one thread and used on others, as in a runtime.
  const std::array backends{make_backend(0), make_backend(1)};
  auto first =
      std::async(std::launch::async, [&] { return fixtures::error_in_logits(*backends[0]); });
  auto second =
      std::async(std::launch::async, [&] { return fixtures::error_in_logits(*backends[1]); });
  const float error = first.get();
  BOOST_TEST_MESSAGE("the error is " << error);
  BOOST_TEST(error < fixtures::float16_error_in_logits);
  BOOST_TEST(second.get() == error);
  BOOST_TEST(stand_in::counts_of(0).kernels == stand_in::counts_of(1).kernels);
}

BOOST_AUTO_TEST_CASE(a_step_waits_once_allocates_nothing_and_returns_only_its_choices) {
  stand_in::set_up_machine({{}});
  const auto backend = make_backend(0);
  const whisper::Shape& shape = fixtures::usual_shape;
  const whisper::Decoder decoder({*backend, fixtures::random_weights}, shape, std::nullopt);
  const auto masks = backend->upload(std::vector<float>(shape.vocabulary), shape.vocabulary);
  const auto cache = backend->make_kv_cache({shape.decoder.layers, shape.width, 2});
  compute::PagePool pool(2);
  const whisper::Encoding sound{{}, whisper::full_window(9, 9), pool.take(1)};
  const compute::Pages pages = pool.take(1);
  const std::int32_t token = 7;
  const std::array feeds{whisper::Feed{{&token, 1}, 0, pages, sound}};
  decoder.prefill(cache, feeds);
  backend->synchronize();

  const stand_in::Counts before = stand_in::counts_of(0);
  const auto logits = decoder.logits(cache, feeds);
  BOOST_TEST(stand_in::counts_of(0).stream_waits == before.stream_waits);
  backend->sample(logits, masks, std::array{compute::Sampler{}});
  const stand_in::Counts after = stand_in::counts_of(0);
  BOOST_TEST(after.stream_waits == before.stream_waits + 1);
  BOOST_TEST(after.device_waits == before.device_waits);
  BOOST_TEST(after.allocations == before.allocations);
  BOOST_TEST(after.downloaded_bytes == before.downloaded_bytes + sizeof(compute::Choice));
}

BOOST_AUTO_TEST_CASE(draws_from_a_real_vocabulary_match_the_reference) {
  stand_in::set_up_machine({{}});
  const auto differences =
      compute::compare_with_reference(*make_backend(0), tolerance, {{23, 1}, 1, 1, 8, 51866});
  BOOST_TEST(differences == std::vector<std::string>(), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_cache_takes_memory_as_its_pages_come_into_use_and_keeps_what_they_hold) {
  stand_in::set_up_machine({{}});
  const auto backend = make_backend(0);
  constexpr compute::KvCacheShape shape{400, 64, 2000};  // 13 GB.
  const std::size_t page = backend->page_bytes(shape.layers, shape.width);
  const auto cache = backend->make_kv_cache(shape);
  const compute::Tensor rows = backend->upload(std::vector<float>(128, 3), 128);
  const auto packing_of = [&](std::int32_t own_page) {
    compute::PackingBuilder builder;
    builder.add(1, 1, {&own_page, 1});
    return builder.upload(*backend);
  };
  const std::size_t idle = stand_in::used_bytes(0);
  for (const std::size_t pages : {1, 20, 21, 50}) {
    backend->store(rows, nullptr, {cache, packing_of(pages - 1), 399});
    BOOST_TEST(stand_in::used_bytes(0) - idle >= pages * page);
    BOOST_TEST(stand_in::used_bytes(0) - idle <= pages * page + KvPages::growth_bytes);
  }
  BOOST_TEST(test::fails_with(ErrorCode::overloaded, {"out of memory"},
                              [&] { backend->store(rows, nullptr, {cache, packing_of(1999)}); }));
  for (const int used : {0, 19, 20, 49}) {
    const auto attended = backend->attend(rows, {cache, packing_of(used), 399}, false);
    BOOST_TEST(backend->download(attended) == std::vector<float>(64, 3));
  }
}

BOOST_AUTO_TEST_CASE(earmarked_memory_is_not_free_until_its_backend_has_gone) {
  stand_in::set_up_machine({{}, {}});
  constexpr std::size_t earmarked = 300 << 20;
  const std::size_t all = free_bytes(0);
  auto backend = make_backend(0);
  const std::size_t before = free_bytes(0);
  backend->earmark(earmarked);
  BOOST_TEST(free_bytes(0) == before - earmarked);
  BOOST_TEST(free_bytes(1) == all);
  backend->reserve(earmarked / 2);
  BOOST_TEST(free_bytes(0) == before - earmarked);
  backend.reset();
  BOOST_TEST(free_bytes(0) == all);
}

BOOST_AUTO_TEST_CASE(the_first_of_equal_logits_is_taken_and_a_draw_keeps_to_allowed_tokens) {
  stand_in::set_up_machine({{}});
  const auto backend = make_backend(0);
  constexpr int tokens = 5000;
  std::vector<float> mask(tokens, -INFINITY);
  mask[2049] = mask[9] = mask[4100] = 0;
  const std::vector<compute::Sampler> samplers{
      {}, {0, 1, 0}, {0, 1, 0.5F}, {0, 1, std::nextafter(1.0F, 0.0F)}};
  std::vector<int> chosen;
  for (const auto& choice :
       backend->sample(backend->upload(std::vector<float>(4 * tokens, 3), tokens),
                       backend->upload(mask, tokens), samplers)) {
    chosen.push_back(choice.token);
  }
  BOOST_TEST(chosen == (std::vector{9, 9, 2049, 4100}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(copies_may_be_larger_than_the_staging_memory_alone_or_together) {
  stand_in::set_up_machine({{}});
  const auto backend = make_backend(0);
  constexpr int columns = 1001;
  std::vector<float> values(columns * (Stream::staging_bytes / sizeof(float) / 1000));
  std::iota(values.begin(), values.end(), 0.0F);
  const auto last_rows = std::span(values).last(3 * columns);
  const auto before = backend->upload(last_rows, columns);
  const auto large = backend->upload(values, columns);
  BOOST_TEST((backend->download(large) == values));
  BOOST_TEST(std::ranges::equal(backend->download(before), last_rows));
}

BOOST_AUTO_TEST_CASE(heads_that_are_too_large_are_named) {
  stand_in::set_up_machine({{}});
  BOOST_TEST(test::is_unavailable({"136", "at most 128"}, [] {
    compute::compare_with_reference(*make_backend(0), tolerance, {.head_size = 136});
  }));
}

}  // namespace
}  // namespace troupe::gpu
