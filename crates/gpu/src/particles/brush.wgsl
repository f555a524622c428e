// Erases or pushes the particles within a brush.

@bind var<storage, read_write> dots: array<Dot>;

@compute @workgroup_size(GROUP)
fn brush(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let slot = item_of(at, lane);
    if slot >= settings.slots {
        return;
    }
    let own = dots[slot];
    let offset = nearest_image(position_of(own.place) - settings.centre, settings.periods);
    let square = dot(offset, offset);
    let is_wanted = settings.wanted == ERASED || settings.wanted == own.place.w;
    if own.place.w == ERASED || !is_wanted || square > settings.radius * settings.radius {
        return;
    }
    if settings.erases != 0u {
        dots[slot].place.w = ERASED;
        return;
    }
    let away = offset * inverseSqrt(max(square, 1e-37));
    let velocity = bitcast<vec3f>(own.motion.xyz) + (settings.velocity + settings.outward * away);
    dots[slot].motion = vec4u(bitcast<vec3u>(velocity), own.motion.w);
}
