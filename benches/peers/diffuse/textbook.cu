// Four launches a step, one thread a pixel: gradient, diffusivity, divergence, update.
#include "cuda.cuh"

struct Pixel {
    int x, y, index, plane;
    bool inside;

    __device__ Pixel(int width, int height)
        : x(blockIdx.x * blockDim.x + threadIdx.x),
          y(blockIdx.y * blockDim.y + threadIdx.y),
          index(y * width + x),
          plane(width * height),
          inside(x < width && y < height) {}

    __device__ int sample(int channel) const { return channel * plane + index; }
};

__global__ void gradient(const float* __restrict__ u, float* __restrict__ fx,
                         float* __restrict__ fy, int width, int height) {
    Pixel p(width, height);
    if (!p.inside) return;
    for (int c = 0; c < CHANNELS; c++) {
        int i = p.sample(c);
        fx[i] = p.x < width - 1 ? u[i + 1] - u[i] : 0.0f;
        fy[i] = p.y < height - 1 ? u[i + width] - u[i] : 0.0f;
    }
}

__global__ void scale(float* __restrict__ fx, float* __restrict__ fy, int width, int height,
                      float epsilon) {
    Pixel p(width, height);
    if (!p.inside) return;
    float ux[CHANNELS], uy[CHANNELS], squares = 0.0f;
    for (int c = 0; c < CHANNELS; c++) {
        ux[c] = fx[p.sample(c)];
        uy[c] = fy[p.sample(c)];
        squares += ux[c] * ux[c] + uy[c] * uy[c];
    }
    float g = huber(squares, epsilon);
    for (int c = 0; c < CHANNELS; c++) {
        fx[p.sample(c)] = g * ux[c];
        fy[p.sample(c)] = g * uy[c];
    }
}

__global__ void divergence(const float* __restrict__ fx, const float* __restrict__ fy,
                           float* __restrict__ div, int width, int height) {
    Pixel p(width, height);
    if (!p.inside) return;
    for (int c = 0; c < CHANNELS; c++) {
        int i = p.sample(c);
        div[i] = fx[i] - (p.x > 0 ? fx[i - 1] : 0.0f) + fy[i] - (p.y > 0 ? fy[i - width] : 0.0f);
    }
}

__global__ void update(float* __restrict__ u, const float* __restrict__ div, int width, int height,
                       float tau) {
    Pixel p(width, height);
    if (!p.inside) return;
    float next[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) next[c] = u[p.sample(c)] + tau * div[p.sample(c)];
    for (int c = 0; c < CHANNELS; c++) u[p.sample(c)] = next[c];
}

template <int X, int Y>
void step(Job& j) {
    assert(j.nonlinear);
    dim3 blocks(ceil_div(j.width, X), ceil_div(j.height, Y)), threads(X, Y);
    gradient<<<blocks, threads>>>(j.u, j.fx, j.fy, j.width, j.height);
    scale<<<blocks, threads>>>(j.fx, j.fy, j.width, j.height, j.epsilon);
    divergence<<<blocks, threads>>>(j.fx, j.fy, j.next, j.width, j.height);
    update<<<blocks, threads>>>(j.u, j.next, j.width, j.height, j.tau);
}

const std::vector<Variant> variants = {
    {"32×8 blocks", step<32, 8>},
    {"128×2 blocks", step<128, 2>},
};
