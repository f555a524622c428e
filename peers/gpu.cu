// The peer that gpu.py times: Particle Life's two-zone law on a square torus, by a sorted cell list.
// Cells are one radius wide, and each thread sums its particle's three rows of three cells.
// A place holds x, y, and the bits of the species and of the id.

const int SPECIES = 5;

__device__ int2 cell_of(float4 place, int cells, float radius) {
    return make_int2(min(int(place.x / radius), cells - 1), min(int(place.y / radius), cells - 1));
}

// Cell c is counted at c + 1, so that a running sum gives each cell's first slot.
extern "C" __global__ void count(int n, int cells, float radius, const float4* __restrict__ places,
                                 int* counts, int* tickets) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int2 cell = cell_of(places[i], cells, radius);
    tickets[i] = atomicAdd(&counts[cell.y * cells + cell.x + 1], 1);
}

extern "C" __global__ void scatter(int n, int cells, float radius, const float4* __restrict__ places,
                                   const float2* __restrict__ velocities,
                                   const int* __restrict__ starts, const int* __restrict__ tickets,
                                   float4* sorted_places, float2* sorted_velocities) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int2 cell = cell_of(places[i], cells, radius);
    int slot = starts[cell.y * cells + cell.x] + tickets[i];
    sorted_places[slot] = places[i];
    sorted_velocities[slot] = velocities[i];
}

__device__ float wrapped(float x, float side) {
    x += x < 0.0f ? side : 0.0f;
    return x >= side ? x - side : x;
}

extern "C" __global__ void advance(int n, int cells, float radius, float beta, float impulse,
                                   float kept, float max_speed, float dt,
                                   const float* __restrict__ matrix, const int* __restrict__ starts,
                                   const float4* __restrict__ places,
                                   const float2* __restrict__ velocities, float4* new_places,
                                   float2* new_velocities) {
    __shared__ float attractions[SPECIES * SPECIES];
    if (threadIdx.x < SPECIES * SPECIES) attractions[threadIdx.x] = matrix[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float4 own = places[i];
    const float* row_of_matrix = attractions + SPECIES * __float_as_int(own.z);
    float side = cells * radius, core_slope = 1.0f / (beta * radius);
    float band_slope = 2.0f / ((1.0f - beta) * radius), band_offset = (1.0f + beta) / (beta - 1.0f);
    float2 sum = make_float2(0.0f, 0.0f);
    auto add_cells = [&](int first, int last, float x, float y) {
        int end = starts[last + 1];
#pragma unroll 4
        for (int j = starts[first]; j < end; j++) {
            float4 other = places[j];
            float dx = other.x - x, dy = other.y - y, square = dx * dx + dy * dy;
            float inverse = rsqrtf(fmaxf(square, 1e-20f)), distance = square * inverse;
            float core = fminf(distance * core_slope - 1.0f, 0.0f);
            float tent = fmaxf(1.0f - fabsf(distance * band_slope + band_offset), 0.0f);
            float pull = (core + row_of_matrix[__float_as_int(other.z)] * tent) * inverse;
            sum.x += pull * dx;
            sum.y += pull * dy;
        }
    };
    int2 cell = cell_of(own, cells, radius);
    for (int row = cell.y - 1; row <= cell.y + 1; row++) {
        int turns = (row >= cells) - (row < 0), first = (row - turns * cells) * cells;
        float y = own.y - turns * side;
        add_cells(first + max(cell.x - 1, 0), first + min(cell.x + 1, cells - 1), own.x, y);
        if (cell.x == 0) add_cells(first + cells - 1, first + cells - 1, own.x + side, y);
        if (cell.x == cells - 1) add_cells(first, first, own.x - side, y);
    }

    float vx = (velocities[i].x + sum.x * impulse) * kept;
    float vy = (velocities[i].y + sum.y * impulse) * kept;
    float scale = fminf(1.0f, max_speed * rsqrtf(vx * vx + vy * vy));
    new_velocities[i] = make_float2(vx * scale, vy * scale);
    new_places[i] = make_float4(wrapped(own.x + vx * scale * dt, side),
                                wrapped(own.y + vy * scale * dt, side), own.z, own.w);
}
