//! `discover`, `sweep` and `merge`, as users call them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

const SMALL: &str = "galaxy --set world.size=[400,300] --set start.count=150";
const SEARCH: &str = "--steps 120 --batch 4 --allow dust,collapse";
const SWEEP: &str = "--vary rules.friction=0.7,2,0.9 --vary world.size=[400,300],[300,300,300] \
                     --seeds 2 --steps 60";

/// The default of the release that wrote the fixtures.
const V1_LINK: &str = "--set metrics.link=0.4";

type Row = BTreeMap<String, String>;

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rotifer"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command
    }

    /// What it prints, if it ends with this status.
    #[track_caller]
    fn call(&self, status: i32, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{words}: {text}");
        text
    }

    #[track_caller]
    fn refuses(&self, words: &str, reason: &str) {
        let message = self.call(2, words);
        assert!(message.contains(reason), "{words}: {message}");
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap_or_default()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    /// Copies a folder that an earlier release wrote. Those stay as they are for good.
    fn fixture(&self, name: &str, copy: &str) {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/v1");
        let copy = self.0.path().join(copy);
        fs::create_dir_all(&copy).unwrap();
        for file in fs::read_dir(fixtures.join(name)).unwrap().map(Result::unwrap) {
            fs::write(copy.join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
        }
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{name} lacks {old}");
        self.write(name, self.text(name).replace(old, new));
    }

    fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_reader(&self.bytes(name)[..]).deserialize().map(Result::unwrap).collect()
    }

    /// Kills the command as soon as `file` is longer than `length`.
    fn kill(&self, words: &str, file: &str, length: usize) {
        let mut child = self.command(words).stdout(Stdio::null()).spawn().unwrap();
        while self.bytes(file).len() <= length && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Checks that running `source` gives the mean speed that a table has for it.
    #[track_caller]
    fn reopens(&self, source: &str, row: &Row) {
        let run: serde_json::Value =
            serde_json::from_str(&self.call(0, &format!("run {source} --json"))).unwrap();
        let [ours, theirs] =
            [run["metrics"]["mean_speed"].as_f64().unwrap(), number(row, "mean_speed")];
        assert!((ours / theirs - 1.0).abs() < 1e-14, "{ours} and {theirs}");
    }
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn a_search_is_the_same_however_it_is_run_and_its_finds_reopen() {
    let (desk, search) = (Desk::new(), format!("discover {SMALL} {SEARCH}"));
    let report = desk.call(0, &format!("{search} --budget 14 --threads 1 --out whole"));
    desk.call(0, &format!("{search} --budget 6 --threads 3 --out sliced"));
    desk.call(0, &format!("{search} --budget 14 --threads 2 --allow dust --out sliced"));
    desk.kill(&format!("{search} --budget 14 --out killed"), "killed/archive.bin", 100);
    assert!(desk.call(0, &format!("{search} --budget 14 --out killed")).contains("going on from"));
    for file in ["finds.csv", "gallery.html"] {
        let [whole, sliced, killed] =
            ["whole", "sliced", "killed"].map(|f| desk.text(&format!("{f}/{file}")));
        assert!(whole == sliced && whole == killed, "{file} differs");
    }

    let finds = desk.table("whole/finds.csv");
    assert!(finds.len() >= 3, "{report}");
    for find in &finds {
        desk.reopens(&format!("whole/{} --steps 120", find["scene"]), find);
        desk.reopens(&format!("whole/{} --steps 0", find["picture"]), find);
        assert_eq!(find["held"] == "true", find["faults"].is_empty());
        assert!(report.contains(&find["faults"]));
    }
    desk.refuses(&format!("{search} --budget 5 --out whole"), "larger budget, 14");
    desk.refuses(&format!("{search} --budget 14 --seed 2 --out whole"), "its seed is 1, not 2");
    desk.write("whole/archive.bin", &desk.bytes("whole/archive.bin")[..200]);
    desk.refuses(&format!("{search} --budget 14 --out whole"), "archive.bin: is damaged");
}

#[test]
fn merged_islands_keep_the_best_find_of_each_cell() {
    let desk = Desk::new();
    let search = format!("discover {SMALL} {SEARCH} --score clusters --axis mean_speed=0..80:3");
    let mut best = BTreeMap::new();
    for shard in 0..2 {
        desk.call(0, &format!("{search} --budget 13 --shard {shard}/2 --out {shard}"));
        for find in desk.table(&format!("{shard}/finds.csv")) {
            let score = best.entry(find["bin_1"].clone()).or_insert(0.0);
            *score = number(&find, "clusters").max(*score);
        }
    }
    assert!(desk.call(0, "merge 1 0 --out all").starts_with("13 candidates"));
    let merged = desk.table("all/finds.csv");
    assert_eq!(
        best,
        merged.iter().map(|find| (find["bin_1"].clone(), number(find, "score"))).collect()
    );
    desk.reopens(&format!("all/{} --steps 120", merged[0]["scene"]), &merged[0]);
    desk.refuses("merge 0 1 --out 0", "holds other work");
    desk.refuses("merge all --out again", "result of a merge");
    desk.call(0, &format!("{search} --budget 14 --shard 1/2 --out 1"));
    desk.refuses("merge 0 1 --out all", "its budget is 14, not 13");
}

#[test]
fn a_sweep_records_failures_survives_a_kill_and_equals_its_merged_shards() {
    let (desk, sweep) = (Desk::new(), format!("sweep {SMALL} {SWEEP}"));
    assert!(
        desk.call(0, &format!("{sweep} --threads 1 --out whole"))
            .contains("12 rows, of which 4 failed")
    );
    let rows = desk.table("whole/sweep.csv");
    for (index, row) in rows.iter().enumerate() {
        assert_eq!(row["rules.friction"], ["0.7", "2", "0.9"][index / 4]);
        assert_eq!(row["seed"], ["42", "43"][index % 2]);
        assert_eq!(row["error"].contains("rules.friction: must be"), index / 4 == 1);
        if row["error"].is_empty() {
            desk.reopens(&format!("{} --steps {}", row["source"], row["steps"]), row);
        }
    }
    desk.reopens(&format!("{SMALL} --set rules.friction=0.9 --set seed=43 --steps 60"), &rows[9]);

    desk.kill(&format!("{sweep} --threads 1 --out killed"), "killed/rows.jsonl", 2000);
    let journal = desk.bytes("killed/rows.jsonl");
    desk.write("killed/rows.jsonl", &journal[..journal.len() - 10]);
    assert!(desk.call(0, &format!("{sweep} --threads 3 --out killed")).contains("going on from"));
    for shard in 0..3 {
        desk.call(0, &format!("{sweep} --shard {shard}/3 --out {shard}"));
    }
    desk.call(0, "merge 2 0 1 --out merged");
    for file in ["sweep.csv", "sweep.svg"] {
        let [whole, killed, merged] =
            ["whole", "killed", "merged"].map(|f| desk.text(&format!("{f}/{file}")));
        assert!(whole == killed && whole == merged, "{file} differs");
    }

    desk.refuses("merge 1 --out bad", "missing: 0/3, 2/3");
    desk.refuses("merge 0 1 2 2 --out bad", "is shard 2/3, and so is 2");
    desk.refuses("merge 0 1 whole --out bad", "not one of 3");
    desk.call(0, &format!("{sweep} --set rules.beta=0.2 --shard 2/3 --out other"));
    desk.refuses("merge 0 1 other --out bad", "its scene has `beta = 0.2`");
    desk.write("1/rows.jsonl", "");
    desk.refuses("merge 0 1 2 --out bad", "unfinished, with 0 of 4 rows");
}

/// If this fails, the results have changed, and the job's format must rise.
#[test]
fn a_stored_search_of_format_1_goes_on_and_merges_as_a_new_one_does() {
    let (desk, search) = (Desk::new(), format!("discover {SMALL} {SEARCH} --budget 20"));
    desk.fixture("search", "old");
    assert!(desk.call(0, &format!("{search} --shard 0/2 --out old")).contains("from 6 of 10"));
    for shard in 0..2 {
        desk.call(0, &format!("{search} {V1_LINK} --shard {shard}/2 --out {shard}"));
    }
    desk.call(0, &format!("{search} --shard 1/2 --out auto"));
    desk.refuses("merge old auto --out mixed", V1_LINK);
    desk.call(0, "merge old 1 --out mixed");
    desk.call(0, "merge 0 1 --out new");
    assert_eq!(desk.text("old/finds.csv"), desk.text("0/finds.csv"));
    assert_eq!(desk.text("mixed/finds.csv"), desk.text("new/finds.csv"));
}

/// Lenia's bits differ between machines, so this holds only because no reading is taken again.
#[test]
fn a_stored_creature_of_format_1_keeps_its_readings() {
    let desk = Desk::new();
    desk.fixture("search-lenia", "old");
    let stored = desk.table("old/finds.csv");
    desk.call(0, "discover orbium --like --steps 60 --budget 1 --out old");
    desk.call(0, "merge old --out all");
    assert!(desk.table("old/finds.csv") == stored && desk.table("all/finds.csv") == stored);
    let run: serde_json::Value =
        serde_json::from_str(&desk.call(0, "run all/find-0000.toml --steps 60 --json")).unwrap();
    assert!((run["metrics"]["mass"].as_f64().unwrap() - number(&stored[0], "mass")).abs() < 0.01);
}

#[test]
fn a_stored_sweep_of_format_1_merges_with_new_shards_whatever_its_line_ends() {
    let (desk, sweep) = (Desk::new(), format!("sweep {SMALL} {SWEEP}"));
    desk.fixture("sweep", "shards/0");
    let stored = desk.table("shards/0/sweep.csv");
    for file in ["job.json", "rows.jsonl", "plotted.txt"] {
        desk.replace(&format!("shards/0/{file}"), "\n", "\r\n");
    }
    // The last row must be run again, with the stored `metrics.link`.
    let journal = desk.text("shards/0/rows.jsonl");
    desk.write("shards/0/rows.jsonl", &journal[..journal.len() - 10]);
    // As if a later release had added this key.
    desk.replace("shards/0/job.json", "\\nslow = 0.05", "");
    assert!(desk.call(0, &format!("{sweep} --shard 0/3 --out shards/0")).contains("from 3 of 4"));
    // A share code's bytes may follow the compressor, and a stored one opens all the same.
    let numbers = |name| {
        let mut rows = desk.table(name);
        rows.iter_mut().for_each(|row| _ = row.remove("source"));
        rows
    };
    desk.fixture("sweep", "original");
    assert_eq!(numbers("shards/0/sweep.csv"), numbers("original/sweep.csv"));
    assert_eq!(desk.table("shards/0/sweep.csv")[..3], stored[..3]);
    for shard in 1..3 {
        desk.call(0, &format!("{sweep} {V1_LINK} --shard {shard}/3 --out shards/{shard}"));
    }
    desk.call(0, &format!("{sweep} {V1_LINK} --out whole"));
    for _ in 0..2 {
        desk.call(0, "merge shards --out shards/all");
        assert_eq!(numbers("shards/all/sweep.csv"), numbers("whole/sweep.csv"));
    }
    desk.reopens(&format!("{} --steps 60", stored[0]["source"]), &stored[0]);

    desk.replace("shards/0/job.json", "\"format\": 1", "\"format\": 2");
    desk.refuses(&format!("{sweep} --shard 0/3 --out shards/0"), "needs a newer one");
    desk.refuses("merge shards/0 shards/1 shards/2 --out later", "has format 2");
}

#[test]
fn a_find_is_run_again_only_if_its_own_picture_is_missing() {
    let (desk, search) = (Desk::new(), format!("discover {SMALL} {SEARCH} --budget 4 --out finds"));
    desk.call(0, &search);
    let finds = desk.table("finds/finds.csv");
    let [small, wrong] = [0, 1].map(|find: usize| &finds[find]["picture"]);
    let (right, gallery) = (desk.bytes(&format!("finds/{wrong}")), desk.text("finds/gallery.html"));
    desk.call(0, &format!("run finds/{small} --steps 0 --size 40x30 --out small.png"));
    for name in [small, wrong] {
        desk.write(&format!("finds/{name}"), desk.bytes("small.png"));
    }
    desk.call(0, "merge finds --out all");
    desk.call(0, &search);
    for folder in ["finds", "all"] {
        assert!(desk.bytes(&format!("{folder}/{small}")) == desk.bytes("small.png"));
        assert!(desk.bytes(&format!("{folder}/{wrong}")) == right);
        assert!(desk.text(&format!("{folder}/gallery.html")) == gallery);
    }
}

#[test]
fn a_search_that_finds_nothing_names_the_rule_to_allow() {
    let words = format!("discover {SMALL} {SEARCH} --set rules.force=0 --budget 2 --out none");
    assert!(Desk::new().call(0, &words).contains("--allow stasis"));
}

#[test]
fn rows_that_start_from_a_file_reopen_after_a_merge() {
    let desk = Desk::new();
    desk.call(0, &format!("run {SMALL} --steps 5 --out start.csv"));
    let sweep = "sweep start.csv --vary rules.matrix[0][0]=-0.5..0.5:3 --seeds 1 --steps 20";
    for shard in 0..2 {
        desk.call(0, &format!("{sweep} --shard {shard}/2 --out deep/{shard}"));
    }
    desk.call(0, "merge deep/0 deep/1 --out all");
    let rows = desk.table("all/sweep.csv");
    assert_eq!(
        rows.iter().map(|row| &row["rules.matrix[0][0]"]).collect::<Vec<_>>(),
        ["-0.5", "0", "0.5"]
    );
    rows.iter().for_each(|row| desk.reopens(&format!("all/{} --steps 20", row["source"]), row));
    desk.call(0, &format!("run {SMALL} --steps 6 --out start.csv"));
    desk.refuses(&format!("{sweep} --shard 0/2 --out deep/0"), "start file's checksum");
    for directory in ["all", "deep/0"] {
        desk.refuses(&format!("run {directory}/scenes/row-0.toml"), "start.checksum differs");
    }
}

#[test]
fn row_scenes_without_a_checksum_get_the_one_that_the_job_recorded() {
    let desk = Desk::new();
    for (name, steps) in [("a", 1), ("b", 2)] {
        desk.call(0, &format!("run {SMALL} --steps {steps} --out {name}.csv"));
    }
    let sweep = "sweep a.csv --vary start.file=b.csv,a.csv --seeds 1 --steps 2 --out old";
    desk.call(0, sweep);
    let read_scenes = |directory: &str| {
        [0, 1].map(|row| desk.text(&format!("{directory}/scenes/row-{row}.toml")))
    };
    let expected = read_scenes("old");
    for (row, text) in expected.iter().enumerate() {
        let line = text.lines().find(|line| line.starts_with("checksum")).unwrap();
        desk.replace(&format!("old/scenes/row-{row}.toml"), &format!("{line}\n"), "");
    }
    let original = desk.bytes("b.csv");
    desk.write("b.csv", desk.bytes("a.csv"));
    desk.call(0, "merge old --out merged");
    assert_eq!(read_scenes("merged"), expected);
    desk.write("b.csv", original);
    desk.call(0, sweep);
    assert_eq!(read_scenes("old"), expected);
}

#[test]
fn a_generator_edit_at_step_0_draws_from_each_seed() {
    let (desk, edit) = (Desk::new(), "--set edits=[{step=0,set={'rules.matrix'='random'}}]");
    let sweep = "sweep foundation --vary rules.friction=0.5 --seeds 3 --steps 100";
    desk.call(0, &format!("{sweep} {edit} --out e"));
    let rows = desk.table("e/sweep.csv");
    let speeds: Vec<_> =
        rows.iter().map(|row| format!("{:.1}", number(row, "mean_speed"))).collect();
    assert_eq!(speeds, ["125.3", "223.7", "93.0"]);
    desk.reopens(&format!("foundation {edit} --set seed=8 --steps 100"), &rows[1]);

    // Version 0.1.0 stored this job for the command with the edit.
    desk.call(0, &format!("{sweep} --set metrics.link=0.4 --out old"));
    let table = desk.bytes("old/sweep.csv");
    desk.refuses(&format!("{sweep} {edit} --out old"), "differ from runs of their seeds");
    assert!(desk.bytes("old/sweep.csv") == table);
}

#[test]
fn continuing_or_merging_a_search_preserves_edited_files() {
    let (desk, search) = (Desk::new(), format!("discover {SMALL} {SEARCH} --out finds --budget"));
    let first_run = desk.call(0, &format!("{search} 4")) + &desk.call(0, "merge finds --out all");
    let find = desk.table("finds/finds.csv").swap_remove(0);
    let (scene, picture) = (&find["scene"], &find["picture"]);
    for (directory, command) in
        [("finds", format!("{search} 4")), ("all", "merge finds --out all".into())]
    {
        let names = [scene, picture, "finds.csv", "gallery.html"];
        let paths = names.map(|name| format!("{directory}/{name}"));
        let originals = paths.each_ref().map(|path| desk.bytes(path));
        paths.iter().for_each(|path| desk.write(path, "# edited"));
        let report = desk.call(0, &command);
        assert!(paths.iter().all(|path| report.contains(path.rsplit('/').next().unwrap())));
        assert_eq!(desk.text(&paths[0]), "# edited");
        for (path, original) in paths.iter().zip(&originals).skip(1) {
            assert!(desk.bytes(path) == *original, "{path}");
            assert_eq!(desk.text(&path.replace('.', ".backup-1.")), "# edited");
        }
    }
    // Unedited reports are replaced without a backup.
    let table = desk.bytes("finds/finds.csv");
    let reports = first_run + &desk.call(0, &format!("{search} 12"));
    assert!(desk.bytes("finds/finds.csv") != table && !reports.contains("backup"), "{reports}");
    assert_eq!(desk.text(&format!("finds/{scene}")), "# edited");
}

#[test]
fn continuing_or_merging_a_sweep_preserves_edited_files() {
    let desk = Desk::new();
    desk.call(0, &format!("run {SMALL} --steps 1 --out start.csv"));
    let sweep = "sweep start.csv --vary rules.beta=0.2,0.3 --seeds 1 --steps 2 --out rows";
    for (directory, command) in [("all", "merge rows --out all"), ("rows", sweep)] {
        desk.call(0, sweep);
        desk.call(0, command);
        for number in 1..=2 {
            let edited = format!("# edit {number}");
            for name in ["sweep.csv", "sweep.svg", "scenes/row-0.toml"] {
                desk.write(&format!("{directory}/{name}"), &edited);
            }
            desk.call(0, command);
            assert_eq!(desk.table(&format!("{directory}/sweep.csv")).len(), 2);
            assert_eq!(desk.text(&format!("{directory}/scenes/row-0.toml")), edited);
            for extension in ["csv", "svg"] {
                let backup = format!("{directory}/sweep.backup-{number}.{extension}");
                assert_eq!(desk.text(&backup), edited);
            }
        }
    }
    assert!(!desk.call(0, &format!("{sweep} --plot mean_speed")).contains("backup"));
}

#[test]
fn plots_and_galleries_hold_only_valid_xml_characters() {
    let (desk, text) = (Desk::new(), "a\u{fffe}\u{ffff}\u{1}\u{1b}é🦠");
    let sweep = format!("sweep {SMALL} --vary description={text},b --seeds 1 --steps 0");
    desk.call(0, &format!("{sweep} --out bars"));
    desk.call(0, &format!("{sweep} --vary rules.beta=0.2,0.3 --out map"));
    desk.call(0, &format!("discover {SMALL} {SEARCH} --set description={text} --budget 1 --out f"));
    for name in ["bars/sweep.svg", "map/sweep.svg", "f/gallery.html"] {
        let document = desk.text(name);
        // The production `Char` of XML 1.0.
        let is_valid = |character| matches!(character, '\t' | '\n' | '\r' | ' '..='\u{d7ff}' | '\u{e000}'..='\u{fffd}' | '\u{10000}'..);
        assert!(document.chars().all(is_valid) && document.contains("é🦠"), "{name}");
    }
}

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    desk.call(
        0,
        &format!(
            "discover {SMALL} {SEARCH} --set description=<script>x</script> --budget 1 --out f"
        ),
    );
    assert!(desk.text("f/gallery.html").contains("&lt;script&gt;x&lt;/script&gt;"));
    desk.call(
        0,
        &format!(
            "sweep {SMALL} --vary description==1+1,@a,<b>,\"a,b\" --seeds 1 --steps 0 --out s"
        ),
    );
    let labels: Vec<_> =
        desk.table("s/sweep.csv").iter().map(|row| row["description"].clone()).collect();
    assert_eq!(labels, ["'=1+1", "'@a", "<b>", "a,b"]);
    assert!(desk.text("s/sweep.svg").contains("&lt;b&gt;"));
}

#[test]
fn bad_input_is_named_and_leaves_nothing() {
    let desk = Desk::new();
    for (words, reason) in [
        ("discover --score clustrs", "no metric `clustrs`"),
        ("discover --score 1+", "at its end"),
        ("discover --axis travel=1..0", "must rise"),
        ("discover --axis -travel=0..-1", "must rise"),
        ("discover --axis travel=0..1:0", "bins"),
        ("discover --range rules.bet=0..1", "nearest is `beta`"),
        ("discover --range rules.beta=0..3", "rules.beta"),
        ("discover --range rules.law=0..1", "holds no number"),
        ("discover --allow flood", "choose from explosion"),
        ("discover --budget 0", "budget"),
        ("discover --spread nan", "spread"),
        ("discover --shard 4/4", "count from 0"),
        ("sweep --vary rules.frction=0.1,0.2", "nearest is `friction`"),
        ("sweep --vary rules.friction=0.1,,0.2", "empty value"),
        ("sweep --vary seed=1,2", "number of seeds"),
        ("sweep --vary rules.beta=0..0.5:2000 --seeds 2000", "number of rows"),
        ("sweep --vary rules.beta=0.1 --plot mass", "no metric `mass`"),
        ("merge nowhere", "holds no sweep or search"),
    ] {
        desk.refuses(&format!("{words} --out out"), reason);
    }
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 0);
    desk.write("sweep.csv", "mine");
    desk.refuses("sweep --vary rules.beta=0.1 --out .", "already has a `sweep.csv`");
    assert_eq!(desk.text("sweep.csv"), "mine");
    desk.write("find-0000.toml", "system = 'particles'");
    desk.refuses("discover find-0000.toml --like --out .", "already has a `find-0000.toml`");
}

#[test]
fn a_stored_find_that_the_debt_limit_now_stops_is_marked_as_not_held() {
    let desk = Desk::new();
    desk.fixture("../v1-high-debt", "old");
    assert!(desk.call(0, "merge old --out merged").contains("Held when run again: 0"));
    let finds = desk.table("merged/finds.csv");
    assert_eq!(finds.len(), 3);
    assert!(finds.iter().all(|find| find["faults"].contains("the debt")), "{finds:?}");
}
