#include <atomic>
#include <boost/test/unit_test.hpp>
#include <future>
#include <mutex>

#include "speech/families/pocket/family.hpp"
#include "speech/tts/adapter.hpp"
#include "speech/tts/sentences.hpp"
#include "tests/speech/families/pocket/small_pocket.hpp"
#include "tests/support/errors.hpp"
#include "troupe/runtime.hpp"

// Pocket TTS in the real runtime.
namespace troupe::speech {
namespace {

using namespace std::chrono_literals;

/// Is called before each turn, with the texts of its members.
using TurnObserver = std::function<void(Need stage, const std::vector<std::string>& texts)>;

/// The model, with an observer.
class Observed final : public StagedModel {
 public:
  static inline TurnObserver observer;  // Set only while no request is under way.

  explicit Observed(std::shared_ptr<StagedModel> model) : model_(std::move(model)) {}

  Limits limits() const override { return model_->limits(); }
  std::unique_ptr<Sequence> open(Payload segment) override {
    const std::string text = std::any_cast<const SentenceTask&>(segment).text;
    auto sequence = model_->open(std::move(segment));
    const std::scoped_lock lock(mutex_);
    texts_[sequence.get()] = text;
    return sequence;
  }
  std::vector<Progress> prepare(Batch batch) override {
    return model_->prepare(seen(Need::prepare, batch));
  }
  std::vector<Progress> prefill(Batch batch) override {
    return model_->prefill(seen(Need::dispatch, batch));
  }
  std::vector<Progress> step(Batch batch) override {
    return model_->step(seen(Need::decode, batch));
  }
  std::vector<Progress> finalize(Batch batch) override {
    return model_->finalize(seen(Need::finalize, batch));
  }

 private:
  Batch seen(Need stage, Batch batch) {
    std::vector<std::string> texts;
    for (const std::scoped_lock lock(mutex_); const Sequence* member : batch)
      texts.push_back(texts_.at(member));
    if (observer) observer(stage, texts);
    return batch;
  }

  std::shared_ptr<StagedModel> model_;
  std::mutex mutex_;
  std::map<const Sequence*, std::string> texts_;
};

TtsFamilies observed_family() {
  static const TtsFamily family = [] {
    TtsFamily own = pocket_family();
    own.load = [](const auto& path, const Device& device,
                  auto espeak) -> std::shared_ptr<StagedModel> {
      return std::make_shared<Observed>(pocket_family().load(path, device, std::move(espeak)));
    };
    return own;
  }();
  return {&family, 1};
}

struct Order {
  std::string text;
  double pitch = 100;
};

class Speaker {
 public:
  explicit Speaker(int threads = 1, TurnObserver observer = {}) {
    Observed::observer = std::move(observer);
    runtime.add_adapter(synthesis_kind,
                        make_tts_adapter(observed_family(), {{.threads = threads}}));
  }

  Handle submit(const Order& order, Request request = {}) {
    static const test::SmallPocket model;
    request.kind = synthesis_kind;
    request.model = model.config();
    request.payload =
        Synthesis{order.text, {.format = SoundFormat::pcm}, [=] { return test::hum(order.pitch); }};
    return runtime.submit(std::move(request));
  }

  Runtime runtime;
};

/// What each gives when nothing else runs.
std::vector<std::string> spoken_alone(const std::vector<Order>& orders) {
  Speaker speaker;
  std::vector<std::string> sounds;
  for (const Order& order : orders) {
    Handle handle = speaker.submit(order);
    sounds.push_back(read_sound(handle).bytes);
  }
  return sounds;
}

Ending ending_of(Handle& handle) {
  Chunk chunk = handle.next();
  while (std::holds_alternative<Data>(chunk)) chunk = handle.next();
  return std::get<Ending>(chunk);
}

/// Holds the device in one turn of the text "Held.", until it is released.
class Hold {
 public:
  Hold(Need stage, int earlier_turns) : stage_(stage), turns_to_go_(earlier_turns) {}

  void observe(Need stage, const std::vector<std::string>& texts) {
    if (stage != stage_ || std::ranges::count(texts, "Held.") == 0 || turns_to_go_-- != 0) return;
    reached_.set_value();
    if (released_.get_future().get()) throw std::runtime_error("a planted fault");
  }
  bool is_reached_within(std::chrono::milliseconds time) const {
    return has_reached_.wait_for(time) == std::future_status::ready;
  }
  void release(bool then_throw = false) { released_.set_value(then_throw); }

 private:
  Need stage_;
  int turns_to_go_;
  std::promise<void> reached_;
  std::future<void> has_reached_ = reached_.get_future();
  std::promise<bool> released_;
};

constexpr auto patience = 120s;

BOOST_AUTO_TEST_CASE(callers_who_join_at_any_step_get_what_they_would_alone) {
  const std::vector<Order> orders{
      {"Held.", 100},
      {"One. And two. And three.", 200},
      {"A sentence so long that it must be cut, into two parts or more.", 300},
      {"Held.", 400}};
  const auto expected = spoken_alone(orders);
  BOOST_TEST((expected[0] != expected[3]));
  for (const int earlier_steps : {0, 1, 4}) {
    Hold hold(Need::decode, earlier_steps);
    std::size_t largest_step = 0;
    Speaker speaker(8, [&](Need stage, const auto& texts) {
      if (stage == Need::decode) largest_step = std::max(largest_step, texts.size());
      hold.observe(stage, texts);
    });
    std::vector<Handle> handles;
    for (const Order& order : orders) {
      handles.push_back(speaker.submit(order, {.stream = handles.size() % 2 == 0}));
      BOOST_TEST_REQUIRE(hold.is_reached_within(patience));
    }
    hold.release();
    for (std::size_t i = 0; i < orders.size(); ++i)
      BOOST_TEST((read_sound(handles[i]).bytes == expected[i]));
    speaker.runtime.stop();
    BOOST_TEST(largest_step > 1);
  }
}

BOOST_AUTO_TEST_CASE(sound_comes_from_the_first_frame_and_no_join_clicks) {
  Speaker speaker;
  Handle handle = speaker.submit({"Twenty-five bytes of text, and then as many again for a cut."},
                                 {.stream = true});
  std::vector<std::size_t> frames;
  std::string bytes;
  for (Chunk chunk = handle.next(); std::holds_alternative<Data>(chunk); chunk = handle.next()) {
    const std::string& more = std::any_cast<const Sound&>(std::get<Data>(chunk).payload).bytes;
    if (!more.empty()) frames.push_back(more.size() / 3840);
    bytes += more;
  }
  BOOST_TEST(frames == (std::vector<std::size_t>{1, 1, 1, 1, 2, 3, 3, 4, 4, 4}));
  const auto level = [&](std::size_t sample) {
    return std::abs(static_cast<signed char>(bytes.at(2 * sample + 1)));
  };
  constexpr std::size_t part = 12UL * 1920;
  for (const std::size_t edge : {0UL, part - 1, part, 2 * part - 1}) BOOST_TEST(level(edge) == 0);
  for (const std::size_t inside : {200UL, part - 200, part + 200})
    BOOST_TEST(level(inside) + level(inside + 1) > 0);
}

enum class Mishap { cancel, deadline, fault };

/// Returns false if the deadline came before that turn did.
bool check_mishap(Need stage, Mishap mishap, std::chrono::milliseconds timeout) {
  // The first has the voice of the one that ends, so it takes over a prompt that is half made.
  static const std::vector<Order> others{{"The same voice.", 100}, {"Another. In two parts.", 200}};
  static const auto expected = spoken_alone(others);
  Hold hold(stage, stage == Need::dispatch ? 0 : 1);
  Speaker speaker(1, std::bind_front(&Hold::observe, &hold));
  const bool has_deadline = mishap == Mishap::deadline;
  Handle held = speaker.submit({"Held.", 100}, {.timeout = has_deadline ? timeout : patience});
  if (!hold.is_reached_within(has_deadline ? timeout : patience)) {
    hold.release();
    return false;
  }
  std::array handles{speaker.submit(others[0]), speaker.submit(others[1], {.stream = true})};
  if (mishap == Mishap::cancel) held.cancel();
  if (has_deadline) ending_of(held);
  hold.release(mishap == Mishap::fault);

  const Ending ending = ending_of(held);
  BOOST_TEST(ending.cancelled == (mishap == Mishap::cancel));
  if (mishap != Mishap::cancel) {
    BOOST_TEST(test::fails_with(has_deadline ? ErrorCode::deadline_exceeded : ErrorCode::internal,
                                {has_deadline ? "deadline" : "planted"},
                                [&] { read_sound(held); }));
  }
  for (const int i : {0, 1}) BOOST_TEST((read_sound(handles.at(i)).bytes == expected[i]));
  const auto records = speaker.runtime.records({held.context().request_id}).get();
  BOOST_TEST((records.at(0).status == (ending.cancelled ? Status::completed : Status::failed)));
  return true;
}

BOOST_AUTO_TEST_CASE(a_mishap_in_any_stage_ends_one_request_and_the_others_go_on) {
  for (const Need stage : {Need::prepare, Need::dispatch, Need::decode, Need::finalize}) {
    for (const Mishap mishap : {Mishap::cancel, Mishap::deadline, Mishap::fault}) {
      BOOST_TEST_CONTEXT("stage " << static_cast<int>(stage) << ", mishap "
                                  << static_cast<int>(mishap)) {
        std::chrono::milliseconds timeout = 150ms;
        while (!check_mishap(stage, mishap, timeout))
          BOOST_TEST_REQUIRE(((timeout *= 4) < patience));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_listener_who_reads_nothing_pauses_only_its_own_decoding) {
  std::string story;
  for (int i = 0; i < 200; ++i) story += "On and on. ";
  std::atomic<int> story_steps = 0;
  Speaker speaker(1, [&](Need stage, const auto& texts) {
    if (stage == Need::decode)
      story_steps += static_cast<int>(std::ranges::count(texts, "On and on."));
  });
  Handle slow = speaker.submit({story}, {.stream = true});
  BOOST_TEST_REQUIRE(std::holds_alternative<Data>(slow.next()));
  // Others are served, until the story has stood still for the whole of three of them.
  for (int still = 0; still < 3;) {
    const int before = story_steps;
    Handle other = speaker.submit({"Another. With two parts.", 200});
    BOOST_TEST_REQUIRE(ending_of(other).succeeded());
    still = story_steps == before ? still + 1 : 0;
  }
  const int paused_at = story_steps;
  BOOST_TEST(paused_at < 200 * 11 / 2);
  while (story_steps == paused_at) BOOST_TEST_REQUIRE(std::holds_alternative<Data>(slow.next()));
}

BOOST_AUTO_TEST_CASE(a_recording_is_encoded_once_for_all_who_bring_it) {
  std::atomic<int> turns = 0;
  Speaker speaker(1, [&](Need stage, const auto&) { turns += stage == Need::prepare ? 1 : 0; });
  const auto turns_for = [&](const Order& order) {
    std::array handles{speaker.submit(order), speaker.submit(order, {.caller = "another"})};
    for (Handle& handle : handles) BOOST_TEST(ending_of(handle).succeeded());
    return turns.exchange(0);
  };
  // Its 20 frames take three turns, and a sentence that was left out of the last takes one more.
  const int first = turns_for({"One. Two. Three.", 100});
  BOOST_TEST((first == 3 || first == 4), first);
  BOOST_TEST(turns_for({"Four.", 100}) == 0);
  BOOST_TEST(turns_for({"Four.", 200}) >= 3);
}

}  // namespace
}  // namespace troupe::speech
