#include "hub/files/pickled_state_dict.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "base/printable.hpp"

namespace troupe::hub {
namespace {

constexpr std::size_t max_pickled_text = 256;
constexpr std::size_t max_dimensions = 8;

/// Those of protocol 2 that are accepted, under their names in Python's pickletools.
enum class Opcode : std::uint8_t {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  binpersid = 'Q',
  reduce = 'R',
  binunicode = 'X',
  build = 'b',
  global = 'c',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
};

/// Objects refer to one another by number, so no nesting or cycle leads to recursion.
using ObjectIds = std::vector<std::size_t>;

struct PickledObject {
  enum class Kind : std::uint8_t {
    integer,
    text,
    tuple,
    dict,
    tensor,
    // What the accepted names stand for:
    dict_maker,
    tensor_maker,
    float_storage,
    integer_storage,
  };

  Kind kind;
  std::int64_t number = 0;
  std::string_view text;
  ObjectIds items;  ///< A tuple's; a dict's keys and values in turn; a tensor's tuple of arguments.
};

void require_of_pickle(bool holds,
                       const char* problem = "its pickle is damaged, or is no state dict") {
  if (!holds) throw std::invalid_argument(problem);
}

class PickleReader {
 public:
  explicit PickleReader(std::string_view pickle) : rest_(pickle) {
    for (auto opcode = take<Opcode>(); opcode != Opcode::stop; opcode = take<Opcode>())
      follow(opcode);
  }

  std::map<std::string, PickledTensor> tensors() {
    std::map<std::string, PickledTensor> found;
    const ObjectIds& items = object(top(), Kind::dict).items;
    for (std::size_t i = 0; i < items.size(); i += 2) {
      const std::string name = base::printable(object(items[i], Kind::text).text);
      if (objects_[items[i + 1]].kind != Kind::tensor)
        throw std::invalid_argument("its entry " + name +
                                    " is no tensor; save the model's state dict alone");
      // The storage, offset, shape and strides; and "storage", its type and its name.
      const ObjectIds& arguments = tuple(objects_[items[i + 1]].items.front(), 4);
      const ObjectIds& storage = tuple(arguments[0], 3);
      if (objects_[storage[1]].kind != Kind::float_storage) continue;
      const PickledTensor& tensor =
          found[name] = {std::string(object(storage[2], Kind::text).text), size(arguments[1]),
                         sizes(arguments[2]), sizes(arguments[3])};
      require_of_pickle(tensor.shape.size() == tensor.strides.size());
    }
    return found;
  }

 private:
  using Kind = PickledObject::Kind;

  void follow(Opcode opcode) {
    switch (opcode) {
      case Opcode::proto:
        return require_of_pickle(take<std::uint8_t>() == 2,
                                 "its pickle is not of protocol 2, which torch.save writes");
      case Opcode::mark:
        return marks_.push_back(stack_.size());
      case Opcode::newfalse:
      case Opcode::newtrue:
        return push({Kind::integer, opcode == Opcode::newtrue ? 1 : 0});
      case Opcode::binint:
        return push({Kind::integer, take<std::int32_t>()});
      case Opcode::binint1:
        return push({Kind::integer, take<std::uint8_t>()});
      case Opcode::binint2:
        return push({Kind::integer, take<std::uint16_t>()});
      case Opcode::binunicode:
        return push({.kind = Kind::text, .text = take_bytes(take<std::uint32_t>())});
      case Opcode::global:
        return push({take_name()});
      case Opcode::empty_dict:
        return push({Kind::dict});
      case Opcode::empty_tuple:
        return push({Kind::tuple});
      case Opcode::tuple1:
        return push({.kind = Kind::tuple, .items = pop(1)});
      case Opcode::tuple2:
        return push({.kind = Kind::tuple, .items = pop(2)});
      case Opcode::tuple3:
        return push({.kind = Kind::tuple, .items = pop(3)});
      case Opcode::tuple:
        return push({.kind = Kind::tuple, .items = pop_to_mark()});
      case Opcode::setitem:
        return add_entries(pop(2));
      case Opcode::setitems:
        return add_entries(pop_to_mark());
      case Opcode::reduce:
        return push(result_of_call(pop(2)));
      case Opcode::binpersid:  // The tuple that names a storage stands for it.
        return;
      case Opcode::build:  // It gives a state dict the versions of its modules.
        pop(1);
        return;
      case Opcode::binput:
        return remember(take<std::uint8_t>());
      case Opcode::long_binput:
        return remember(take<std::uint32_t>());
      case Opcode::binget:
        return recall(take<std::uint8_t>());
      case Opcode::long_binget:
        return recall(take<std::uint32_t>());
      default:
        throw std::invalid_argument("its pickle has the opcode " +
                                    std::to_string(static_cast<int>(opcode)) +
                                    ", which a state dict does not need");
    }
  }

  std::string_view take_bytes(std::size_t count) {
    require_of_pickle(count <= rest_.size(), "its pickle is cut short");
    require_of_pickle(count <= max_pickled_text, "its pickle has a name of more than 256 bytes");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <class Number>
  Number take() {
    std::array<char, sizeof(Number)> bytes{};
    std::ranges::copy(take_bytes(bytes.size()), bytes.begin());
    return std::bit_cast<Number>(bytes);
  }

  std::string take_line() {
    std::string line(take_bytes(rest_.find('\n')));
    rest_.remove_prefix(1);
    return line;
  }

  Kind take_name() {
    std::string name = take_line();
    name.append(".").append(take_line());
    if (name == "collections.OrderedDict") return Kind::dict_maker;
    if (name == "torch._utils._rebuild_tensor_v2") return Kind::tensor_maker;
    if (name == "torch.FloatStorage") return Kind::float_storage;
    if (name == "torch.LongStorage") return Kind::integer_storage;
    throw std::invalid_argument("its pickle names " + base::printable(name) +
                                ", which a state dict in float32 does not need; nothing was run");
  }

  void push(PickledObject made) {
    stack_.push_back(objects_.size());
    objects_.push_back(std::move(made));
  }

  std::size_t top() const {
    require_of_pickle(!stack_.empty());
    return stack_.back();
  }

  ObjectIds pop(std::size_t count) {
    require_of_pickle(count <= stack_.size());
    ObjectIds last(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return last;
  }

  ObjectIds pop_to_mark() {
    require_of_pickle(!marks_.empty() && marks_.back() <= stack_.size());
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  void remember(std::uint32_t place) { memo_[place] = top(); }

  void recall(std::uint32_t place) {
    require_of_pickle(memo_.contains(place));
    stack_.push_back(memo_[place]);
  }

  void add_entries(const ObjectIds& entries) {
    require_of_pickle(entries.size() % 2 == 0);
    ObjectIds& items = object(top(), Kind::dict).items;
    items.insert(items.end(), entries.begin(), entries.end());
  }

  /// For a function and its arguments.
  PickledObject result_of_call(const ObjectIds& call) {
    if (objects_[call[0]].kind == Kind::tensor_maker)
      return {.kind = Kind::tensor, .items = {call[1]}};
    require_of_pickle(objects_[call[0]].kind == Kind::dict_maker && tuple(call[1], 0).empty());
    return {Kind::dict};
  }

  PickledObject& object(std::size_t id, Kind kind) {
    require_of_pickle(objects_[id].kind == kind);
    return objects_[id];
  }

  const ObjectIds& tuple(std::size_t id, std::size_t least_items) {
    require_of_pickle(object(id, Kind::tuple).items.size() >= least_items);
    return objects_[id].items;
  }

  std::int64_t size(std::size_t id) {
    require_of_pickle(object(id, Kind::integer).number >= 0);
    return objects_[id].number;
  }

  std::vector<std::int64_t> sizes(std::size_t id) {
    require_of_pickle(tuple(id, 0).size() <= max_dimensions,
                      "it has a tensor of more than 8 dimensions");
    std::vector<std::int64_t> numbers;
    for (const std::size_t item : objects_[id].items) numbers.push_back(size(item));
    return numbers;
  }

  std::string_view rest_;
  std::vector<PickledObject> objects_;
  ObjectIds stack_;
  std::vector<std::size_t> marks_;  // Heights of the stack.
  std::map<std::uint32_t, std::size_t> memo_;
};

}  // namespace

std::map<std::string, PickledTensor> read_pickled_state_dict(std::string_view pickle) {
  require_of_pickle(pickle.size() <= max_pickle_bytes, "its pickle has more than 2 MiB");
  return PickleReader(pickle).tensors();
}

}  // namespace troupe::hub
