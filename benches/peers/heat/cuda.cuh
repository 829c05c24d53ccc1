// What the CUDA heat peers share: the formula, and native.h over a pair of device buffers.
// The width must be a multiple of 4, and the grid under 2³¹ cells.
#pragma once

#include <cassert>
#include <utility>
#include <vector>

#include "../timing.cuh"
#include "native.h"

__device__ inline float relax(float h, float left, float right, float up, float down, float c) {
    return h + c * ((left + right + up + down) * 0.25f - h);
}

// The same for four cells side by side.
__device__ inline float4 relax(float4 h, float left, float right, float4 up, float4 down, float c) {
    return make_float4(relax(h.x, left, h.y, up.x, down.x, c),
                       relax(h.y, h.x, h.z, up.y, down.y, c),
                       relax(h.z, h.y, h.w, up.z, down.z, c),
                       relax(h.w, h.z, right, up.w, down.w, c));
}

struct Grids {
    float* from;
    float* to;
    int width, height;
};

struct Variant {
    const char* name;
    int steps_per_launch;
    void (*launch)(Grids grids, float c);
};

// Each peer's file defines this.
extern const std::vector<Variant> variants;

static Grids loaded;

static size_t loaded_cells() { return size_t(loaded.width) * loaded.height; }

const char* heat_variant(int index) {
    return index < int(variants.size()) ? variants[index].name : nullptr;
}

void heat_load(const float* cells, int width, int height) {
    assert(width % 4 == 0);
    CUDA_CHECK(cudaFree(loaded.from));
    CUDA_CHECK(cudaFree(loaded.to));
    loaded.width = width;
    loaded.height = height;
    loaded.from = poisoned_device_array<float>(loaded_cells());
    loaded.to = poisoned_device_array<float>(loaded_cells());
    CUDA_CHECK(cudaMemcpy(loaded.from, cells, loaded_cells() * sizeof(float), cudaMemcpyDefault));
}

float heat_run(int index, int steps, float c) {
    const Variant& variant = variants[index];
    assert(steps % variant.steps_per_launch == 0);
    return device_ms([&] {
        for (int step = 0; step < steps; step += variant.steps_per_launch) {
            variant.launch(loaded, c);
            std::swap(loaded.from, loaded.to);
        }
    });
}

void heat_read(float* cells) {
    CUDA_CHECK(cudaMemcpy(cells, loaded.from, loaded_cells() * sizeof(float), cudaMemcpyDefault));
}
