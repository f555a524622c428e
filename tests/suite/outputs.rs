use std::io::Cursor;
use std::process::Command;

use crate::support::{Folder, SMALL_WORLDS, as_arguments, assert_fails, rows};

/// A run that would take days, so that a refusal can only come before it.
const ENDLESS: &str = "run --steps 1000000000";

fn small() -> String {
    as_arguments(SMALL_WORLDS[0])
}

fn pixels(png: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn a_picture_has_the_size_asked_for_and_shows_the_256th_species() {
    let folder = Folder::new();
    folder.ok("run custom --set rules.species=256 --set start.particles=[[400,500,0,0,255]] --steps 0 --size 401x250 --out a.PNG");
    let pixels = pixels(&folder.read("a.PNG"));
    assert_eq!(pixels.len(), 401 * 250 * 3);
    assert!(pixels[(125 * 401 + 100) * 3] > 150 && pixels[(125 * 401 + 300) * 3] < 20);
}

#[test]
fn a_gif_has_a_frame_every_so_many_steps() {
    let folder = Folder::new();
    folder.ok(&format!("run {} --steps 20 --every 5 --size 90x61 --out a.gif", small()));
    let decoder = gif::Decoder::new(Cursor::new(folder.read("a.gif"))).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames[0].width, frames[0].height), (5, 90, 61));
    assert_ne!(frames[0].buffer, frames[4].buffer);
}

#[test]
fn a_gif_loops_at_25_frames_a_second_and_looks_like_the_picture() {
    for (world, size, most_error) in [(0, "300x200", 4.0), (2, "90x90", 2.0), (0, "1x1", 2.0)] {
        let (folder, world) = (Folder::new(), as_arguments(SMALL_WORLDS[world]));
        folder.ok(&format!("run {world} --steps 0 --size {size} --out a.gif --out a.png"));
        let mut decoder = gif::Decoder::new(Cursor::new(folder.read("a.gif"))).unwrap();
        let frame = decoder.read_next_frame().unwrap().unwrap().clone();
        assert_eq!((decoder.repeat(), frame.delay), (gif::Repeat::Infinite, 4));
        let palette = frame.palette.unwrap();
        let shown = frame.buffer.iter().flat_map(|&index| &palette[3 * usize::from(index)..][..3]);
        let exact = pixels(&folder.read("a.png"));
        let squares: f64 = shown.zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
        let error = (squares / exact.len() as f64).sqrt();
        assert!(error <= most_error, "{world}: {error}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_the_colours_that_it_declares() {
    let (folder, one) =
        (Folder::new(), "--set start.particles=[[800,500,0,0,0]] --set picture.dot=10");
    folder.ok(&format!(
        "run custom {one} --set picture.colours=['#20e040'] --steps 0 --size 320x200 --out a.mp4"
    ));
    let ask = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.current_dir(folder.path("")).args(arguments.split(' ')).output().unwrap().stdout
    };
    let declared =
        ask("ffprobe", "-show_entries stream=color_space,color_range,pix_fmt -of csv=p=0 a.mp4");
    assert_eq!(declared.trim_ascii(), b"yuv420p,tv,bt709");
    let shown =
        ask("ffmpeg", "-i a.mp4 -vf scale=in_color_matrix=bt709 -f rawvideo -pix_fmt rgb24 -");
    let middle = &shown[3 * (100 * 320 + 160)..][..3];
    assert!(middle.iter().zip([0x20, 0xe0, 0x40]).all(|(a, b)| a.abs_diff(b) < 10), "{middle:?}");
}

#[test]
fn an_mp4_needs_ffmpeg_and_says_so_before_the_run() {
    let folder = Folder::new();
    assert_fails(
        folder.command(&format!("{ENDLESS} --out a.gif --out a.mp4")).env("PATH", ""),
        2,
        &["a.mp4", "ffmpeg"],
    );
    assert!(folder.names().is_empty());
}

#[test]
#[cfg(unix)]
fn an_mp4_names_its_encoder_and_is_rejected_without_an_h264_encoder() {
    use std::os::unix::fs::PermissionsExt;

    let directory = Folder::new();
    // Like ffmpeg, this mock fails only if an encoder is named that it lacks.
    directory.write(
        "ffmpeg",
        r#"#!/bin/sh
        case "$*" in *"-c:v $ENCODER "*) ;; *-c:v*) echo 'Unknown encoder' >&2; exit 1;; esac
        cat >/dev/null
        for last; do :; done
        [ "$last" = - ] || echo "$*" >"$last""#,
    );
    std::fs::set_permissions(directory.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let create_command = |encoder: &str, run: &str| {
        let mut command = directory.command(&format!("{run} --size 64x40 --out a.mp4"));
        command.env("PATH", format!("{}:/usr/bin:/bin", directory.path("").display()));
        command.env("ENCODER", encoder);
        command
    };
    let expected_words = ["a.mp4", "libx264", "libopenh264", "Unknown encoder"];
    assert_fails(&mut create_command("mpeg4", ENDLESS), 2, &expected_words);
    for encoder in ["libx264", "libopenh264"] {
        assert!(create_command(encoder, "run --steps 0").output().unwrap().status.success());
        assert!(directory.text("a.mp4").contains(&format!("-c:v {encoder} ")));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_every_frame_at_any_size_and_under_any_name() {
    let folder = Folder::new();
    let name = if cfg!(windows) { "-a%d.mp4" } else { "-a:b%d.mp4" };
    folder.ok(&format!("run {} --steps 20 --size 91x61 --out={name}", small()));
    assert_eq!(folder.probe_video(name, "width,height,nb_read_frames"), "92,62,6");
    assert_eq!(folder.names().len(), 1);
}

#[test]
fn logs_and_trajectories_hold_the_first_step_the_last_and_those_between_and_change_nothing() {
    let (folder, run) = (Folder::new(), format!("run {} --steps 25 --every 10", small()));
    let summary = folder
        .json(&format!("{run} --log log.csv --plot log.svg --trajectory t.npy --out end.npy"));
    assert_eq!(folder.json(&run)["state_hash"], summary["state_hash"]);
    let (text, log) = (folder.text("log.csv"), rows(&folder.text("log.csv")));
    assert_eq!(log.iter().map(|row| row[0]).collect::<Vec<_>>(), [0.0, 10.0, 20.0, 25.0]);
    let column = text.split(',').position(|name| name == "mean_speed").unwrap();
    assert!((log[3][column] - summary["metrics"]["mean_speed"].as_f64().unwrap()).abs() < 1e-12);
    assert!(folder.text("log.svg").contains("mean_speed"));

    let (shape, frames) = folder.array::<f32>("t.npy");
    assert_eq!(
        (shape, &frames[3 * 1500..]),
        (vec![4, 300, 5], &folder.array::<f32>("end.npy").1[..])
    );
    folder.ok(&format!("{run} --trajectory t.csv"));
    let table = rows(&folder.text("t.csv"));
    assert_eq!(table[301][..2], [10.0, 1.0]);
    assert_eq!(
        table.iter().flat_map(|row| &row[2..]).map(|&x| x as f32).collect::<Vec<_>>(),
        frames
    );
}

#[test]
fn an_impossible_output_is_refused_before_the_run() {
    let folder = Folder::new();
    folder.write("folder.png/inside", "");
    for (outputs, words) in [
        ("--out a.jpg", &["a.jpg", ".png"][..]),
        ("--out missing/a.png", &["missing/a.png"]),
        ("--out folder.png", &["folder.png"]),
        ("--out a.csv --log ./a.csv", &["two outputs"]),
        ("--out a.json", &["Lenia"]),
        ("--log a.npy", &["a.npy", ".csv"]),
        ("--plot a.png", &["a.png", ".svg"]),
        ("--trajectory a.png", &["a.png", ".npy"]),
        (
            "--trajectory a.npy --set edits=[{step=5,remove={at=[1,1],radius=9}}]",
            &["a.npy", ".csv"],
        ),
    ] {
        folder.refuses(&format!("{ENDLESS} {outputs}"), words);
    }
    assert_eq!(folder.names(), ["folder.png"]);
}

#[test]
fn an_output_replaces_an_earlier_output_but_an_input_only_when_asked() {
    let (folder, start) = (Folder::new(), "x,y,species\n1,1,0\n");
    folder.write("p.csv", start);
    folder.write("s.toml", "system = 'particles'\nstart.file = 'p.csv'");
    for output in ["--out ./p.csv", "--out s.toml", "--log p.csv", "--trajectory p.csv"] {
        folder.refuses(&format!("run s.toml {output}"), &["input", "--overwrite"]);
    }
    assert_eq!(folder.text("p.csv"), start);
    folder.write("q.csv", "old");
    folder.ok("run s.toml --steps 0 --out q.csv");
    folder.ok("run s.toml --steps 0 --out p.csv --overwrite");
    assert_eq!([folder.text("p.csv"), folder.text("q.csv")], ["x,y,vx,vy,species\n1,1,0,0,0\n"; 2]);
}

#[cfg(target_os = "linux")]
mod interruptions {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Stdio};

    use super::*;

    #[test]
    fn a_full_disk_or_a_kill_during_a_save_leaves_the_previous_file_whole() {
        let folder = Folder::new();
        for name in ["a.rotifer", "a.png", "a.csv", "a.gif"] {
            folder.write(name, "previous");
            let run = format!("run --steps 1 --size 300x200 --out {name}");
            // Past the limit on a file's size, a write fails if the signal is ignored and kills if not.
            assert_fails(
                &mut folder.limited("trap '' XFSZ; ulimit -f 8", &run),
                1,
                &[name, "cannot be written"],
            );
            assert!(
                folder
                    .limited("ulimit -c 0; ulimit -f 8", &run)
                    .output()
                    .unwrap()
                    .status
                    .signal()
                    .is_some()
            );
            assert_eq!(folder.text(name), "previous");
        }
    }

    /// Starts an endless run, and waits for its first checkpoint.
    fn start(folder: &Folder) -> Child {
        let run = format!(
            "run {} --steps 1000000000 --checkpoint-every 7 --out a.rotifer --out a.csv --log log.csv --every 5",
            small()
        );
        // As under `nohup`, or in the background of a script.
        let mut child = folder
            .limited("trap '' HUP INT", &run)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !folder.path("a.rotifer").exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        child
    }

    #[test]
    fn a_killed_run_resumes_from_its_checkpoint() {
        let folder = Folder::new();
        let mut child = start(&folder);
        child.kill().and_then(|()| child.wait()).unwrap();
        let step = folder.json("run a.rotifer --steps 0")["step"].as_u64().unwrap();
        assert_eq!(step % 7, 0);
        let rest = format!("--until-step {}", step + 30);
        assert_eq!(
            folder.hash(&format!("a.rotifer {rest} --out a.rotifer --overwrite")),
            folder.hash(&format!("{} {rest}", small()))
        );
    }

    #[test]
    fn ctrl_c_or_a_request_to_end_writes_the_outputs() {
        for signal in ["INT", "TERM"] {
            let folder = Folder::new();
            let mut child = start(&folder);
            let kill = format!(
                "kill -HUP {id}; kill -{signal} {id}; kill -{signal} {id} 2>&-",
                id = child.id()
            );
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            assert_eq!(child.wait().unwrap().code(), Some(1));
            folder.ok("run a.rotifer --steps 0 --out b.csv");
            assert_eq!(folder.text("a.csv"), folder.text("b.csv"));
        }
    }
}
