// The textbook loop on the CPU: a pass over the grid each step, its rows shared among the threads.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native.h"

// A border of zeros surrounds the grid, so the loop has no conditions. On the left it is a cache
// line wide, which keeps the rows aligned.
enum { LINE = 16 };

static float *grids[2];
static int width, height;
static size_t pitch;

static float *row(float *grid, int y) { return grid + (size_t)(y + 1) * pitch + LINE; }

static void relax_row(float *restrict to, const float *restrict up, const float *restrict from,
                      const float *restrict down, int count, float c) {
    for (int x = 0; x < count; x++) {
        float sum = from[x - 1] + from[x + 1] + up[x] + down[x];
        to[x] = from[x] + c * (sum * 0.25f - from[x]);
    }
}

const char *heat_variant(int index) {
    static char name[32];
    snprintf(name, sizeof name, "%d threads", omp_get_max_threads());
    return index == 0 ? name : NULL;
}

void heat_load(const float *cells, int new_width, int new_height) {
    width = new_width;
    height = new_height;
    pitch = LINE + (size_t)(width / LINE + 1) * LINE;
    size_t row_bytes = pitch * sizeof(float);
    for (int i = 0; i < 2; i++) {
        free(grids[i]);
        grids[i] = aligned_alloc(LINE * sizeof(float), (size_t)(height + 2) * row_bytes);
        if (!grids[i]) {
            fprintf(stderr, "error: out of memory\n");
            exit(1);
        }
        memset(row(grids[i], -1) - LINE, 0, row_bytes);
        memset(row(grids[i], height) - LINE, 0, row_bytes);
    }
    // Each thread is the first to touch the rows that it will work on, which places them near it.
#pragma omp parallel for schedule(static)
    for (int y = 0; y < height; y++) {
        memset(row(grids[0], y) - LINE, 0, row_bytes);
        memset(row(grids[1], y) - LINE, 0, row_bytes);
        memcpy(row(grids[0], y), cells + (size_t)y * width, width * sizeof(float));
    }
}

float heat_run(int variant, int steps, float c) {
    (void)variant;
    double start = omp_get_wtime();
    for (int step = 0; step < steps; step++) {
        float *from = grids[0], *to = grids[1];
#pragma omp parallel for schedule(static)
        for (int y = 0; y < height; y++) {
            relax_row(row(to, y), row(from, y - 1), row(from, y), row(from, y + 1), width, c);
        }
        grids[0] = to;
        grids[1] = from;
    }
    return (float)((omp_get_wtime() - start) * 1e3);
}

void heat_read(float *cells) {
    for (int y = 0; y < height; y++) {
        memcpy(cells + (size_t)y * width, row(grids[0], y), width * sizeof(float));
    }
}
