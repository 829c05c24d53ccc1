// Two passes over three square planes. Each block copies its tile to shared memory, and each
// thread keeps RUN sums along the filter's axis. The radius is known at compile time, so the taps
// are unrolled and the weights are operands from constant memory.
#include <cassert>
#include <initializer_list>

#include "../timing.cuh"

constexpr int PLANES = 3, MAX_RADIUS = 60, ROW_THREADS = 128, COLUMN_WARPS = 8;

__constant__ float weights[2 * MAX_RADIUS + 1];

// Threads that overhang the plane may reach past its mirror image, and get the first place.
__device__ inline int mirror(int at, int side) {
    at = at < 0 ? -1 - at : at;
    return max(min(at, 2 * side - 1 - at), 0);
}

template <int RADIUS, int RUN, int STRIDE>
__device__ inline void add_taps(float (&sums)[RUN], const float* samples) {
#pragma unroll
    for (int at = 0; at < RUN + 2 * RADIUS; at++) {
        float sample = samples[at * STRIDE];
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            if (at >= i && at - i <= 2 * RADIUS) sums[i] += weights[at - i] * sample;
        }
    }
}

// RUN is odd, so a warp's threads read different banks.
template <int RADIUS, int RUN>
__global__ void rows(const float* __restrict__ from, float* __restrict__ to, int side) {
    constexpr int WIDTH = ROW_THREADS * RUN, TILE = WIDTH + 2 * RADIUS;
    __shared__ float tile[TILE];
    int me = threadIdx.x, left = blockIdx.x * WIDTH, row = (blockIdx.z * side + blockIdx.y) * side;
#pragma unroll
    for (int first = 0; first < TILE; first += ROW_THREADS) {
        int x = first + me;
        if (x < TILE) tile[x] = from[row + mirror(left + x - RADIUS, side)];
    }
    __syncthreads();
    float sums[RUN] = {};
    if (left + me * RUN < side) add_taps<RADIUS, RUN, 1>(sums, tile + me * RUN);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < RUN; i++) tile[me * RUN + i] = sums[i];
    __syncthreads();
#pragma unroll
    for (int first = 0; first < WIDTH; first += ROW_THREADS) {
        if (left + first + me < side) to[row + left + first + me] = tile[first + me];
    }
}

// The side must be a multiple of 32.
template <int RADIUS, int RUN>
__global__ void columns(const float* __restrict__ from, float* __restrict__ to, int side) {
    constexpr int HEIGHT = COLUMN_WARPS * RUN, TILE = HEIGHT + 2 * RADIUS;
    __shared__ float tile[TILE * 32];
    int lane = threadIdx.x, warp = threadIdx.y, top = blockIdx.y * HEIGHT;
    int column = blockIdx.z * side * side + blockIdx.x * 32 + lane;
#pragma unroll
    for (int first = 0; first < TILE; first += COLUMN_WARPS) {
        int y = first + warp;
        if (y < TILE) tile[y * 32 + lane] = from[column + mirror(top + y - RADIUS, side) * side];
    }
    __syncthreads();
    float sums[RUN] = {};
    add_taps<RADIUS, RUN, 32>(sums, tile + warp * RUN * 32 + lane);
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        int y = top + warp * RUN + i;
        if (y < side) to[column + y * side] = sums[i];
    }
}

static struct {
    float *image, *between, *result;
    int side, radius;
} loaded;

static size_t samples() { return size_t(PLANES) * loaded.side * loaded.side; }

template <int RADIUS, int RUN>
static void launch() {
    int side = loaded.side;
    dim3 row_blocks(ceil_div(side, ROW_THREADS * RUN), side, PLANES);
    dim3 column_blocks(side / 32, ceil_div(side, COLUMN_WARPS * RUN), PLANES);
    dim3 column_threads(32, COLUMN_WARPS);
    rows<RADIUS, RUN><<<row_blocks, ROW_THREADS>>>(loaded.image, loaded.between, side);
    columns<RADIUS, RUN><<<column_blocks, column_threads>>>(loaded.between, loaded.result, side);
}

template <int RUN>
static float timed() {
    return device_ms(loaded.radius == 15 ? launch<15, RUN> : launch<60, RUN>);
}

extern "C" void gaussian_load(const float* planes, int side, const float* taps, int radius) {
    assert(side % 32 == 0 && (radius == 15 || radius == 60));
    loaded.side = side;
    loaded.radius = radius;
    for (float** array : {&loaded.image, &loaded.between, &loaded.result}) {
        CUDA_CHECK(cudaFree(*array));
        *array = poisoned_device_array<float>(samples());
    }
    CUDA_CHECK(cudaMemcpy(loaded.image, planes, samples() * sizeof(float), cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpyToSymbol(weights, taps, (2 * radius + 1) * sizeof(float)));
}

// Blurs the image with `run` sums a thread, and returns the milliseconds that it took.
extern "C" float gaussian_run(int run) {
    assert(run == 5 || run == 11 || run == 17);
    return run == 5 ? timed<5>() : run == 11 ? timed<11>() : timed<17>();
}

extern "C" void gaussian_read(float* planes) {
    CUDA_CHECK(cudaMemcpy(planes, loaded.result, samples() * sizeof(float), cudaMemcpyDefault));
}
