// What `sort.wgsl` needs to know of Particle Life.

@bind var<storage, read_write> dots: array<Dot>;
// The sorted copy, split so that the force pass loads only what it needs of a neighbour.
@bind var<storage, read_write> places: array<vec4u>;
@bind var<storage, read_write> motions: array<vec4u>;

fn bin_of(slot: u32) -> u32 {
    let own = dots[slot].place;
    return select(u32(bin_at(cell_of(position_of(own)))), ERASED, own.w == ERASED);
}

// Without the sign of −0, the bits of a coordinate are in its order.
fn key_of(slot: u32) -> vec2u {
    return vec2u(dots[slot].place.x & 0x7fffffffu, dots[slot].motion.w);
}

// A step may have this many pairs in reach, or this many for each particle if that is more. Beyond
// that, one dispatch could outlast a driver's watchdog.
const MAX_PAIRS = 1 << 34;
const MAX_NEIGHBOURS = 4096;
// One sorted slot in this many counts the neighbours in its own row, which are about a third of all.
const SAMPLE = 1024;
const PAIRS_PER_COUNT = 3 * SAMPLE;

// Whatever the order of the atomics, the sum is the same, and passes the limit before it can wrap.
fn weigh(bin: u32, index: u32) {
    if index % SAMPLE != 0u {
        return;
    }
    let column = bin % settings.cells.x;
    let begin = starts[bin - min(settings.margin, column)];
    let found = starts[bin + min(settings.margin + 1u, settings.cells.x - column)] - begin;
    let limit = max(u32(MAX_PAIRS / PAIRS_PER_COUNT), status.live / PAIRS_PER_COUNT * MAX_NEIGHBOURS);
    if atomicAdd(&status.crowd, found) + found > limit {
        fail(CROWDED, 0u);
    }
}

fn place(slot: u32, sorted_slot: u32) {
    let own = dots[slot];
    places[sorted_slot] = own.place;
    motions[sorted_slot] = own.motion;
}

@compute @workgroup_size(GROUP)
fn undo(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if must_undo(slot) {
        dots[slot] = Dot(select(vec4u(ERASED), places[slot], slot < status.live), motions[slot]);
    }
}
