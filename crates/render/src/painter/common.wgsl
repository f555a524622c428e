// What every pass knows. `Settings` in settings.rs has the same layout.
struct Settings {
    rotation: mat3x3f,
    focus: vec3f,
    convergence: f32,
    world: vec3f,
    pixels_per_unit: f32,
    ground: vec3f,
    radius: f32,
    grid: vec3u,
    channels: u32,
    middle: vec2f,
    size: vec2f,
    trail: f32,
    glow: f32,
    flags: u32,
    spare: u32,
    colours: array<vec4f, 256>,
}

const PERIODIC = 1u;
const HUES = 2u;
const CRISP = 4u;
const SRGB_TARGET = 8u;

@group(0) @binding(0) var<uniform> settings: Settings;

fn has(flag: u32) -> bool {
    return (settings.flags & flag) != 0u;
}

fn is_solid() -> bool {
    return settings.world.z > 0.0;
}

fn peak(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the target.
@vertex
fn screen(@builtin(vertex_index) corner: u32) -> Screen {
    let uv = 2.0 * vec2f(vec2u(corner & 1u, corner >> 1u));
    return Screen(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}
