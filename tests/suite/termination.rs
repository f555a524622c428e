//! Runs that end by a signal, a resource limit or a failed write.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use rotifer_core::Random;

use crate::resume::{SNAPSHOT, assert_same_files, read_steps};
use crate::support::{Folder, assert_fails};

const WORLD: &str = "soup --set start.count=100 --set world.size=[400,300] --threads 1";
const ENDLESS: &str = "--steps 1000000000";
const SIGKILL: i32 = 9;
const SIGXFSZ: i32 = 25;

/// A child process that is killed if a test fails.
struct Process(Child);

impl Process {
    fn spawn(mut command: Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    #[track_caller]
    fn wait_until(&mut self, mut condition: impl FnMut() -> bool) {
        while !condition() {
            assert_eq!(self.0.try_wait().unwrap(), None);
            sleep(Duration::from_millis(2));
        }
    }

    /// Sends `signal` to the process and to each of its children, as Slurm and systemd do.
    fn signal_tree(&self, signal: &str) {
        let pid = self.0.id().to_string();
        let stats = fs::read_dir("/proc").unwrap().flatten();
        let stats = stats.filter_map(|entry| fs::read_to_string(entry.path().join("stat")).ok());
        let children: Vec<_> = stats
            .filter(|stat| stat.rsplit_once(") ").unwrap().1.split(' ').nth(1) == Some(&pid))
            .map(|stat| stat.split(' ').next().unwrap().to_owned())
            .collect();
        let script = format!("kill -{signal} {} {pid}", children.join(" "));
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    fn wait_for_exit_code(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Returns the command that continues the run in `directory`, or starts it if it has no checkpoint.
fn format_next_run(directory: &Folder, options: &str) -> String {
    let has_checkpoint = directory.path("w.rotifer").exists();
    format!("run {} {options}", if has_checkpoint { "w.rotifer --threads 1" } else { WORLD })
}

/// Returns a runner command for which SIGHUP is not ignored, even if the tests run under `nohup`.
fn create_hangup_command(directory: &Folder, arguments: &str) -> Command {
    directory.limited(r#"exec env --default-signal=HUP "$0" "$@""#, arguments)
}

fn read_snapshot_step(directory: &Folder) -> u64 {
    directory.json("run w.rotifer --steps 0")["step"].as_u64().unwrap()
}

fn list_temporary_files(directory: &Folder) -> Vec<String> {
    directory.names().into_iter().filter(|name| name.starts_with('.')).collect()
}

/// Kills the runner when one of its files exceeds `block_count` blocks of 512 bytes.
#[track_caller]
fn kill_at_file_size(directory: &Folder, block_count: u32, arguments: &str) {
    let limits = format!("ulimit -c 0; ulimit -f {block_count}");
    let output = directory.limited(&limits, arguments).output().unwrap();
    assert_eq!(output.status.signal(), Some(SIGXFSZ), "{output:?}");
}

/// Kills 100 runs that write `outputs` at random moments, and each resumed run again until one
/// finishes. Its files must equal those of an uninterrupted run.
fn check_random_kills(outputs: &str) {
    let options = format!(
        "--until-step 1010 --every 20 --checkpoint-every 250 --log l.csv {outputs} {SNAPSHOT}"
    );
    let run_uninterrupted = |_| {
        let (directory, start_time) = (Folder::new(), Instant::now());
        directory.ok(&format_next_run(&directory, &options));
        (start_time.elapsed(), directory)
    };
    // The median, because one slow `fsync` would put most kills after the end of the run.
    let mut references = [(); 5].map(run_uninterrupted);
    references.sort_by_key(|(duration, _)| *duration);
    let (duration, expected) = &references[2];

    let mut random = Random::new(1, outputs);
    let (mut killed_run_count, mut early_kill_count, mut repeated_kill_count) = (0, 0, 0);
    while killed_run_count < 100 {
        let (actual, mut delays) = (Folder::new(), Vec::new());
        loop {
            let mut run = Process::spawn(actual.command(&format_next_run(&actual, &options)));
            // The range grows with each kill, so that the run finishes under any load.
            let delay = duration.mul_f32(random.unit() * (1 + delays.len() / 4) as f32);
            sleep(delay);
            let status = run.0.kill().and_then(|()| run.0.wait()).unwrap();
            if status.signal() != Some(SIGKILL) {
                assert!(status.success(), "{status} after kills at {delays:?}");
                break;
            }
            delays.push(delay);
            early_kill_count += usize::from(!actual.path("w.rotifer").exists());
        }
        assert_same_files(&actual, expected, &format!("kills at {delays:?}"));
        killed_run_count += usize::from(!delays.is_empty());
        repeated_kill_count += delays.len().saturating_sub(1);
    }
    assert!(early_kill_count > 0 && repeated_kill_count > 0);
}

#[test]
#[ignore = "slow"]
fn randomly_killed_runs_resume_to_the_same_log_and_csv_trajectory() {
    check_random_kills("--trajectory t.csv");
}

#[test]
#[ignore = "slow"]
fn randomly_killed_runs_resume_to_the_same_log_npy_trajectory_plot_and_gif() {
    check_random_kills("--trajectory t.npy --plot p.svg --out g.gif --size 24x16");
}

#[test]
fn kills_within_a_write_resume_to_the_files_of_an_uninterrupted_run() {
    // The first limit of each is reached before the first checkpoint.
    for (outputs, block_counts) in [
        ("--trajectory t.csv", [20, 150, 151, 300]),
        ("--trajectory t.npy", [20, 60, 61, 130]),
        ("--out g.gif --size 48x32", [8, 50, 51, 90]),
    ] {
        let options = format!(
            "--until-step 410 --every 10 --checkpoint-every 75 --log l.csv {outputs} {SNAPSHOT}"
        );
        let (expected, actual) = (Folder::new(), Folder::new());
        expected.ok(&format_next_run(&expected, &options));
        for (index, block_count) in block_counts.into_iter().enumerate() {
            kill_at_file_size(&actual, block_count, &format_next_run(&actual, &options));
            assert_eq!(actual.path("w.rotifer").exists(), index > 0, "{outputs}");
        }
        actual.ok(&format_next_run(&actual, &options));
        assert_same_files(&actual, &expected, outputs);
    }
}

#[test]
fn a_killed_run_without_checkpoints_leaves_a_readable_trajectory() {
    let (expected, actual) = (Folder::new(), Folder::new());
    let run = format!("run {WORLD} --steps 100 --every 1 --trajectory t.npy");
    expected.ok(&run);
    kill_at_file_size(&actual, 300, &run);
    let (shape, values) = actual.array::<f32>("t.npy");
    assert!(shape[0] > 1 && expected.array::<f32>("t.npy").1.starts_with(&values), "{shape:?}");
}

#[test]
fn a_log_continues_after_its_snapshot_could_not_be_written() {
    let directory = Folder::new();
    directory.write(
        "grow.toml",
        "system = 'particles'\nstart.count = 100\n\
         edits = [{ step = 300, add = { at = [800, 500], radius = 400, count = 2000, species = 1 } }]",
    );
    let options = format!("--checkpoint-every 250 --log l.csv {SNAPSHOT}");
    let run = format!("run grow.toml --steps 1000 {options}");
    assert_fails(&mut directory.limited("trap '' XFSZ; ulimit -f 20", &run), 1, &["w.rotifer"]);
    directory.ok(&format!("run w.rotifer --until-step 400 {options}"));
    assert_eq!(read_steps(&directory, "l.csv"), [0, 100, 200, 300, 400]);
}

#[test]
fn checkpoints_write_each_log_row_once() {
    let directory = Folder::new();
    let run =
        format!("run {WORLD} --steps 2000 --every 1 --checkpoint-every 100 --log l.csv {SNAPSHOT}");
    // The shell's counters include those of the child that it has waited for.
    let output = directory.limited(r#""$0" "$@" >/dev/null; cat /proc/$$/io; exit"#, &run).output();
    let counters = String::from_utf8(output.unwrap().stdout).unwrap();
    let written = counters.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap();
    let [log_bytes, snapshot_bytes] = ["l.csv", "w.rotifer"].map(|name| directory.read(name).len());
    let expected_range = log_bytes..log_bytes + 21 * snapshot_bytes;
    assert!(expected_range.contains(&written.parse().unwrap()), "{written}, {expected_range:?}");
}

#[test]
fn sighup_sigint_and_sigterm_write_the_outputs_and_resume_to_those_of_an_uninterrupted_run() {
    for (signal, trajectory) in [("HUP", "t.npy"), ("INT", "t.csv"), ("TERM", "t.npy")] {
        let options = format!(
            "--every 1009 --log l.csv --trajectory {trajectory} --plot p.svg --out g.gif --size 24x16 {SNAPSHOT}"
        );
        let (expected, actual) = (Folder::new(), Folder::new());
        let arguments = format!("run {WORLD} {ENDLESS} {options}");
        let mut run = Process::spawn(create_hangup_command(&actual, &arguments));
        run.wait_until(|| actual.path("l.csv").exists());
        run.signal_tree(signal);
        assert_eq!(run.wait_for_exit_code(), Some(1), "{signal}");
        let step = read_snapshot_step(&actual);
        assert_eq!(read_steps(&actual, "l.csv").last(), Some(&step));

        let options = format!("--until-step {} {options}", step + 2000);
        for directory in [&expected, &actual] {
            directory.ok(&format_next_run(directory, &options));
        }
        assert_same_files(&actual, &expected, signal);
    }
}

#[test]
fn a_run_under_nohup_ignores_sighup_and_its_log_is_locked() {
    let directory = Folder::new();
    let run = format!("run {WORLD} {ENDLESS} --checkpoint-every 50 --log l.csv {SNAPSHOT}");
    let mut process = Process::spawn(directory.limited("trap '' HUP", &run));
    process.wait_until(|| directory.path("w.rotifer").exists());
    process.signal_tree("HUP");
    let step = read_snapshot_step(&directory);
    process.wait_until(|| read_snapshot_step(&directory) > step + 200);
    for source in [WORLD, "w.rotifer"] {
        let second_run = format!("run {source} --log l.csv");
        assert_fails(&mut directory.command(&second_run), 2, &["l.csv", "another run"]);
    }
}

#[test]
fn each_failing_output_is_reported_and_the_others_are_written() {
    let directory = Folder::new();
    let run = format!(
        "run {WORLD} --steps 500 --every 10 --trajectory t.csv --out a.png --log l.csv --out a.csv {SNAPSHOT}"
    );
    assert_fails(
        &mut directory.limited("trap '' XFSZ; ulimit -f 200", &run),
        1,
        &["t.csv", "a.png"],
    );
    assert_eq!(directory.names(), ["a.csv", "l.csv", "t.csv", "w.rotifer"]);
    assert_eq!(read_steps(&directory, "l.csv").last(), Some(&read_snapshot_step(&directory)));
    // The trajectory ends with a complete frame.
    let frame_count = read_steps(&directory, "t.csv").len();
    assert_eq!(directory.text("t.csv").matches('\n').count(), 1 + 100 * frame_count);
    assert!(directory.text("t.csv").ends_with('\n'));
}

#[test]
fn a_size_that_exceeds_memory_is_rejected_before_the_steps() {
    let directory = Folder::new();
    for output in ["--out a.png --size 30000x30000", "--out a.gif --size 16000x16000"] {
        directory.refuses(&format!("run {ENDLESS} --log l.csv {output}"), &["--size", "MiB"]);
    }
    assert!(directory.names().is_empty());
}

#[test]
fn stale_temporary_files_are_removed_and_those_of_a_live_process_are_not() {
    let directory = Folder::new();
    directory.write("l.csv", "previous");
    directory.write(".rotifer-notes.tmp", "a user's file");
    let mut process =
        Process::spawn(directory.command(&format!("run {WORLD} {ENDLESS} --log l.csv")));
    // The run's probe of the directory also creates a temporary file, which stays empty.
    let mut live_files = Vec::new();
    process.wait_until(|| {
        live_files = list_temporary_files(&directory);
        live_files
            .iter()
            .any(|name| fs::read(directory.path(name)).is_ok_and(|text| text.starts_with(b"step")))
    });
    kill_at_file_size(&directory, 8, "run --steps 0 --out a.csv");
    assert_eq!(list_temporary_files(&directory).len(), 3);
    directory.ok("run --steps 0 --out b.toml");
    assert_eq!(list_temporary_files(&directory), live_files);

    drop(process);
    assert_eq!(directory.text("l.csv"), "previous");
    // Another host's lock may be invisible, so its files are removed only when they are old.
    let [recent, old] = [".rotifer-00000000-aaaaaaaa.tmp", ".rotifer-00000000-bbbbbbbb.tmp"];
    for (name, age) in [(recent, Duration::from_hours(6 * 24)), (old, Duration::from_hours(8 * 24))]
    {
        fs::File::create(directory.path(name))
            .unwrap()
            .set_modified(SystemTime::now() - age)
            .unwrap();
    }
    directory.ok("run --steps 0 --out b.toml");
    assert_eq!(list_temporary_files(&directory), [recent, ".rotifer-notes.tmp"]);
}

#[test]
fn a_resumed_sweep_or_search_removes_the_temporary_file_of_its_kill() {
    for job in [
        format!("sweep {WORLD} --vary rules.force=1,2 --steps 2 --out ."),
        format!("discover {WORLD} --budget 1 --steps 20 --out ."),
    ] {
        let directory = Folder::new();
        let count_stale = || directory.names().iter().filter(|name| name.ends_with(".tmp")).count();
        kill_at_file_size(&directory, 0, &job);
        assert_eq!(count_stale(), 1, "{job}");
        directory.ok(&job);
        assert_eq!(count_stale(), 0, "{job}");
    }
}

#[test]
#[ignore = "slow"]
fn a_benchmark_removes_the_temporary_directory_of_a_killed_one() {
    let (directory, bench) = (Folder::new(), "bench files --only snapshot");
    let mut previous_names = Vec::new();
    for _ in 0..2 {
        let limits = "export TMPDIR=.; ulimit -c 0; ulimit -f 8";
        assert_eq!(
            directory.limited(limits, bench).output().unwrap().status.signal(),
            Some(SIGXFSZ)
        );
        assert!(directory.names().len() == 1 && directory.names() != previous_names);
        previous_names = directory.names();
    }
}

#[test]
fn an_output_has_the_permissions_of_the_file_that_it_replaces() {
    let directory = Folder::new();
    for name in ["a.csv", "l.csv"] {
        directory.write(name, "previous");
        fs::set_permissions(directory.path(name), fs::Permissions::from_mode(0o600)).unwrap();
    }
    let run = "run --steps 0 --out a.csv --log l.csv --out new.csv";
    assert!(directory.limited("umask 022", run).output().unwrap().status.success());
    let get_mode = |name| fs::metadata(directory.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["a.csv", "l.csv", "new.csv"].map(get_mode), [0o600, 0o600, 0o644]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_every_frame_when_the_signal_also_reaches_ffmpeg() {
    for (signal, checkpoints) in
        [("TERM", ""), ("INT", ""), ("HUP", ""), ("TERM", "--checkpoint-every 50")]
    {
        let directory = Folder::new();
        let arguments =
            format!("run {WORLD} {ENDLESS} --out a.mp4 --size 64x40 {checkpoints} {SNAPSHOT}");
        let mut run = Process::spawn(create_hangup_command(&directory, &arguments));
        // ffmpeg has installed its handlers by the time that it writes.
        let has_output =
            |name: &String| fs::metadata(directory.path(name)).is_ok_and(|file| file.len() > 0);
        run.wait_until(|| directory.names().iter().any(has_output));
        run.signal_tree(signal);
        assert_eq!(run.wait_for_exit_code(), Some(1), "{signal}");
        let expected_frame_count = read_snapshot_step(&directory) / 4 + 1;
        assert_eq!(
            directory.probe_video("a.mp4", "nb_read_frames"),
            expected_frame_count.to_string()
        );
        assert_eq!(directory.names(), ["a.mp4", "w.rotifer"]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_mp4_of_a_run_with_checkpoints_is_playable_after_a_kill_of_all_processes() {
    let directory = Folder::new();
    let arguments = format!("run {WORLD} {ENDLESS} --out a.mp4 --checkpoint-every 100 {SNAPSHOT}");
    let mut run = Process::spawn(directory.command(&arguments));
    run.wait_until(|| directory.path("w.rotifer").exists());
    run.signal_tree("KILL");
    assert_eq!(run.wait_for_exit_code(), None);
    let frame_count: u64 = directory.probe_video("a.mp4", "nb_read_frames").parse().unwrap();
    assert!(frame_count > 0);
}
