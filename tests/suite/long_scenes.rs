//! Inline particles and long lists of edits, which bypass the TOML parser or reach it in sections.

use proptest::prelude::*;
use rotifer_scene::{Assignment, Draft, Edit, Registry, Scene};

use crate::support::{Folder, assignments, parse, seeded};

const ROWS: &str = "[[1, 2.5, 0, -0.5, 0], [30, 40, 1e3, 0, 1]]";

fn try_parse(text: &str) -> Result<Scene, String> {
    let scene = Draft::parse(text, "s.toml").and_then(|d| d.scene(&[], &Registry::default()));
    scene.map_err(|error| error.to_string())
}

#[test]
fn inline_particles_are_found_under_any_spelling_of_their_key() {
    let assignment: Assignment = format!("start.particles={ROWS}").parse().unwrap();
    let expected = parse("system = 'particles'").with(&[assignment]).unwrap().to_toml();
    assert!(
        expected.contains("particles = [\n  [1.0, 2.5, 0.0, -0.5, 0.0],\n  [30.0,"),
        "{expected}"
    );
    for text in [
        format!("start.particles = {ROWS}"),
        format!("world = {{ size = [1600, 1000] }}\nstart = {{ 'particles' = {ROWS} }}"),
        format!("[Start] # [rules]\r\n\"Particles\" = {ROWS} # ]\r\n[rules]\r\nspecies = 5"),
        "[start]\nparticles = [ # first\n[+1, '2.5', 0x0, -5e-1,\n0,],\n\n[3_0, 40, 1E3, 0, 1],\n]"
            .into(),
    ] {
        assert_eq!(parse(&format!("system = 'particles'\n{text}")).to_toml(), expected, "{text}");
    }
}

#[test]
fn inline_particles_can_be_read_changed_and_replaced_by_key() {
    let scene = parse(&format!("system = 'particles'\nstart.particles = {ROWS}"));
    let get_after = |changes, key| scene.with(&assignments(changes)).unwrap().get(key);
    assert_eq!(get_after("seed=1", "start.particles[1][0]"), Some(30.0.into()));
    assert_eq!(get_after("start.particles[1][0]=7", "start.particles[1][0]"), Some(7.0.into()));
    assert_eq!(get_after("start.particles[1][0]=7", "start.particles[0][1]"), Some(2.5.into()));
    assert_eq!(get_after("start.particles=[[9,9,0,0,0]]", "start.particles[1]"), None);
    assert_eq!(get_after("start.count=3", "start.particles"), None);
}

#[test]
fn an_error_in_or_after_inline_particles_has_its_line() {
    let directory = Folder::new();
    for (second_row, rest, expected) in [
        ("[1, 1, 0, 0, 9]", "", &["s.toml:6", "start.particles[1]", "0 to 4"][..]),
        ("[1, 1, 0, 0]", "", &["s.toml:6", "start.particles[1]", "4 numbers"]),
        ("[1, one, 0, 0, 0]", "", &["s.toml:6", "start.particles[1]", "`one`"]),
        ("[1, 1 0, 0, 0]", "", &["s.toml:6", "expected `,`"]),
        ("[1, 1, 0, 0, 0]", "[rules]\nbeta = 7", &["s.toml:9", "rules.beta"]),
        ("[1, 1, 0, 0, 0]", "[rules]\nbeta = = 7", &["s.toml:9", "beta = = 7"]),
    ] {
        let particles = format!("particles = [\n[1, 1, 0, 0, 0],\n\n{second_row},\n]");
        directory.write("s.toml", format!("system = 'particles'\n[start]\n{particles}\n{rest}"));
        directory.refuses("run s.toml", expected);
    }
}

/// 100,000 edits have more tokens than one section may have.
#[test]
fn a_long_list_of_edits_is_read_completely_and_its_errors_have_their_lines() {
    let edit_count = 100_000;
    let format_edit = |step| match step % 1000 {
        0 => format!(
            "[[edits]]\nstep = {step}\nstamp = {{ at = [1, 1], particles = [[{step}, 0, 0, 0, 0]] }}\n"
        ),
        _ => format!(
            "[[edits]]\nstep = {step}\npush = {{ at = [1.5, 2.5], radius = 3.5, outward = 1.5 }}\n"
        ),
    };
    let edits: String = (0..edit_count).map(format_edit).collect();
    let text = format!("system = 'particles'\n[rules]\nforce = 3\n{edits}[world]\nsize = 500\n");
    let scene = parse(&text);
    assert!(scene.edits.iter().map(|scheduled| scheduled.step).eq(0..edit_count));
    for scheduled in scene.edits.iter().step_by(1000) {
        let Edit::Stamp(stamp) = &scheduled.edit else { panic!("{scheduled:?}") };
        assert_eq!(stamp.particles, [[scheduled.step as f64, 0.0, 0.0, 0.0, 0.0]]);
    }
    assert_eq!(scene.system.size(), [500.0; 2]);

    let text = format!(
        "system = 'particles'\n{}",
        &edits[..edits.find("[[edits]]\nstep = 5000\n").unwrap()]
    );
    for (rest, expected) in [
        ("[[edits]]\nstep = -1", "s.toml:15003: edits[5000].step"),
        ("[[edits]]\nstep = 1\nStep = 1", "s.toml: edits[5000].step: is given twice"),
        ("[world]\nsize = -1", "s.toml:15003: world.size"),
        ("[system]", "s.toml: system: is given twice"),
    ] {
        let message = try_parse(&format!("{text}{rest}")).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

/// A tree of TOML values would need more than 1.5 GB.
#[cfg(target_os = "linux")]
#[test]
fn a_million_inline_particles_and_their_snapshot_open_in_300_mb() {
    let directory = Folder::new();
    let format_row = |index| {
        format!("{}.25,{}.5,0.125,-0.5,{}", index % 1000 * 30, index / 1000 * 30, index % 5)
    };
    let rows: Vec<_> = (0..1_000_000).map(format_row).collect();
    let header = "system = 'particles'\nworld.size = 30000\n";
    directory.write("p.csv", format!("x,y,vx,vy,species\n{}", rows.join("\n")));
    directory.write("file.toml", format!("{header}start.file = 'p.csv'"));
    directory.write("inline.toml", format!("{header}start.particles = [[{}]]", rows.join("],\n[")));
    let expected_hash = directory.hash("file.toml --steps 0");
    for source in ["inline.toml --out a.rotifer", "a.rotifer"] {
        let arguments = format!("run {source} --steps 0 --threads 1");
        let output = directory.limited("ulimit -d 300000", &arguments).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(&expected_hash), "{output:?}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    /// The value of an assignment goes through the `toml` crate, which is the reference.
    #[test]
    fn inline_particles_parse_as_the_toml_crate_parses_them(
        first_cell in r#"[-+]?(0x)?[0-9_]{1,3}(\.[0-9]{0,2})?([eE][-+]?[0-9])?|inf|true|'1\.5'|"2"|\[\]|"#,
        separator in r"( |\n| # \],\n){0,2},( |\n|,)?",
        ending in r",?\n?\],?\n?\]",
    ) {
        let rows = format!("[[{first_cell}{separator}2, 3, 4, 0{ending}");
        let expected = format!("start.particles={rows}").parse::<Assignment>().ok()
            .and_then(|assignment| parse("system = 'particles'").with(&[assignment]).ok());
        let actual = try_parse(&format!("system = 'particles'\nstart.particles = {rows}")).ok();
        prop_assert_eq!(actual.map(|scene| scene.to_toml()), expected.map(|scene| scene.to_toml()));
    }
}
