#include "models/layers/lstm.hpp"

namespace troupe::layers {
namespace {

compute::Weights load_gates(const Loader& loader, const std::string& module,
                            const std::string& suffix, int inputs, int width) {
  const int outputs = 4 * width;
  const Parameter matrix = loader.find(module + ".weight_" + suffix, {outputs, inputs});
  return loader.load(matrix.as_source(loader.find(module + ".bias_" + suffix, {outputs}).values()));
}

}  // namespace

Lstm::Lstm(const Loader& loader, const std::string& module, const std::string& layer, int inputs,
           int width)
    : from_input_(load_gates(loader, module, "ih_" + layer, inputs, width)),
      from_hidden_(load_gates(loader, module, "hh_" + layer, width, width)) {}

void Lstm::step(compute::Backend& backend, const compute::Tensor& input, State& state) const {
  compute::Tensor gates = backend.linear(input, from_input_, {});
  backend.linear(state.hidden, from_hidden_, {.add_to = &gates});
  state.hidden = backend.step_lstm(gates, state.cells);
}

TwoWayLstm::TwoWayLstm(const Loader& loader, const std::string& module, const std::string& layer,
                       int inputs, int width)
    : from_hidden_{load_gates(loader, module, "hh_" + layer, width, width),
                   load_gates(loader, module, "hh_" + layer + "_reverse", width, width)} {
  const auto of_both_ways = [&](const std::string& name, const Dimensions& shape) {
    std::vector<float> values = loader.find(name, shape).values();
    std::ranges::copy(loader.find(name + "_reverse", shape).values(), std::back_inserter(values));
    return values;
  };
  const int outputs = 4 * width;
  const auto matrix = of_both_ways(module + ".weight_ih_" + layer, {outputs, inputs});
  from_input_ = loader.load(
      compute::source_of(matrix, inputs, of_both_ways(module + ".bias_ih_" + layer, {outputs})));
}

compute::Tensor TwoWayLstm::apply(compute::Backend& backend, const compute::Tensor& input,
                                  const compute::Runs& runs) const {
  return backend.run_two_way_lstm(backend.linear(input, from_input_, {}), from_hidden_, runs);
}

}  // namespace troupe::layers
