// Kernels with one mistake each. A comment marks each line that the report must name.
#include <cassert>

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(global_overrun) {
    out[INDEX + 1] = 7;  // global_overrun
}

KERNEL(global_underrun) {
    out[INDEX] = in[static_cast<int>(INDEX) - 1];  // global_underrun
}

KERNEL(shared_overrun) {
    __shared__ unsigned first[256], second[256];
    first[threadIdx.x] = second[threadIdx.x] = in[INDEX];
    __syncthreads();
    out[INDEX] = first[threadIdx.x + 1] + second[255 - threadIdx.x];  // shared_overrun
}

KERNEL(local_overrun) {
    unsigned counts[8] = {};
    counts[in[INDEX] % 9] = 1;  // local_overrun
    out[INDEX] = counts[threadIdx.x % 8];
}

KERNEL(misaligned) {
    if (INDEX == 0) *reinterpret_cast<uint4 *>(out + 1) = make_uint4(1, 2, 3, 4);  // misaligned
}

KERNEL(stale_shared) {
    __shared__ unsigned total;
    atomicAdd(&total, in[INDEX]);  // stale_shared
    __syncthreads();
    out[INDEX] = total;
}

KERNEL(shared_race) {
    __shared__ unsigned tile[256];
    tile[threadIdx.x] = in[INDEX];         // shared_race
    out[INDEX] = tile[255 - threadIdx.x];  // shared_race
}

KERNEL(warp_race) {
    __shared__ unsigned tile[256];
    tile[threadIdx.x] = in[INDEX];       // warp_race
    out[INDEX] = tile[threadIdx.x ^ 1];  // warp_race
}

KERNEL(global_race) {
    if (threadIdx.x == 0) out[0] += in[INDEX];  // global_race
}

KERNEL(two_barriers) {
    if (threadIdx.x % 2) {
        out[INDEX] = 1;
        __syncthreads();  // two_barriers
    } else {
        __syncthreads();  // two_barriers
        out[INDEX] = in[INDEX];
    }
}

KERNEL(use_after_free) {
    if (INDEX != 0) return;
    unsigned *memory = static_cast<unsigned *>(malloc(in[0]));  // use_after_free
    free(memory);                                               // use_after_free
    *static_cast<volatile unsigned *>(memory) = 1;              // use_after_free
}

KERNEL(leak) {
    if (INDEX == 0) out[0] = reinterpret_cast<size_t>(malloc(in[0])) % 3;  // leak
}

KERNEL(assertion) {
    assert(in[INDEX] < 4000);  // assertion
}
