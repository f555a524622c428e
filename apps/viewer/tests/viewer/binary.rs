//! The program itself.

use std::path::Path;
use std::process::{Command, Output};

fn viewer(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rotifer-viewer"));
    command
        .env("ROTIFER_HOME", home)
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("DISPLAY")
        .current_dir(home);
    command
}

fn failure(Output { status, stderr, .. }: Output) -> (Option<i32>, String) {
    (status.code(), String::from_utf8(stderr).unwrap())
}

#[test]
fn bad_input_is_refused_before_any_window() {
    let home = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("galaxi", "`galaxy`"),
        ("--set rules.radius=-1", "rules.radius"),
        ("--threads 0", "--threads"),
        ("orbium --pick 2", "no catalogue"),
    ] {
        let (status, said) =
            failure(viewer(home.path()).args(arguments.split(' ')).output().unwrap());
        assert!(status == Some(2) && said.contains(cause), "{said}");
    }
}

#[cfg(target_os = "linux")]
mod x11 {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Stdio};

    use rotifer_scene::Registry;
    use rotifer_sim::Source;

    use super::*;
    use crate::user::{SWARM, adapter, replayed, skip, wait_for};

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            _ = Command::new("kill").arg(self.0.id().to_string()).stderr(Stdio::null()).status();
            _ = self.0.wait();
        }
    }

    /// An X server of our own, and its name.
    fn display() -> Option<(Running, String)> {
        adapter()?;
        Command::new("xdotool").arg("version").output().ok().or_else(|| skip("xdotool"))?;
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -screen 0 1100x700x24 -nolisten tcp -noreset".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Running(server.spawn().ok().or_else(|| skip("Xvfb"))?);
        let number = BufReader::new(server.0.stdout.take()?)
            .lines()
            .next()
            .expect("Xvfb has failed")
            .unwrap();
        Some((server, format!(":{number}")))
    }

    fn xdotool(display: &str, arguments: &str) -> bool {
        let mut command = Command::new("xdotool");
        command
            .env("DISPLAY", display)
            .args(arguments.split(' '))
            .output()
            .unwrap()
            .status
            .success()
    }

    #[test]
    fn the_window_is_resized_while_its_world_runs_on_the_gpu() {
        let Some((_server, display)) = display() else { return };
        let home = tempfile::tempdir().unwrap();
        let program = viewer(home.path())
            .env("DISPLAY", &display)
            .args(["--backend", "gpu", "--set", "start.count=6000"])
            .spawn();
        let _program = Running(program.unwrap());
        let in_window = |action: &str| {
            xdotool(&display, &format!("search --onlyvisible --name Rotifer {action}"))
        };
        wait_for("the window", || in_window("windowfocus"));
        let screenshot = |name: &str| {
            wait_for(name, || {
                assert!(
                    in_window("windowfocus key --window 0 plus plus p sleep 0.5"),
                    "it has crashed"
                );
                home.path().join(name).exists()
            });
        };
        screenshot("galaxy-1.png");
        for width in [950, 900, 1000, 920].repeat(3) {
            assert!(in_window(&format!("windowsize {width} 560 sleep 0.3")), "it has crashed");
        }
        screenshot("galaxy-2.png");
    }

    #[test]
    fn with_no_display_it_points_to_the_runner() {
        let home = tempfile::tempdir().unwrap();
        let (status, said) = failure(viewer(home.path()).output().unwrap());
        assert!(
            status == Some(1) && said.contains("no display") && said.contains("`rotifer run"),
            "{said}"
        );
    }

    #[test]
    fn a_table_that_is_read_in_parallel_reaches_the_window_with_any_thread_count() {
        let home = tempfile::tempdir().unwrap();
        let rows = (0..100_000).map(|index| format!("{},{},0,0,0\n", index % 997, index % 613));
        let table = format!("x,y,vx,vy,species\n{}", rows.collect::<String>());
        std::fs::write(home.path().join("c.csv"), table).unwrap();
        for arguments in [&["c.csv"][..], &["c.csv", "--threads", "3"]] {
            let (_, message) = failure(viewer(home.path()).args(arguments).output().unwrap());
            assert!(message.contains("no display"), "{message}");
        }
    }

    #[test]
    fn x11_is_preferred_to_wayland_which_is_the_fallback() {
        let Some((_server, display)) = display() else { return };
        let home = tempfile::tempdir().unwrap();
        let create_command = |display: &str| {
            let mut command = viewer(home.path());
            command.env("DISPLAY", display).env("WAYLAND_DISPLAY", home.path().join("missing"));
            command
        };
        let (status, message) = failure(create_command("invalid").output().unwrap());
        assert!(status == Some(1) && message.to_lowercase().contains("wayland"), "{message}");
        let _program = Running(create_command(&display).spawn().unwrap());
        wait_for("the window", || xdotool(&display, "search --onlyvisible --name Rotifer"));
    }

    #[test]
    fn under_xvfb_it_plays_is_edited_and_keeps_its_world() {
        let Some((_server, display)) = display() else { return };
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let run_with = |name, value| {
            failure(viewer(home).env("DISPLAY", &display).env(name, value).output().unwrap())
        };
        let (status, message) = run_with("WGPU_BACKEND", "metal");
        assert!(status == Some(2) && message.contains("WGPU_BACKEND names"), "{message}");
        let (status, said) = run_with("WGPU_ADAPTER_NAME", "no such card");
        assert!(
            status == Some(1)
                && said.contains("no usable graphics adapter")
                && said.contains("`rotifer run"),
            "{said}"
        );

        std::fs::write(home.join("trial.toml"), SWARM).unwrap();
        std::fs::write(home.join("viewer.toml"), "window = [900, 560]").unwrap();
        let program = viewer(home)
            .env("DISPLAY", &display)
            .args(["trial.toml", "--set", "seed=5", "--threads", "2"])
            .spawn();
        let mut program = Running(program.unwrap());
        let xdotool = |arguments: &str| xdotool(&display, arguments);
        wait_for("the window", || xdotool("search --onlyvisible --name Rotifer windowfocus"));
        // A key that comes before the world does nothing, so they are pressed until one has worked.
        wait_for("a screenshot", || {
            xdotool("key n sleep 0.3 key p sleep 0.7");
            home.join("trial-1.png").exists()
        });
        xdotool("key n sleep 0.5");
        Command::new("kill").args(["-INT", &program.0.id().to_string()]).status().unwrap();
        wait_for("the end", || program.0.try_wait().unwrap().is_some());
        assert!(program.0.wait().unwrap().success());

        let kept = Source::open(home.join("kept/trial-1.rotifer"), None, &[], &Registry::default())
            .unwrap()
            .start()
            .unwrap();
        assert!(kept.step() > 0 && kept.scene().seed == 5 && !kept.past_edits().is_empty());
        assert_eq!(kept.state_hash(), replayed(kept.scene(), kept.step()).state_hash());
    }
}
