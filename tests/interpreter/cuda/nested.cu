// A kernel that launches kernels.
__global__ void add(const unsigned *in, unsigned *out, unsigned amount) { out[threadIdx.x] = in[threadIdx.x] + amount; }

extern "C" __global__ void parent(const unsigned *in, unsigned *out) {
    const unsigned first = blockIdx.x * blockDim.x;
    if (threadIdx.x == 0) add<<<1, blockDim.x>>>(in + first, out + first, blockIdx.x);
}
