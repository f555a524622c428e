//! What the pointer does on the stage.

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, TouchPhase, vec2,
};
use rotifer_core::reference::acceleration;
use rotifer_scene::Edit;
use rotifer_sim::live::{Command, Pick};
use rotifer_sim::{Simulation, Source, View};

use crate::user::{DISH, Desk, FIELD, SWARM, User, life, replayed, scene};

const PRIMARY: PointerButton = PointerButton::Primary;

fn measure(world: &Simulation, name: &str) -> f64 {
    world.metrics().number(name).unwrap()
}

fn scroll(user: &mut User, points: f32) {
    let (unit, source) = (MouseWheelUnit::Point, MouseWheelSource::Wheel);
    user.send(Event::MouseWheel {
        unit,
        delta: vec2(0.0, points),
        phase: TouchPhase::Move,
        source,
        modifiers: Modifiers::NONE,
    });
    (0..30).for_each(|_| user.frame());
}

#[test]
fn a_click_lands_on_its_particle_at_any_size_and_density() {
    let solid = SWARM.replace("[800, 500]", "[500, 400, 300]");
    for (size, density, text) in [
        ([1366.0, 768.0], 1.0, SWARM),
        ([1920.0, 1080.0], 1.0, SWARM),
        ([1366.0, 768.0], 2.0, SWARM),
        ([1280.0, 720.0], 1.5, &solid),
    ] {
        let mut user = Desk { size, density, ..Desk::default() }.paused(scene(text));
        let (world, middle) = (user.world(), user.rect("World A").center());
        user.drag(middle, vec2(140.0, -60.0));
        scroll(&mut user, 60.0);
        let lens = user.viewer().lenses()[0].clone();
        let is_clear = |(id, particle): &(u32, rotifer_core::Particle)| {
            let spot = lens.to_screen(particle.position);
            let mut others = life(&world).particles().iter().filter(|(other, _)| other != id);
            // In 3D a nearer one may hide it.
            let is_alone =
                others.all(|(_, other)| lens.to_screen(other.position).distance(spot) > 10.0);
            lens.rect.shrink(90.0).contains(spot) && (is_alone || text == SWARM)
        };
        for (id, particle) in life(&world).particles().iter().filter(is_clear).step_by(20).take(4) {
            user.click_at(lens.to_screen(particle.position), PRIMARY);
            let probe = user.viewer().probe().unwrap();
            assert_eq!(probe.pick, Pick::Particle(id));
            for (shown, exact) in
                probe.total().into_iter().zip(acceleration(life(&world), &particle))
            {
                assert!((f64::from(shown) - exact).abs() < 0.01, "{shown} is not {exact}");
            }
        }
        assert!(user.sees("Net force"));
    }
}

#[test]
fn the_view_pans_zooms_about_the_pointer_fits_and_follows() {
    let mut user = User::at(SWARM);
    let (spot, start) = ([300.0, 200.0], user.place([300.0, 200.0]));
    let scale = user.viewer().lenses()[0].scale();
    user.drag(start, vec2(80.0, 40.0));
    assert!(user.place(spot).distance(start + vec2(80.0, 40.0)) < 0.1);
    scroll(&mut user, 200.0);
    assert!(user.viewer().lenses()[0].scale() > 1.5 * scale);
    assert!(user.place(spot).distance(start + vec2(80.0, 40.0)) < 0.1);
    user.click("Fit");
    assert!(user.place(spot).distance(start) < 0.1);

    user.key(Key::L);
    user.go_to(200);
    let Pick::Particle(id) = user.viewer().probe().unwrap().pick else {
        panic!("no particle is picked")
    };
    let (_, particle) = life(&user.world()).particles().iter().find(|(own, _)| *own == id).unwrap();
    user.until("the camera to arrive", |user| {
        let lens = &user.viewer().lenses()[0];
        lens.to_screen(particle.position).distance(lens.rect.center()) < 1.0
    });
}

#[test]
fn brushes_work_while_paused_and_are_undone_by_the_stroke() {
    let mut user = User::at(SWARM);
    let (spot, untouched) = (user.place([400.0, 250.0]), user.world().state_hash());
    let near = |world: &Simulation| -> Vec<rotifer_core::Particle> {
        let particles = life(world).particles().iter().map(|(_, particle)| particle);
        particles
            .filter(|particle| {
                (particle.position[0] - 400.0).hypot(particle.position[1] - 250.0) < 40.0
            })
            .collect()
    };
    user.click("Erase");
    user.drag(spot - vec2(100.0, 0.0), vec2(200.0, 0.0));
    let world = user.world();
    assert!(near(&world).is_empty() && (250..295).contains(&life(&world).particles().len()));

    user.key(Key::Num2);
    user.click("Kind 2");
    user.drag(spot, vec2(2.0, 0.0));
    let added = near(&user.world());
    assert!(added.len() > 2 && added.iter().all(|particle| particle.species == 2));

    for (tool, sign) in [("Attract", -1.0), ("Repel", 1.0)] {
        user.click(tool);
        user.click_at(spot, PRIMARY);
        let outward = |p: &rotifer_core::Particle| {
            (p.position[0] - 400.0) * p.velocity[0] + (p.position[1] - 250.0) * p.velocity[1]
        };
        assert!(
            near(&user.world()).iter().all(|particle| sign * outward(particle) > 0.0),
            "{tool}"
        );
        user.click("Undo");
    }
    let world = user.world();
    assert_eq!((world.step(), world.state_hash()), (0, replayed(world.scene(), 0).state_hash()));
    user.click("Undo");
    user.click("Undo");
    assert_eq!(user.world().state_hash(), untouched);
}

#[test]
fn a_dish_is_stamped_smeared_wounded_and_its_creature_followed() {
    let mut user = User::at(DISH);
    let (one, spot) = (measure(&user.world(), "mass"), user.place([16.0, 14.0]));
    user.click_at(spot, PRIMARY);
    assert!((measure(&user.world(), "mass") / one - 2.0).abs() < 0.05);
    user.drag(spot + vec2(500.0, 0.0), vec2(60.0, 0.0));
    assert!(measure(&user.world(), "mass") > 2.1 * one);
    user.click("Undo");
    user.click("Erase");
    user.click_at(spot, PRIMARY);
    assert!((1.1..1.9).contains(&(measure(&user.world(), "mass") / one)));

    user.click("Reset");
    user.key(Key::L);
    for step in (10..=150).step_by(10) {
        user.go_to(step);
    }
    let (world, position) = (user.world(), user.viewer().probe().unwrap().position);
    assert!((f64::from(position[0]) - 0.5 - measure(&world, "centroid_x")).abs() < 0.3);
    assert!((f64::from(position[1]) - 0.5 - measure(&world, "centroid_y")).abs() < 0.3);
}

#[test]
fn the_fields_brushes_keep_its_books() {
    let mut user = User::at(FIELD);
    let spot = user.place([6.0, 6.0]);
    user.key(Key::CloseBracket);
    for tool in ["Erase", "Add", "Repel"] {
        let before = user.world().state_hash();
        user.click(tool);
        user.drag(spot, vec2(90.0, 0.0));
        assert_ne!(user.world().state_hash(), before, "{tool}");
    }
    assert!(measure(&user.world(), "residual").abs() < 1e-9);
    user.key(Key::Num1);
    let world = user.world();
    let View::Field(field) = world.view() else { panic!("it is not the field") };
    let first = user.place(field.particles().nth(30).unwrap().position.map(|at| at as f32));
    user.click_at(first, PRIMARY);
    assert_eq!(
        user.viewer().probe().unwrap().pick,
        Pick::Particle(field.statuses().nth(30).unwrap().id)
    );
}

#[test]
fn a_creature_is_cut_out_and_dropped_into_another_world() {
    let mut user = User::at(DISH);
    let (mass, middle) = (measure(&user.world(), "mass"), user.place([48.0, 32.0]));
    user.click("Cut out");
    (0..5).for_each(|_| user.key(Key::CloseBracket));
    user.click_at(middle, PRIMARY);

    let larger = "system = 'lenia'\nworld.size = [128, 128]\nstart.noise = 0\nrules.radius = 26";
    user.viewer().open(Source::from(scene(larger)).into());
    user.settle();
    user.go_to(0);
    user.click("World A");
    assert!(
        (measure(&user.world(), "mass") / mass - 4.0).abs() < 0.1,
        "it is scaled to the new radius"
    );

    user.viewer().open(Source::from(scene(SWARM)).into());
    user.settle();
    user.go_to(0);
    user.click("World A");
    assert!(user.sees("cannot live in a 2D particles world"));
    user.click("Cut out");
    user.click("World A");
    user.click("World A");
    let inside = |(_, particle): &(u32, rotifer_core::Particle)| {
        (particle.position[0] - 400.0).hypot(particle.position[1] - 250.0) < 100.0
    };
    let [before, after] = [replayed(&scene(SWARM), 0), user.world()]
        .map(|world| life(&world).particles().iter().filter(inside).count());
    assert_eq!(after, 2 * before);
}

#[test]
fn a_cloud_takes_a_ball_of_matter_which_a_click_finds_across_the_seam() {
    let mut user =
        User::at("system = 'lenia'\nworld.size = [32, 32, 32]\nstart.noise = 0\nrules.radius = 4");
    let smear = rotifer_scene::Smear {
        at: vec![31.5, 10.0, 20.0],
        radius: 1.2,
        amount: 1.0,
        channel: None,
    };
    user.viewer().send(Command::Edit { side: 0, edit: Edit::Smear(smear), gesture: 0 });
    let spot = user.viewer().lenses()[0].to_screen([1.0, 10.5, 20.5]);
    user.click_at(spot, PRIMARY);
    let (mass, probe) = (measure(&user.world(), "mass"), user.viewer().probe().unwrap().clone());
    assert!((probe.facts[0].1 / mass - 1.0).abs() < 1e-3, "{probe:?} of {mass}");
    assert!((probe.position[2] - 20.5).abs() < 0.5, "{probe:?}");
    user.click("Paint");
    user.click("World A");
    assert!(matches!(user.world().past_edits()[1].edit, Edit::Smear(_)));
}

#[test]
fn the_tool_bar_fits_the_stage_of_the_least_window() {
    let mut user = Desk { size: [900.0, 560.0], ..Desk::default() }.paused(scene(SWARM));
    user.key(Key::Num2);
    let room = user.rect("World A").shrink(4.0);
    assert!(["Look", "One kind"].iter().all(|label| room.contains_rect(user.rect(label))));
}

#[test]
fn odd_worlds_take_every_tool_and_key() {
    for text in [
        "system = 'particles'\nstart.count = 0\nrules = { species = 1, force = 0, beta = 0, max_speed = inf }",
        "system = 'particles'\nstart.count = 300\nrules.species = 256",
        "system = 'particles'\nstart.count = 50\nworld = { size = [400000, 1], boundary = 'clamp' }",
        "system = 'particles'\nstart.count = 50\nworld.size = [1, 1, 1]\nrules.radius = 0.02",
        "system = 'lenia'\nworld.size = [1, 1]\nstart.noise = 1",
        "system = 'lenia'\nworld.size = [9, 8, 7]\nrules = { radius = 2, channels = 2 }",
        "system = 'field'\nworld.size = [3, 40]\nstart.count = 1",
    ] {
        let mut user = Desk { size: [900.0, 560.0], ..Desk::default() }.paused(scene(text));
        let middle = user.rect("World A").center();
        for tool in [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7] {
            user.key(tool);
            user.click_at(middle, PRIMARY);
            user.drag(middle, vec2(30.0, 10.0));
        }
        for key in [Key::L, Key::K, Key::N, Key::ArrowRight, Key::K, Key::F] {
            user.key(key);
        }
        let world = user.world();
        assert_eq!(
            world.state_hash(),
            replayed(world.scene(), world.step()).state_hash(),
            "{text}"
        );
    }
}
