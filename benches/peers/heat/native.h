// What a CUDA or C peer exports to native_peer.py. A library holds one grid at a time.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// The name of a variant, or null past the last one.
const char *heat_variant(int index);

// Replaces the grid with a copy of `cells`, which go row by row.
void heat_load(const float *cells, int width, int height);

// Advances the grid and returns the milliseconds that it took.
float heat_run(int variant, int steps, float c);

void heat_read(float *cells);

#ifdef __cplusplus
}
#endif
