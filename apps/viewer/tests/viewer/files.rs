//! Opening, saving, sharing, and losing nothing.

use std::fs;
use std::path::Path;

use eframe::egui::{Event, Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use rotifer_scene::{Draft, Registry};
use rotifer_sim::{Simulation, Source};

use crate::user::{DISH, Desk, SWARM, User, life, scene, wait_for};

fn opened(path: &Path) -> Simulation {
    Source::open(path, None, &[], &Registry::default()).unwrap().start().unwrap()
}

fn edited() -> User {
    let mut user = User::at(SWARM);
    user.go_to(20);
    user.enter("Cell value", "-0.25");
    user.go_to(40);
    user
}

/// An edited world, and a file where the folder of kept worlds should be.
fn unkeepable() -> User {
    let mut user = User::at(SWARM);
    fs::create_dir_all(user.path("home")).unwrap();
    fs::write(user.path("home/kept"), "in the way").unwrap();
    user.enter("Cell value", "-0.25");
    user
}

fn kept(user: &User, number: u32) -> Option<Simulation> {
    let path = user.path(&format!("home/kept/trial-{number}.rotifer"));
    path.exists().then(|| opened(&path))
}

fn is_told(user: &User, command: &ViewportCommand) -> bool {
    user.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

fn close_window(user: &mut User) {
    user.harness
        .input_mut()
        .viewports
        .get_mut(&ViewportId::ROOT)
        .unwrap()
        .events
        .push(ViewportEvent::Close);
    user.frame();
    user.harness.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap().events.clear();
}

#[test]
fn a_world_is_saved_and_comes_back_by_path_by_drop_and_from_the_recent_files() {
    let mut user = edited();
    let hash = user.world().state_hash();
    user.press(Modifiers::COMMAND, Key::S);
    user.give_path("missing/a.rotifer");
    assert!(user.sees("cannot be written"));
    fs::write(user.path("a.rotifer"), "precious").unwrap();
    user.give_path("a.rotifer");
    assert_eq!(fs::read(user.path("a.rotifer")).unwrap(), b"precious");
    user.click("Replace it");
    assert_eq!(opened(&user.path("a.rotifer")).state_hash(), hash);
    assert!(!user.sees("Edited"));

    let ways: [fn(&mut User); 3] = [
        |user| {
            user.press(Modifiers::COMMAND, Key::O);
            user.give_path("a.rotifer");
        },
        |user| user.drop_file(&user.path("a.rotifer")),
        |user| user.choose("File", "a.rotifer"),
    ];
    for open in ways {
        user.send(Event::Paste("orbium".into()));
        assert_eq!(user.world().system().name(), "lenia");
        open(&mut user);
        user.go_to(40);
        assert_eq!(user.world().state_hash(), hash);
    }
    assert!(kept(&user, 1).is_none(), "a saved world needs no keeping");
    fs::write(user.path("broken.toml"), "system = 'particles'\nrules.radios = 3").unwrap();
    user.drop_file(&user.path("broken.toml"));
    assert!(user.sees("broken.toml:2") && user.world().state_hash() == hash);
}

#[test]
fn codes_and_matrices_are_copied_and_pasted() {
    let mut user = edited();
    let world = user.world();
    user.send(Event::Copy);
    let shared =
        Draft::from_code(&user.clipboard).unwrap().scene(&[], &Registry::default()).unwrap();
    assert!(
        shared.system == *world.system() && shared.edits.is_empty() && user.clipboard.len() < 200
    );
    user.choose("Share", "Copy replay code");
    let code = user.clipboard.clone();
    user.choose("Share", "Copy matrix");
    assert_eq!(user.clipboard, "-0.25\t0.4\t-0.3\n-0.3\t0.5\t0.4\n0.4\t-0.3\t0.5\n");

    user.send(Event::Paste("1;0,5;0\r\n0;1;0\r\n0;0;1".into()));
    assert_eq!((user.number("rules.matrix[0][1]"), user.world().step()), (0.5, 40));
    user.send(Event::Paste("1 0\n0 1".into()));
    assert_eq!(life(&user.world()).rules().species(), 2);
    user.send(Event::Paste("1 0 1\n0 1 1".into()));
    assert!(user.sees("2 rows"));
    user.send(Event::Paste(format!(" {}\n{}\n", &code[..30], &code[30..])));
    user.go_to(40);
    assert_eq!(user.world().state_hash(), world.state_hash());
}

#[test]
fn a_recording_has_a_frame_for_every_few_steps_and_a_screenshot_opens_as_its_world() {
    let mut user = User::at(SWARM);
    user.key(Key::V);
    user.enter("Size value", "96");
    user.enter("Steps a frame value", "5");
    user.give_path("film.gif");
    user.until("some frames", |user| user.world().step() > 20);
    user.key(Key::Space);
    user.click("Stop recording");
    let world = user.world();
    let mut film = gif::DecodeOptions::new()
        .read_info(fs::File::open(user.path("film.gif")).unwrap())
        .unwrap();
    assert_eq!((film.width(), film.height()), (96, 60));
    assert_eq!(
        std::iter::from_fn(|| film.read_next_frame().unwrap().map(drop)).count() as u64,
        1 + world.step() / 5
    );

    user.click("Screenshot");
    assert_eq!(opened(&user.path("trial-1.png")).state_hash(), world.state_hash());
}

#[test]
fn a_dropped_image_starts_a_lenia_world() {
    let mut user = User::at(SWARM);
    let pixels = [128; 48 * 32];
    fs::write(user.path("grey.pgm"), [b"P5 48 32 255 ", &pixels[..]].concat()).unwrap();
    user.drop_file(&user.path("grey.pgm"));
    let system = user.world().system().clone();
    assert_eq!((system.name(), system.size()), ("lenia", vec![48.0, 32.0]));
}

#[test]
fn a_catalogue_is_browsed() {
    use rotifer_lenia::Preset;
    let mut user = User::at(SWARM);
    let records =
        [(Preset::Orbium, "First one"), (Preset::Scutium, "Second one")].map(|(preset, name)| {
            preset.creature().to_chan(name).unwrap().trim().trim_matches(['[', ']']).to_owned()
        });
    fs::write(user.path("zoo.json"), format!("[{}]", records.join(","))).unwrap();
    user.drop_file(&user.path("zoo.json"));
    assert!(user.sees("2 of 2 creatures"));
    user.click("Search");
    user.write("SECOND");
    assert!(user.sees("1 of 2 creatures"));
    user.click("Second one");
    assert_eq!(user.number("rules.kernels[0].mu"), Preset::Scutium.rules().kernels[0].mu);
}

#[test]
fn an_edited_world_is_kept_when_it_is_replaced_or_the_window_closes() {
    let mut user = edited();
    let hash = user.world().state_hash();
    user.send(Event::Paste("orbium".into()));
    assert_eq!(opened(&user.path("home/kept/trial-1.rotifer")).state_hash(), hash);
    user.click("Reopen");
    user.go_to(40);
    assert_eq!(user.world().state_hash(), hash);

    user.click("Fork");
    user.click("New rules");
    let rules = user.side(1).system().clone();
    close_window(&mut user);
    assert!(
        is_told(&user, &ViewportCommand::CancelClose) || is_told(&user, &ViewportCommand::Close)
    );
    user.until("the window to close", |user| is_told(user, &ViewportCommand::Close));
    assert_eq!(*opened(&user.path("home/kept/trial-2.rotifer")).system(), rules);
    assert!(fs::read_to_string(user.path("home/viewer.toml")).unwrap().contains("trial-2.rotifer"));
}

#[test]
fn a_world_that_cannot_be_kept_stays_open() {
    let mut user = unkeepable();
    let hash = user.world().state_hash();
    user.send(Event::Paste("orbium".into()));
    assert!(user.sees("cannot be kept") && user.world().state_hash() == hash);
    close_window(&mut user);
    user.settle();
    assert!(!is_told(&user, &ViewportCommand::Close) && user.world().state_hash() == hash);
    user.click("Discard it");
    user.until("the world to go", |user| {
        user.viewer().world(0).is_none() && user.sees("PARTICLE LIFE")
    });
}

#[test]
fn the_offer_to_discard_a_world_goes_with_that_world() {
    let mut user = unkeepable();
    user.send(Event::Paste("orbium".into()));
    assert!(user.sees("Discard it"));
    fs::remove_file(user.path("home/kept")).unwrap();
    user.send(Event::Paste("orbium".into()));
    assert!(!user.sees("Discard it") && user.world().system().name() == "lenia");
}

#[test]
fn a_restart_keeps_the_edits_that_it_would_lose() {
    let restarts: [fn(&mut User); 3] = [
        |user| user.enter("Species value", "2"),
        |user| user.send(Event::Paste("1 0\n0 1".into())),
        |user| [Key::Home, Key::R].into_iter().for_each(|key| user.key(key)),
    ];
    for restart in restarts {
        let mut user = edited();
        let hash = user.world().state_hash();
        restart(&mut user);
        let mut world = kept(&user, 1).unwrap();
        world.run(40 - world.step()).unwrap();
        assert_eq!(world.state_hash(), hash);
    }
    let mut user = edited();
    user.key(Key::R);
    assert!(user.number("rules.matrix[0][0]") == -0.25 && kept(&user, 1).is_none());
}

#[test]
fn a_reopened_world_resets_with_the_rules_that_it_was_saved_with() {
    for name in ["a.rotifer", "a.png"] {
        let mut user = edited();
        let rules = user.world().system().clone();
        user.save(name);
        user.drop_file(&user.path(name));
        user.go_to(40);
        user.key(Key::R);
        let world = user.world();
        assert_eq!((world.step(), world.system(), world.scene().edits.len()), (0, &rules, 0));
    }
}

#[test]
fn an_edit_in_the_past_keeps_the_edits_that_came_later() {
    let mut user = User::at(DISH);
    for step in [10, 20] {
        user.go_to(step);
        user.click("World A");
    }
    let hash = user.world().state_hash();
    user.key(Key::Home);
    user.click("World A");
    user.click("World A");
    let mut world = kept(&user, 1).unwrap();
    world.run(20).unwrap();
    assert_eq!((world.state_hash(), user.world().scene().edits.len()), (hash, 2));
    assert!(kept(&user, 2).is_none());
}

#[test]
fn an_unsaved_world_has_a_recovery_file_until_it_is_kept() {
    let mut user = User::at(SWARM);
    user.enter("Cell value", "-0.25");
    let path = user.path("home/kept/trial-recovery-1.rotifer");
    wait_for("the recovery file", || path.exists());
    assert_eq!(opened(&path).system(), user.world().system());
    user.send(Event::Paste("orbium".into()));
    assert!(kept(&user, 1).is_some() && !path.exists());

    user.choose("File", "Kept worlds…");
    user.send(Event::Text("trial-1.rotifer".into()));
    user.key(Key::Enter);
    assert_eq!(user.number("rules.matrix[0][0]"), -0.25);
}

#[test]
fn a_blank_path_is_ignored() {
    let mut user = User::at(SWARM);
    user.press(Modifiers::COMMAND, Key::O);
    user.key(Key::Enter);
    assert!(user.sees("Open a world") && !user.sees("Dismiss"));
}

#[test]
fn no_stored_settings_stop_it_from_starting() {
    for text in [
        &b"window = [nan, -3]"[..],
        b"window = [1e30, 1e30]\nrecent = ['', '/']",
        b"backend = 'gpu'",
        b"\xff\xfe\0[[",
        b"readouts = 7",
    ] {
        let desk = Desk::default();
        fs::create_dir(desk.folder.path().join("home")).unwrap();
        fs::write(desk.folder.path().join("home/viewer.toml"), text).unwrap();
        let mut user = desk.start(scene(SWARM));
        user.click("File");
        user.until("a step", |user| user.world().step() > 0);
    }
}

/// Like Wayland, the test harness reports no `inner_rect`.
#[test]
fn the_window_size_is_stored_without_a_window_position() {
    let mut user = Desk { size: [1000.0, 720.0], ..Desk::default() }.start(scene(SWARM));
    assert_eq!(user.harness.ctx.input(|input| input.viewport().inner_rect), None);
    user.viewer().finish();
    let settings = fs::read_to_string(user.path("home/viewer.toml")).unwrap();
    assert!(settings.contains("window = [1000.0, 720.0]"), "{settings}");
}
