// The Mandelbrot set as a course has it, one thread a pixel, in warplab's order of operations.
#include "../timing.cuh"

__global__ void count(unsigned* counts, int side, double re, double im, double pixel, unsigned limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= side || j >= side) return;
    float a = fma(i + 0.5 - side / 2.0, pixel, re), b = fma(-(j + 0.5 - side / 2.0), pixel, im);
    float x = a, y = b;
    unsigned n = 0;
    for (; fmaf(x, x, y * y) < 4 && n < limit; n++) {
        float next = fmaf(x, x, fmaf(-y, y, a));
        y = fmaf(x + x, y, b);
        x = next;
    }
    counts[size_t(j) * side + i] = n;
}

static unsigned* counts;
static int side;

extern "C" {

void allocate(int n) {
    CUDA_CHECK(cudaFree(counts));
    side = n;
    counts = poisoned_device_array<unsigned>(size_t(n) * n);
}

float render(double re, double im, double radius, unsigned limit, int across, int down) {
    dim3 grid(ceil_div(side, across), ceil_div(side, down)), block(across, down);
    return device_ms([&] { count<<<grid, block>>>(counts, side, re, im, 2 * radius / side, limit); });
}

void read_counts(unsigned* to) {
    CUDA_CHECK(cudaMemcpy(to, counts, sizeof(unsigned) * side * side, cudaMemcpyDefault));
}
}
