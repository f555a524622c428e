// The hue law, as a matrix between the waves 1, cos h, sin h, cos 2h, … of two hues.

// Row by row, the chase and the bond of each pair of waves.
@bind var<storage, read> hue_matrix: array<vec2f>;
// For each wave but the first, its cubic in each of 128 cells of hue.
@bind var<storage, read> cubics: array<vec4f>;
// For each sorted slot, the matrix times its waves (the chase at its old and new hue, then the
// bond), and then its waves but the first (at its old and new hue, and the slope at the new).
@bind var<storage, read_write> tints: array<vec4f>;

fn constant(index: u32) -> f32 {
    return settings.constants[index / 4u][index % 4u];
}

struct Shapes {
    core: f32,
    core_slope: f32,
    store: f32,
    store_slope: f32,
    grip: f32,
}

fn wave_at(wave: u32, hue: u32) -> vec2f {
    let c = cubics[(wave - 1u) * 128u + (hue >> 25u)];
    let t = f32(hue & 0x1ffffffu) / 33554432.0;
    let slope = (3.0 * c.w * t + 2.0 * c.z) * t + c.y;
    return vec2f(((c.w * t + c.z) * t + c.y) * t + c.x, slope * (128.0 / TAU));
}

fn tint_of(slot: u32) -> u32 {
    return slot * (2u * settings.waves + 1u);
}

fn store_tint(slot: u32, old_hue: u32, new_hue: u32) {
    let tint = tint_of(slot);
    for (var wave = 1u; wave <= settings.waves; wave++) {
        tints[tint + settings.waves + wave] = vec4f(wave_at(wave, old_hue).x, wave_at(wave, new_hue), 0.0);
    }
    for (var row = 0u; row <= settings.waves; row++) {
        let first = row * (settings.waves + 1u);
        var sum = hue_matrix[first].xxyy;
        for (var wave = 1u; wave <= settings.waves; wave++) {
            sum += hue_matrix[first + wave].xxyy * tints[tint + settings.waves + wave].xyxy;
        }
        tints[tint + row] = sum;
    }
}

// The chase towards the other's old and new hue, then the bond with them.
struct HuePair {
    from_old: vec4f,
    from_new: vec4f,
    // The derivative of `from_new` by the particle's own hue.
    slope: vec4f,
}

fn hue_pair(slot: u32, other: u32) -> HuePair {
    let level = tints[tint_of(other)];
    var pair = HuePair(level, level, vec4f(0.0));
    for (var wave = 1u; wave <= settings.waves; wave++) {
        let row = tints[tint_of(other) + wave];
        let own = tints[tint_of(slot) + settings.waves + wave];
        pair = HuePair(pair.from_old + row * own.x, pair.from_new + row * own.y, pair.slope + row * own.z);
    }
    return pair;
}
