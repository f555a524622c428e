// A counting sort into bins, which lie in rows along x.
//
// Atomics hand out the places within a bin in any order, so a last pass ranks each bin by x and id.
// That makes a row's order a function of its particles alone, whatever the bins' width.
//
// The including shader defines `bin_of(slot)`, which is ERASED for an empty slot, `key_of(slot)`,
// `weigh(bin, index)`, which may refuse the step before its dear passes, and `place(slot, sorted_slot)`.

// Two names for one buffer. It is all zero between sorts.
@bind var<storage, read_write> counters: array<atomic<u32>>;
@bind var<storage, read_write> counts: array<vec4u>;
// Likewise: the first sorted slot of each bin.
@bind var<storage, read_write> new_starts: array<vec4u>;
@bind var<storage, read> starts: array<u32>;
@bind var<storage, read_write> block_totals: array<u32>;
@bind var<storage, read_write> tickets: array<u32>;
// The key, the slot and the bin of each particle, bin by bin.
@bind var<storage, read_write> entries: array<vec4u>;

@compute @workgroup_size(GROUP)
fn count(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if atomicLoad(&status.halted) != 0u {
        return;
    }
    if slot == 0u {
        status.begun++;
        atomicStore(&status.top_move, 0u);
        atomicStore(&status.crowd, 0u);
    }
    if slot >= settings.slots {
        return;
    }
    let bin = bin_of(slot);
    if bin != ERASED {
        tickets[slot] = atomicAdd(&counters[bin], 1u);
    }
}

// The prefix sum works on blocks of 16 bins for each invocation.
const BLOCK = 16u * GROUP;
var<workgroup> lane_sums: array<vec2u, GROUP>;

fn running_sum(lane: u32, own: vec2u) -> vec2u {
    var sum = own;
    for (var span = 1u; span < GROUP; span *= 2u) {
        lane_sums[lane] = sum;
        workgroupBarrier();
        if lane >= span {
            sum += lane_sums[lane - span];
        }
        workgroupBarrier();
    }
    return sum;
}

fn sum_of_counts(first: u32) -> u32 {
    return dot(counts[first] + counts[first + 1u] + counts[first + 2u] + counts[first + 3u], vec4u(1u));
}

@compute @workgroup_size(GROUP)
fn total_blocks(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if group_of(at) > settings.bins / BLOCK {
        return;
    }
    let sum = running_sum(lane, vec2u(sum_of_counts(4u * item_of(at, lane)), 0u));
    if lane == GROUP - 1u {
        block_totals[group_of(at)] = sum.x;
    }
}

var<workgroup> block_start: u32;

// Each block adds up the totals of those before it, which costs less than another dispatch.
@compute @workgroup_size(GROUP)
fn scan(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if group_of(at) > settings.bins / BLOCK {
        return;
    }
    let first = 4u * item_of(at, lane);
    var own = vec2u(sum_of_counts(first), 0u);
    for (var block = lane; block < group_of(at); block += GROUP) {
        own.y += block_totals[block];
    }
    let sum = running_sum(lane, own);
    if lane == GROUP - 1u {
        block_start = sum.y;
    }
    var start = workgroupUniformLoad(&block_start) + sum.x - own.x;
    if atomicLoad(&status.halted) != 0u {
        return;
    }
    for (var quad = first; quad < first + 4u; quad++) {
        let held = counts[quad];
        new_starts[quad] = start + vec4u(0u, held.x, held.x + held.y, held.x + held.y + held.z);
        start += dot(held, vec4u(1u));
        counts[quad] = vec4u(0u);
    }
    if item_of(at, lane) == settings.bins / 16u {
        status.live = start;
    }
}

@compute @workgroup_size(GROUP)
fn scatter(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if atomicLoad(&status.halted) != 0u || slot >= settings.slots {
        return;
    }
    let bin = bin_of(slot);
    if bin != ERASED {
        let index = starts[bin] + tickets[slot];
        entries[index] = vec4u(key_of(slot), slot, bin);
        weigh(bin, index);
    }
}

@compute @workgroup_size(GROUP)
fn rank(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if atomicLoad(&status.halted) != 0u || item_of(at, lane) >= status.live {
        return;
    }
    let own = entries[item_of(at, lane)];
    let end = starts[own.w + 1u];
    var sorted_slot = starts[own.w];
    for (var index = sorted_slot; index < end; index++) {
        let other = entries[index].xy;
        sorted_slot += u32((other.x < own.x) | ((other.x == own.x) & (other.y < own.y)));
    }
    if loops_were_cut() {
        fail(SORT_CUT, own.y);
    }
    place(own.z, sorted_slot);
}

// Whether the sorted copy holds the last good state, and a failed step has spoilt the other.
fn must_undo(slot: u32) -> bool {
    return atomicLoad(&status.halted) != 0u && atomicLoad(&status.fault) < SORT_CUT && slot < settings.slots;
}
