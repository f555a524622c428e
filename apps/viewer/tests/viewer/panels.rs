//! Each panel's controls.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, ViewportId, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use rotifer_render::Palette;

use crate::user::{DISH, Desk, FIELD, SWARM, User, life, replayed, scene};

fn cell(user: &User, row: usize, column: usize) -> Pos2 {
    user.rect("Matrix").lerp_inside(vec2(column as f32 + 0.5, row as f32 + 0.5) / 3.0)
}

#[test]
fn the_transport_plays_pauses_steps_and_rewinds() {
    let mut user = User::at(SWARM);
    user.click("Step");
    user.key(Key::ArrowRight);
    assert_eq!(user.world().step(), 2);
    user.click("Step back");
    assert_eq!(user.world().step(), 1);
    user.key(Key::Equals);
    user.click("Play");
    user.until("step 80", |user| user.world().step() > 80);
    user.key(Key::Space);
    let end = user.world();
    assert_eq!(end.state_hash(), replayed(&scene(SWARM), end.step()).state_hash());
    assert!(user.sees(&format!("Time: {:.1} s", end.step() as f64 / 60.0)) && user.sees("Paused"));
    assert!(user.sees(&format!("Clusters: {}", end.metrics().number("clusters").unwrap())));

    user.click("Timeline");
    let middle = user.world();
    assert!(middle.step().abs_diff(end.step() / 2) <= 1 && user.sees("In the past"));
    assert_eq!(middle.state_hash(), replayed(&scene(SWARM), middle.step()).state_hash());
    user.click("Rewind to the start");
    assert_eq!(user.world().step(), 0);
}

#[test]
fn the_matrix_is_dragged_typed_and_undone() {
    let mut user = User::at(SWARM);
    user.drag(cell(&user, 0, 2), vec2(0.0, -50.0));
    assert_eq!((user.number("rules.matrix[0][2]"), user.number("rules.matrix[2][0]")), (0.2, 0.4));
    user.enter("Cell value", "-0,75");
    assert_eq!(user.number("rules.matrix[0][2]"), -0.75);
    user.click_at(cell(&user, 1, 1), PointerButton::Secondary);
    assert_eq!(user.number("rules.matrix[1][1]"), 0.0);
    for _ in 0..3 {
        user.press(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(*user.world().system(), scene(SWARM).system, "a drag is one gesture");
    user.click("Redo");
    assert_eq!(user.number("rules.matrix[0][2]"), 0.2);

    user.click("Radii");
    user.drag(cell(&user, 2, 1), vec2(0.0, 30.0));
    assert!(user.number("rules.radius[2][1]") < 80.0 && user.number("rules.radius[1][2]") == 100.0);
    user.choose("Generator list", "Zero");
    assert!(life(&user.world()).rules().matrix.rows().flatten().all(|&entry| entry == 0.0));
    user.click("New rules");
    assert!(life(&user.world()).rules().matrix.rows().flatten().any(|&entry| entry != 0.0));
}

fn double_click(user: &mut User, pos: Pos2) {
    // Long enough for earlier clicks not to count.
    (0..40).for_each(|_| user.frame());
    user.hover(pos);
    for pressed in [true, false, true, false] {
        user.button(pos, PointerButton::Primary, pressed);
    }
    user.settle();
}

#[test]
fn typing_replaces_a_double_clicked_cell_and_lands_in_it_whatever_is_clicked_next() {
    let mut user = User::at(SWARM);
    let [first, twin] = [cell(&user, 0, 2), cell(&user, 2, 1)];
    double_click(&mut user, first);
    user.send(Event::Text("-0.77".into()));
    user.click_at(twin, PointerButton::Primary);
    assert_eq!(
        (user.number("rules.matrix[0][2]"), user.number("rules.matrix[2][1]")),
        (-0.77, -0.3)
    );

    user.click("Fork");
    user.click("Cell value");
    user.write("0.9");
    user.click("Edit A");
    let entries = [0, 1].map(|side| life(&user.side(side)).rules().matrix[(2, 1)]);
    assert_eq!(entries, [-0.3, 0.9]);
}

#[test]
fn entering_and_leaving_a_number_changes_nothing() {
    let mut user = User::at(&SWARM.replace("800", "812.345"));
    user.go_to(10);
    let before = user.world();
    for label in ["Time step value", "Width value", "Count value"] {
        user.click(label);
    }
    user.key(Key::Enter);
    let after = user.world();
    assert_eq!((after.step(), after.system()), (10, before.system()));
}

#[test]
fn a_slider_that_is_held_still_makes_one_edit() {
    let mut user = User::at(SWARM);
    let spot = user.rect("Friction slider").lerp_inside(vec2(0.37, 0.5));
    user.hover(spot);
    user.button(spot, PointerButton::Primary, true);
    user.settle();
    assert_eq!(user.world().past_edits().len(), 1);
}

#[test]
fn a_count_may_have_its_thousands_apart_but_no_fraction() {
    let mut user = User::at(SWARM);
    for (text, count) in [
        ("1,000", 1000),
        ("1 200", 1200),
        ("1_100", 1100),
        ("1.5e3", 1500),
        ("250.5", 1500),
        ("250,5", 1500),
        ("1.000", 1500),
    ] {
        user.enter("Count value", text);
        assert_eq!(life(&user.world()).particles().len(), count, "{text}");
    }
}

#[test]
fn rules_apply_live_and_survive_a_restart() {
    let mut user = User::at(SWARM);
    user.go_to(10);
    user.choose("Law list", "Linear");
    user.click("Bounce");
    user.enter("Max speed value", "inf");
    user.drag(user.rect("Force slider").center(), vec2(30.0, 0.0));
    let force = user.number("rules.force");
    assert!(force > 150.0 && user.number("rules.max_speed").is_infinite());
    assert_eq!(user.world().step(), 10);
    user.enter("Friction value", "3");
    assert!(user.sees("rules.friction") && user.number("rules.friction") == 0.85);

    user.enter("Count value", "1200");
    user.enter("Species value", "4");
    user.enter("Seed text", "77");
    let world = user.world();
    assert_eq!((world.step(), world.scene().seed, world.corner()), (0, 77, [1600.0, 1000.0, 0.0]));
    assert_eq!((life(&world).particles().len(), life(&world).rules().species()), (1200, 4));
    assert_eq!(
        (user.rule("rules.law"), user.rule("world.boundary")),
        ("linear".into(), "bounce".into())
    );
    assert_eq!(user.number("rules.force"), force);
    user.drag(user.rect("Count slider").left_center() + vec2(30.0, 0.0), vec2(-40.0, 0.0));
    assert_eq!(life(&user.world()).particles().len(), 100);
    user.enter("Seed text", "many");
    assert!(user.sees("must be a whole number"));
}

#[test]
fn a_fork_stays_in_step_and_only_one_side_changes() {
    let mut user = User::at(SWARM);
    user.go_to(30);
    user.click("Fork");
    user.click_at(cell(&user, 0, 1), PointerButton::Secondary);
    user.go_to(120);
    let [a, b] = [0, 1].map(|side| user.side(side));
    assert_eq!((a.step(), b.step()), (120, 120));
    assert_eq!(a.state_hash(), replayed(&scene(SWARM), 120).state_hash());
    assert_ne!(a.state_hash(), b.state_hash());
    let clusters = |world: &rotifer_sim::Simulation| world.metrics().number("clusters").unwrap();
    assert!(user.sees(&format!("Clusters: {} and {}", clusters(&a), clusters(&b))));
    user.click("Keep B");
    assert_eq!((user.viewer().lenses().len(), user.world().state_hash()), (1, b.state_hash()));
}

#[test]
fn lenias_parameters_are_live_and_an_empty_dish_sleeps_until_touched() {
    let mut user = User::at(DISH);
    assert!(user.sees(&format!(
        "Mass: {:.1}",
        replayed(&scene(DISH), 0).metrics().number("mass").unwrap()
    )));
    user.choose("Core list", "Gaussian");
    user.enter("Rings value", "2");
    user.enter("Mu value", "0.55");
    assert_eq!(
        (user.number("rules.kernels[0].mu"), user.number("rules.kernels[0].rings[1]")),
        (0.55, 0.5)
    );
    user.click("Play");
    user.harness.remove_cursor();
    user.until("the dish to settle", |user| user.sees("Settled") && user.is_idle());
    let step = user.world().step();
    assert!(user.sees("Dish: Empty"));
    let middle = user.place([48.0, 32.0]);
    assert_eq!(user.world().step(), step);
    user.click_at(middle, PointerButton::Primary);
    user.until("the dish to wake", |user| user.world().step() > step);
}

#[test]
fn the_field_shows_its_ledger_and_pauses_when_it_is_too_stiff() {
    let mut user = User::at(FIELD);
    user.enter("Drag value", "0.6");
    user.click("Throttle");
    user.choose("Law list", "Cosine");
    assert_eq!(
        (user.number("rules.drag"), user.rule("rules.throttle"), user.rule("rules.law")),
        (0.6, false.into(), "cosine".into())
    );
    user.go_to(200);
    let heat = user.world().metrics().number("power_heat").unwrap();
    let shown = user.harness.get_by_label_contains("Dissipated: ");
    let shown = shown.accesskit_node().label().unwrap();
    assert!((shown["Dissipated: ".len()..].parse::<f64>().unwrap() / heat - 1.0).abs() < 0.01);
    assert!(
        ["Injected: ", "Stored: ", "Unpaid: ", "Residual: "].iter().all(|name| user.sees(name))
    );

    let stiff = [
        "rules.core_stiffness=1000",
        "rules.dt=0.02",
        "rules.well_depth=5",
        "rules.bond_mean=5",
        "rules.bond_friction=10",
        "rules.well_width=0.5",
    ];
    let edit = rotifer_scene::Edit::Set(stiff.map(|change| change.parse().unwrap()).into());
    user.viewer().send(rotifer_sim::live::Command::Edit { side: 0, edit, gesture: 0 });
    user.click("Play");
    user.until("the field to stop", |user| user.sees("Paused") && user.sees("rules."));
}

#[test]
fn the_gallery_opens_presets_and_the_safe_palette_follows() {
    let mut user = User::at(SWARM);
    let before = user.world().state_hash();
    user.harness.get_all_by_label("Look").next().unwrap().click();
    user.settle();
    user.click("Colour-blind safe");
    user.enter("Trails value", "0");
    let world = user.world();
    assert_eq!(
        (world.scene().picture.palette, world.scene().picture.trail, world.state_hash()),
        (Palette::Safe, 0.0, before)
    );
    user.key(Key::G);
    user.click("Chaos");
    let world = user.world();
    assert_eq!((world.scene().name(), world.scene().picture.palette), ("chaos", Palette::Safe));
}

#[test]
fn a_presets_picture_is_stored_and_a_damaged_one_is_drawn_again() {
    let desk = Desk { size: [900.0, 200.0], ..Desk::default() };
    let file = desk.folder.path().join("home/thumbnails/galaxy");
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "cut short").unwrap();
    let mut user = desk.paused(scene(SWARM));
    user.key(Key::G);
    user.until("the picture", |_| file.metadata().unwrap().len() == 8 + 3 * 280 * 176);
}

#[test]
fn each_press_within_one_frame_counts() {
    let mut user = User::at(SWARM);
    for pressed in [true, false, true, false, true, false] {
        let (key, modifiers) = (Key::ArrowRight, Modifiers::NONE);
        let press = Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        user.harness.input_mut().events.push(press);
    }
    assert_eq!(user.world().step(), 3);
}

#[test]
fn help_and_full_screen_come_and_go() {
    let mut user = User::at(SWARM);
    user.key(Key::F1);
    assert!(user.sees("Keys and gestures"));
    user.key(Key::Escape);
    assert!(!user.sees("Keys and gestures"));
    user.key(Key::F11);
    assert_eq!(
        (user.rect("World A").width(), user.sees("Timeline"), user.sees("Erase")),
        (1366.0, false, false)
    );
    user.key(Key::Escape);
    assert!(user.sees("Timeline"));
}

#[test]
fn paused_or_minimised_it_asks_for_no_frames() {
    let mut user = User::at(SWARM);
    user.until("no more frames", |user| user.is_idle());
    user.key(Key::Space);
    user.harness.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap().minimized = Some(true);
    user.harness.event(Event::PointerGone);
    user.until("no more frames", |user| user.is_idle());
    let step = user.viewer().world(0).unwrap().step();
    for _ in 0..10 {
        std::thread::sleep(std::time::Duration::from_millis(40));
        user.frame();
    }
    assert!(user.viewer().world(0).unwrap().step() <= step + 4);
}

#[test]
fn reduced_motion_opens_on_a_still_of_the_grown_world() {
    let mut user = Desk { reduced_motion: true, ..Desk::default() }.start(scene(SWARM));
    let world = user.world();
    assert!(user.sees("Paused") && world.step() > 100);
    assert_eq!(world.state_hash(), replayed(&scene(SWARM), world.step()).state_hash());
}

#[test]
fn discover_fills_a_grid_while_the_world_stays_in_hand() {
    let mut user = User::at(DISH);
    user.click("Discover");
    user.enter("Tries value", "5000");
    user.click("More like this");
    user.until("a find", |user| user.sees("Find "));
    user.click("Step");
    assert!(user.world().step() == 1 && user.sees("Tried "));
    user.click("Cancel");
    user.until("the search to end", |user| user.sees("Cancelled after"));

    let find = user.harness.query_all_by_label_contains("Find ").next().unwrap();
    let (name, place) = (find.accesskit_node().label().unwrap(), find.rect().center());
    user.click_at(place, PointerButton::Primary);
    assert!(user.world().metrics().number("mass").unwrap() > 0.0 && user.sees("Pause"));
    user.click(&format!("More like {name}"));
    user.until("another search", |user| user.sees("Tried "));
}
