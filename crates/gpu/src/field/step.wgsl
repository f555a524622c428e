// The reference step: each particle plans its hue's move, sweeps refine the mean velocities, and the
// last sweep settles the books. The including shader defines `shapes` and `store`.

// What a particle decides before it looks at its neighbours, and what they need to know of it.
struct Turn {
    position: vec2u,
    predicted: vec2f,
    // At the step's start and end.
    batteries: vec2f,
    hue: u32,
    purse: f32,
    // What its hue could have paid on top of what it does.
    headroom: f32,
    kicked: u32,
}

@bind var<storage, read_write> turns: array<Turn>;
@bind var<storage, read> means: array<vec2f>;
@bind var<storage, read_write> next_means: array<vec2f>;

var<workgroup> top_move: atomic<u32>;

fn plan_turn(slot: u32) {
    let body = sorted[slot];
    let dt = settings.dt;
    var rate = 0.0;
    var headroom = 0.0;
    var purse = body.purse;
    if settings.fuel != 0u {
        purse += settings.feed * dt;
    } else {
        let gradient = 1.5 * body.gradients.x - 0.5 * body.gradients.y;
        let cap = settings.slew * min(abs(gradient) / settings.guard, 1.0);
        if abs(gradient) > 1e-30 {
            rate = clamp((purse / dt - 2.0 * body.powers.x + body.powers.y) / gradient, -cap, cap);
        }
        headroom = (cap - abs(rate)) * abs(gradient) * dt;
    }
    let kick = kick_of(body, status.first_step + status.begun - 1u);
    let share = select(rate * dt, kick.jump, kick.happens) / TAU;
    let hue = body.hue + bitcast<u32>(i32(round((share - round(share)) * UNITS_PER_TURN)));
    let battery = settings.battery * select(1.0, 1.0 + settings.sun_boost, is_in_sun(body.position));
    let predicted = body.velocity + 0.5 * dt * (2.0 * body.accelerations.xy - body.accelerations.zw);
    turns[slot] = Turn(body.position, predicted, vec2f(body.battery, battery), hue, purse, headroom, u32(kick.happens));
    next_means[slot] = predicted;
    store_tint(slot, body.hue, hue);

    let move_bits = bitcast<u32>(length(predicted) * dt);
    atomicMax(&top_move, move_bits);
    if move_bits > bitcast<u32>(settings.max_move) {
        fail(RUNAWAY, body.id);
    }
}

@compute @workgroup_size(GROUP)
fn plan(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&top_move, 0u);
    }
    let outlook = outlook_of(lane);
    if outlook.halted == 0u && item_of(at, lane) < outlook.live {
        plan_turn(item_of(at, lane));
    }
    workgroupBarrier();
    if lane == 0u {
        atomicMax(&status.top_move, atomicLoad(&top_move));
    }
}

// What one particle gathers from its neighbours in a sweep.
struct Sums {
    // The conservative force and bond friction.
    force: vec2f,
    chase: vec2f,
    friction_loss: f32,
    // What the hue's move takes out of the potential, and what changing batteries put in.
    released: f32,
    sun: f32,
    hue_gradient: f32,
}

// Under this change of distance, rounding would spoil the difference quotient. Simpson's rule over
// the slopes gives the same mean slope there, with no difference to cancel.
const LEAST_STRETCH = 1e-3;

fn add_pair(sums: ptr<function, Sums>, slot: u32, other: u32, offset: vec2f, batteries: vec2f) {
    let hues = hue_pair(slot, other);
    let last_store = store(hues.from_new.y);
    // At old and old, old and new, new and old, and new and new hues.
    let stores = vec4f(store(hues.from_old.x).x, store(hues.from_old.y).x, store(hues.from_new.x).x, last_store.x);
    let bonds = vec4f(hues.from_old.zw, hues.from_new.zw);
    let coupling = 0.5 * (dot(batteries, stores.xw) - bonds.x - bonds.w);
    let falls = 0.5 * (batteries.x + batteries.y) * (stores.xy - stores.wz) - (bonds.xy - bonds.wz);

    let velocity = means[other] - means[slot];
    let end_offset = offset + velocity * settings.dt;
    let distances = vec2f(length(offset), length(end_offset));
    let stretch = distances.y - distances.x;
    // Not of unit length: this one makes the work along it equal the potential's difference.
    let direction = (offset + end_offset) / max(distances.x + distances.y, 1e-30);
    let start = shapes(distances.x);
    let middle = shapes(0.5 * (distances.x + distances.y));
    let end = shapes(distances.y);
    var slopes = vec2f(
        start.core_slope + 4.0 * middle.core_slope + end.core_slope,
        start.store_slope + 4.0 * middle.store_slope + end.store_slope,
    ) / 6.0;
    if abs(stretch) > LEAST_STRETCH {
        slopes = vec2f(end.core - start.core, end.store - start.store) / stretch;
    }

    let stretching = dot(velocity, direction);
    let friction = middle.grip * stretching * settings.bond_friction;
    let envelopes = start.store + end.store;
    (*sums).force += (slopes.x + coupling * slopes.y + friction) * direction;
    (*sums).chase += 0.5 * settings.chase * (hues.from_old.x + hues.from_new.y) * middle.grip * direction;
    (*sums).friction_loss += 0.5 * friction * stretching;
    (*sums).released += 0.25 * envelopes * (falls.x + falls.y);
    (*sums).sun += 0.125 * envelopes * (stores.x + stores.w) * (batteries.y - batteries.x);
    (*sums).hue_gradient += end.store * (batteries.y * last_store.y * hues.slope.y - hues.slope.w);
}

// Neighbours are those in range now, or after everyone's predicted move.
fn gather(slot: u32, own: Turn, top_move: f32) -> Sums {
    var sums: Sums;
    let window = window_round(own.position, 1.0 + 2.0 * top_move);
    for (var run = 0u; run < run_count(window); run++) {
        let slots = run_of(window, run);
        for (var other = slots.x; other < slots.y; other++) {
            let offset = offset_between(own.position, turns[other].position);
            let later = offset + (turns[other].predicted - own.predicted) * settings.dt;
            if other != slot && min(dot(offset, offset), dot(later, later)) < 1.0 {
                add_pair(&sums, slot, other, offset, 0.5 * (own.batteries + turns[other].batteries));
            }
        }
    }
    return sums;
}

struct Response {
    // The mean velocity less the old one. Working with this keeps rounding from acting as drag.
    change: vec2f,
    throttle: f32,
    // The purse with what friction and the hue's move have put in.
    funds: f32,
}

fn respond(own: Turn, velocity: vec2f, sums: Sums) -> Response {
    let coasting = settings.mobility * (sums.force - settings.drag * velocity);
    let boost = settings.mobility * sums.chase;
    let price = settings.conserve * settings.dt * sums.chase;
    let released = select(sums.released, 0.0, own.kicked != 0u);
    let funds = own.purse + released + settings.conserve * settings.dt * sums.friction_loss;

    // A share θ of the chase costs linear·θ + square·θ².
    let linear = dot(price, velocity + coasting);
    let square = dot(price, boost);
    let budget = max(funds + own.headroom, 0.0);
    var throttle = 1.0;
    if settings.throttle != 0u && budget < linear + square {
        let root = sqrt(linear * linear + 4.0 * square * budget);
        // Each form of the root avoids cancellation on its side.
        let form = select(vec2f(root - linear, 2.0 * square), vec2f(2.0 * budget, linear + root), linear > 0.0);
        throttle = min(form.x / max(form.y, 1e-37), 1.0);
    }
    if settings.fuel != 0u {
        throttle = min(throttle, max(own.purse, 0.0) / settings.fuel_start);
    }
    return Response(coasting + throttle * boost, throttle, funds);
}

@compute @workgroup_size(GROUP)
fn sweep(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    let outlook = outlook_of(lane);
    if outlook.halted != 0u || slot >= outlook.live {
        return;
    }
    let velocity = sorted[slot].velocity;
    next_means[slot] = velocity + respond(turns[slot], velocity, gather(slot, turns[slot], outlook.top_move)).change;
    if loops_were_cut() {
        fail(LOOPS_CUT, 0u);
    }
}

// At an extremum, rounding can make a gradient exactly zero, which would hold the hue there for good.
const FAINT = 1e-5;

// Moves one particle, and returns what it books, in the order that the CPU's `flows` reads.
fn settle_turn(slot: u32, top_move: f32) -> Part {
    let own = turns[slot];
    var body = sorted[slot];
    let sums = gather(slot, own, top_move);
    let response = respond(own, body.velocity, sums);
    let mean = body.velocity + response.change;
    let dt = settings.dt;
    if bitcast<u32>(distance(mean, means[slot]) * dt) > bitcast<u32>(settings.max_correction) {
        fail(UNCONVERGED, body.id);
    }

    let chase_power = dot(sums.chase, mean);
    let work = response.throttle * dt * chase_power;
    let balance = response.funds - settings.conserve * work;
    let kept = min(balance, select(own.headroom, settings.fuel_capacity, settings.fuel != 0u));
    body.purse = select(max(kept, -own.headroom), kept, settings.throttle != 0u);

    let exact_travel = mean * dt / settings.unit;
    var travel = vec2i(round(exact_travel));
    if settings.dithers_position != 0u {
        let dithered = round_unbiased(vec3f(exact_travel, 0.0), compute_thresholds(body.id, 0u));
        travel = select(travel, vec2i(dithered.xy), abs(exact_travel) < vec2f(MAX_DITHERED_ULPS));
    }
    var velocity_change = 2.0 * response.change;
    if settings.dithers_velocity != 0u {
        let thresholds = compute_thresholds(body.id, 3u);
        velocity_change = dither_increments(vec3f(velocity_change, 0.0), vec3f(body.velocity, 0.0), thresholds).xy;
    }
    let position = body.position + bitcast<vec2u>(travel);
    body.crossed_edge = u32(any((travel < vec2i(0)) != (position < body.position)));
    body.position = position;
    body.velocity += velocity_change;
    body.accelerations = vec4f(2.0 * response.change / dt, body.accelerations.xy);
    body.powers = vec2f(settings.conserve * (chase_power - sums.friction_loss), body.powers.x);
    let has_neighbours = any(sums.chase != vec2f(0.0)) || sums.friction_loss != 0.0;
    let is_lost = sums.hue_gradient == 0.0 && abs(body.gradients.x) < FAINT && has_neighbours;
    body.gradients = vec2f(select(sums.hue_gradient, body.gradients.x, is_lost), body.gradients.x);
    body.hue = own.hue;
    body.battery = own.batteries.y;
    body.stalled = u32(response.throttle < settings.stall);
    bodies[slot] = body;

    let kick = select(0.0, -sums.released, own.kicked != 0u);
    // What the purse really gained, which rounding makes differ from the feed.
    let feed = own.purse - sorted[slot].purse;
    let unconserved = (1.0 - settings.conserve) * vec2f(work, dt * sums.friction_loss);
    return Part(
        vec4f(kick, sums.sun, unconserved.x, feed),
        vec4f(settings.drag * dt * dot(mean, mean), unconserved.y, balance - kept, body.purse - kept),
        vec4f(max(work, 0.0), 0.0, 0.0, 0.0),
    );
}

@compute @workgroup_size(GROUP)
fn settle(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    let outlook = outlook_of(lane);
    if outlook.halted != 0u {
        return;
    }
    var part = Part();
    if slot < outlook.live {
        part = settle_turn(slot, outlook.top_move);
    }
    store_part(at, lane, status.begun, part);
    if loops_were_cut() {
        fail(LOOPS_CUT, 0u);
    }
}
