#include "speech/asr/live/turn_gate.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

using enum LiveEvent::Kind;

/// A mark and a turn's number for each event that passes.
std::string passed(TurnGate& gate, const std::vector<LiveEvent>& events) {
  for (const LiveEvent& event : events) gate.add(event);
  std::string all;
  for (const LiveEvent& event : gate.take())
    all.append(1, std::string_view("(t)|x").at(static_cast<int>(event.kind)))
        .append(std::to_string(event.turn));
  return all;
}

BOOST_AUTO_TEST_CASE(a_doubtful_turn_with_no_text_leaves_no_trace) {
  for (const auto last : {done, cleared}) {
    TurnGate gate;
    gate.doubt(1);
    BOOST_TEST(passed(gate, {{started, 0}, {stopped, 0}, {started, 1}, {done, 0}}) == "(0)0|0");
    BOOST_TEST(passed(gate, {{stopped, 1}, {started, 2}}).empty());
    BOOST_TEST(passed(gate, {{last, 1}, {text, 2}}) == "(1t1");
  }
}

BOOST_AUTO_TEST_CASE(a_doubtful_turn_passes_once_it_has_text_or_is_confirmed) {
  TurnGate gate;
  gate.doubt(0);
  gate.doubt(1);
  BOOST_TEST(passed(gate, {{started, 0}, {stopped, 0}, {started, 1}}).empty());
  BOOST_TEST(passed(gate, {{text, 0}, {done, 0}}) == "(0)0t0|0");
  gate.confirm(1);
  BOOST_TEST(passed(gate, {{stopped, 1}, {done, 1}}) == "(1)1|1");
}

}  // namespace
}  // namespace troupe::speech
