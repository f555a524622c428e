// Direct convolution. Each invocation walks down one column of a strip.
//
// A kernel is the same under every mirror. So a row's cells are first added to their images in x
// and z, then weighted once for each distance in y, and each of those sums serves the output above
// and the one below. That takes a quarter of the multiplications, and keeps every sum in a register.
//
// The including shader defines REACH, CHUNK and `feed`, which does that for one row.

const PITCH = GROUP + 2u * REACH.x;
const LAYERS = 2u * REACH.z + 1u;

var<workgroup> tile: array<f32, CHUNK * LAYERS * PITCH>;

// `coordinate - reach` on a ring, when that is less than one turn out.
fn behind(coordinate: u32, reach: u32, side: u32) -> u32 {
    let moved = coordinate - reach + select(0u, side, coordinate < reach);
    return moved - select(0u, side, moved >= side);
}

@compute @workgroup_size(GROUP)
fn convolve(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let size = settings.size;
    let strip = group_of(at) / settings.groups_across;
    let x = group_of(at) % settings.groups_across * GROUP + lane;
    let top = strip % settings.strips * settings.strip_height;
    let z = strip / settings.strips;
    if z >= size.z {
        return;
    }
    // The cells that this invocation loads of each row.
    let sources = (x + vec2u(0u, GROUP) + size.x - REACH.x) % size.x + settings.source_start;
    let rows = min(settings.strip_height, size.y - top) + 2u * REACH.y;
    var sums: array<f32, 2u * REACH.y + 1u>;
    for (var first = 0u; first < rows; first += CHUNK) {
        let count = min(CHUNK, rows - first);
        for (var line = 0u; line < count * LAYERS; line++) {
            let y = behind(top + first + line / LAYERS, REACH.y, size.y);
            let start = cell_at(vec3u(0u, y, behind(z + line % LAYERS, REACH.z, size.z)));
            tile[line * PITCH + lane] = cells[start + sources.x];
            if lane < 2u * REACH.x {
                tile[line * PITCH + lane + GROUP] = cells[start + sources.y];
            }
        }
        workgroupBarrier();
        for (var row = 0u; row < count; row++) {
            // This bound spares the loads in `feed` their own checks.
            let corner = min(row * LAYERS * PITCH + lane, (CHUNK - 1u) * LAYERS * PITCH + GROUP - 1u);
            let potential = feed(&sums, corner);
            if first + row >= 2u * REACH.y && x < size.x {
                grow(vec3u(x, top + first + row - 2u * REACH.y, z), potential);
            }
        }
        workgroupBarrier();
    }
}
