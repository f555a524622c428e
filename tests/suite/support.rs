use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

use proptest::test_runner::{Config, RngSeed};
use rotifer_scene::{Assignment, Draft, Registry, Scene};
use rotifer_sim::Simulation;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const RUNNER: &str = env!("CARGO_BIN_EXE_rotifer-with-own-law");

/// One small world of each kind, and one in 3D, as a preset and changes to it.
pub(crate) const SMALL_WORLDS: [&str; 4] = [
    "soup start.count=300 world.size=[600,400]",
    "snakes-3d start.count=200 world.size=[400,400,400] world.boundary=bounce",
    "orbium world.size=[48,40]",
    "ecosystem start.count=60 world.size=[9,8]",
];

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn assignments(words: &str) -> Vec<Assignment> {
    words.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// A preset's name, and changes to it.
pub(crate) fn scene(words: &str) -> Scene {
    let (preset, changes) = words.split_once(' ').unwrap_or((words, ""));
    Draft::preset(preset).unwrap().scene(&assignments(changes), &Registry::default()).unwrap()
}

pub(crate) fn parse(text: &str) -> Scene {
    Draft::parse(text, "scene.toml").unwrap().scene(&[], &Registry::default()).unwrap()
}

pub(crate) fn after(scene: Scene, steps: u64) -> Simulation {
    let mut simulation = Simulation::new(scene).unwrap();
    simulation.run(steps).unwrap();
    simulation
}

pub(crate) fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The numbers of a CSV below its header.
pub(crate) fn rows(text: &str) -> Vec<Vec<f64>> {
    text.lines().skip(1).map(|line| line.split(',').map(|x| x.parse().unwrap()).collect()).collect()
}

/// An empty folder in which the runner is called. Arguments are split at spaces.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The shape and the numbers of an array.
    pub(crate) fn array<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file = npyz::NpyFile::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    /// Returns the comma-separated stream `fields` that ffprobe reports for the video `name`.
    pub(crate) fn probe_video(&self, name: &str, fields: &str) -> String {
        let arguments = format!("-v error -count_frames -show_entries stream={fields} -of csv=p=0");
        let output =
            Command::new("ffprobe").args(arguments.split(' ')).arg(self.path(name)).output();
        String::from_utf8(output.unwrap().stdout).unwrap().trim().into()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(RUNNER);
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// The runner under a shell's `limits`, such as `ulimit -v 1000000`.
    #[cfg(target_os = "linux")]
    pub(crate) fn limited(&self, limits: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"{limits}; exec "$0" "$@""#), RUNNER]);
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    pub(crate) fn hash(&self, run: &str) -> String {
        self.json(&format!("run {run}"))["state_hash"].as_str().unwrap().into()
    }

    /// Checks that it is refused as bad input, within a gigabyte where that can be enforced.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, words: &[&str]) {
        let mut command = cfg_select! {
            target_os = "linux" => self.limited("ulimit -v 1000000", &format!("{arguments} --threads 1")),
            _ => self.command(arguments),
        };
        assert_fails(&mut command, 2, words);
    }
}

#[track_caller]
pub(crate) fn assert_fails(command: &mut Command, code: i32, words: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{command:?}: {message}");
    assert!(
        words.iter().all(|word| message.contains(word)),
        "{command:?} lacks {words:?}: {message}"
    );
}

/// Turns one of [`SMALL_WORLDS`] into the runner's arguments.
pub(crate) fn as_arguments(world: &str) -> String {
    world.replace(' ', " --set ")
}
