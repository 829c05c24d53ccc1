// warplab's tuned algorithm: one kernel shades the first hits and queues the notable reflections,
// and a second traces their 16×16 children. It takes one sample a pixel, at a depth of 2.
#include "../timing.cuh"
#include "trace.cuh"

constexpr int THREADS = 128, WARPS = THREADS / 32, CHILDREN = 256;
constexpr unsigned ALL_LANES = ~0u;

struct __align__(16) Notable {
    float3 origin;
    float weight;
    float3 mirror;
    float scatter;
    float3 normal;
    int pixel;
};

struct Frame {
    int width, height, tiles;
    float3 eye, forward, right, down;
    float3* image;
    // Tiles that are notable throughout fill it from the front, and other rays from the back.
    Notable* queue;
    // The rays at the front and at the back.
    int* queued;
};

// One warp for 8×4 pixels.
__global__ void __launch_bounds__(THREADS)
    first_hits(const __grid_constant__ Scene scene, const Frame frame) {
    int tile = blockIdx.x * WARPS + threadIdx.x / 32, lane = threadIdx.x % 32;
    int across = (frame.width + 7) / 8;
    int x = tile % across * 8 + lane % 8, y = tile / across * 4 + lane / 8;
    Notable notable{};
    if (x < frame.width && y < frame.height) {
        float3 direction = frame.forward + frame.right * (x + 0.5f - 0.5f * frame.width) +
                           frame.down * (y + 0.5f - 0.5f * frame.height);
        float3 color{};
        Bounce bounce;
        if (shade(scene, {frame.eye, normalize(direction)}, 1, color, bounce)) {
            notable = {bounce.mirror.origin,    bounce.material->glow_reflectivity.w,
                       bounce.mirror.direction, bounce.material->color_scatter.w,
                       bounce.normal,           y * frame.width + x};
        }
        frame.image[y * frame.width + x] = color;
    }
    unsigned votes = __ballot_sync(ALL_LANES, notable.weight > THRESHOLD);
    bool loose = votes != ALL_LANES;
    int slot = lane == 0 && votes ? atomicAdd(frame.queued + loose, __popc(votes)) : 0;
    slot = __shfl_sync(ALL_LANES, slot, 0) + __popc(votes & ((1u << lane) - 1));
    if (notable.weight > THRESHOLD) frame.queue[loose ? 32 * frame.tiles - 1 - slot : slot] = notable;
}

// Traces every `step`th child from `first` on. Gives the sum of their colours, and their count.
__device__ __forceinline__ float4 children(const Scene& scene, Notable ray, int first, int step) {
    float3 r = ray.mirror, v = fabsf(r.y) > 0.9f ? float3{1, 0, 0} : float3{0, 1, 0};
    float3 across = normalize(cross(r, v)), up = cross(across, r), sum{};
    float count = 0;
#pragma unroll 1
    for (int child = first; child < CHILDREN; child += step) {
        float x = ray.scatter * ((child & 15) / 15.f - 0.5f);
        float y = ray.scatter * ((child >> 4) / 15.f - 0.5f);
        float3 direction = across * x + up * y + r * sqrtf(1 - x * x - y * y);
        if (dot(direction, ray.normal) >= 0) follow(scene, {ray.origin, direction}, sum), count++;
        __syncwarp();
    }
    return xyzw(sum, count);
}

__device__ __forceinline__ void add_mean(const Frame& frame, const Notable& ray, float4 sum) {
    frame.image[ray.pixel] = frame.image[ray.pixel] + xyz(sum) * (ray.weight / fmaxf(sum.w, 1));
}

// As warplab: a block takes 32 notable rays, one a lane, and its warps share out the children.
template <int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    children_by_lane(const __grid_constant__ Scene scene, const Frame frame) {
    __shared__ float4 sums[WARPS][32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, index = blockIdx.x * 32 + lane;
    int loose = frame.queued[1], loose_end = (loose + 31) / 32 * 32;
    if (index >= loose_end + frame.queued[0]) return;
    int slot = index < loose_end ? 32 * frame.tiles - 1 - min(index, loose - 1) : index - loose_end;
    float4 sum = sums[warp][lane] = children(scene, frame.queue[slot], warp, WARPS);
    __syncthreads();
    if (warp > 0 || (index >= loose && index < loose_end)) return;
    for (int other = 1; other < WARPS; other++) {
        sum = xyzw(xyz(sum) + xyz(sums[other][lane]), sum.w + sums[other][lane].w);
    }
    add_mean(frame, frame.queue[slot], sum);
}

// The more usual way: a warp takes one notable ray, and its lanes share out the children.
template <int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    children_by_warp(const __grid_constant__ Scene scene, const Frame frame) {
    int lane = threadIdx.x % 32, index = blockIdx.x * WARPS + threadIdx.x / 32;
    int loose = frame.queued[1];
    if (index >= loose + frame.queued[0]) return;
    int slot = index < loose ? 32 * frame.tiles - 1 - index : index - loose;
    float4 sum = children(scene, frame.queue[slot], lane, 32);
    for (int bit = 16; bit > 0; bit /= 2) {
        auto both = [&](float part) { return part + __shfl_xor_sync(ALL_LANES, part, bit); };
        sum = {both(sum.x), both(sum.y), both(sum.z), both(sum.w)};
    }
    if (lane == 0) add_mean(frame, frame.queue[slot], sum);
}

static Scene scene;
static Frame frame;
static float fov;

template <typename T>
static const T* upload(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    T* array = poisoned_device_array<T>(values.size());
    CUDA_CHECK(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
    return array;
}

static float3 at(const float* numbers) { return {numbers[0], numbers[1], numbers[2]}; }

static void load_spheres(const float* rows, int count, std::vector<Node>& nodes) {
    std::vector<Item> items;
    for (int i = 0; i < count; i++) {
        float3 center = at(rows + 5 * i), reach = float3{1, 1, 1} * rows[5 * i + 3];
        items.push_back({{center - reach, center + reach}, i});
    }
    scene.sphere_tree = build(items, 0, count, 2.5f, nodes);
    std::vector<float4> spheres;
    std::vector<int> materials;
    for (const Item& item : items) {
        const float* row = rows + 5 * item.id;
        spheres.push_back(xyzw(at(row), row[3])), materials.push_back(int(row[4]));
    }
    scene.spheres = upload(spheres), scene.sphere_materials = upload(materials);
}

static void load_triangles(const float* rows, int count, std::vector<Node>& nodes) {
    std::vector<Item> items;
    for (int i = 0; i < count; i++) {
        float3 a = at(rows + 19 * i), b = at(rows + 19 * i + 3), c = at(rows + 19 * i + 6);
        items.push_back({{lower(a, lower(b, c)), upper(a, upper(b, c))}, i});
    }
    scene.triangle_tree = build(items, 0, count, 1, nodes);
    std::vector<float4> triangles, normals;
    for (const Item& item : items) {
        const float* row = rows + 19 * item.id;
        for (int corner = 0; corner < 3; corner++) {
            triangles.push_back(xyzw(corner ? at(row + 3 * corner) - at(row) : at(row), 0));
            normals.push_back(xyzw(at(row + 9 + 3 * corner), row[18]));
        }
    }
    scene.triangles = upload(triangles), scene.normals = upload(normals);
}

template <int BLOCKS>
static void launch(bool by_lane) {
    CUDA_CHECK(cudaMemsetAsync(frame.queued, 0, 2 * sizeof(int)));
    first_hits<<<ceil_div(frame.tiles, WARPS), THREADS>>>(scene, frame);
    if (by_lane) children_by_lane<BLOCKS><<<frame.tiles, THREADS>>>(scene, frame);
    else children_by_warp<BLOCKS><<<32 * frame.tiles / WARPS, THREADS>>>(scene, frame);
}

extern "C" {

// Call it once. The view is position, look_at, fov, background and ambient. The tables' rows are
//   light: position, colour
//   material: emission, reflectivity, colour, scatter, specular, shininess
//   plane: point, normal, material
//   sphere: centre, radius, material
//   triangle: three corners, their normals, material
void raytrace_load(const float* view, const float* lights, int light_count, const float* materials,
                   int material_count, const float* planes, int plane_count, const float* spheres,
                   int sphere_count, const float* triangles, int triangle_count) {
    frame.eye = at(view), frame.forward = normalize(at(view + 3) - at(view)), fov = view[6];
    scene.background = at(view + 7);
    scene.lights = std::min(light_count, MAX_LIGHTS), scene.planes = std::min(plane_count, MAX_PLANES);
    for (int i = 0; i < scene.lights; i++) {
        scene.light_positions[i] = at(lights + 6 * i), scene.light_colors[i] = at(lights + 6 * i + 3);
    }
    for (int i = 0; i < scene.planes; i++) {
        float3 normal = normalize(at(planes + 7 * i + 3));
        scene.plane_equations[i] = xyzw(normal, dot(normal, at(planes + 7 * i)));
        scene.plane_materials[i] = int(planes[7 * i + 6]);
    }
    std::vector<Material> looks;
    for (const float* row = materials; row < materials + 12 * material_count; row += 12) {
        float3 glow = at(row) + at(row + 4) * at(view + 10);
        looks.push_back({xyzw(glow, row[3]), xyzw(at(row + 4), row[7]), xyzw(at(row + 8), row[11])});
    }
    std::vector<Node> nodes;
    load_spheres(spheres, sphere_count, nodes);
    load_triangles(triangles, triangle_count, nodes);
    scene.materials = upload(looks), scene.nodes = upload(nodes);
    frame.queued = poisoned_device_array<int>(2);
}

void raytrace_resize(int width, int height) {
    CUDA_CHECK(cudaFree(frame.image));
    CUDA_CHECK(cudaFree(frame.queue));
    frame.width = width, frame.height = height, frame.tiles = ceil_div(width, 8) * ceil_div(height, 4);
    frame.right = normalize(cross(frame.forward, {0, 1, 0})) * (2 * std::tan(fov * M_PI / 360) / height);
    frame.down = cross(frame.forward, frame.right);
    frame.image = poisoned_device_array<float3>(size_t(width) * height);
    frame.queue = poisoned_device_array<Notable>(size_t(32) * frame.tiles);
}

float raytrace_run(int by_lane, int blocks) {
    return device_ms([&] { (blocks == 5 ? launch<5> : blocks == 6 ? launch<6> : launch<8>)(by_lane); });
}

// Copies the picture, and gives the number of its notable rays.
int raytrace_read(float* picture) {
    int queued[2];
    size_t bytes = sizeof(float3) * frame.width * frame.height;
    CUDA_CHECK(cudaMemcpy(picture, frame.image, bytes, cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpy(queued, frame.queued, sizeof queued, cudaMemcpyDefault));
    return queued[0] + queued[1];
}
}
