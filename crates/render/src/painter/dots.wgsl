// Adds each dot and its trail to the ink: its colour times its cover, and that cover.
struct Dot {
    position: vec3f,
    kind: u32,
    velocity: vec3f,
    tag: u32,
}

@group(1) @binding(0) var<storage, read> dots: array<Dot>;

const ERASED = 0xffffffffu;
const TAU = 6.2831853;
// A thinner dot would fall between the pixels. It is drawn this wide, and fainter.
const THINNEST = 0.7;
const LONGEST_TRAIL_IN_RADII = 24.0;

struct Sprite {
    @builtin(position) clip: vec4f,
    // Pixels from the head: along the trail, and across it.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
    // The radius, the trail's length, and 1 for a ring in place of a disc.
    @location(2) @interpolate(flat) shape: vec3f,
}

// The pixel of a point given from the focus, the pixels per unit there, and its depth.
fn project(offset: vec3f) -> vec4f {
    let seen = settings.rotation * offset;
    let behind = seen.z * settings.convergence;
    let scale = settings.pixels_per_unit / max(1.0 + behind, 0.1);
    return vec4f(settings.middle + seen.xy * scale, scale, 3.2 * behind);
}

// Six vertices make a dot. On a torus, instance 0 is its image nearest to the focus, and in 2D the
// other three lie across the nearer seams.
@vertex
fn sprite(@builtin(vertex_index) vertex: u32, @builtin(instance_index) image: u32) -> Sprite {
    let particle = dots[vertex / 6u];
    var offset = particle.position - settings.focus;
    if has(PERIODIC) {
        let period = settings.world;
        let nearest = offset - period * round(offset / max(period, vec3f(1e-20)));
        let across = select(period.xy, -period.xy, nearest.xy > vec2f(0.0));
        offset = nearest + vec3f(across * vec2f(vec2u(image & 1u, image >> 1u)), 0.0);
    }
    let travel = particle.velocity * settings.trail;
    let longest = LONGEST_TRAIL_IN_RADII * settings.radius;
    let head = project(offset);
    let trail = project(offset - travel * min(1.0, longest / max(length(travel), 1e-20))).xy - head.xy;
    let span = length(trail);
    let along = select(vec2f(1.0, 0.0), trail / span, span > 1e-3);
    let true_radius = settings.radius * head.z;
    let radius = max(true_radius, THINNEST);

    var colour = settings.colours[particle.kind & 255u].rgb;
    var hollow = 0.0;
    if has(HUES) {
        colour = settings.colours[u32(bitcast<f32>(particle.kind) / TAU * 256.0) & 255u].rgb;
        hollow = f32(particle.tag);
    }
    if is_solid() {
        let nearness = clamp(0.75 - 0.9 * head.w, 0.15, 1.0);
        colour *= nearness * nearness;
    }
    let opacity = clamp(true_radius * true_radius / (THINNEST * THINNEST), 0.02, 1.0);

    let corner = vec2f(vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u) & vec2u(1u));
    let local = (2.0 * corner - 1.0) * (radius + 0.5) + vec2f(corner.x * span, 0.0);
    let pixel = head.xy + along * local.x + vec2f(-along.y, along.x) * local.y;
    var clip = vec4f((2.0 * pixel / settings.size - 1.0) * vec2f(1.0, -1.0), saturate(0.5 + 0.24 * head.w), 1.0);
    if particle.kind == ERASED {
        clip = vec4f(2.0, 2.0, 0.0, 1.0);
    }
    return Sprite(clip, local, vec4f(colour, opacity), vec3f(radius, span, hollow));
}

// The part of a dot that nothing shows through.
@fragment
fn heart(sprite: Sprite) -> @location(0) vec4f {
    if length(sprite.offset) > sprite.shape.x - 0.5 {
        discard;
    }
    return vec4f(0.0);
}

@fragment
fn ink(sprite: Sprite) -> @location(0) vec4f {
    let radius = sprite.shape.x;
    let distance = length(sprite.offset);
    let head = saturate(radius + 0.5 - distance);
    let along = saturate(sprite.offset.x / max(sprite.shape.y, 1e-3));
    let from_trail = length(sprite.offset - vec2f(along * sprite.shape.y, 0.0));
    let trail = saturate(radius * (1.0 - 0.6 * along) + 0.5 - from_trail) * (1.0 - along) * (1.0 - along);
    let hole = sprite.shape.z * saturate(radius - max(0.25 * radius, 0.8) + 0.5 - distance);
    let cover = sprite.colour.a * max(head, 0.4 * trail) * (1.0 - 0.93 * hole) * (1.0 - 0.3 * sprite.shape.z);
    // A pale heart makes a dot that is large enough to show one look lit from within.
    let pallor = 0.3 * saturate(0.5 * radius - 0.6) * (1.0 - smoothstep(0.0, 0.85 * radius, distance));
    return vec4f(mix(sprite.colour.rgb, vec3f(peak(sprite.colour.rgb)), pallor), 1.0) * cover;
}
