// A channel that no kernel grows keeps its cells or, in Flow Lenia, has no growth.

@bind var<storage, read> cells: array<f32>;
@bind var<storage, read_write> next: array<f32>;

@compute @workgroup_size(GROUP)
fn idle(at: Workgroup, @builtin(local_invocation_index) lane: u32) {
    let index = settings.target_start + item_of(at, lane);
    if item_of(at, lane) < settings.cell_count {
        next[index] = settings.keep * cells[index];
    }
}
