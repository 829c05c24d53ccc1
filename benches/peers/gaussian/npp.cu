// NPP's row filter and column filter. NPP has no mirrored border for them, so the image comes with
// its border already in place.
#include <nppi_filtering_functions.h>

#include "../timing.cuh"

static struct {
    float *padded, *between, *result, *weights;
    int side, radius;
    NppStreamContext context;
} loaded;

static void npp_check(NppStatus status) {
    if (status == NPP_SUCCESS) return;
    std::fprintf(stderr, "error: NPP's status is %d\n", int(status));
    std::exit(1);
}

// The default stream's context, which NPP leaves to its caller.
static NppStreamContext context() {
    NppStreamContext context = {};
    cudaDeviceProp card;
    CUDA_CHECK(cudaGetDevice(&context.nCudaDeviceId));
    CUDA_CHECK(cudaGetDeviceProperties(&card, context.nCudaDeviceId));
    context.nMultiProcessorCount = card.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
    context.nSharedMemPerBlock = card.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = card.major;
    context.nCudaDevAttrComputeCapabilityMinor = card.minor;
    return context;
}

// Blurs three planes of one channel, or one of three.
static void blur(int channels) {
    auto rows = channels == 3 ? nppiFilterRow_32f_C3R_Ctx : nppiFilterRow_32f_C1R_Ctx;
    auto columns = channels == 3 ? nppiFilterColumn_32f_C3R_Ctx : nppiFilterColumn_32f_C1R_Ctx;
    int side = loaded.side, radius = loaded.radius, outer = side + 2 * radius, taps = 2 * radius + 1;
    int pixel = channels * sizeof(float);
    for (size_t plane = 0; plane < 3 / channels; plane++) {
        const float* from = loaded.padded + plane * outer * outer + radius * channels;
        float *between = loaded.between + plane * outer * side, *to = loaded.result + plane * side * side;
        npp_check(rows(from, outer * pixel, between, side * pixel, {side, outer}, loaded.weights, taps,
                       radius, loaded.context));
        npp_check(columns(between + radius * side * channels, side * pixel, to, side * pixel,
                          {side, side}, loaded.weights, taps, radius, loaded.context));
    }
}

extern "C" void gaussian_load(const float* padded, int side, const float* weights, int radius) {
    size_t outer = side + 2 * radius, taps = 2 * radius + 1;
    loaded = {poisoned_device_array<float>(3 * outer * outer),
              poisoned_device_array<float>(3 * outer * side),
              poisoned_device_array<float>(size_t(3) * side * side),
              poisoned_device_array<float>(taps),
              side,
              radius,
              context()};
    CUDA_CHECK(cudaMemcpy(loaded.padded, padded, 3 * outer * outer * sizeof(float), cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpy(loaded.weights, weights, taps * sizeof(float), cudaMemcpyDefault));
}

// Returns the milliseconds that the blur took.
extern "C" float gaussian_run(int channels) {
    return device_ms([=] { blur(channels); });
}

extern "C" void gaussian_read(float* samples) {
    size_t bytes = sizeof(float) * 3 * loaded.side * loaded.side;
    CUDA_CHECK(cudaMemcpy(samples, loaded.result, bytes, cudaMemcpyDefault));
}
