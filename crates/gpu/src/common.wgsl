// What every shader starts with. Before it stand GROUP, ROW and `settings`, whose `one` is a 1 that no
// compiler can see through.

// The lane is no member: it would make the whole non-uniform, and so unfit to lead to a barrier. Nor
// is `num_workgroups`: on DirectX 12, such a member reaches other functions as the workgroup's id.
struct Workgroup {
    @builtin(workgroup_id) group: vec3u,
}

// A long dispatch is folded into rows, so it may end with some groups too many.
fn group_of(at: Workgroup) -> u32 {
    return at.group.y * ROW + at.group.x;
}

fn item_of(at: Workgroup, lane: u32) -> u32 {
    return group_of(at) * GROUP + lane;
}

// Once a step has failed, all later passes leave the state alone until the CPU has seen it.
struct Status {
    // The steps that this submission has started.
    begun: u32,
    // Atomic, because a pass may set it while others of its invocations read it. Only 1 is written.
    halted: atomic<u32>,
    fault: atomic<u32>,
    // The id of a particle at fault.
    culprit: atomic<u32>,
    // The particles that the last sort found.
    live: u32,
    // In the field, the bits of the longest move that is predicted for this step.
    top_move: atomic<u32>,
    // The low bits of the number of this submission's first step.
    first_step: u32,
    // In Particle Life, the neighbours that this step's sample has in its own rows.
    crowd: atomic<u32>,
}

@bind var<storage, read_write> status: Status;

// As `Fault` on the CPU. A cut loop explains any other fault, so it ranks above them.
const DIVERGED = 1u;
const UNCONVERGED = 2u;
const RUNAWAY = 3u;
const LOOPS_CUT = 4u;
// These stop the sort, before the state has changed.
const SORT_CUT = 5u;
const CROWDED = 6u;

fn fail(fault: u32, id: u32) {
    atomicStore(&status.halted, 1u);
    atomicMax(&status.fault, fault);
    atomicMax(&status.culprit, id);
}

// Lavapipe allows an invocation 65,535 turns in all its loops together, and after that silently
// ends each loop at its first turn. So one more loop, of two turns, shows whether any was cut.
fn loops_were_cut() -> bool {
    var mark = 1u;
    for (var turn = 0u; turn <= settings.one; turn++) {
        mark *= 3u;
    }
    return mark != 9u;
}

// A compiler may assume that every float is finite, as Metal's does, and drop a test that it can tell
// is one for infinity or NaN. So such tests compare bits with these.
fn infinity_bits() -> u32 {
    return 0x7f800000u * settings.one;
}

fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7fffffffu) < infinity_bits();
}

const ERASED = 0xffffffffu;

// What a renderer reads, as `Dot` on the CPU: the position and the kind, the velocity and the tag.
struct Dot {
    place: vec4u,
    motion: vec4u,
}
