//! Input that would exhaust the memory. `refuses` runs each case with 1 GB of address space.

use crate::support::{Folder, zip};

/// Returns `prefix`, followed by copies of `unit` up to about `byte_count` bytes.
fn repeat_after(prefix: &str, unit: &str, byte_count: usize) -> String {
    [prefix, &unit.repeat(byte_count / unit.len())].concat()
}

#[test]
fn a_scene_with_too_many_tokens_keys_or_values_is_rejected() {
    let directory = Folder::new();
    let long_edit = format!("[[edits]]\nx=[{}]\n", "1,".repeat(100_000));
    for (prefix, unit, expected) in [
        ("x=[", "1,", "3000000 TOML tokens"),
        ("x=[", "{},", "3000000 TOML tokens"),
        ("", "\n", "3000000 TOML tokens"),
        ("", "a.b.c.d=1\n", "500000 keys"),
        ("", &long_edit, "8000000 values"),
        ("", "[[edits]]\n", "4000000 keys"),
        ("start.particles=[[", "1,", "at most 7 numbers"),
        ("start.particles=[", "[],", "0 numbers"),
    ] {
        directory.write("s.toml", repeat_after(prefix, unit, 60_000_000));
        directory.refuses("run s.toml", &["s.toml:", expected]);
    }
}

#[test]
fn json_a_matrix_or_a_grid_with_too_many_values_is_rejected() {
    let directory = Folder::new();
    for (arguments, name, prefix, unit) in [
        ("run", "a.json", r#"{"cells":["#, "1,"),
        ("run", "a.json", r#"{"matrices":["#, "1,"),
        ("list", "a.json", "[", "{},"),
        ("run", "a.txt", "", "1,"),
        ("run --set system=lenia", "a.txt", "", "1,"),
        ("run --set system=lenia", "a.txt", "", "1\n"),
    ] {
        directory.write(name, repeat_after(prefix, unit, 60_000_000));
        directory.refuses(&format!("{arguments} {name}"), &[name, "limit"]);
    }
}

#[test]
fn a_zip_entry_that_inflates_past_its_limit_is_rejected() {
    let directory = Folder::new();
    for (name, prefix, unit, byte_count, expected) in [
        ("physics.toml", "x=[", "1,", 60_000_000, "limit"),
        ("matrix.tsv", "", "1\t", 60_000_000, "limit"),
        ("particles.tsv", "x\ty\ttype", "\t", 250_000_000, "no header"),
        ("particles.tsv", "x\ty\ttype\n", "\t", 250_000_000, "limit"),
        ("particles.tsv", "x\ty\ttype\n", "\t\t\t\n", 20_000_000, "limit"),
    ] {
        directory.write("a.zip", zip(&[(name, &repeat_after(prefix, unit, byte_count))]));
        directory.refuses("run a.zip", &[name, expected]);
    }
}
