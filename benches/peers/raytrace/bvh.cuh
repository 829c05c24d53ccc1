// Builds a hierarchy by the surface area heuristic, with warplab's bins, costs and leaf size.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <vector>

#include "vector.cuh"

// A link is the index of a node, or for a leaf ~(16 × its first shape + its shapes), or this.
constexpr int NO_LINK = INT_MIN;
constexpr int BINS = 16, LEAF_SHAPES = 8, STACK_LINKS = 64;

struct Box {
    float3 low{FLT_MAX, FLT_MAX, FLT_MAX}, high{-FLT_MAX, -FLT_MAX, -FLT_MAX};

    void add(const Box& other) { low = lower(low, other.low), high = upper(high, other.high); }
    float3 center() const { return (low + high) * 0.5f; }
    float area() const {
        float3 side = high - low;
        return side.x * side.y + side.y * side.z + side.z * side.x;
    }
};

struct Tree {
    Box box;
    int link;
};

// Both children's boxes, in four loads.
struct Node {
    float4 left_xy, right_xy, both_z;
    int2 links;
};

struct Item {
    Box box;
    int id;
};

// Sorts items[first, last) into the order of the leaves. A node costs `node_cost` shapes to visit.
inline Tree build(std::vector<Item>& items, int first, int last, float node_cost,
                  std::vector<Node>& nodes) {
    Box box, centers;
    int count = last - first, bins = std::min(BINS, 2 * count);
    if (count == 0) return {box, NO_LINK};
    for (int i = first; i < last; i++) {
        box.add(items[i].box);
        centers.add({items[i].box.center(), items[i].box.center()});
    }
    auto bin_of = [&](const Item& item, int axis) {
        auto part = [&](float3 v) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; };
        float side = part(centers.high - centers.low), place = part(item.box.center() - centers.low);
        return side > 0 ? std::min(bins - 1, int(place / side * bins)) : 0;
    };

    float best = FLT_MAX;
    int best_axis = 0, best_bin = 0;
    for (int axis = 0; axis < 3; axis++) {
        Box boxes[BINS], left, right;
        int counts[BINS] = {}, on_left = 0;
        float right_areas[BINS];
        for (int i = first; i < last; i++) {
            int bin = bin_of(items[i], axis);
            boxes[bin].add(items[i].box), counts[bin]++;
        }
        for (int bin = bins - 1; bin > 0; bin--) right.add(boxes[bin]), right_areas[bin] = right.area();
        for (int bin = 1; bin < bins; bin++) {
            left.add(boxes[bin - 1]), on_left += counts[bin - 1];
            if (on_left == 0 || on_left == count) continue;
            float cost = left.area() * on_left + right_areas[bin] * (count - on_left);
            if (cost < best) best = cost, best_axis = axis, best_bin = bin;
        }
    }
    if (count <= LEAF_SHAPES && best >= (count - node_cost) * box.area()) {
        return {box, ~(16 * first + count)};
    }

    auto goes_left = [&](const Item& item) { return bin_of(item, best_axis) < best_bin; };
    int middle = std::partition(items.begin() + first, items.begin() + last, goes_left) - items.begin();
    if (middle == first) middle = first + count / 2;
    int index = nodes.size();
    nodes.emplace_back();
    Tree left = build(items, first, middle, node_cost, nodes);
    Tree right = build(items, middle, last, node_cost, nodes);
    const Box &l = left.box, &r = right.box;
    nodes[index] = {{l.low.x, l.high.x, l.low.y, l.high.y},
                    {r.low.x, r.high.x, r.low.y, r.high.y},
                    {l.low.z, l.high.z, r.low.z, r.high.z},
                    {left.link, right.link}};
    return {box, index};
}
