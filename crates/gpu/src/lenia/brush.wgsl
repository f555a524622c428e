// Blends a list of values into the cells.

// Each one's index, and the bits of its value.
@bind var<storage, read> dabs: array<vec2u>;
// No cell is negative, so their bits are in their order.
@bind var<storage, read_write> cells: array<atomic<u32>>;

const REPLACE = 0u;
const ADD = 1u;

@compute @workgroup_size(GROUP)
fn brush(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    if item_of(at, lane) >= settings.count {
        return;
    }
    let dab = dabs[item_of(at, lane)];
    var value = bitcast<f32>(dab.y);
    if settings.blend == ADD {
        value += bitcast<f32>(atomicLoad(&cells[dab.x]));
    }
    let bits = bitcast<u32>(min(value, settings.ceiling));
    // Only a stamp can reach a cell twice.
    if settings.blend == REPLACE {
        atomicStore(&cells[dab.x], bits);
    } else {
        atomicMax(&cells[dab.x], bits);
    }
}
