// One launch a step. A thread walks down a column four pixels wide, and carries the flux from above.
#include "cuda.cuh"

// Four pixels, between their left and right neighbours. Past an edge, the edge repeats.
struct Row {
    float u[CHANNELS][6];
};

__device__ inline Row load_row(const float* __restrict__ from, int x, int y, int width, int height) {
    Row row;
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        const float* at = from + (c * height + min(max(y, 0), height - 1)) * width + x;
        float4 four = *reinterpret_cast<const float4*>(at);
        float* u = row.u[c];
        u[0] = at[x > 0 ? -1 : 0];
        u[1] = four.x, u[2] = four.y, u[3] = four.z, u[4] = four.w;
        u[5] = at[x + 4 < width ? 4 : 3];
    }
    return row;
}

template <bool Nonlinear, int Rows>
__global__ void fused(const float* __restrict__ from, float* __restrict__ to, int width, int height,
                      float tau, float epsilon) {
    int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    int top = Rows * (blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= width || top >= height) return;

    Row here = load_row(from, x, top - 1, width, height);
    float above[CHANNELS][4] = {};
    // The row before the first gives only its flux.
#pragma unroll
    for (int row = -1; row < Rows; row++) {
        int y = top + row;
        Row below = load_row(from, x, y + 1, width, height);
        float fx[CHANNELS][5], fy[CHANNELS][5];
#pragma unroll
        for (int i = 0; i < 5; i++) {
            float squares = 0.0f;
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) {
                fx[c][i] = here.u[c][i + 1] - here.u[c][i];
                fy[c][i] = below.u[c][i] - here.u[c][i];
                squares += fx[c][i] * fx[c][i] + fy[c][i] * fy[c][i];
            }
            float g = Nonlinear ? huber(squares, epsilon) : 1.0f;
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) fx[c][i] *= g, fy[c][i] *= g;
        }
#pragma unroll
        for (int c = 0; c < CHANNELS; c++) {
            float next[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                float div = fx[c][i + 1] - fx[c][i] + fy[c][i + 1] - above[c][i];
                next[i] = here.u[c][i + 1] + tau * div;
                above[c][i] = fy[c][i + 1];
            }
            if (row >= 0 && y < height) {
                *reinterpret_cast<float4*>(to + (c * height + y) * width + x) =
                    make_float4(next[0], next[1], next[2], next[3]);
            }
        }
        here = below;
    }
}

template <int X, int Y, int Rows>
void step(Job& j) {
    dim3 blocks(ceil_div(j.width, 4 * X), ceil_div(j.height, Rows * Y)), threads(X, Y);
    auto kernel = j.nonlinear ? fused<true, Rows> : fused<false, Rows>;
    kernel<<<blocks, threads>>>(j.u, j.next, j.width, j.height, j.tau, j.epsilon);
    std::swap(j.u, j.next);
}

const std::vector<Variant> variants = {
    {"4×1 pixels a thread", step<32, 8, 1>},
    {"4×2 pixels a thread", step<32, 4, 2>},
    {"4×4 pixels a thread", step<64, 2, 4>},
    {"4×8 pixels a thread", step<128, 1, 8>},
};
