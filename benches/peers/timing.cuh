// What every CUDA peer shares: error checks, device memory and timing by events.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

// Ends the process on an error, since most CUDA errors leave the context unusable.
#define CUDA_CHECK(call) cuda_check((call), #call)

inline void cuda_check(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "error: %s: %s\n", call, cudaGetErrorString(status));
    std::exit(1);
}

inline int ceil_div(int a, int b) { return (a + b - 1) / b; }

// Device memory filled with NaN, so that a value which no kernel writes fails the check.
template <typename T>
T* poisoned_device_array(size_t count) {
    T* array;
    CUDA_CHECK(cudaMalloc(&array, count * sizeof(T)));
    CUDA_CHECK(cudaMemset(array, 0xff, count * sizeof(T)));
    return array;
}

// The milliseconds that the device spends on what `enqueue` launches.
template <typename Enqueue>
float device_ms(Enqueue enqueue) {
    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    CUDA_CHECK(cudaEventRecord(start));
    enqueue();
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
    float ms;
    CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    return ms;
}
