// Turns one kernel's potential into growth. The including shader defines `growth`.

@bind var<storage, read> cells: array<f32>;
// A channel's total growth so far and, after its last kernel, its next cells.
@bind var<storage, read_write> next: array<f32>;

fn cell_at(place: vec3u) -> u32 {
    return (place.z * settings.size.y + place.y) * settings.size.x + place.x;
}

fn grow(place: vec3u, potential: f32) {
    let index = settings.target_start + cell_at(place);
    let low = settings.parameters[0];
    let high = settings.parameters[1];
    let parameters = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    // A transform's rounding can leave a potential just below 0.
    let rate = growth(max(potential, 0.0), settings.mu, settings.sigma, parameters);
    var total = fma(rate, settings.gain, settings.bias);
    if settings.is_first == 0u {
        total += next[index];
    }
    if settings.advances != 0u {
        let value = fma(settings.dt, total, settings.keep * cells[index]);
        // The bits of a NaN, like those of a negative number, are above infinity's.
        let bits = bitcast<u32>(value);
        let lives = bits > bitcast<u32>(settings.trace) && bits <= infinity_bits();
        total = bitcast<f32>(select(0u, min(bits, bitcast<u32>(1.0f)), lives));
    }
    next[index] = total;
}
