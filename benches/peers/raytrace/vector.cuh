// Arithmetic on float3.
#pragma once

#include <cuda_runtime.h>

#include <cmath>

#define BOTH __host__ __device__ __forceinline__

BOTH float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BOTH float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
BOTH float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
BOTH float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
BOTH float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
BOTH float3 normalize(float3 a) { return a * rsqrtf(dot(a, a)); }
BOTH float3 lower(float3 a, float3 b) { return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)}; }
BOTH float3 upper(float3 a, float3 b) { return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)}; }
BOTH float largest(float3 a) { return fmaxf(fmaxf(a.x, a.y), a.z); }
BOTH float smallest(float3 a) { return fminf(fminf(a.x, a.y), a.z); }
BOTH float3 xyz(float4 a) { return {a.x, a.y, a.z}; }
BOTH float4 xyzw(float3 a, float w) { return {a.x, a.y, a.z, w}; }
