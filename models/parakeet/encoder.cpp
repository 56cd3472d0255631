#include "models/parakeet/encoder.hpp"

#include <map>
#include <utility>

#include "compute/packing.hpp"

namespace troupe::parakeet {

Encoder::Encoder(const layers::Loader& loader, const Shape& shape)
    : backend_(loader.backend),
      subsampling_(loader, shape.subsampling, shape.conformer.width),
      projection_(
          loader.linear({{"encoder_projector", shape.decoder.width}}, shape.conformer.width)) {
  const compute::Weights distances =
      load_distances(loader, shape.most_frames, shape.conformer.width);
  for (int layer = 0; layer < shape.conformer.layers; ++layer)
    blocks_.emplace_back(loader, "encoder.layers." + std::to_string(layer), shape.conformer,
                         distances);
}

void Encoder::advance(std::span<Encoding* const> encodings, int most_steps) const {
  std::map<int, std::vector<Encoding*>> by_block;
  for (Encoding* encoding : encodings) {
    const int end = std::min(steps(), encoding->steps_done + most_steps);
    for (int step = std::exchange(encoding->steps_done, end); step < end; ++step) {
      if (step == 0) {
        encoding->frames = subsampling_.apply(std::exchange(encoding->mel, {}));
      } else {
        by_block[step - 1].push_back(encoding);
      }
    }
  }
  for (const auto& [index, batch] : by_block) run_block(index, batch);
}

void Encoder::run_block(int index, std::span<Encoding* const> batch) const {
  std::vector<compute::Tensor> parts;
  std::vector<compute::RowRun> runs;
  for (int row = 0; const Encoding* encoding : batch) {
    parts.push_back(encoding->frames);
    runs.push_back({row, encoding->frames.rows});
    row += encoding->frames.rows;
  }
  compute::Tensor frames = blocks_[index].apply(backend_, backend_.concatenate(parts),
                                                compute::upload_runs(backend_, runs));
  if (index + 1 == std::ssize(blocks_)) frames = backend_.linear(frames, projection_, {});
  for (std::size_t i = 0; i < batch.size(); ++i)
    batch[i]->frames = backend_.slice(frames, runs[i].first_row, runs[i].rows);
}

}  // namespace troupe::parakeet
