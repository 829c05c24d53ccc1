// What the CUDA diffusion peers share: the diffusivity, and the functions that native_peer.py calls.
// An image is three planes. Its width must be a multiple of 4, and it must be under 2³¹ samples.
#pragma once

#include <cassert>
#include <utility>
#include <vector>

#include "../timing.cuh"

constexpr int CHANNELS = 3;

// 1 / max(ε, s), from s².
__device__ inline float huber(float squares, float epsilon) {
    return rsqrtf(fmaxf(squares, epsilon * epsilon));
}

struct Job {
    // The image, and room for three more.
    float *u, *next, *fx, *fy;
    int width, height;
    bool nonlinear;
    float tau, epsilon;
};

struct Variant {
    const char* name;
    // Leaves the result in `job.u`.
    void (*step)(Job& job);
};

// Each peer's file defines this.
extern const std::vector<Variant> variants;

static Job loaded;

static size_t loaded_samples() { return size_t(CHANNELS) * loaded.width * loaded.height; }

// The name of a variant, or null past the last one.
extern "C" const char* diffuse_variant(int index) {
    return index < int(variants.size()) ? variants[index].name : nullptr;
}

extern "C" void diffuse_load(const float* planes, int width, int height) {
    assert(width % 4 == 0);
    loaded.width = width;
    loaded.height = height;
    for (float** buffer : {&loaded.u, &loaded.next, &loaded.fx, &loaded.fy}) {
        CUDA_CHECK(cudaFree(*buffer));
        *buffer = poisoned_device_array<float>(loaded_samples());
    }
    CUDA_CHECK(cudaMemcpy(loaded.u, planes, loaded_samples() * sizeof(float), cudaMemcpyDefault));
}

// Advances the image and returns the milliseconds that it took.
extern "C" float diffuse_run(int index, int steps, bool nonlinear, float tau, float epsilon) {
    loaded.nonlinear = nonlinear;
    loaded.tau = tau;
    loaded.epsilon = epsilon;
    return device_ms([&] {
        for (int step = 0; step < steps; step++) variants[index].step(loaded);
    });
}

extern "C" void diffuse_read(float* planes) {
    CUDA_CHECK(cudaMemcpy(planes, loaded.u, loaded_samples() * sizeof(float), cudaMemcpyDefault));
}
