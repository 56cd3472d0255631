#include "cpu/kernels/float_kernels.hpp"
#include "cpu/kernels/int8_kernels.hpp"

namespace troupe::cpu {
namespace {

// With strips of one output this is a plain dot product, which compilers vectorise.
void multiply_panel(const std::uint8_t* rows, int depth, int count, const std::int8_t* panel,
                    std::int32_t* tile, Lookahead /*ahead*/) {
  for (int column = 0; column < panel_columns; ++column, panel += depth) {
    for (int row = 0; row < count; ++row) {
      const std::uint8_t* inputs = rows + row * depth;
      std::int32_t sum = 0;
      for (int k = 0; k < depth; ++k) sum += inputs[k] * panel[k];
      tile[row * panel_columns + column] = sum;
    }
  }
}

}  // namespace

const Int8Kernel int8_portable{multiply_panel, 1};

}  // namespace troupe::cpu
