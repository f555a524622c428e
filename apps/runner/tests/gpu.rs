//! `--backend gpu`, as users call it.

#[path = "../../../crates/gpu/tests/common/adapter.rs"]
mod adapter;

use std::process::Command;

use adapter::gpu;
use serde_json::Value;

fn rotifer(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rotifer"));
    command.args(arguments.split(' ')).args(["--backend", "gpu", "--json"]);
    command
}

fn result(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_missing_adapter_is_a_clear_failure() {
    let output = rotifer("run").env("WGPU_ADAPTER_NAME", "no such card").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no GPU was found"));
}

#[test]
fn an_invalid_backend_variable_is_named_as_the_cause() {
    let other_platform = if cfg!(windows) { "metal" } else { "dx12" };
    for value in ["vulcan", "", other_platform] {
        let output = rotifer("run").env("WGPU_BACKEND", value).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{message}");
        assert!(message.contains(&format!("WGPU_BACKEND names {value:?}")), "{message}");
        assert!(!message.contains("driver"), "{message}");
    }
}

#[test]
fn a_run_that_records_and_resumes_ends_as_a_plain_one_does() {
    let Some(gpu) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| result(rotifer(arguments).current_dir(&folder));
    let plain = run("run galaxy --set start.count=300 --steps 12");
    run("run galaxy --set start.count=300 --steps 5 --every 2 --size 64x40 --log log.csv \
         --out film.gif --out half.rotifer");
    assert_eq!(run("run half.rotifer --until-step 12")["state_hash"], plain["state_hash"]);
    assert_eq!((&plain["backend"], &plain["adapter"]), (&"gpu".into(), &gpu.name().into()));
    let log = std::fs::read_to_string(folder.path().join("log.csv")).unwrap();
    let steps: Vec<_> = log.lines().skip(1).filter_map(|row| row.split(',').next()).collect();
    assert_eq!(steps, ["0", "2", "4", "5"]);
}

#[test]
fn a_benchmark_reports_its_adapter_its_cpu_difference_and_each_pass() {
    let Some(gpu) = gpu() else { return };
    let figures = result(&mut rotifer("bench particles --count 500"));
    assert!(figures["ns_per_particle"].as_f64().unwrap() > 0.0);
    assert_eq!(figures["hardware"], gpu.is_hardware());
    assert!(figures["cpu_difference"].as_f64().unwrap() < 1e-3);
    let has_timestamps =
        gpu.device().features().contains(rotifer_gpu::wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(figures["pass_microseconds"]["advance"].is_number(), has_timestamps);
}
