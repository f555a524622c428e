//! The scripts in `examples/slurm`, against a mock `sbatch`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Output};

/// Logs its options, and runs the job script at once as task 0 of 1. It stands in for `sbatch`
/// through a function that the scripts inherit.
const MOCK_SBATCH: &str = r#"
sbatch() {
    local options=()
    until [[ $1 == *.sbatch || $1 == /dev/stdin ]]; do options+=("$1"); shift; done
    echo "sbatch ${options[*]}" >>log
    SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_COUNT=1 bash "$@" >>log
    echo 77
}
export -f sbatch
bash "$@"
"#;

/// Runs `submit.sh` with `arguments` in an allocation of 6 CPUs, with `echo` in place of `rotifer`.
/// Returns its output and the log of the mock.
fn submit_job(arguments: &str, cpus_per_task: Option<&str>) -> (Output, String) {
    let directory = tempfile::tempdir().unwrap();
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/slurm");
    symlink(scripts, directory.path().join("slurm")).unwrap();
    let output = Command::new("bash")
        .args(["-c", MOCK_SBATCH, "mock", "slurm/submit.sh"])
        .args(arguments.split(' '))
        .envs([("ROTIFER", "echo"), ("SLURM_CPUS_ON_NODE", "6")])
        .env_remove("SLURM_CPUS_PER_TASK")
        .envs(cpus_per_task.map(|count| ("SLURM_CPUS_PER_TASK", count)))
        .current_dir(&directory)
        .output()
        .unwrap();
    (output, fs::read_to_string(directory.path().join("log")).unwrap_or_default())
}

#[test]
fn options_reach_sbatch_for_both_jobs() {
    let (output, log) = submit_job("-c 4 --time=5 8 sweep sweep galaxy --seeds 2", Some("4"));
    assert!(output.status.success(), "{output:?}");
    let expected = [
        "sbatch -c 4 --time=5 --parsable --array=0-7",
        "sweep galaxy --seeds 2 --threads 4 --shard 0/1 --out sweep.shards/0",
        "sbatch -c 4 --time=5 --dependency=afterany:77",
        "merge sweep.shards/* --out sweep --threads 4",
    ];
    assert_eq!(log.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn without_cpus_per_task_each_job_uses_its_whole_allocation() {
    let (_, log) = submit_job("2 finds discover galaxy", None);
    assert_eq!(log.matches("--threads 6").count(), 2, "{log}");
}

#[test]
fn a_missing_shard_count_submits_nothing() {
    let (output, log) = submit_job("--time=5 finds discover galaxy", None);
    assert_eq!((output.status.code(), log.as_str()), (Some(2), ""));
}
