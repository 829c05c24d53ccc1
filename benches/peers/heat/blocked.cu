// Several steps a launch, on overlapping tiles. A block loads a tile with a halo STEPS cells deep,
// advances it STEPS times, and stores the middle, which the stale rim has not yet reached.
//
// A tile is 128 cells wide, and each warp has ROWS of its rows. A thread keeps its 4×ROWS patch in
// registers: left and right neighbours come by shuffle, and the warps trade their first and last
// rows through shared memory.
#include "cuda.cuh"

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = 0xffffffff;

// Here x and `width` count groups of four cells.
template <int STEPS, int WARPS, int ROWS>
struct Tile {
    static_assert(STEPS % 4 == 0, "the halo is a whole number of float4");
    static constexpr int halo_x = STEPS / 4;
    static constexpr int height = WARPS * ROWS;
    static constexpr int kept_width = LANES - 2 * halo_x;
    static constexpr int kept_height = height - 2 * STEPS;
};

// Two blocks fit on a multiprocessor, so that one computes while the other waits for memory.
template <int STEPS, int WARPS, int ROWS>
__global__ void __launch_bounds__(LANES * WARPS, 2)
    blocked(const float4* __restrict__ from, float4* __restrict__ to, int width, int height,
            float c) {
    using T = Tile<STEPS, WARPS, ROWS>;
    // Steps alternate between two copies, so a warp that runs ahead overwrites nothing in use.
    __shared__ float4 first_rows[2][WARPS][LANES], last_rows[2][WARPS][LANES];

    const int lane = threadIdx.x, warp = threadIdx.y;
    const int tile_x = int(blockIdx.x) * T::kept_width - T::halo_x;
    const int tile_y = int(blockIdx.y) * T::kept_height - STEPS;
    const int x = tile_x + lane, top = tile_y + warp * ROWS;
    const bool crosses_border =
        tile_x < 0 || tile_y < 0 || tile_x + LANES > width || tile_y + T::height > height;
    const auto inside = [&](int y) { return x >= 0 && x < width && y >= 0 && y < height; };
    const float4 zero = make_float4(0, 0, 0, 0);

    float4 patch[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        patch[row] = inside(top + row) ? from[(top + row) * width + x] : zero;
    }

    const auto advance = [&](int copy) {
        first_rows[copy][warp][lane] = patch[0];
        last_rows[copy][warp][lane] = patch[ROWS - 1];
        __syncthreads();  // every warp's rows are written before its neighbours read them
        // At the tile's rim any value will do.
        float4 up = last_rows[copy][max(warp - 1, 0)][lane];
        const float4 below = first_rows[copy][min(warp + 1, WARPS - 1)][lane];
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const float4 centre = patch[row];
            const float left = __shfl_up_sync(ALL_LANES, centre.w, 1);
            const float right = __shfl_down_sync(ALL_LANES, centre.x, 1);
            patch[row] = relax(centre, left, right, up, row + 1 < ROWS ? patch[row + 1] : below, c);
            up = centre;
        }
    };

    // The whole block takes the same branch, and most blocks the one with no conditions.
    if (crosses_border) {
#pragma unroll 1
        for (int step = 0; step < STEPS; step++) {
            advance(step % 2);
#pragma unroll
            for (int row = 0; row < ROWS; row++) {
                if (!inside(top + row)) patch[row] = zero;
            }
        }
    } else {
#pragma unroll 2
        for (int step = 0; step < STEPS; step++) advance(step % 2);
    }

    if (lane < T::halo_x || lane >= LANES - T::halo_x) return;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        const int tile_row = warp * ROWS + row;
        const bool kept = tile_row >= STEPS && tile_row < T::height - STEPS;
        if (kept && inside(top + row)) to[(top + row) * width + x] = patch[row];
    }
}

template <int STEPS, int WARPS, int ROWS>
void launch(Grids g, float c) {
    using T = Tile<STEPS, WARPS, ROWS>;
    dim3 blocks(ceil_div(g.width / 4, T::kept_width), ceil_div(g.height, T::kept_height));
    blocked<STEPS, WARPS, ROWS><<<blocks, dim3(LANES, WARPS)>>>((float4*)g.from, (float4*)g.to,
                                                                g.width / 4, g.height, c);
}

const std::vector<Variant> variants = {
    {"8 steps on 128×64 tiles", 8, launch<8, 8, 8>},
    {"8 steps on 128×128 tiles", 8, launch<8, 8, 16>},
    {"12 steps on 128×96 tiles", 12, launch<12, 8, 12>},
    {"12 steps on 128×128 tiles", 12, launch<12, 8, 16>},
    {"16 steps on 128×128 tiles", 16, launch<16, 8, 16>},
};
