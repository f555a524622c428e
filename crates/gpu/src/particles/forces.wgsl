// The forces and the move, for a workgroup of consecutive sorted particles.
//
// Consecutive particles have their candidates in one span of slots for each neighbouring row. The
// workgroup streams that span through a tile in workgroup memory, and each particle takes from it
// only the run under its own circle's chord. Runs across a seam are few, and are read directly.
//
// The including shader defines `force`, and the constants SOLID, FOLDED, SMALL_TABLE,
// DITHERS_POSITION and DITHERS_VELOCITY.

@bind var<storage, read_write> dots: array<Dot>;
@bind var<storage, read> places: array<vec4u>;
@bind var<storage, read> motions: array<vec4u>;
@bind var<storage, read> starts: array<u32>;
// The attraction, the radius and beta of each pair of species.
@bind var<storage, read> pairs: array<vec4f>;

const TILE = 512u;
// The loop takes four candidates in a turn, so three copies of the last follow a tile's end.
var<workgroup> tile: array<vec4u, TILE + 3u>;
var<workgroup> attractions: array<f32, SMALL_TABLE_LENGTH>;
var<workgroup> halted: u32;

fn parameter(index: u32) -> f32 {
    return settings.parameters[index / 4u][index % 4u];
}

// A particle as a run of candidates sees it: moved by a period, if the run is across a seam.
struct Feeler {
    position: vec3f,
    first_pair: u32,
}

fn add_pull(sum: vec3f, feeler: Feeler, other: vec4u, is_candidate: bool) -> vec3f {
    var offset = position_of(other) - feeler.position;
    if FOLDED {
        offset = nearest_image(offset, settings.folds);
    }
    var square = dot(offset.xy, offset.xy);
    if SOLID {
        square = fma(offset.z, offset.z, square);
    }
    let inverse = inverseSqrt(max(square, 1e-37));
    let distance = square * inverse;
    var pair: vec3f;
    if SMALL_TABLE {
        pair = vec3f(attractions[feeler.first_pair + other.w], settings.reach, settings.beta);
    } else {
        pair = pairs[feeler.first_pair + other.w].xyz;
    }
    var pulled = fma(offset, vec3f(force(distance, pair.x, pair.y, pair.z) * inverse), sum);
    if !SOLID {
        pulled.z = 0.0;
    }
    return select(sum, pulled, is_candidate & (square > 0.0) & (distance < pair.y));
}

fn add_tile(before: vec3f, feeler: Feeler, begin: u32, end: u32) -> vec3f {
    var sum = before;
    for (var index = begin; index < end; index += 4u) {
        // This bound spares the four loads their own checks.
        let first = min(index, TILE - 1u);
        let left = end - index;
        sum = add_pull(sum, feeler, tile[first], true);
        sum = add_pull(sum, feeler, tile[first + 1u], left > 1u);
        sum = add_pull(sum, feeler, tile[first + 2u], left > 2u);
        sum = add_pull(sum, feeler, tile[first + 3u], left > 3u);
    }
    return sum;
}

fn add_directly(before: vec3f, feeler: Feeler, run: vec2u) -> vec3f {
    var sum = before;
    for (var slot = run.x; slot < run.y; slot++) {
        sum = add_pull(sum, feeler, places[slot], true);
    }
    return sum;
}

// The slots of a row's particles within `chord` of `x`, and a few more.
fn run_of(row: vec2i, x: f32, chord: f32) -> vec2u {
    let low = bin_at(vec3i(cell_of(vec3f(x - chord)).x, row));
    let high = bin_at(vec3i(cell_of(vec3f(x + chord)).x, row));
    return vec2u(starts[low], starts[high + 1]);
}

// Adds the pulls from the row that is `shift` rows and layers away. `bins` are those of the
// workgroup's first and last particle.
fn add_row(before: vec3f, lane: u32, own: vec4u, bins: vec2i, shift: vec2i) -> vec3f {
    let position = position_of(own);
    let rows = vec2i(settings.cells.yz);
    let free_row = cell_of(position).yz + shift;
    let turns = vec2i(free_row >= rows) - vec2i(free_row < vec2i(0));
    let row = free_row - turns * rows;
    let edge = vec2f(free_row) * settings.row_size - position.yz;
    let gap = max(max(edge, -edge - settings.row_size) - settings.slack, vec2f(0.0));
    let room = settings.reach * settings.reach - dot(gap, gap);
    let is_behind_wall = any((turns != vec2i(0)) & (settings.seams.yz == vec2f(0.0)));
    let is_near = room > 0.0 && !is_behind_wall;
    let chord = sqrt(max(room, 0.0)) + settings.slack;

    var feeler = Feeler(position - vec3f(0.0, vec2f(turns) * settings.seams.yz), own.w * settings.species);
    var run = vec2u(0u);
    if is_near {
        run = run_of(row, position.x, chord);
    }
    var sum = before;
    if any(turns != vec2i(0)) {
        sum = add_directly(sum, feeler, run);
        run = vec2u(0u);
    }

    let margin = i32(settings.margin);
    let ends = bins + bin_at(vec3i(0, shift)) + vec2i(-margin, margin + 1);
    let span_end = starts[clamp(ends.y, 0, i32(settings.bins))];
    for (var first = starts[clamp(ends.x, 0, i32(settings.bins))]; first < span_end; first += TILE) {
        let end = min(first + TILE, span_end);
        for (var slot = first + lane; slot < end + 3u; slot += GROUP) {
            tile[slot - first] = places[min(slot, end - 1u)];
        }
        workgroupBarrier();
        let part = clamp(run, vec2u(first), vec2u(end)) - first;
        sum = add_tile(sum, feeler, part.x, part.y);
        workgroupBarrier();
    }

    let turn = f32(position.x < chord) - f32(position.x + chord >= settings.size.x);
    if is_near && turn * settings.seams.x != 0.0 {
        feeler.position.x += turn * settings.seams.x;
        sum = add_directly(sum, feeler, run_of(row, feeler.position.x, chord));
    }
    return sum;
}

const WRAP = 0u;
const BOUNCE = 1u;

// The particle after it has met the boundary.
fn confined(free: vec3f, velocity: vec3f, species: u32, id: u32) -> Dot {
    let size = settings.size;
    var inside = free;
    var turned = velocity;
    if settings.boundary == WRAP {
        inside = free - size * floor(free / size);
        inside = select(inside, vec3f(0.0), inside >= size);
    } else if settings.boundary == BOUNCE {
        let unfolded = abs(free) - 2.0 * size * floor(abs(free) / (2.0 * size));
        let is_returning = unfolded > size;
        inside = select(unfolded, 2.0 * size - unfolded, is_returning);
        turned = select(velocity, -velocity, is_returning != (free < vec3f(0.0)));
    }
    let is_outside = (free < vec3f(0.0)) | (free >= size);
    let position = select(free, clamp(inside, vec3f(0.0), size), is_outside);
    let motion = select(velocity, turned, is_outside);
    return Dot(vec4u(bitcast<vec3u>(position), species), vec4u(bitcast<vec3u>(motion), id));
}

@compute @workgroup_size(GROUP)
fn advance(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        halted = atomicLoad(&status.halted);
    }
    if SMALL_TABLE {
        for (var pair = lane; pair < settings.species * settings.species; pair += GROUP) {
            attractions[pair] = pairs[pair].x;
        }
    }
    if workgroupUniformLoad(&halted) != 0u {
        return;
    }
    let slot = item_of(at, lane);
    let first = group_of(at) * GROUP;
    let live = starts[settings.bins];
    if slot >= live && slot < settings.slots {
        dots[slot].place.w = ERASED;
    }
    if first >= live {
        return;
    }

    let last = min(first + GROUP, live) - 1u;
    let own = places[min(slot, last)];
    let bins = vec2i(bin_at(cell_of(position_of(places[first]))), bin_at(cell_of(position_of(places[last]))));
    var sum = vec3f(0.0);
    for (var row = 0; row < select(5, 9, SOLID); row++) {
        let shift = select(vec2i(row - 2, 0), vec2i(row % 3, row / 3) - 1, SOLID);
        sum = add_row(sum, lane, own, bins, shift);
    }

    let motion = motions[min(slot, last)];
    if loops_were_cut() {
        fail(LOOPS_CUT, motion.w);
    }
    var velocity = (bitcast<vec3f>(motion.xyz) + sum * settings.impulse) * settings.kept;
    if DITHERS_VELOCITY {
        let old = bitcast<vec3f>(motion.xyz);
        let change = sum * settings.impulse * settings.kept - old * settings.velocity_loss;
        velocity = old + dither_increments(change, old, compute_thresholds(motion.w, 3u));
    }
    let square = dot(velocity, velocity);
    if !is_finite(square) {
        fail(DIVERGED, motion.w);
    }
    velocity = select(velocity, vec3f(0.0), abs(velocity) < vec3f(settings.still));
    if square > settings.max_speed * settings.max_speed {
        velocity *= settings.max_speed * inverseSqrt(square);
    }
    var position = position_of(own) + velocity * settings.dt;
    if DITHERS_POSITION {
        // A coordinate below 0 wraps to the far side, where the ulp is largest.
        let magnitudes = select(position_of(own), settings.size, position < vec3f(0.0));
        let dithered = dither_increments(velocity * settings.dt, magnitudes, compute_thresholds(motion.w, 0u));
        let gain = sum * settings.impulse * sign(velocity);
        let is_steady = (gain >= settings.steady_range.x * abs(velocity)) & (gain <= settings.steady_range.y * abs(velocity));
        position = select(position, position_of(own) + dithered, is_steady & (dithered != velocity * settings.dt));
    }
    if slot <= last {
        dots[slot] = confined(position, velocity, own.w, motion.w);
    }
}
