#include <array>

#include "actors/cluster/handshake.hpp"
#include "actors/cluster/protocol.hpp"
#include "speech/asr/piece_codec.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "troupe/codec.hpp"

// What a server and a node read from each other, and the address that joins them.
namespace troupe::fuzz {
namespace {

using namespace actors;

/// `copy` reads a value and writes it again. Its first copy may differ from the input, since any
/// byte but 0 is true, and a map drops a repeated key.
void check_copies(std::string_view bytes, const auto& copy) {
  const auto copied = [&](std::string_view from) -> std::optional<std::string> {
    try {
      return copy(from);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  const std::optional<std::string> written = copied(bytes);
  if (!written) return;
  require(written->size() <= bytes.size(), "a value is no larger than its bytes");
  require(copied(*written) == written, "a value is read as it was written");
  require(!copied(*written + '\0'), "a byte too many is refused");
  require(!copied(written->substr(0, written->size() - 1)), "a byte too few is refused");
}

template <class Frame>
void check_frame(std::string_view bytes) {
  check_copies(bytes, [](std::string_view from) { return to_bytes(from_bytes<Frame>(from)); });
}

void check_input(std::string_view bytes) {
  check_copies(bytes, [codec = speech::make_piece_codec()](std::string_view from) {
    return codec->encode_input(codec->decode_input(from));
  });
}

void check_output(std::string_view bytes) {
  check_copies(bytes, [codec = speech::make_piece_codec()](std::string_view from) {
    return codec->encode_output(codec->decode_output(from));
  });
}

void check_greeting(std::string_view bytes) {
  constexpr std::string_view greeting = "troupe tcp\n";
  bytes = bytes.substr(0, 100);
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0,
          "there is a pair of sockets");
  const Descriptor peer(ends[0]);
  Handshake handshake(Descriptor(ends[1]), Handshake::Side::server, nullptr);
  bool has_passed = false;
  try {
    for (const std::string_view piece : pieces_of(bytes, 13)) {
      send(peer.get(), piece.data(), piece.size(), MSG_NOSIGNAL);
      has_passed = handshake.advance();
    }
  } catch (const Error& error) {
    require(error.code() == ErrorCode::invalid_input, "a stranger is refused for good");
  }
  require(has_passed == bytes.starts_with(greeting), "only the right greeting passes");
  if (!has_passed) return;
  std::string rest(bytes.size(), '\0');
  rest.resize(std::max<ssize_t>(0, recv(handshake.socket(), rest.data(), rest.size(), 0)));
  require(rest == bytes.substr(greeting.size()), "what follows the greeting stays unread");
}

void check_address(std::string_view text) try {
  const auto [host, port] = split_address(std::string(text));
  require(!host.empty() && text.starts_with(host + ':'), "the host is what was written");
  require(port > 0 && port < 1 << 16 && text.ends_with(std::to_string(port)),
          "the port is what was written");
} catch (const Error& error) {
  require(error.code() == ErrorCode::invalid_input, "a bad address is the user's fault");
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"hello", check_frame<protocol::Hello>},
                           {"welcome", check_frame<protocol::Welcome>},
                           {"to node", check_frame<protocol::ToNode>},
                           {"to server", check_frame<protocol::ToServer>},
                           {"input", check_input},
                           {"output", check_output},
                           {"greeting", check_greeting},
                           {"address", check_address}});
}

}  // namespace troupe::fuzz
