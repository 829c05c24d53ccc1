// Intersection and shading. The walk is Aila and Laine's "while-while", and the triangle test is
// Möller and Trumbore's. Lights and planes are kernel parameters.
#pragma once

#include "bvh.cuh"

constexpr int MAX_LIGHTS = 4, MAX_PLANES = 4, DEPTH = 2;
constexpr float THRESHOLD = 0.01f, HORIZON = 1e15f;

struct Material {
    float4 glow_reflectivity, color_scatter, specular_shininess;
};

struct Scene {
    const Node* nodes;
    const Material* materials;
    // A centre and a radius.
    const float4* spheres;
    const int* sphere_materials;
    // Three for each triangle: a corner and two edges; the corners' normals and the material.
    const float4 *triangles, *normals;
    Tree sphere_tree, triangle_tree;
    int lights, planes;
    float3 light_positions[MAX_LIGHTS], light_colors[MAX_LIGHTS], background;
    float4 plane_equations[MAX_PLANES];
    int plane_materials[MAX_PLANES];
};

struct Ray {
    float3 origin, direction;
};

enum Kind { NOTHING, PLANE, SPHERE, TRIANGLE };

struct Hit {
    float distance;
    Kind kind = NOTHING;
    int index = 0;
    float u = 0, v = 0;

    __device__ void offer(const Hit& other) {
        if (other.distance > 0 && other.distance < distance) *this = other;
    }
};

template <Kind KIND>
__device__ __forceinline__ void test(const Scene& scene, Ray ray, int index, Hit& hit) {
    if (KIND == SPHERE) {
        float4 sphere = __ldg(scene.spheres + index);
        float3 to_center = xyz(sphere) - ray.origin;
        float along = dot(to_center, ray.direction);
        float3 miss = to_center - ray.direction * along;
        float square = sphere.w * sphere.w - dot(miss, miss);
        if (square > 0) {
            float root = sqrtf(square);
            hit.offer({along > root ? along - root : along + root, SPHERE, index});
        }
    } else {
        const float4* triangle = scene.triangles + 3 * index;
        float3 from = ray.origin - xyz(__ldg(triangle));
        float3 first = xyz(__ldg(triangle + 1)), second = xyz(__ldg(triangle + 2));
        float3 p = cross(ray.direction, second), q = cross(from, first);
        float scale = 1 / dot(first, p), u = dot(from, p) * scale, v = dot(ray.direction, q) * scale;
        if (u >= 0 && v >= 0 && u + v <= 1) hit.offer({dot(second, q) * scale, TRIANGLE, index, u, v});
    }
}

// With ANY it stops at the first hit, which is enough for a shadow.
template <Kind KIND, bool ANY>
__device__ __forceinline__ void walk(const Scene& scene, const Tree& tree, Ray ray, float3 slope,
                                     int* stack, Hit& hit) {
    float3 start = ray.origin * slope;
    auto enters = [&](float3 low, float3 high, float& entry) {
        float3 a = low * slope - start, b = high * slope - start;
        entry = fmaxf(largest(lower(a, b)), 0);
        return entry <= fminf(smallest(upper(a, b)), hit.distance);
    };
    float to_left, to_right;
    int link = tree.link;
    if (link == NO_LINK || (ANY && hit.kind) || !enters(tree.box.low, tree.box.high, to_left)) return;
    *stack = NO_LINK;
    while (true) {
        while (link >= 0) {
            const Node* node = scene.nodes + link;
            float4 l = __ldg(&node->left_xy), r = __ldg(&node->right_xy), z = __ldg(&node->both_z);
            int2 links = __ldg(&node->links);
            bool in_left = enters({l.x, l.z, z.x}, {l.y, l.w, z.y}, to_left);
            bool in_right = enters({r.x, r.z, z.z}, {r.y, r.w, z.w}, to_right);
            bool right_first = !in_left || (!ANY && in_right && to_right < to_left);
            link = right_first ? links.y : links.x;
            if (in_left && in_right) *++stack = right_first ? links.x : links.y;
            if (!in_left && !in_right) link = *stack--;
        }
        if (link == NO_LINK) return;
        int first = ~link >> 4, last = first + (~link & 15);
#pragma unroll 1
        for (int index = first; index < last; index++) test<KIND>(scene, ray, index, hit);
        if (ANY && hit.kind) return;
        link = *stack--;
    }
}

template <bool ANY>
__device__ __forceinline__ Hit search(const Scene& scene, Ray ray, float distance) {
    Hit hit{distance};
#pragma unroll 1
    for (int index = 0; index < scene.planes; index++) {
        float4 plane = scene.plane_equations[index];
        float gap = plane.w - dot(xyz(plane), ray.origin);
        hit.offer({gap / dot(xyz(plane), ray.direction), PLANE, index});
    }
    float3 tilted = ray.direction + float3{1e-20f, 1e-20f, 1e-20f};
    float3 slope{1 / tilted.x, 1 / tilted.y, 1 / tilted.z};
    int stack[STACK_LINKS];
    walk<SPHERE, ANY>(scene, scene.sphere_tree, ray, slope, stack, hit);
    walk<TRIANGLE, ANY>(scene, scene.triangle_tree, ray, slope, stack, hit);
    return hit;
}

struct Bounce {
    Ray mirror;
    float3 normal;
    const Material* material;
};

// Adds `weight` times what `ray` sees, without reflections, to `sum`. False if that is the sky.
__device__ __forceinline__ bool shade(const Scene& scene, Ray ray, float weight, float3& sum,
                                      Bounce& bounce) {
    Hit hit = search<false>(scene, ray, HORIZON);
    if (!hit.kind) {
        sum = sum + scene.background * weight;
        return false;
    }
    float3 point = ray.origin + ray.direction * hit.distance, facing, normal;
    float bulge = 0;
    int index;
    if (hit.kind == PLANE) {
        normal = facing = xyz(scene.plane_equations[hit.index]);
        index = scene.plane_materials[hit.index];
    } else if (hit.kind == SPHERE) {
        normal = facing = normalize(point - xyz(__ldg(scene.spheres + hit.index)));
        index = __ldg(scene.sphere_materials + hit.index);
    } else {
        const float4 *edges = scene.triangles + 3 * hit.index, *normals = scene.normals + 3 * hit.index;
        float4 a = __ldg(normals), b = __ldg(normals + 1), c = __ldg(normals + 2);
        facing = normalize(cross(xyz(__ldg(edges + 1)), xyz(__ldg(edges + 2))));
        normal = normalize(xyz(a) * (1 - hit.u - hit.v) + xyz(b) * hit.u + xyz(c) * hit.v);
        index = int(a.w);
        // Hanika's offset, against the shadow terminator problem.
        float3 first = xyz(__ldg(edges + 1)), second = xyz(__ldg(edges + 2));
        float3 from = first * hit.u + second * hit.v;
        float side = dot(normal, facing) * dot(facing, ray.direction) < 0 ? 1.f : -1.f;
        auto lift = [&](float4 corner_normal, float3 corner, float share) {
            return share * fmaxf(side * dot(xyz(corner_normal), corner - from), 0);
        };
        bulge = lift(a, {0, 0, 0}, 1 - hit.u - hit.v) + lift(b, first, hit.u) + lift(c, second, hit.v);
    }
    if (dot(facing, ray.direction) > 0) facing = facing * -1;
    if (dot(normal, facing) < 0) normal = normal * -1;
    if (dot(normal, ray.direction) >= 0) normal = facing;
    point = point + facing * (2e-6f * (hit.distance + 4));
    float3 mirror = normalize(ray.direction - normal * (2 * dot(normal, ray.direction)));
    const Material* material = scene.materials + index;
    bounce = {{point, mirror}, normal, material};

    sum = sum + xyz(__ldg(&material->glow_reflectivity)) * weight;
#pragma unroll 1
    for (int light = 0; light < scene.lights; light++) {
        float3 path = scene.light_positions[light] - point;
        if (dot(path, normal) <= 0) continue;
        float3 direction = normalize(path);
        float4 specular = __ldg(&material->specular_shininess);
        float3 lit = xyz(__ldg(&material->color_scatter)) * fmaxf(dot(normal, direction), 0) +
                     xyz(specular) * powf(fmaxf(dot(mirror, direction), 0), specular.w);
        lit = lit * scene.light_colors[light];
        float3 start = point + normal * (bulge * fmaxf(1 - 2 * dot(normal, direction), 0));
        if (largest(lit) > 0 && !search<true>(scene, {start, direction}, dot(path, direction)).kind) {
            sum = sum + lit * weight;
        }
    }
    return true;
}

// Adds what a child ray sees, with its later reflections, to `sum`.
__device__ __forceinline__ void follow(const Scene& scene, Ray ray, float3& sum) {
    float weight = 1;
    Bounce bounce;
#pragma unroll 1
    for (int depth = 1; depth <= DEPTH && shade(scene, ray, weight, sum, bounce); depth++) {
        float reflectivity = __ldg(&bounce.material->glow_reflectivity.w);
        if (reflectivity <= THRESHOLD) return;
        weight *= reflectivity, ray = bounce.mirror;
    }
}

// Whether a cone around `axis` may touch a shape of `tree`. Its axis must then meet the boxes on the
// way, grown by the cone's radius at their far ends.
template <Kind KIND>
__device__ __forceinline__ bool cone_touches(const Scene& scene, const Tree& tree, Ray axis,
                                             float sine) {
    float cosine = sqrtf(1 - sine * sine);
    float3 r = axis.direction, tilted = r + float3{1e-20f, 1e-20f, 1e-20f};
    float3 slope{1 / tilted.x, 1 / tilted.y, 1 / tilted.z};
    auto touches = [&](float3 low, float3 high) {
        low = low - axis.origin, high = high - axis.origin;
        float far = fmaxf(dot(upper(low * r, high * r), {1, 1, 1}), 0);
        float3 growth = float3{1, 1, 1} * (far * sine / cosine);
        float3 a = (low - growth) * slope, b = (high + growth) * slope;
        return fmaxf(largest(lower(a, b)), 0) <= smallest(upper(a, b));
    };
    if (tree.link == NO_LINK || !touches(tree.box.low, tree.box.high)) return false;
    int stack[STACK_LINKS], top = 0;
    for (stack[top++] = tree.link; top > 0;) {
        int link = stack[--top];
        if (link >= 0) {
            Node node = scene.nodes[link];
            float4 left = node.left_xy, right = node.right_xy, z = node.both_z;
            if (touches({right.x, right.z, z.z}, {right.y, right.w, z.w})) stack[top++] = node.links.y;
            if (touches({left.x, left.z, z.x}, {left.y, left.w, z.y})) stack[top++] = node.links.x;
            continue;
        }
        for (int index = ~link >> 4; index < (~link >> 4) + (~link & 15); index++) {
            if (KIND == TRIANGLE) return true;
            float4 sphere = scene.spheres[index];
            float3 path = xyz(sphere) - axis.origin;
            float along = dot(path, r);
            float3 miss = path - r * along;
            float aside = sqrtf(dot(miss, miss));
            bool behind = along * cosine + aside * sine < 0;
            if ((behind ? sqrtf(dot(path, path)) : aside * cosine - along * sine) <= sphere.w) return true;
        }
    }
    return false;
}

// Whether it is certain that every child of a reflection sees the background.
__device__ __forceinline__ bool background_only(const Scene& scene, const Bounce& bounce) {
    float sine = 0.71f * bounce.material->color_scatter.w + 1e-4f;
    for (int index = 0; index < scene.planes; index++) {
        float4 plane = scene.plane_equations[index];
        float3 facing = xyz(plane) * (dot(xyz(plane), bounce.mirror.origin) > plane.w ? 1.f : -1.f);
        float3 off = facing - bounce.normal;
        if (dot(off, off) > 0 && dot(facing, bounce.mirror.direction) <= sine) return false;
    }
    return !cone_touches<SPHERE>(scene, scene.sphere_tree, bounce.mirror, sine) &&
           !cone_touches<TRIANGLE>(scene, scene.triangle_tree, bounce.mirror, sine);
}
