// One pass of a Stockham transform along one axis. The including shader defines RADIX and `butterfly`.

@bind var<storage, read> points: array<vec2f>;
@bind var<storage, read_write> results: array<vec2f>;
@bind var<storage, read> twiddles: array<vec2f>;
@bind var<storage, read> spectrum: array<f32>;

struct Butterfly {
    first_input: u32,
    first_output: u32,
    twiddle_step: u32,
}

fn times(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn fetch(at: Butterfly, k: u32) -> vec2f {
    let index = at.first_input + k * (settings.butterflies * settings.stride);
    var value = points[index];
    // The way back starts with the kernel's spectrum, and is the way there of the conjugate.
    if settings.filters != 0u {
        value *= spectrum[index] * vec2f(1.0, -1.0);
    }
    return times(value, twiddles[k * at.twiddle_step]);
}

fn put(at: Butterfly, k: u32, value: vec2f) {
    results[at.first_output + k * (settings.done * settings.stride)] = value;
}

// `done` is the length of the transforms that earlier passes have made.
@compute @workgroup_size(GROUP)
fn transform(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let item = item_of(at, lane);
    if item >= settings.count / RADIX {
        return;
    }
    let stride = settings.stride;
    let along = item / stride % settings.butterflies;
    let line = item / (stride * settings.butterflies) * (stride * settings.butterflies * RADIX) + item % stride;
    let phase = along % settings.done;
    butterfly(Butterfly(
        line + along * stride,
        line + ((along - phase) * RADIX + phase) * stride,
        phase * (settings.butterflies / settings.done),
    ));
}
