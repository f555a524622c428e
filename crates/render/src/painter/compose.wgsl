// Blurs the ink into a glow by halving and doubling it, and lays the ink over that.
@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var smoothly: sampler;
@group(2) @binding(0) var sharp: texture_2d<f32>;

// The light at which the glow is half saturated.
const GLOW_LIMIT = 0.45;
const EDGE = vec3f(0.03, 0.038, 0.07);
// The brightness of a torus's copies beside it, and how quickly they fall to that.
const ECHO = 0.05;
const ECHO_FADE = 13.0;

fn tap(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, smoothly, uv, 0.0);
}

fn blurred(uv: vec2f, texels: f32) -> vec4f {
    let step = texels / vec2f(textureDimensions(source));
    let other = vec2f(step.x, -step.y);
    return 0.25 * (tap(uv + step) + tap(uv - step) + tap(uv + other) + tap(uv - other));
}

@fragment
fn enlarge(screen: Screen) -> @location(0) vec4f {
    return tap(screen.uv);
}

@fragment
fn halve(screen: Screen) -> @location(0) vec4f {
    return blurred(screen.uv, 0.85);
}

@fragment
fn double(screen: Screen) -> @location(0) vec4f {
    return blurred(screen.uv, 0.6);
}

// Darkens what lies beside a 2D world. A torus fades into its copies, and walls get a line.
fn framed(colour: vec3f, pixel: vec2f) -> vec3f {
    let half = 0.5 * settings.world.xy * settings.pixels_per_unit;
    if has(PERIODIC) {
        let beyond = max(abs(pixel - settings.middle) - half, vec2f(0.0)) / half;
        let near = exp(-ECHO_FADE * length(beyond * half) / min(half.x, half.y));
        let far = saturate(1.0 - max(beyond.x, beyond.y));
        return mix(0.6 * settings.ground, colour, mix(ECHO * far * far, 1.0, near));
    }
    let beyond = abs(pixel - settings.middle - half + settings.focus.xy * settings.pixels_per_unit) - half;
    let outside = max(beyond.x, beyond.y);
    return colour - 0.6 * settings.ground * saturate(outside + 0.5) + EDGE * saturate(1.0 - abs(outside - 1.0));
}

@fragment
fn compose(screen: Screen) -> @location(0) vec4f {
    let ink = textureLoad(sharp, vec2u(screen.pixel.xy), 0);
    let light = tap(screen.uv).rgb * settings.glow;
    var colour = settings.ground + light * (GLOW_LIMIT / (GLOW_LIMIT + peak(light)));
    if settings.channels > 0u {
        colour = colour * (1.0 - saturate(peak(ink.rgb))) + ink.rgb;
    } else if ink.a > 0.0 {
        // Where many dots overlap they pale a little, as if hot.
        let excess = max(ink.a - 1.0, 0.0);
        let own = mix(ink.rgb / ink.a, vec3f(1.0), 0.5 * excess / (excess + 10.0));
        // A dim, far dot makes no hole in the glow of near ones.
        colour = mix(colour, select(own, max(own, colour), is_solid()), min(ink.a, 1.0));
    }
    if !is_solid() {
        colour = framed(colour, screen.pixel.xy);
    }
    colour = saturate(colour);
    if has(SRGB_TARGET) {
        return vec4f(colour, 1.0);
    }
    let encoded = select(1.055 * pow(colour, vec3f(1.0 / 2.4)) - 0.055, 12.92 * colour, colour <= vec3f(0.0031308));
    // Noise below one level hides the bands of a faint glow.
    let noise = fract(52.982918 * fract(dot(screen.pixel.xy, vec2f(0.06711056, 0.00583715)))) - 0.5;
    return vec4f(encoded + noise / 255.0, 1.0);
}
