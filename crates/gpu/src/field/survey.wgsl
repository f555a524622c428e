// The energy and the forces of the state as it stands, for audits and edits, and the brushes.

// Between steps, makes the sorted order that of `bodies`, with tints of the present hues.
@compute @workgroup_size(GROUP)
fn rest(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if atomicLoad(&status.halted) == 0u && slot < settings.slots {
        unsort(slot);
        store_tint(slot, sorted[slot].hue, sorted[slot].hue);
    }
}

fn is_in_disc(position: vec2u, margin: f32) -> bool {
    return distance(offset_between(settings.centre, position), vec2f(0.0)) <= settings.radius + margin;
}

fn unit_square_of(position: vec2u) -> vec2u {
    return vec2u(vec2f(position) * settings.unit);
}

// After a step the bins are a move out of date. This covers that, and a unit square's diagonal.
const SURVEY_REACH = 2.0;

// A particle's kinetic energy, its half of its pairs' potential, its purse and its debt, and then
// whether its unit square is too crowded.
fn survey_body(slot: u32) -> Part {
    let body = bodies[slot];
    var potential = 0.0;
    var crowd = 0u;
    var force = -settings.drag * body.velocity;
    var power = 0.0;
    var gradient = 0.0;
    let window = window_round(body.position, SURVEY_REACH);
    for (var run = 0u; run < run_count(window); run++) {
        let slots = run_of(window, run);
        for (var other = slots.x; other < slots.y; other++) {
            crowd += u32(all(unit_square_of(bodies[other].position) == unit_square_of(body.position)));
            let offset = offset_between(body.position, bodies[other].position);
            let apart = length(offset);
            if other == slot || apart >= 1.0 {
                continue;
            }
            let hues = hue_pair(slot, other);
            let stored = 0.5 * (body.battery + bodies[other].battery) * store(hues.from_new.y);
            let coupling = stored.x - hues.from_new.w;
            let shape = shapes(apart);
            let direction = offset / max(apart, 1e-30);
            let stretching = dot(bodies[other].velocity - body.velocity, direction);
            let friction = settings.bond_friction * shape.grip * stretching;
            let chase = settings.chase * hues.from_new.y * shape.grip;
            potential += 0.5 * (shape.core + coupling * shape.store);
            force += (shape.core_slope + coupling * shape.store_slope + friction + chase) * direction;
            power += chase * dot(direction, body.velocity) - 0.5 * friction * stretching;
            gradient += shape.store * (stored.y * hues.slope.y - hues.slope.w);
        }
    }
    if settings.restarts != 0u {
        bodies[slot].accelerations = force.xyxy;
        bodies[slot].powers = vec2f(settings.conserve * power);
        bodies[slot].gradients = vec2f(gradient);
    }
    let energy = vec4f(0.5 * dot(body.velocity, body.velocity), potential, body.purse, max(-body.purse, 0.0));
    return Part(energy, vec4f(f32(crowd > settings.max_crowd), 0.0, 0.0, 0.0), vec4f(0.0));
}

// A change within the disc alters the energy and the forces of no particle a range outside it.
@compute @workgroup_size(GROUP)
fn survey(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    let outlook = outlook_of(lane);
    if outlook.halted != 0u {
        return;
    }
    var part = Part();
    if slot < outlook.live && is_in_disc(bodies[slot].position, 1.0) {
        part = survey_body(slot);
    }
    store_part(at, lane, 0u, part);
    if loops_were_cut() {
        fail(LOOPS_CUT, 0u);
    }
}

const ERASE = 0u;
const PUSH = 1u;

@compute @workgroup_size(GROUP)
fn brush(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if slot >= settings.slots || !is_in_disc(bodies[slot].position, 0.0) {
        return;
    }
    if settings.action == ERASE {
        bodies[slot].is_erased |= u32(bodies[slot].id >= settings.first_id);
    } else if settings.action == PUSH {
        let away = offset_between(settings.centre, bodies[slot].position);
        bodies[slot].velocity += settings.velocity + settings.outward * away / max(length(away), 1e-30);
    } else {
        bodies[slot].purse = settings.purse;
    }
}
