// Moves cells into and out of the window that is transformed. A kernel is real, so the two halves of
// the world ride in the real and the imaginary part and never mix.

@bind var<storage, read> points: array<vec2f>;
@bind var<storage, read_write> results: array<vec2f>;
@bind var<storage, read> weights: array<f32>;
@bind var<storage, read_write> spectrum: array<f32>;

fn place_of(point: u32) -> vec3u {
    let lengths = settings.lengths;
    return vec3u(point, point / lengths.x, point / (lengths.x * lengths.y)) % lengths;
}

@compute @workgroup_size(GROUP)
fn load_cells(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let point = item_of(at, lane);
    if point < settings.count {
        let place = place_of(point) + settings.size - settings.halo;
        let first = cells[settings.source_start + cell_at(place % settings.size)];
        let second = cells[settings.source_start + cell_at((place + settings.half) % settings.size)];
        results[point] = vec2f(first, second);
    }
}

@compute @workgroup_size(GROUP)
fn grow_cells(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let point = item_of(at, lane);
    // In the halo before the cells this wraps to a huge number.
    let place = place_of(point) - settings.halo;
    if point >= settings.count || any(place >= select(settings.size, settings.half, settings.half > vec3u(0u))) {
        return;
    }
    grow(place, points[point].x);
    if all(place + settings.half < settings.size) {
        grow(place + settings.half, -points[point].y);
    }
}

@compute @workgroup_size(GROUP)
fn load_kernel(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let point = item_of(at, lane);
    if point >= settings.count {
        return;
    }
    let place = place_of(point);
    let away = min(place, settings.lengths - place);
    let extent = settings.reach + 1u;
    // Half-way round a ring, an offset and its mirror image are one cell.
    let images = select(vec3f(1.0), vec3f(2.0), 2u * place == settings.lengths);
    var weight = 0.0;
    if all(away < extent) {
        weight = weights[(away.z * extent.y + away.y) * extent.x + away.x] * images.x * images.y * images.z;
    }
    results[point] = vec2f(weight, 0.0);
}

// A kernel is even, so its spectrum is real.
@compute @workgroup_size(GROUP)
fn keep_spectrum(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let point = item_of(at, lane);
    if point < settings.count {
        spectrum[point] = points[point].x / f32(settings.count);
    }
}
