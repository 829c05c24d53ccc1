// The multiply, the reduction and the scan of examples/kernels, line for line in CUDA C++, without their bounds checks.
// It checks each result, and prints the median of nine runs after a warm-up, as `launch --time` does.

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "timing.cuh"

constexpr unsigned FULL_MASK = 0xffffffff;

template <typename T>
__device__ T warp_sum(T value) {
    for (int bits = 16; bits > 0; bits /= 2) value += __shfl_xor_sync(FULL_MASK, value, bits);
    return value;
}

namespace multiply {
constexpr unsigned TILE = 128, DEPTH = 64, THREADS = 256, QUADS = TILE * DEPTH / 4;

__device__ float4 load_or_zero(const float4* grid, unsigned side, unsigned x, unsigned y) {
    return x < side / 4 && y < side ? grid[size_t(y) * (side / 4) + x] : float4{};
}

__device__ void add_scaled(float4& sums, float factor, float4 row) {
    sums = {fmaf(factor, row.x, sums.x), fmaf(factor, row.y, sums.y), fmaf(factor, row.z, sums.z),
            fmaf(factor, row.w, sums.w)};
}

__global__ void __launch_bounds__(THREADS) kernel(const float4* a, const float4* b, float4* c, unsigned side) {
    extern __shared__ float4 a_tile[];
    float4* b_tile = a_tile + QUADS;
    const unsigned left = blockIdx.x * (TILE / 4), top = blockIdx.y * TILE, x = threadIdx.x % 16, y = threadIdx.x / 16;
    float4 sums[8][2] = {};
    for (unsigned first = 0; first < side; first += DEPTH) {
        for (unsigned round = 0; round < QUADS / THREADS; round++) {
            const unsigned i = round * THREADS + threadIdx.x;
            a_tile[i] = load_or_zero(a, side, first / 4 + i % (DEPTH / 4), top + i / (DEPTH / 4));
            b_tile[i] = load_or_zero(b, side, left + i % (TILE / 4), first + i / (TILE / 4));
        }
        __syncthreads();
        for (unsigned k = 0; k < DEPTH / 4; k++) {
#pragma unroll
            for (unsigned half = 0; half < 2; half++) {
                const float4* column = b_tile + 4 * k * (TILE / 4) + x + 16 * half;
#pragma unroll
                for (unsigned row = 0; row < 8; row++) {
                    const float4 factors = a_tile[(y + 16 * row) * (DEPTH / 4) + k];
                    add_scaled(sums[row][half], factors.x, column[0]);
                    add_scaled(sums[row][half], factors.y, column[TILE / 4]);
                    add_scaled(sums[row][half], factors.z, column[2 * TILE / 4]);
                    add_scaled(sums[row][half], factors.w, column[3 * TILE / 4]);
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < 16; i++) {
        const unsigned column = left + x + 16 * (i % 2), row = top + y + 16 * (i / 2);
        if (column < side / 4 && row < side) c[size_t(row) * (side / 4) + column] = sums[i / 2][i % 2];
    }
}
}  // namespace multiply

namespace reduction {
constexpr unsigned THREADS = 256, TILE = 32 * THREADS;

__device__ float block_sum(float value) {
    __shared__ float of_warps[THREADS / 32];
    const unsigned lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(lane < THREADS / 32 ? of_warps[lane] : 0.0f);
}

__device__ inline float thread_sum(const float* values, size_t len, size_t first) {
    float sum = 0;
    for (unsigned round = 0; round < TILE / THREADS; round++) {
        const size_t i = first + round * THREADS + threadIdx.x;
        sum += i < len ? values[i] : 0.0f;
    }
    return sum;
}

__global__ void __launch_bounds__(THREADS)
    kernel(const float* values, size_t len, float* partials, unsigned* tickets, float* total) {
    __shared__ bool is_last;
    float sum = block_sum(thread_sum(values, len, size_t(blockIdx.x) * TILE));
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
    sum = 0;
    for (size_t first = 0; first < gridDim.x; first += TILE) sum += thread_sum(partials, gridDim.x, first);
    sum = block_sum(sum);
    if (threadIdx.x == 0) *total = sum;
}
}  // namespace reduction

namespace scan {
constexpr unsigned THREADS = 512, QUADS = 4, TILE = QUADS * THREADS;
constexpr unsigned NOTHING = 0, OWN_SUM = 1, PREFIX = 2;

__device__ unsigned look_back(unsigned tile, unsigned sum, volatile unsigned* states, unsigned* sums) {
    const unsigned lane = threadIdx.x % 32;
    const auto publish = [&](unsigned state, unsigned value) {
        if (lane != 0) return;
        sums[2 * tile + state - 1] = value;
        __threadfence();
        states[tile] = state;
    };
    publish(OWN_SUM, sum);
    unsigned before = 0;
    for (unsigned earlier = tile - 1 - lane, prefixes = 0; prefixes == 0; earlier -= 32) {
        unsigned state = earlier < tile ? NOTHING : PREFIX;
        while (state == NOTHING) state = states[earlier];
        __threadfence();
        prefixes = __ballot_sync(FULL_MASK, state == PREFIX);
        const bool is_needed = earlier < tile && lane <= unsigned(__ffs(prefixes) - 1);
        before += warp_sum(is_needed ? sums[2 * earlier + state - 1] : 0);
    }
    publish(PREFIX, before + sum);
    return before;
}

__global__ void __launch_bounds__(THREADS)
    kernel(uint4* values, size_t len, unsigned* tickets, unsigned* states, unsigned* sums) {
    __shared__ unsigned ticket, of_warps[THREADS / 32], of_tiles;
    const unsigned rank = threadIdx.x, lane = rank % 32;
    if (rank == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    const size_t first = size_t(ticket) * TILE + rank * QUADS;
    uint4 quads[QUADS];
    unsigned own = 0;
    for (unsigned i = 0; i < QUADS; i++) quads[i] = first + i < len ? values[first + i] : uint4{};
    for (uint4& quad : quads) quad = {own += quad.x, own += quad.y, own += quad.z, own += quad.w};
    unsigned in_warp = own;
    for (unsigned delta = 1; delta < 32; delta *= 2) {
        const unsigned below = __shfl_up_sync(FULL_MASK, in_warp, delta);
        in_warp += lane >= delta ? below : 0;
    }
    if (lane == 31) of_warps[rank / 32] = in_warp;
    __syncthreads();
    const unsigned of_warp = lane < THREADS / 32 ? of_warps[lane] : 0;
    if (rank < 32) {
        const unsigned before = look_back(ticket, warp_sum(of_warp), states, sums);
        if (lane == 0) of_tiles = before;
    }
    __syncthreads();
    const unsigned before = of_tiles + warp_sum(lane < rank / 32 ? of_warp : 0) + in_warp - own;
    for (unsigned i = 0; i < QUADS; i++) {
        const uint4 quad = quads[i];
        if (first + i < len) values[first + i] = {before + quad.x, before + quad.y, before + quad.z, before + quad.w};
    }
}
}  // namespace scan

template <typename T>
std::vector<T> random_numbers(size_t len, int least, int most) {
    static std::minstd_rand generator;
    std::vector<T> numbers(len);
    for (T& number : numbers) number = T(least + int(generator() % (most - least + 1)));
    return numbers;
}

template <typename T>
T* upload(const std::vector<T>& values) {
    T* array = poisoned_device_array<T>(values.size());
    CUDA_CHECK(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

// Times `launch`, each time after `prepare`, and ends the process unless `result` then starts with `expected`.
template <typename T, typename Prepare, typename Launch>
void measure(const char* name, Prepare prepare, Launch launch, const T* result, const std::vector<T>& expected) {
    std::vector<float> times(10);
    for (float& time : times) {
        prepare();
        time = device_ms(launch);
    }
    std::sort(times.begin() + 1, times.end());
    std::vector<T> found(expected.size());
    CUDA_CHECK(cudaMemcpy(found.data(), result, found.size() * sizeof(T), cudaMemcpyDeviceToHost));
    if (found != expected) {
        std::fprintf(stderr, "error: the %s is wrong\n", name);
        std::exit(1);
    }
    std::printf("%s: right, in %.3f ms\n", name, times[5]);
}

void time_multiply(unsigned side) {
    using namespace multiply;
    const auto a = random_numbers<float>(side * side, -4, 4), b = random_numbers<float>(side * side, -4, 4);
    std::vector<float> first_rows(4 * side);
    for (unsigned i = 0; i < 4 * side; i++) {
        for (unsigned x = 0; x < side; x++) first_rows[i / side * side + x] += a[i] * b[i % side * side + x];
    }
    const auto *left = reinterpret_cast<float4*>(upload(a)), *right = reinterpret_cast<float4*>(upload(b));
    float* c = poisoned_device_array<float>(a.size());
    const unsigned bytes = 2 * QUADS * sizeof(float4), blocks = ceil_div(side, TILE);
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const auto launch = [&] { kernel<<<dim3(blocks, blocks), THREADS, bytes>>>(left, right, (float4*)c, side); };
    measure("multiply", [] {}, launch, c, first_rows);
}

void time_reduction(unsigned len) {
    using namespace reduction;
    const auto values = random_numbers<float>(len, -4, 4);
    const unsigned blocks = ceil_div(len, TILE);
    float *input = upload(values), *partials = poisoned_device_array<float>(blocks + 1);
    unsigned* tickets = poisoned_device_array<unsigned>(1);
    const auto prepare = [&] { CUDA_CHECK(cudaMemsetAsync(tickets, 0, sizeof(unsigned))); };
    const auto launch = [&] { kernel<<<blocks, THREADS>>>(input, len, partials, tickets, partials + blocks); };
    measure<float>("reduction", prepare, launch, partials + blocks, {std::accumulate(values.begin(), values.end(), 0.0f)});
}

void time_scan(unsigned len) {
    using namespace scan;
    auto values = random_numbers<unsigned>(len, 0, 15);
    const unsigned blocks = ceil_div(len / 4, TILE);
    unsigned *input = upload(values), *output = upload(values), *states = poisoned_device_array<unsigned>(blocks);
    unsigned *tickets = poisoned_device_array<unsigned>(1), *sums = poisoned_device_array<unsigned>(2 * blocks);
    const auto prepare = [&] {
        CUDA_CHECK(cudaMemcpyAsync(output, input, len * sizeof(unsigned), cudaMemcpyDeviceToDevice));
        CUDA_CHECK(cudaMemsetAsync(tickets, 0, sizeof(unsigned)));
        CUDA_CHECK(cudaMemsetAsync(states, 0, blocks * sizeof(unsigned)));
    };
    const auto launch = [&] { kernel<<<blocks, THREADS>>>((uint4*)output, len / 4, tickets, states, sums); };
    std::partial_sum(values.begin(), values.end(), values.begin());
    measure("scan", prepare, launch, output, values);
}

int main() {
    time_multiply(4096);
    time_reduction(1 << 26);
    time_scan(1 << 26);
}
