// Flow Lenia's transport. Each cell throws its matter to the few cells where it lands. The sums are
// of 64-bit fixed-point numbers, so the order in which the atomics run changes no bit.

@bind var<storage, read_write> cells: array<f32>;
// The growth that the kernels have added up.
@bind var<storage, read_write> next: array<f32>;
// All zero between steps.
@bind var<storage, read_write> wholes: array<atomic<u32>>;
@bind var<storage, read_write> fractions: array<atomic<u32>>;

const UNIT = 4294967296.0;

// The cell at `offset` from `place`, which may be many turns round a small world.
fn neighbour(place: vec3u, offset: vec3i) -> u32 {
    let size = settings.size;
    var moved = vec3u(vec3i(place) + offset);
    if any(moved >= size) {
        moved = (moved + 64u * size) % size;
    }
    return (moved.z * size.y + moved.y) * size.x + moved.x;
}

// Sobel's filter, which in 2D and 3D alike gives eight times the slope: of the growth of `channel`
// or, if `of_matter`, of its cells.
fn sobel(place: vec3u, channel: u32, of_matter: bool) -> vec3f {
    var slope = vec3f(0.0);
    for (var tap = 0; tap < select(9, 27, SOLID); tap++) {
        let offset = vec3i(tap % 3 - 1, tap / 3 % 3 - 1, select(0, tap / 9 - 1, SOLID));
        var blend = select(vec3f(0.25), vec3f(0.5), offset == vec3i(0));
        blend.z = select(1.0, blend.z, SOLID);
        let index = channel * settings.cell_count + neighbour(place, offset);
        var value: f32;
        if of_matter {
            value = cells[index];
        } else {
            value = next[index];
        }
        slope += 4.0 * vec3f(offset) * blend.yzx * blend.zxy * value;
    }
    return slope;
}

fn deposit(index: u32, amount: f32) {
    let fraction = u32(round(fract(amount) * UNIT));
    let carry = atomicAdd(&fractions[index], fraction) > ~fraction;
    let whole = u32(amount) + u32(carry);
    if whole != 0u {
        atomicAdd(&wholes[index], whole);
    }
}

// The share of a segment that starts at `start` which falls in the cell `step` after its first.
fn share_of(start: f32, step: i32) -> f32 {
    let edges = saturate((vec2f(f32(step), f32(step + 1)) - fract(start)) * (0.5 / settings.spread));
    return select(edges.y, 1.0, step + 1 == i32(settings.span)) - edges.x;
}

// Spreads `mass` over a square round `place + shift`.
fn throw_matter(place: vec3u, channel: u32, mass: f32, shift: vec3f) {
    let start = select(vec3f(0.0), shift - settings.spread + 0.5, vec3(true, true, SOLID));
    let span = i32(settings.span);
    for (var z = 0; z < select(1, span, SOLID); z++) {
        let layer = mass * select(1.0, share_of(start.z, z), SOLID);
        for (var y = 0; y < span; y++) {
            let row = layer * share_of(start.y, y);
            for (var x = 0; x < span; x++) {
                let amount = row * share_of(start.x, x);
                if amount > 0.0 {
                    let cell = neighbour(place, vec3i(floor(start)) + vec3i(x, y, z));
                    deposit(channel * settings.cell_count + cell, amount);
                }
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn spread(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let cell = item_of(at, lane);
    if cell >= settings.cell_count {
        return;
    }
    let size = settings.size;
    let place = vec3u(cell, cell / size.x, cell / (size.x * size.y)) % size;
    var crowd = vec3f(0.0);
    for (var channel = 0u; channel < settings.channels; channel++) {
        crowd += sobel(place, channel, true);
    }
    for (var channel = 0u; channel < settings.channels; channel++) {
        let mass = cells[channel * settings.cell_count + cell];
        if mass == 0.0 {
            continue;
        }
        var alpha = 1.0;
        for (var power = 0u; power < settings.exponent; power++) {
            alpha *= min(mass / settings.crowding, 1.0);
        }
        let flow = settings.dt * ((1.0 - alpha) * sobel(place, channel, false) - alpha * crowd);
        // Where a user's growth curve is undefined, matter stays.
        let shift = select(vec3f(0.0), flow, is_finite(flow.x + flow.y + flow.z));
        throw_matter(place, channel, mass, clamp(shift, vec3f(-settings.most), vec3f(settings.most)));
    }
}

@compute @workgroup_size(GROUP)
fn collect(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let index = item_of(at, lane);
    if index < settings.cell_count * settings.channels {
        cells[index] = f32(atomicLoad(&wholes[index])) + f32(atomicLoad(&fractions[index])) / UNIT;
        atomicStore(&wholes[index], 0u);
        atomicStore(&fractions[index], 0u);
    }
}
