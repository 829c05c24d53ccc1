// One step a launch, at the speed of memory: a thread walks down a strip four cells wide, with
// 16-byte loads and stores, and keeps the rows above and below in registers.
#include "cuda.cuh"

constexpr int THREADS = 128;
// Blocks to a multiprocessor: few enough to leave a thread registers for several rows in flight.
constexpr int BLOCKS = 8;

// Here x and `width` count groups of four cells.
template <int ROWS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    rolling(const float4* __restrict__ from, float4* __restrict__ to, int width, int height,
            float c) {
    int x = blockIdx.x * THREADS + threadIdx.x;
    // The last strip overlaps the one above, so that the loop needs no branch and its loads can
    // start early. The grid must have at least ROWS rows.
    int top = min(int(blockIdx.y) * ROWS, height - ROWS);
    if (x >= width) return;

    const float4 zero = make_float4(0, 0, 0, 0);
    float4 up = top > 0 ? from[(top - 1) * width + x] : zero;
    float4 centre = from[top * width + x];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        int y = top + row, i = y * width + x;
        float4 down = y + 1 < height ? from[i + width] : zero;
        float left = x > 0 ? from[i - 1].w : 0.0f;
        float right = x + 1 < width ? from[i + 1].x : 0.0f;
        to[i] = relax(centre, left, right, up, down, c);
        up = centre;
        centre = down;
    }
}

template <int ROWS>
void launch(Grids g, float c) {
    dim3 blocks(ceil_div(g.width / 4, THREADS), ceil_div(g.height, ROWS));
    rolling<ROWS><<<blocks, THREADS>>>((float4*)g.from, (float4*)g.to, g.width / 4, g.height, c);
}

const std::vector<Variant> variants = {
    {"2 rows a thread", 1, launch<2>},
    {"4 rows a thread", 1, launch<4>},
    {"8 rows a thread", 1, launch<8>},
    {"16 rows a thread", 1, launch<16>},
};
