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
    // Whole tiles fill it from the front, and other rays from the back.
    Notable* queue;
    // The rays at the front and at the back.
    int* queued;
};

// One warp for 8×4 pixels. A tile is whole if its mirror directions differ by less than `spread`
// times the scatter.
__global__ void __launch_bounds__(THREADS)
    first_hits(const __grid_constant__ Scene scene, const Frame frame, float spread) {
    int tile = blockIdx.x * WARPS + threadIdx.x / 32, lane = threadIdx.x % 32;
    int across = (frame.width + 7) / 8;
    int x = tile % across * 8 + lane % 8, y = tile / across * 4 + lane / 8;
    bool inside = x < frame.width && y < frame.height, unknown = false;
    Notable notable{};
    float3 color{};
    if (inside) {
        float3 direction = frame.forward + frame.right * (x + 0.5f - 0.5f * frame.width) +
                           frame.down * (y + 0.5f - 0.5f * frame.height);
        Bounce bounce;
        if (shade(scene, {frame.eye, normalize(direction)}, 1, color, bounce) &&
            bounce.material->glow_reflectivity.w > THRESHOLD) {
            notable = {bounce.mirror.origin,    bounce.material->glow_reflectivity.w,
                       bounce.mirror.direction, bounce.material->color_scatter.w,
                       bounce.normal,           y * frame.width + x};
            unknown = !background_only(scene, bounce);
        }
    }
    auto opposite = [](float part) { return __shfl_xor_sync(ALL_LANES, part, 31); };
    float3 r = notable.mirror, apart = r - float3{opposite(r.x), opposite(r.y), opposite(r.z)};
    float most = spread * notable.scatter;
    bool whole = __all_sync(ALL_LANES, dot(apart, apart) < most * most) & __any_sync(ALL_LANES, unknown);
    bool queued = whole || unknown;
    if (inside) {
        frame.image[y * frame.width + x] = color + scene.background * (queued ? 0 : notable.weight);
    }
    unsigned votes = __ballot_sync(ALL_LANES, queued);
    int slot = lane == 0 && votes ? atomicAdd(frame.queued + !whole, __popc(votes)) : 0;
    slot = __shfl_sync(ALL_LANES, slot, 0) + __popc(votes & ((1u << lane) - 1));
    if (queued) frame.queue[whole ? slot : 32 * frame.tiles - 1 - slot] = notable;
}

// Traces the child at `place` of each 8×4 patch. Gives the sum of their colours, and their count.
__device__ __forceinline__ float4 patches(const Scene& scene, Notable ray, int place) {
    float3 r = ray.mirror, v = fabsf(r.y) > 0.9f ? float3{1, 0, 0} : float3{0, 1, 0};
    float3 across = normalize(cross(r, v)), up = cross(across, r), sum{};
    float count = 0;
#pragma unroll 1
    for (int patch = 0; patch < CHILDREN / 32; patch++) {
        float x = ray.scatter * (((patch & 1) * 8 + (place & 7)) / 15.f - 0.5f);
        float y = ray.scatter * (((patch >> 1) * 4 + (place >> 3)) / 15.f - 0.5f);
        float3 direction = across * x + up * y + r * sqrtf(1 - x * x - y * y);
        if (dot(direction, ray.normal) >= 0) follow(scene, {ray.origin, direction}, sum), count++;
        __syncwarp();
    }
    return xyzw(sum, count);
}

__device__ __forceinline__ float4 operator+(float4 a, float4 b) {
    return xyzw(xyz(a) + xyz(b), a.w + b.w);
}

// A block takes 32 notable rays. Those of a whole tile have a lane each, and loose ones a warp.
template <int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    children(const __grid_constant__ Scene scene, const Frame frame) {
    __shared__ float4 sums[WARPS][32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, first = blockIdx.x * 32;
    int loose = frame.queued[1], loose_end = (loose + 31) / 32 * 32;
    if (first >= loose_end + frame.queued[0]) return;
    bool is_loose = first < loose_end;
    int rays = is_loose ? min(32, loose - first) : 32;
    auto load = [&](int ray) {
        return frame.queue[is_loose ? 32 * frame.tiles - 1 - first - ray : first + ray - loose_end];
    };
    sums[warp][lane] = {};
#pragma unroll 1
    for (int task = warp; task < rays; task += WARPS) {
        int ray = is_loose ? task : lane;
        float4 sum = patches(scene, load(ray), is_loose ? lane : task);
        if (is_loose) {
            for (int bit = 16; bit > 0; bit /= 2) {
                auto other = [&](float part) { return __shfl_xor_sync(ALL_LANES, part, bit); };
                sum = sum + float4{other(sum.x), other(sum.y), other(sum.z), other(sum.w)};
            }
        }
        if (lane == ray) sums[warp][lane] = sums[warp][lane] + sum;
    }
    __syncthreads();
    if (warp > 0 || lane >= rays) return;
    float4 sum = sums[0][lane];
    for (int other = 1; other < WARPS; other++) sum = sum + sums[other][lane];
    Notable ray = load(lane);
    frame.image[ray.pixel] = frame.image[ray.pixel] + xyz(sum) * (ray.weight / fmaxf(sum.w, 1));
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
    scene.triangle_tree = build(items, 0, count, 0.5f, nodes);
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
static void launch(float spread) {
    CUDA_CHECK(cudaMemsetAsync(frame.queued, 0, 2 * sizeof(int)));
    first_hits<<<ceil_div(frame.tiles, WARPS), THREADS>>>(scene, frame, spread);
    children<BLOCKS><<<frame.tiles, THREADS>>>(scene, frame);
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

float raytrace_run(float spread, int blocks) {
    return device_ms([&] { (blocks == 5 ? launch<5> : blocks == 6 ? launch<6> : launch<8>)(spread); });
}

void raytrace_read(float* picture) {
    size_t bytes = sizeof(float3) * frame.width * frame.height;
    CUDA_CHECK(cudaMemcpy(picture, frame.image, bytes, cudaMemcpyDefault));
}
}
