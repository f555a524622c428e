// A particle of the field, and how to find its neighbours.

// As `Packed` on the CPU. The position and the hue are fractions of a turn in 32 bits: they wrap by
// themselves, and their differences are exact, however large the world.
struct Body {
    position: vec2u,
    velocity: vec2f,
    // The newer, then the older.
    accelerations: vec4f,
    powers: vec2f,
    gradients: vec2f,
    hue: u32,
    purse: f32,
    battery: f32,
    id: u32,
    crossed_edge: u32,
    stalled: u32,
    is_erased: u32,
}

@bind var<storage, read_write> bodies: array<Body>;
@bind var<storage, read_write> sorted: array<Body>;

const TAU = 6.283185307179586;
const UNITS_PER_TURN = 4294967296.0;

// The vector from one position to the nearest image of another.
fn offset_between(start: vec2u, end: vec2u) -> vec2f {
    return vec2f(bitcast<vec2i>(end - start)) * settings.unit;
}

fn cell_of(position: vec2u) -> vec2u {
    return ((position >> vec2u(16u)) * settings.cells) >> vec2u(16u);
}

fn bin_of(slot: u32) -> u32 {
    let cell = cell_of(bodies[slot].position);
    return select(cell.y * settings.cells.x + cell.x, ERASED, bodies[slot].is_erased != 0u);
}

fn key_of(slot: u32) -> vec2u {
    return vec2u(bodies[slot].position.x, bodies[slot].id);
}

// The field limits its crowds itself, in edits and audits.
fn weigh(bin: u32, index: u32) {}

fn place(slot: u32, sorted_slot: u32) {
    sorted[sorted_slot] = bodies[slot];
}

fn unsort(slot: u32) {
    bodies[slot] = sorted[slot];
    bodies[slot].is_erased = u32(slot >= status.live);
}

@compute @workgroup_size(GROUP)
fn undo(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if must_undo(item_of(at, lane)) {
        unsort(item_of(at, lane));
    }
}

// The cells within some reach: along each axis two ranges, in rising order. The second is empty
// unless they lie across the seam.
struct Window {
    begins: array<vec2u, 2>,
    ends: array<vec2u, 2>,
}

fn window_round(position: vec2u, reach: f32) -> Window {
    let units = vec2u(min(1.0001 * reach / settings.unit, vec2f(2147483520.0)));
    let low = cell_of(position - units);
    let high = cell_of(position + units) + 1u;
    let wraps = position - units > position + units;
    return Window(
        array(select(low, vec2u(0u), wraps), select(settings.cells, low, wraps)),
        array(select(high, min(high, low), wraps), settings.cells),
    );
}

fn run_count(window: Window) -> u32 {
    return 2u * (window.ends[0].y - window.begins[0].y + window.ends[1].y - window.begins[1].y);
}

// The sorted slots of one range of columns in one row.
fn run_of(window: Window, run: u32) -> vec2u {
    var row = window.begins[0].y + run / 2u;
    if row >= window.ends[0].y {
        row += window.begins[1].y - window.ends[0].y;
    }
    let first = vec2u(window.begins[0].x, window.ends[0].x);
    let second = vec2u(window.begins[1].x, window.ends[1].x);
    let bins = row * settings.cells.x + select(first, second, run % 2u == 1u);
    return vec2u(starts[bins.x], starts[bins.y]);
}

@bind var<storage, read_write> dots: array<Dot>;

@compute @workgroup_size(GROUP)
fn draw(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if slot < settings.slots {
        let body = bodies[slot];
        let hue = bitcast<u32>(f32(body.hue >> 8u) * (256.0 * TAU / UNITS_PER_TURN));
        let position = bitcast<vec2u>(vec2f(body.position) * settings.unit);
        let kind = select(hue, ERASED, body.is_erased != 0u);
        dots[slot] = Dot(vec4u(position, 0u, kind), vec4u(bitcast<vec2u>(body.velocity), 0u, body.stalled));
    }
}

// Each workgroup's sums, for the CPU to add up in f64. Row 0 is a survey's, row n step n's.
alias Part = mat3x4f;
@bind var<storage, read_write> parts: array<Part>;
var<workgroup> lane_parts: array<Part, GROUP>;

fn store_part(at: Workgroup, lane: u32, row: u32, own: Part) {
    lane_parts[lane] = own;
    for (var span = GROUP / 2u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if lane < span {
            lane_parts[lane] += lane_parts[lane + span];
        }
    }
    if lane == 0u && group_of(at) < settings.groups {
        parts[row * settings.groups + group_of(at)] = lane_parts[0];
    }
}

// What a pass with barriers needs of the status, as values that the whole workgroup shares.
struct Outlook {
    halted: u32,
    live: u32,
    top_move: f32,
}

var<workgroup> shared_outlook: Outlook;

fn outlook_of(lane: u32) -> Outlook {
    if lane == 0u {
        shared_outlook = Outlook(atomicLoad(&status.halted), status.live, bitcast<f32>(atomicLoad(&status.top_move)));
    }
    return workgroupUniformLoad(&shared_outlook);
}
