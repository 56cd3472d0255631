#pragma once

#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "troupe/staged_model.hpp"

// Between a model's batch and its network. `Own` is the type of the sequences that the model opens.
namespace troupe::speech {

/// What `input_of` gives for each member, in order.
template <class Own, class InputOf>
auto gather(StagedModel::Batch batch, InputOf input_of) {
  std::vector<std::invoke_result_t<InputOf, Own&>> inputs;
  inputs.reserve(batch.size());
  for (Sequence* member : batch)
    inputs.push_back(std::invoke(input_of, static_cast<Own&>(*member)));
  return inputs;
}

/// Hands each member its result through `hear`, which says where that member goes next.
template <class Own, class Result, class Hear>
std::vector<Progress> scatter(StagedModel::Batch batch, std::vector<Result> results, Hear hear) {
  auto result = results.begin();
  return gather<Own>(batch,
                     [&](Own& member) { return std::invoke(hear, member, std::move(*result++)); });
}

}  // namespace troupe::speech
