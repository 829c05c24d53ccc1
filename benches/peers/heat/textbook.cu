// One step a launch, one thread a cell.
#include "cuda.cuh"

__global__ void textbook(const float* __restrict__ from, float* __restrict__ to, int width,
                         int height, float c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    float left = x > 0 ? from[i - 1] : 0.0f;
    float right = x < width - 1 ? from[i + 1] : 0.0f;
    float up = y > 0 ? from[i - width] : 0.0f;
    float down = y < height - 1 ? from[i + width] : 0.0f;
    to[i] = relax(from[i], left, right, up, down, c);
}

template <int X, int Y>
void launch(Grids g, float c) {
    dim3 blocks(ceil_div(g.width, X), ceil_div(g.height, Y));
    textbook<<<blocks, dim3(X, Y)>>>(g.from, g.to, g.width, g.height, c);
}

const std::vector<Variant> variants = {
    {"16×16 blocks", 1, launch<16, 16>},
    {"32×8 blocks", 1, launch<32, 8>},
    {"32×16 blocks", 1, launch<32, 16>},
    {"64×4 blocks", 1, launch<64, 4>},
    {"128×2 blocks", 1, launch<128, 2>},
    {"128×4 blocks", 1, launch<128, 4>},
    {"256×1 blocks", 1, launch<256, 1>},
};
