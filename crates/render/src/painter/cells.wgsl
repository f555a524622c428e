// Writes the light of a grid of densities into the ink: a sheet in 2D, and a cloud in 3D.
@group(1) @binding(0) var<storage, read> cells: array<f32>;

const CONTOUR = 0.5;
const CONTOUR_COLOUR = vec3f(1.0, 0.96, 0.86);
// The share of the light that one cell of full density absorbs.
const ABSORPTION = 0.22;
// With this many, a ray stays below the loop count at which software adapters give up.
const MOST_SAMPLES = 400.0;

fn cell(channel: u32, at: vec3u) -> f32 {
    let grid = settings.grid;
    return cells[((channel * grid.z + at.z) * grid.y + at.y) * grid.x + at.x];
}

// The four columns or rows from `first` on, round the torus.
fn wrapped(first: f32, stride: f32, side: u32) -> vec4u {
    let at = floor(first + stride * vec4f(0.0, 1.0, 2.0, 3.0));
    return min(vec4u(at - f32(side) * floor((at + 0.5) / f32(side))), vec4u(side - 1u));
}

fn row(channel: u32, xs: vec4u, y: u32) -> vec4f {
    return vec4f(
        cell(channel, vec3u(xs.x, y, 0u)), cell(channel, vec3u(xs.y, y, 0u)),
        cell(channel, vec3u(xs.z, y, 0u)), cell(channel, vec3u(xs.w, y, 0u)),
    );
}

// What one channel adds to the light, for `finish` to turn into a colour.
fn tint(channel: u32, density: f32) -> vec3f {
    let matter = max(density, 0.0);
    if settings.channels == 1u {
        let at = 255.0 * min(matter, 1.0);
        return mix(settings.colours[u32(at)], settings.colours[u32(ceil(at))], fract(at)).rgb - settings.ground;
    }
    return settings.colours[channel].rgb * (2.2 * matter * sqrt(matter));
}

fn finish(light: vec3f) -> vec3f {
    if settings.channels == 1u {
        return light;
    }
    // What would be too bright turns pale instead.
    let top = peak(light);
    return min(light + 0.08 * top * top, vec3f(top)) / max(1.0 + 0.8 * top, top);
}

@fragment
fn sheet(screen: Screen) -> @location(0) vec4f {
    let cells_per_unit = vec2f(settings.grid.xy) / settings.world.xy;
    let at = (settings.focus.xy + (screen.pixel.xy - settings.middle) / settings.pixels_per_unit) * cells_per_unit;
    let scale = settings.pixels_per_unit / cells_per_unit.x;

    // Sixteen cells make a pixel: by Catmull and Rom's weights, or as a mean where cells are small or square.
    let is_mean = scale < 1.0 || has(CRISP);
    let stride = select(1.0, 0.25 / scale, is_mean);
    let first = select(floor(at - 0.5) - 1.0, at - 1.5 * stride, is_mean);
    let xs = wrapped(first.x, stride, settings.grid.x);
    let ys = wrapped(first.y, stride, settings.grid.y);
    let t = fract(at - 0.5);
    let cubics = mat4x4f(-0.5, 1.5, -1.5, 0.5, 1.0, -2.5, 2.0, -0.5, -0.5, 0.0, 0.5, 0.0, 0.0, 1.0, 0.0, 0.0);
    let across = select(cubics * vec4f(t.x * t.x * t.x, t.x * t.x, t.x, 1.0), vec4f(0.25), is_mean);
    let down = select(cubics * vec4f(t.y * t.y * t.y, t.y * t.y, t.y, 1.0), vec4f(0.25), is_mean);
    let across_slope = cubics * vec4f(3.0 * t.x * t.x, 2.0 * t.x, 1.0, 0.0);
    let down_slope = cubics * vec4f(3.0 * t.y * t.y, 2.0 * t.y, 1.0, 0.0);

    var light = vec3f(0.0);
    var contour = 0.0;
    for (var channel = 0u; channel < settings.channels; channel++) {
        let block = mat4x4f(row(channel, xs, ys.x), row(channel, xs, ys.y), row(channel, xs, ys.z), row(channel, xs, ys.w));
        let line = block * down;
        let density = dot(line, across);
        let slope = length(vec2f(dot(line, across_slope), dot(block * down_slope, across)));
        let pixels_away = abs(density - CONTOUR) / max(slope, 1e-9) * scale;
        contour = max(contour, min(clamp(0.1 * scale, 0.4, 1.2) + 0.5 - pixels_away, 1.0));
        light += tint(channel, density);
    }
    let line = select(0.7 * contour, 0.0, is_mean || scale < 1.5);
    return vec4f(mix(finish(light), CONTOUR_COLOUR, line), 0.0);
}

fn plane(channel: u32, low: vec3u, high: vec3u, z: u32, part: vec3f) -> f32 {
    let upper = mix(cell(channel, vec3u(low.xy, z)), cell(channel, vec3u(high.x, low.y, z)), part.x);
    let lower = mix(cell(channel, vec3u(low.x, high.y, z)), cell(channel, vec3u(high.xy, z)), part.x);
    return mix(upper, lower, part.y);
}

// A cell that may lie up to one period too far.
fn around(at: vec3u) -> vec3u {
    return min(select(at, at - settings.grid, at >= settings.grid), settings.grid - 1u);
}

@fragment
fn cloud(screen: Screen) -> @location(0) vec4f {
    let across = (screen.uv * settings.size - settings.middle) / settings.pixels_per_unit;
    // From the focus, round which the box lies.
    let origin = vec3f(across, 0.0) * settings.rotation;
    let direction = normalize(vec3f(across * settings.convergence, 1.0)) * settings.rotation + 1e-9;
    let walls = mat2x3f((-0.5 * settings.world - origin) / direction, (0.5 * settings.world - origin) / direction);
    let start = peak(min(walls[0], walls[1]));
    let end = -peak(-max(walls[0], walls[1]));
    let stride = max(0.7, (end - start) / MOST_SAMPLES);

    var light = vec3f(0.0);
    var clear = 1.0;
    for (var along = start; along < end && clear > 0.01; along += stride) {
        let point = (fract((settings.focus + origin + direction * along) / settings.world) + 1.0) * vec3f(settings.grid) - 0.5;
        let low = around(vec3u(point));
        let high = around(low + 1u);
        let part = fract(point);
        var here = vec4f(0.0);
        for (var channel = 0u; channel < settings.channels; channel++) {
            let density = mix(plane(channel, low, high, low.z, part), plane(channel, low, high, high.z, part), part.z);
            if density > 0.0 {
                here += vec4f(tint(channel, density), density);
            }
        }
        let absorbed = min(stride * ABSORPTION * here.a, 1.0);
        light += finish(here.rgb) * (clear * absorbed);
        clear *= 1.0 - absorbed;
    }
    return vec4f(light, 0.0);
}
