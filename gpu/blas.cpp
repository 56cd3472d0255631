#include "gpu/blas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include "gpu/status.hpp"
#include "troupe/error.hpp"

namespace troupe::gpu {
namespace {

// The header has two functions of this name, so the compiler is asked to find this one among them.
using GemmEx = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                  int, const void*, const void*, cudaDataType, int, const void*,
                                  cudaDataType, int, const void*, void*, cudaDataType, int,
                                  cublasComputeType_t, cublasGemmAlgo_t);

/// The library is never unloaded.
struct Library {
  Library() {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    void* library = dlopen(file.c_str(), RTLD_LAZY);
    if (library == nullptr) {
      problem = std::string("cuBLAS cannot be loaded: ") + dlerror();
      library = dlopen((TROUPE_CUBLAS_FOLDER "/" + file).c_str(), RTLD_LAZY);
      if (library == nullptr) return;
      problem.clear();
    }
    const auto find = [&]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(dlsym(library, name));
      if (function == nullptr) problem = file + " lacks " + name;
    };
    find(create, "cublasCreate_v2");
    find(destroy, "cublasDestroy_v2");
    find(set_stream, "cublasSetStream_v2");
    find(set_workspace, "cublasSetWorkspace_v2");
    find(set_math_mode, "cublasSetMathMode");
    find(gemm, "cublasGemmEx");
    find(status_text, "cublasGetStatusString");
  }

  std::string problem;
  decltype(&cublasCreate_v2) create = nullptr;
  decltype(&cublasDestroy_v2) destroy = nullptr;
  decltype(&cublasSetStream_v2) set_stream = nullptr;
  decltype(&cublasSetWorkspace_v2) set_workspace = nullptr;
  decltype(&cublasSetMathMode) set_math_mode = nullptr;
  decltype(static_cast<GemmEx>(&cublasGemmEx)) gemm = nullptr;
  decltype(&cublasGetStatusString) status_text = nullptr;
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

void check_blas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(action, library().status_text(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

}  // namespace

std::string Blas::problem() { return library().problem; }

Blas::Blas(Stream& stream, std::shared_ptr<void> workspace)
    : stream_(stream), workspace_(std::move(workspace)) {
  const Library& cublas = library();
  if (!cublas.problem.empty()) throw Error(ErrorCode::internal, cublas.problem);
  const auto queue = stream.use();
  cublasHandle_t handle = nullptr;
  check_blas(cublas.create(&handle), "starting cuBLAS");
  handle_ = {handle, [destroy = cublas.destroy, card = stream.card()](cublasHandle_t own) {
               if (succeeded(cudaSetDevice(card))) destroy(own);
             }};
  // In this order, since setting the stream forgets the workspace.
  check_blas(cublas.set_stream(handle, queue), "giving cuBLAS its stream");
  check_blas(cublas.set_workspace(handle, workspace_.get(), workspace_bytes),
             "giving cuBLAS its workspace");
  // Otherwise a product that is split along its inputs may be summed in float16.
  check_blas(cublas.set_math_mode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
             "setting cuBLAS's precision");
}

// cuBLAS reads by columns, so it sees each matrix transposed: productᵀ = weights x inputᵀ.
void Blas::multiply(const Matrix& input, const Matrix& weights, const Matrix& product) const {
  const float one = 1;
  const float zero = 0;
  select_card(stream_.card());
  check_blas(library().gemm(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, weights.rows, input.rows,
                            input.columns, &one, weights.data, CUDA_R_16F, weights.stride,
                            input.data, CUDA_R_16F, input.stride, &zero, product.data,
                            product.format == Format::float16 ? CUDA_R_16F : CUDA_R_32F,
                            product.stride, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
             "a matrix product");
}

}  // namespace troupe::gpu
