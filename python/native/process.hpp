#pragma once

#include <functional>
#include <memory>

// What it takes to live in a Python process, which may fork, and exit under our feet.
namespace troupe::python {

/// Runs `work` while other threads have the interpreter. It must not touch a Python object.
void without_gil(const std::function<void()>& work);

/// From now on, a child that is forked from this process may not use Troupe.
void watch_forks();
bool is_forked();
/// Throws in such a child. It has none of our threads, and their locks may stay held for ever.
void refuse_if_forked();

/// Owns something of a runtime. A forked child can neither reach it nor destroy it.
template <class Value>
class Unforked {
 public:
  explicit Unforked(std::shared_ptr<Value> value)
      : value_(new std::shared_ptr<Value>(std::move(value))) {}

  const std::shared_ptr<Value>& get() const {
    refuse_if_forked();
    return *value_;
  }
  Value* operator->() const { return get().get(); }

 private:
  struct Drop {
    void operator()(std::shared_ptr<Value>* value) const {
      if (!is_forked()) without_gil([value] { delete value; });
    }
  };

  std::unique_ptr<std::shared_ptr<Value>, Drop> value_;
};

}  // namespace troupe::python
