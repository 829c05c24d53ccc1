// Correct kernels of the kinds that a course sets. Each takes 1024 numbers and writes 1024.
#include <cassert>
#include <cstdio>
#include <cooperative_groups.h>
#include <cub/block/block_radix_sort.cuh>
#include <cuda_fp16.h>

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)

__device__ unsigned index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The square of a 32 x 32 matrix, in tiles of 16 x 16.
KERNEL(multiply) {
    __shared__ float left[16][16], right[16][16];
    const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16;
    const unsigned column = blockIdx.x % 2 * 16 + x, row = blockIdx.x / 2 * 16 + y;
    float sum = 0;
    for (unsigned tile = 0; tile < 32; tile += 16) {
        left[y][x] = in[row * 32 + tile + x] % 100;
        right[y][x] = in[(tile + y) * 32 + column] % 100;
        __syncthreads();
        for (unsigned k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * 32 + column] = sum;
}

// Each block's inclusive prefix sums, by shuffles and dynamic shared memory.
KERNEL(scan) {
    extern __shared__ unsigned totals[];
    const unsigned lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    unsigned sum = in[index()];
    for (unsigned step = 1; step < 32; step *= 2) {
        const unsigned below = __shfl_up_sync(~0u, sum, step);
        if (lane >= step) sum += below;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    for (unsigned earlier = 0; earlier < warp; earlier++) sum += totals[earlier];
    out[index()] = sum;
}

KERNEL(histogram) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[index()] % 256], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__device__ unsigned finished = 0;

// The last block to finish adds up the blocks' sums.
KERNEL(last_block) {
    unsigned sum = in[index()];
    for (unsigned step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 != 0) return;
    out[1 + index() / 32] = sum;
    __threadfence();
    if (atomicInc(&finished, 31) != 31) return;
    __threadfence();
    for (unsigned warp = 0; warp < 32; warp++) out[0] += out[1 + warp];
}

__device__ int lock = 0;

// Lanes of one warp wait for each other, which needs each to make progress on its own.
KERNEL(mutex) {
    if (threadIdx.x % 8 != 0) return;
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence();
    out[0] += in[index()];
    __threadfence();
    atomicExch(&lock, 0);
}

__constant__ int weights[3] = {1, -2, 5};

KERNEL(convolve) {
    int sum = 0;
#pragma unroll 1
    for (unsigned k = 0; k < 3; k++) sum += weights[k] * in[(index() + k) % 1024];
    out[index()] = sum;
}

KERNEL(votes) {
    const unsigned value = in[index()], odd = __syncthreads_count(value % 2);
    const unsigned alike = __popc(__match_any_sync(~0u, value % 4));
    const unsigned neighbour = __shfl_down_sync(~0u, value % 10, 1, 8);
    out[index()] = odd * 10000 + alike * 100 + neighbour * 10 + __any_sync(~0u, value % 64 == 0);
}

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ unsigned twice(unsigned n) { return 2 * n; }
__device__ unsigned (*functions[2])(unsigned) = {fibonacci, twice};

KERNEL(calls) { out[index()] = functions[index() % 2](in[index()] % 10); }

__device__ __noinline__ void sort(unsigned *values, unsigned count) {
    for (unsigned i = 1; i < count; i++) {
        for (unsigned j = i; j > 0 && values[j - 1] > values[j]; j--) {
            const unsigned larger = values[j - 1];
            values[j - 1] = values[j];
            values[j] = larger;
        }
    }
}

// The median of five: in local memory on even threads, and on the heap on odd ones.
KERNEL(median) {
    unsigned local[5];
    unsigned *values = index() % 2 ? static_cast<unsigned *>(malloc(sizeof local)) : local;
    assert(values != nullptr);
    for (unsigned k = 0; k < 5; k++) values[k] = in[(index() + k) % 1024];
    sort(values, 5);
    out[index()] = values[2];
    if (index() % 2) free(values);
}

KERNEL(maths) {
    const float x = in[index()] / 64.0f;
    const double y = x * 1e5;
    const float single = sinf(x) + expf(-x) + logf(1 + x) + powf(x, 0.25f) + atan2f(x, 3) + __cosf(x / 64) + sqrtf(x);
    const double wide = cos(y) + exp(-x / 8.0) + log(1 + y) + cbrt(y) + 1 / sqrt(1 + y);
    const float half = __half2float(__hadd(__float2half(index() % 64), __float2half(0.5f)));
    out[index()] = __float_as_uint(single + wide + half);
}

KERNEL(vectors) {
    if (index() >= 256) return;
    const uint4 four = reinterpret_cast<const uint4 *>(in)[index()];
    reinterpret_cast<uint4 *>(out)[index()] = make_uint4(four.w, four.z, __brev(four.y), __clz(four.x));
}

KERNEL(greet) {
    if (index() == 33) printf("%s %d|%-4u|%04x|%lld|%c|%6.2f|%e|%g|%%\n", "hi", -3, 7, 255, 1ll << 40, 'x', 2.5, 1e-3, 1e6);
}
