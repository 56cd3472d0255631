#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <boost/test/unit_test.hpp>
#include <thread>

#include "tests/support/errors.hpp"
#include "troupe/server.hpp"
#include "troupe/transcription.hpp"

// A host's own adapter behind the server, for the faults that Whisper cannot be made to have.
namespace troupe {
namespace {

using namespace std::chrono_literals;

struct Tally {
  std::atomic<int> parts = 0;
  std::atomic<int> left = 0;
};

/// Does what each request's prompt says.
struct ScriptedBatch final : ContinuousBatch {
  explicit ScriptedBatch(Tally& counts) : tally(counts) {}

  void step(Tasks members) override {
    for (Task* task : members) step(*task);
  }

  void step(Task& task) {
    const std::string& script =
        std::any_cast<const Transcription&>(task.request().payload).options.prompt;
    const bool has_spoken = std::exchange(task.state(), true).has_value();
    if (script == "lose the device") throw DeviceLost("it fell off the bus");
    if (script == "throw" || (script == "speak, then throw" && has_spoken))
      throw std::logic_error("a fault in the model");
    if (script == "emit a number") return task.emit(7);
    if (has_spoken && script != "never end") return task.finish("done");
    const std::string text = script == "never end" ? std::string(100'000, 'a') : " Hello.";
    task.emit(Transcript{.language = "en", .segments = {{.text = text}}});
    ++tally.parts;
  }

  void leave(Task& /*task*/) noexcept override { ++tally.left; }

  Tally& tally;
};

struct ScriptedModel final : Model {
  explicit ScriptedModel(Tally& counts) : tally(counts) {}

  std::unique_ptr<ContinuousBatch> open_batch(const Request& /*first*/) override {
    return std::make_unique<ScriptedBatch>(tally);
  }

  Tally& tally;
};

struct ScriptedAdapter final : Adapter {
  Plan plan(Request& request) override {
    if (std::any_cast<Transcription&>(request.payload).options.prompt == "refuse")
      throw Error(ErrorCode::invalid_input, "the adapter refuses");
    return {Way::continuous};
  }
  Placement placement() const override { return {{"gpu0", "gpu1"}, spares}; }
  std::shared_ptr<Model> load(const Replica& replica) override {
    if (replica.model != "own") throw Error(ErrorCode::model_unavailable, "no such weights");
    return std::make_shared<ScriptedModel>(tally);
  }

  std::vector<std::string> spares;
  Tally tally;
};

/// One request on a connection of its own.
class Call {
 public:
  Call(const Server& server, const std::string& request) {
    const std::string url = server.url();
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1))),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    BOOST_REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
                  0);
    BOOST_REQUIRE(send(socket_, request.data(), request.size(), MSG_NOSIGNAL) ==
                  std::ssize(request));
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { close(socket_); }

  std::string reply() const {
    std::string text;
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = read(socket_, bytes.data(), bytes.size())) > 0;)
      text.append(bytes.data(), count);
    return text;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

std::string transcription(const std::string& script, const std::string& stream = "false") {
  std::string body;
  for (const auto& [name, value] : Labels{{"prompt", script}, {"stream", stream}, {"file", "-"}}) {
    body.append("--b\r\nContent-Disposition: form-data; name=").append(name);
    body.append("\r\n\r\n").append(value).append("\r\n");
  }
  body += "--b--";
  return "POST /v1/audio/transcriptions HTTP/1.0\r\n"
         "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: " +
         std::to_string(body.size()) + "\r\n\r\n" + body;
}

boost::test_tools::predicate_result has(const std::string& reply,
                                        std::initializer_list<std::string_view> texts) {
  boost::test_tools::predicate_result result(std::ranges::all_of(
      texts, [&](std::string_view text) { return reply.find(text) != std::string::npos; }));
  result.message() << "the reply was: " << reply.substr(0, 1000);
  return result;
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(5ms)) {
    if (holds()) return true;
  }
  return false;
}

struct Host {
  explicit Host(std::vector<std::string> spares = {}) {
    adapter->spares = std::move(spares);
    runtime.add_adapter(transcription_kind, adapter);
    runtime.load(transcription_kind, "own").get();
    serving = std::jthread([this] { server.run(); });
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { server.stop(); }

  std::string ask(const std::string& request) const { return Call(server, request).reply(); }
  std::string get(const std::string& path) const {
    return ask("GET " + path + " HTTP/1.0\r\n\r\n");
  }

  std::shared_ptr<ScriptedAdapter> adapter = std::make_shared<ScriptedAdapter>();
  Runtime runtime;
  Server server{runtime, "own", {.port = 0, .client_timeout = 2s}};
  std::jthread serving;
};

BOOST_FIXTURE_TEST_CASE(an_adapter_that_throws_fails_only_that_request, Host) {
  BOOST_TEST(has(ask(transcription("refuse")), {"HTTP/1.1 400", "the adapter refuses"}));
  BOOST_TEST(has(ask(transcription("throw")), {"HTTP/1.1 500", "a fault in the model"}));
  BOOST_TEST(has(ask(transcription("emit a number")), {"HTTP/1.1 500", "server_error"}));
  BOOST_TEST(has(ask(transcription("speak")), {"HTTP/1.1 200", R"({"text":"Hello.")"}));
  BOOST_TEST(has(get("/metrics"), {R"(endings_total{ending="internal",model="own"} 2)"}));
}

BOOST_FIXTURE_TEST_CASE(a_fault_in_mid_stream_is_its_last_event, Host) {
  const std::string reply = ask(transcription("speak, then throw", "true"));
  BOOST_TEST(has(reply, {"HTTP/1.1 200", R"("delta":"Hello.")", R"(data: {"error":)"}));
  BOOST_TEST(reply.ends_with("\"code\":\"internal\"}}\n\n"));
}

BOOST_FIXTURE_TEST_CASE(it_is_healthy_until_its_last_device_is_lost, Host) {
  BOOST_TEST(has(get("/health"), {"HTTP/1.1 200", R"({"status":"ready"})"}));
  BOOST_TEST(has(ask(transcription("lose the device")), {"HTTP/1.1 429", "Retry-After"}));
  BOOST_TEST(
      eventually([&] { return bool(has(get("/v1/state"), {R"(off the bus","restarts")"})); }));
  BOOST_TEST(has(get("/health"), {"HTTP/1.1 200", R"("degraded","lost_devices":["gpu)"}));
  BOOST_TEST(has(ask(transcription("speak")), {"HTTP/1.1 200"}));

  BOOST_TEST(has(ask(transcription("lose the device")), {"HTTP/1.1 429"}));
  BOOST_TEST(eventually([&] { return bool(has(get("/health"), {"HTTP/1.1 503", "no_device"})); }));
  BOOST_TEST(has(get("/metrics"), {R"(up{device="gpu0"} 0)", R"(up{device="gpu1"} 0)"}));
  BOOST_TEST(has(ask(transcription("speak")), {"Retry-After"}));
  BOOST_TEST(has(get("/health"), {"no_device"}));
}

BOOST_AUTO_TEST_CASE(on_the_cpu_after_its_cards_are_lost_it_serves_but_is_not_healthy) {
  const Host host({"cpu"});
  for (int card = 0; card < 2; ++card) {
    BOOST_TEST(has(host.get("/health"), {"HTTP/1.1 200"}));
    BOOST_TEST(has(host.ask(transcription("lose the device")), {"HTTP/1.1 429"}));
  }
  BOOST_TEST(has(host.ask(transcription("speak")), {"HTTP/1.1 200"}));
  BOOST_TEST(has(host.get("/health"),
                 {"HTTP/1.1 503", R"({"status":"degraded","lost_devices":["gpu0","gpu1"]})"}));
}

BOOST_FIXTURE_TEST_CASE(a_reader_that_stops_pauses_its_work_and_is_dropped, Host) {
  const Call unread(server, transcription("never end", "true"));
  BOOST_TEST(eventually([&] { return adapter->tally.parts > 0; }));
  BOOST_TEST(has(ask(transcription("speak")), {"HTTP/1.1 200"}));
  BOOST_TEST(eventually([&] { return adapter->tally.left == 2; }));
  BOOST_TEST(has(get("/metrics"), {R"(ending="hung_up",model="own"} 1)", "troupe_requests 0"}));
  BOOST_TEST(adapter->tally.parts < 1000, "no more than the sockets and the channel can hold");
}

BOOST_AUTO_TEST_CASE(run_throws_if_the_model_cannot_load) {
  Runtime runtime;
  runtime.add_adapter(transcription_kind, std::make_shared<ScriptedAdapter>());
  Server server(runtime, "other", {.port = 0});
  BOOST_TEST(test::is_unavailable({"no such weights"}, [&] { server.run(); }));
}

}  // namespace
}  // namespace troupe
