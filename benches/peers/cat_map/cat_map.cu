// The cat map as a course has it, one thread a pixel: a launch for each step, or one that loops.
// The side must be under 65,536.
#include <utility>

#include "../timing.cuh"

using Pixel = unsigned char;

__device__ inline uint2 cat(uint2 p, unsigned n) {
    return make_uint2((2 * p.x + p.y) % n, (p.x + p.y) % n);
}

__global__ void shuffle(const Pixel* __restrict__ from, Pixel* __restrict__ to, unsigned n,
                        int steps) {
    uint2 start = make_uint2(blockIdx.x * blockDim.x + threadIdx.x,
                             blockIdx.y * blockDim.y + threadIdx.y);
    if (start.x >= n || start.y >= n) return;
    uint2 end = start;
    for (int k = 0; k < steps; k++) end = cat(end, n);
    to[end.y * n + end.x] = from[start.y * n + start.x];
}

static Pixel *current, *next;
static unsigned side;

static void launch(int steps) {
    shuffle<<<dim3(ceil_div(side, 32), ceil_div(side, 32)), dim3(32, 32)>>>(current, next, side,
                                                                            steps);
    std::swap(current, next);
}

extern "C" {

void load_image(const Pixel* pixels, unsigned n) {
    CUDA_CHECK(cudaFree(current));
    CUDA_CHECK(cudaFree(next));
    side = n;
    current = poisoned_device_array<Pixel>(size_t(n) * n);
    next = poisoned_device_array<Pixel>(size_t(n) * n);
    CUDA_CHECK(cudaMemcpy(current, pixels, size_t(n) * n, cudaMemcpyDefault));
}

float per_step(int steps) {
    return device_ms([&] {
        for (int k = 0; k < steps; k++) launch(1);
    });
}

float one_launch(int steps) {
    return device_ms([&] { launch(steps); });
}

void read_image(Pixel* pixels) {
    CUDA_CHECK(cudaMemcpy(pixels, current, size_t(side) * side, cudaMemcpyDefault));
}
}
