// Unbiased rounding of small increments, as `rounding.rs` of `rotifer-core` describes it.

// Returns a threshold from 0 to 1 for each of three components of particle `id`, in the current step.
fn compute_thresholds(id: u32, first_component: u32) -> vec3f {
    let step_count = status.first_step + status.begun - 1u;
    let offsets = (id * 6u + first_component + vec3u(1u, 2u, 3u)) * 0x85ebca6bu;
    return vec3f(step_count * 0x9e3779b9u + offsets) / 4294967296.0;
}

// Rounds to integers whose mean over all thresholds is `values`.
fn round_unbiased(values: vec3f, thresholds: vec3f) -> vec3f {
    let nearest = round(values);
    let remainders = values - nearest;
    return nearest + select(vec3f(0.0), sign(remainders), thresholds < abs(remainders));
}

// Rounds small `increments` to multiples of the ulps of `magnitudes`, without bias.
fn dither_increments(increments: vec3f, magnitudes: vec3f, thresholds: vec3f) -> vec3f {
    let ulps = bitcast<vec3f>(bitcast<vec3u>(magnitudes) & vec3u(0x7f800000u)) / 8388608.0;
    let dithered = round_unbiased(increments / max(ulps, vec3f(1e-37)), thresholds) * ulps;
    return select(increments, dithered, abs(increments) < MAX_DITHERED_ULPS * ulps);
}
