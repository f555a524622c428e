// The CPU's random numbers, so that the same particles get the same kicks. A `vec2u` is a 64-bit
// number, low word first.

fn add_wide(a: vec2u, b: vec2u) -> vec2u {
    return a + b + vec2u(0u, u32(a.x > ~b.x));
}

fn multiply_wide(a: vec2u, b: vec2u) -> vec2u {
    let low = vec2u(a.x, b.x) & vec2u(0xffffu);
    let high = vec2u(a.x, b.x) >> vec2u(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return vec2u(a.x * b.x, high.x * high.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn fold_wide(a: vec2u, shift: u32) -> vec2u {
    return a ^ vec2u((a.x >> shift) | (a.y << (32u - shift)), a.y >> shift);
}

// Output number `counter` of SplitMix64 (Steele, Lea and Flood) from the seed.
fn draw_wide(counter: vec2u) -> vec2u {
    let gamma = vec2u(0x7f4a7c15u, 0x9e3779b9u);
    var mixed = add_wide(add_wide(settings.seed, multiply_wide(counter, gamma)), gamma);
    mixed = multiply_wide(fold_wide(mixed, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    mixed = multiply_wide(fold_wide(mixed, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return fold_wide(mixed, 31u);
}

fn is_in_sun(position: vec2u) -> bool {
    let from_centre = offset_between(vec2u(0x80000000u), position);
    return dot(from_centre, from_centre) < settings.sun_radius * settings.sun_radius;
}

struct Kick {
    happens: bool,
    jump: f32,
}

fn kick_of(body: Body, step: u32) -> Kick {
    let counter = vec2u(body.id << 1u, ((step << 1u) | (body.id >> 31u)) ^ 0x80000000u);
    let luck = draw_wide(counter);
    let chance = settings.kick_chance;
    let is_lucky = luck.y < chance.y || (luck.y == chance.y && luck.x < chance.x);
    let reenters = settings.reentry != 0u && body.crossed_edge != 0u;
    if !reenters && !(is_lucky && (settings.sun_radius == 0.0 || is_in_sun(body.position))) {
        return Kick(false, 0.0);
    }
    let share = f32(bitcast<i32>(draw_wide(counter + vec2u(1u, 0u)).y ^ 0x80000000u)) / 2147483648.0;
    return Kick(true, select(settings.kick, TAU / 2.0, reenters) * share);
}
