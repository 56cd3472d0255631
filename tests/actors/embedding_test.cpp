#include <boost/test/unit_test.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <csignal>
#include <latch>
#include <set>
#include <thread>

#include "troupe/actors.hpp"

// What a host can count on, on real threads.
namespace troupe {
namespace {

using namespace std::chrono_literals;

/// Serially gives as many numbers as the payload says.
struct Counter final : Model {
  void run(Task& task) override {
    for (int i = 0; i < std::any_cast<int>(task.request().payload) && !task.is_over(); ++i)
      task.emit(i);
  }
};

struct CounterAdapter final : Adapter {
  Plan plan(Request& request) override {
    return {request.options.contains("staged") ? Way::staged : way};
  }
  std::shared_ptr<Model> load(const Replica& /*replica*/) override {
    return std::make_shared<Counter>();
  }
  void shutdown() override { ++shutdowns; }

  Way way = Way::serial;
  std::atomic<int> shutdowns = 0;
};

Request count(int numbers, std::string id = {}) {
  return {.kind = "count", .payload = numbers, .id = std::move(id)};
}

std::shared_ptr<CounterAdapter> add_counter(Runtime& runtime) {
  auto adapter = std::make_shared<CounterAdapter>();
  runtime.add_adapter("count", adapter);
  return adapter;
}

BOOST_AUTO_TEST_CASE(a_runtime_may_be_destroyed_on_another_thread_or_at_exit) {
  static Runtime lasting;
  add_counter(lasting);
  BOOST_TEST(lasting.submit_for_reply(count(2)).get().data.size() == 2);

  auto runtime = std::make_unique<Runtime>();
  const auto adapter = add_counter(*runtime);
  std::thread([&] { runtime = nullptr; }).join();
  BOOST_TEST(adapter->shutdowns == 1);
}

BOOST_AUTO_TEST_CASE(two_runtimes_share_nothing_and_take_no_signal) {
  Runtime first;
  Runtime second;
  const auto adapter = add_counter(first);
  first.add_adapter("again", adapter);
  add_counter(second);
  BOOST_TEST(first.submit_for_reply(count(100, "same")).get().data.size() == 100);
  first.stop();
  BOOST_TEST(adapter->shutdowns == 1);
  BOOST_TEST(first.state().get().models.empty());
  BOOST_TEST(second.submit_for_reply(count(3, "same")).get().data.size() == 3);
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    BOOST_TEST((action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
  }
}

BOOST_AUTO_TEST_CASE(ids_are_random_uuids) {
  Runtime runtime;
  add_counter(runtime);
  std::set<std::string> ids;
  for (int i = 0; i < 100; ++i) ids.insert(runtime.submit(count(0)).context().request_id);
  BOOST_TEST(ids.size() == 100);
  for (const std::string& id : ids) {
    BOOST_TEST((id.size() == 32 && id.find_first_not_of("0123456789abcdef") == std::string::npos &&
                id[12] == '4'),
               id);
  }
}

BOOST_AUTO_TEST_CASE(a_way_that_the_model_lacks_is_an_error_for_that_request) {
  Runtime runtime;
  const auto adapter = add_counter(runtime);
  const auto error_of = [&](const Request& request) -> std::string {
    const Ending ending = runtime.submit_for_reply(request).get().ending;
    return ending.error ? ending.error->what() : "";
  };
  for (int round = 0; round < 2; ++round) {
    BOOST_TEST(
        error_of({.kind = "count", .options = {{"staged", ""}}}).ends_with("no StagedModel"));
    adapter->way = Way::continuous;
    BOOST_TEST(error_of(count(1)).ends_with("does not implement open_batch"));
    adapter->way = Way::batch;
    BOOST_TEST(error_of(count(1)).empty());
  }
}

BOOST_AUTO_TEST_CASE(a_callback_that_blocks_or_throws_troubles_nobody_else_and_stop_waits_for_it) {
  std::latch release(1);
  int blocked_chunks = 0;
  int endings = 0;
  Runtime runtime({.callback_threads = 1, .blocked_after = 1ms, .stop_grace = 0ms});
  add_counter(runtime);
  runtime.submit_with_callback(count(5), [&](const Chunk&) {
    release.wait();
    ++blocked_chunks;
  });
  runtime.submit_with_callback(count(5), [&](const Chunk& chunk) {
    endings += std::holds_alternative<Ending>(chunk) ? 1 : 0;
    if (endings == 1) release.count_down();
    throw std::runtime_error("in the host");
  });
  BOOST_TEST(runtime.submit_for_reply(count(2)).get().ending.succeeded());
  runtime.stop(1min);
  BOOST_TEST(blocked_chunks == 6);
  BOOST_TEST(endings == 1);
}

BOOST_AUTO_TEST_CASE(a_callback_holds_its_place_and_gets_its_ending_even_if_stop_leaves_it_behind) {
  const auto release = std::make_shared<std::latch>(1);
  const auto ending = std::make_shared<std::promise<Ending>>();
  std::latch called(1);
  {
    Runtime runtime({.max_requests = 1, .stop_grace = 1ms});
    add_counter(runtime);
    runtime.submit_with_callback(count(5), [&called, release, ending](const Chunk& chunk) {
      if (const auto* last = std::get_if<Ending>(&chunk)) return ending->set_value(*last);
      called.count_down();
      release->wait();
    });
    called.wait();
    runtime.unload("count", "").get();
    BOOST_CHECK_THROW(runtime.submit(count(1)), Error);
  }
  release->count_down();
  BOOST_TEST(!ending->get_future().get().succeeded());
}

struct Host {
  Host() { add_counter(*runtime); }

  void submit(Request request, int credit, std::uint64_t tag = 0) {
    caf::anon_send(
        runtime->supervisor(),
        mail::Submit{std::move(request), caf::actor_cast<mail::Caller>(self), credit, tag});
  }

  /// The next deliveries: "id:number", or the id and how it ended. Any tag comes first.
  std::string receive(int deliveries) const {
    std::string heard;
    for (int i = 0; i < deliveries; ++i) {
      self->receive(
          [&](const mail::Delivery& delivery) {
            const auto* ending = std::get_if<Ending>(&delivery.chunk);
            if (delivery.tag != 0) heard.append(std::to_string(delivery.tag)).append("/");
            heard.append(delivery.request_id).append(":");
            if (ending == nullptr) {
              heard += std::to_string(std::any_cast<int>(std::get<Data>(delivery.chunk).payload));
            } else {
              heard += ending->cancelled ? "cancelled" : "";
              heard += ending->error ? "error" : "";
            }
            heard += ' ';
          },
          caf::after(1min) >> [] { BOOST_FAIL("nothing was delivered"); });
    }
    return heard;
  }

  caf::actor_system_config config;
  caf::actor_system system{config};
  caf::scoped_actor self{system};
  std::unique_ptr<HostedRuntime> runtime = std::make_unique<HostedRuntime>(system);
};

BOOST_AUTO_TEST_CASE(a_hosts_actor_gets_data_only_as_far_as_it_gives_credit) {
  Host host;
  host.submit(count(3, "a"), 2);
  BOOST_TEST(host.receive(2) == "a:0 a:1 ");
  host.submit(count(1, "b"), 1);
  BOOST_TEST(host.receive(2) == "b:0 b: ");
  caf::anon_send(host.runtime->supervisor(), mail::Credit{"a"});
  BOOST_TEST(host.receive(2) == "a:2 a: ");

  host.submit({.kind = "unknown", .id = "c"}, 1);
  BOOST_TEST(host.receive(1) == "c:error ");
  host.submit(count(9, "d"), 1);
  BOOST_TEST(host.receive(1) == "d:0 ");
  caf::anon_send(host.runtime->supervisor(), mail::Cancel{"d"});
  BOOST_TEST(host.receive(1) == "d:cancelled ");

  host.submit(count(2, "e"), 1);
  BOOST_TEST(host.receive(1) == "e:0 ");
  host.runtime->submit_for_reply(count(0)).wait();
  host.runtime = nullptr;
  BOOST_TEST(host.receive(2) == "e:1 e: ");
}

BOOST_AUTO_TEST_CASE(a_hosts_actor_that_repeats_a_live_id_gets_one_ending_under_it) {
  Host host;
  host.submit(count(1, "a"), 0, 1);
  host.submit(count(1, "a"), 0, 2);
  BOOST_TEST(host.receive(1) == "2/:error ");
  caf::anon_send(host.runtime->supervisor(), mail::Credit{"a"});
  BOOST_TEST(host.receive(2) == "1/a:0 1/a: ");
}

}  // namespace
}  // namespace troupe
