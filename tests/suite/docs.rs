//! The manual's scenes, commands and links.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, after, parse};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn page(name: &str) -> String {
    fs::read_to_string(root().join("docs").join(name)).unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.is_file()).chain([root().join("README.md")]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_scene_in_the_manual_runs() {
    let pages = pages();
    let scenes = pages.iter().flat_map(|(_, page)| blocks(page, "toml"));
    let steps: Vec<_> = scenes
        .filter(|text| text.contains("system ="))
        .map(|text| after(parse(text), 1).step())
        .collect();
    assert!(steps.len() >= 4);
}

#[test]
fn the_guides_law_is_the_example() {
    let guide = page("adding-a-law.md");
    let example = fs::read_to_string(root().join("apps/runner/examples/own_law.rs")).unwrap();
    let shown = blocks(&guide, "rust,no_run").next().unwrap();
    assert!(example.replace("pub(crate) ", "").ends_with(shown));
}

#[test]
fn every_page_with_rust_is_compiled() {
    let listed = fs::read_to_string(root().join("tests/manual.rs")).unwrap();
    for (path, _) in pages().iter().filter(|(_, page)| page.contains("```rust")) {
        assert!(listed.contains(&format!("{:?}", path.file_name().unwrap())), "{path:?}");
    }
}

/// Each page's commands run in order in a folder of their own, beside the page's named scenes.
#[test]
fn every_command_in_the_manual_runs() {
    let mut count = 0;
    for (_, page) in pages() {
        let folder = Folder::new();
        for scene in blocks(&page, "toml") {
            let name = scene.lines().next().and_then(|line| line.strip_prefix("# "));
            name.inspect(|name| folder.write(name, scene));
        }
        let script = blocks(&page, "sh").collect::<String>().replace("\\\n", "");
        for line in script.lines().filter_map(|line| line.strip_prefix("rotifer ")) {
            let words = shlex::split(line).unwrap();
            let output = folder.command("").args(shortened(words)).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

/// The same command with less to do.
fn shortened(mut words: Vec<String>) -> Vec<String> {
    let has = |option: &str| words.iter().any(|word| word == option);
    let more = match words[0].as_str() {
        "run" | "sweep" if !has("--steps") && !has("--until-step") => "--steps 8",
        "discover" if !has("--budget") => "--budget 1",
        "bench" if has("--plot") => "--only scaling-1000",
        "bench" if !has("--only") && !has("--count") => "--help",
        _ => "",
    };
    for (option, most) in [("--steps", 8), ("--until-step", 16), ("--budget", 1), ("--seeds", 1)] {
        if let Some(place) = words.iter().position(|word| word == option) {
            words[place + 1] = words[place + 1].parse::<u64>().unwrap().min(most).to_string();
        }
    }
    words.into_iter().chain(more.split_whitespace().map(String::from)).collect()
}

#[test]
fn the_first_experiment_gives_the_figures_that_it_quotes() {
    let (page, folder) = (page("first-experiment.md"), Folder::new());
    folder.write("truce.toml", blocks(&page, "toml").next().unwrap());
    for changes in ["", "--set edits=[]"] {
        let result = folder.json(&format!("run truce.toml --steps 1800 {changes}"));
        let (state, metrics) = (result["state_hash"].as_str().unwrap(), &result["metrics"]);
        let speed = metrics["mean_speed"].as_f64().unwrap();
        let row = format!("| `{state}` | {} | {speed:.1} |", metrics["clusters"]);
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().ok("completions bash").contains("--until-settled"));
}

#[test]
fn every_link_within_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{link} in {path:?}");
            let text = fs::read_to_string(target).unwrap_or_default();
            let mut headings = text
                .lines()
                .filter(|line| line.starts_with('#'))
                .map(|line| anchor(line.trim_start_matches(['#', ' '])));
            assert!(
                section.is_empty() || headings.any(|heading| heading == section),
                "{link} in {path:?}"
            );
        }
    }
}
