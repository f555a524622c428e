// Where a Particle Life particle belongs.

fn position_of(place: vec4u) -> vec3f {
    return bitcast<vec3f>(place.xyz);
}

// The column, the row and the layer.
fn cell_of(position: vec3f) -> vec3i {
    return vec3i(clamp(position * settings.cells_per_unit, vec3f(0.0), vec3f(settings.cells - 1u)));
}

fn bin_at(cell: vec3i) -> i32 {
    return (cell.z * i32(settings.cells.y) + cell.y) * i32(settings.cells.x) + cell.x;
}

// The nearest image of `offset` along the axes whose period is not 0.
fn nearest_image(offset: vec3f, periods: vec3f) -> vec3f {
    let half = 0.5 * periods;
    return offset - select(select(vec3f(0.0), -periods, offset < -half), periods, offset > half);
}
