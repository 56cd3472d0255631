#include <asm/prctl.h>
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "cpu/kernels/int8_kernels.hpp"
#include "cpu/layout.hpp"

// Intel's matrix unit multiplies 16 rows of 64 bytes by 16 columns at once. It reads the panels of
// the VNNI kernel as they are, and gives the same sums.
namespace troupe::cpu {
namespace {

constexpr int side = 16;
constexpr std::ptrdiff_t step = 64;              // Bytes of a register's row.
constexpr std::ptrdiff_t line_bytes = 4 * step;  // Of a panel, and of a tile of sums.
constexpr std::ptrdiff_t line_sums = line_bytes / sizeof(std::int32_t);
constexpr std::ptrdiff_t block_bytes = side * line_bytes;
constexpr int least_rows = 6;  // With fewer, memory is the limit, and vectors are as fast.

struct alignas(64) Shapes {
  std::array<std::uint8_t, 16> palette{1};
  std::array<std::uint16_t, 16> row_bytes{step, step, step, step, step, step, step, step};
  std::array<std::uint8_t, 16> rows{};

  bool operator==(const Shapes&) const = default;
};

/// Registers 0 to 3 hold sums, 4 and 5 rows, and 6 and 7 weights.
void shape_registers(std::uint8_t upper, std::uint8_t lower) {
  const Shapes wanted{.rows = {upper, upper, lower, lower, upper, lower, side, side}};
  // Setting shapes is slow, but a host's own code may have changed them on this thread. GCC 12's
  // intrinsics for these two instructions declare only 8 of the 64 bytes.
  Shapes present;
  asm volatile("sttilecfg %0" : "=m"(present));
  if (present != wanted) asm volatile("ldtilecfg %0" : : "m"(wanted));
}

void clear_sums() {
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
}

/// One group of rows by all four of columns, so that the panel is read once and in order.
void multiply_few(const std::uint8_t* rows, std::ptrdiff_t depth, int count,
                  const std::int8_t* panel, std::int32_t* tile) {
  shape_registers(count, count);
  clear_sums();
  for (std::ptrdiff_t k = 0; k < depth; k += step, panel += block_bytes) {
    fetch(panel + block_bytes, block_bytes);
    _tile_loadd(4, rows + k, depth);
    _tile_loadd(6, panel, line_bytes);
    _tile_dpbusd(0, 4, 6);
    _tile_loadd(7, panel + step, line_bytes);
    _tile_dpbusd(1, 4, 7);
    _tile_loadd(6, panel + 2 * step, line_bytes);
    _tile_dpbusd(2, 4, 6);
    _tile_loadd(7, panel + 3 * step, line_bytes);
    _tile_dpbusd(3, 4, 7);
  }
  _tile_stored(0, tile, line_bytes);
  _tile_stored(1, tile + side, line_bytes);
  _tile_stored(2, tile + 2 * side, line_bytes);
  _tile_stored(3, tile + 3 * side, line_bytes);
}

/// Two groups of rows by two of columns, so that each load serves two products. The weights are
/// streamed, which leaves the rows in the first-level cache.
void multiply_many(const std::uint8_t* rows, std::ptrdiff_t depth, int count,
                   const std::int8_t* panel, std::int32_t* tile) {
  shape_registers(side, count - side);
  for (int half = 0; half < 2; ++half, panel += 2 * step, tile += 2 * side) {
    clear_sums();
    const std::int8_t* weights = panel;
    for (std::ptrdiff_t k = 0; k < depth; k += step, weights += block_bytes) {
      _tile_loadd(4, rows + k, depth);
      _tile_stream_loadd(6, weights, line_bytes);
      _tile_dpbusd(0, 4, 6);
      _tile_stream_loadd(7, weights + step, line_bytes);
      _tile_dpbusd(1, 4, 7);
      _tile_loadd(5, rows + side * depth + k, depth);
      _tile_dpbusd(2, 5, 6);
      _tile_dpbusd(3, 5, 7);
    }
    std::int32_t* lower = tile + side * line_sums;
    _tile_stored(0, tile, line_bytes);
    _tile_stored(1, tile + side, line_bytes);
    _tile_stored(2, lower, line_bytes);
    _tile_stored(3, lower + side, line_bytes);
  }
}

void multiply_panel(const std::uint8_t* rows, int depth, int count, const std::int8_t* panel,
                    std::int32_t* tile, Lookahead ahead) {
  if (count < least_rows || depth % step != 0) {
    int8_avx512_vnni.multiply_panel(rows, depth, count, panel, tile, ahead);
  } else {
    (count <= side ? multiply_few : multiply_many)(rows, depth, count, panel, tile);
  }
}

bool claim_registers() {
  constexpr unsigned amx_int8 = 1U << 25;  // GCC and Clang spell its name differently.
  constexpr int tile_data = 18;            // Its place in the processor's saved state.
  unsigned features = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
  return (features & amx_int8) != 0 && syscall(SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, tile_data) == 0;
}

}  // namespace

const Int8Kernel* int8_amx() {
  static const bool is_granted = claim_registers();
  static const Int8Kernel kernel = [] {
    Int8Kernel vectors = int8_avx512_vnni;
    vectors.multiply_panel = multiply_panel;
    vectors.tile_rows = most_rows_per_tile;
    return vectors;
  }();
  return is_granted ? &kernel : nullptr;
}

}  // namespace troupe::cpu
