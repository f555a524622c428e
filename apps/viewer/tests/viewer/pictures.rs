//! What reaches the screen. All of these need an adapter.

use eframe::egui::{Key, PointerButton, vec2};
use eframe::egui_wgpu::{RendererOptions, WgpuSetup};
use egui_kittest::SnapshotOptions;
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};
use rotifer_render::Camera;
use rotifer_sim::live::{Pick, Uploader};
use rotifer_sim::{Gpu, Image};

use crate::user::{DISH, Desk, FIELD, SWARM, User, adapter, graphics, replayed, scene};

/// A lone particle on the seam, and three that are not.
const FEW: &str = r##"
system = "particles"
world.size = [800, 500]
start.particles = [[1, 100, 0, 0, 0], [200, 300, 0, 0, 1], [620, 180, 0, 0, 2], [626, 190, 0, 0, 0]]
rules.species = 3
picture = { colours = ["#ff0000", "#00ff00", "#0000ff"], glow = 0, dot = 1.5 }
"##;

fn user(text: &str, size: [f32; 2], density: f32) -> Option<User> {
    let graphics = graphics()?;
    let gpu =
        Gpu::from_device(&graphics.adapter, graphics.device.clone(), graphics.queue.clone()).ok();
    Some(
        Desk { size, density, graphics: Some(graphics), gpu, ..Desk::default() }
            .paused(scene(text)),
    )
}

#[test]
fn a_dot_is_drawn_where_a_click_finds_it_and_on_both_sides_of_the_seam() {
    for (size, density) in [([1366.0, 768.0], 1.0), ([1920.0, 1080.0], 1.0), ([1000.0, 600.0], 2.0)]
    {
        let Some(mut user) = user(FEW, size, density) else { return };
        let (image, stage) = (user.harness.render().unwrap(), user.rect("World A"));
        let is_pure = |channel: usize, pixel: [u8; 4]| {
            (0..3).all(|other| {
                (pixel[other] > 200) == (other == channel)
                    && (other == channel || pixel[other] < 90)
            })
        };
        let places = |channel: usize| {
            let pixels =
                image.enumerate_pixels().filter(move |(.., pixel)| is_pure(channel, pixel.0));
            pixels
                .map(move |(x, y, _)| (vec2(x as f32 + 0.5, y as f32 + 0.5) / density).to_pos2())
                .filter(move |place| stage.contains(*place))
        };
        for channel in [1, 2] {
            let sum = places(channel).fold(vec2(0.0, 0.0), |sum, place| sum + place.to_vec2());
            let middle = (sum / places(channel).count() as f32).to_pos2();
            user.click_at(middle, PointerButton::Primary);
            let probe = user.viewer().probe().unwrap().clone();
            assert_eq!(probe.pick, Pick::Particle(channel as u32));
            assert!(user.viewer().lenses()[0].to_screen(probe.position).distance(middle) < 0.7);
        }
        assert!(
            places(0).any(|place| place.x < stage.left() + 3.0)
                && places(0).any(|place| place.x > stage.right() - 3.0)
        );
    }
}

#[test]
fn in_3d_a_near_dot_hides_a_far_one_from_the_eye_and_from_a_click() {
    let (corner, size) = ([300.0; 3], rotifer_sim::Size::new(100, 100).unwrap());
    let [_, sight] = {
        let camera = Camera::fit(corner, size);
        camera.ray(camera.project([150.0; 3]).pixel)
    };
    for order in [[-60.0, 60.0], [60.0, -60.0]] {
        let [first, second] = order.map(|depth: f32| {
            let [x, y, z] = sight.map(|part| 150.0 + depth * part);
            [x, y, z, 0.0, 0.0, 0.0, f32::from(depth > 0.0)]
        });
        let text = FEW
            .replace("[800, 500]", "[300, 300, 300]")
            .replace("start.particles", &format!("start.particles = [{first:?}, {second:?}] #"));
        let Some(mut user) = user(&text, [900.0, 560.0], 1.0) else { return };
        let middle = user.viewer().lenses()[0].to_screen([150.0; 3]);
        let [red, green, blue, _] =
            user.harness.render().unwrap()[(middle.x as u32, middle.y as u32)].0;
        assert!(red > 200 && green.abs_diff(blue) < 3, "{red} {green} {blue}");
        user.click_at(middle, PointerButton::Primary);
        assert_eq!(user.viewer().probe().unwrap().kind, 0);
    }
}

#[test]
fn a_3d_world_that_wraps_is_drawn_round_what_is_followed() {
    let dot = "system = 'particles'\nworld.size = [300, 300, 300]\nstart.particles = [[299, 1, 1, 0, 0, 0, 0], [10, 290, 290, 0, 0, 0, 0]]";
    let cloud = "system = 'lenia'\nworld.size = [24, 24, 24]\nstart.noise = 0\nrules.radius = 4\n[[edits]]\nstep = 0\nsmear = { at = [23.5, 23.5, 23.5], radius = 5, amount = 1 }";
    for (text, beyond) in [(dot, [10.0, 290.0, 290.0]), (cloud, [22.5, 1.0, 22.5])] {
        let Some(mut user) = user(text, [900.0, 560.0], 1.0) else { return };
        let middle = user.world().corner().map(|side| 0.5 * side);
        let middle = user.viewer().lenses()[0].to_screen(middle);
        user.key(Key::L);
        user.until("the camera to arrive", |user| {
            let position = user.viewer().probe().unwrap().position;
            user.viewer().lenses()[0].to_screen(position).distance(middle) < 0.1
        });
        let (lens, image) = (user.viewer().lenses()[0].clone(), user.harness.render().unwrap());
        let spot = lens.to_screen(beyond);
        assert!(spot.distance(middle) < 50.0);
        assert!(
            image[(spot.x as u32, spot.y as u32)].0[..3].iter().any(|&level| level > 100),
            "{text}"
        );
    }
}

#[test]
fn an_upload_to_a_lost_device_gives_nothing() {
    for text in [SWARM, DISH, FIELD] {
        let Some(gpu) = adapter() else { return };
        let (mut uploader, world) =
            (Uploader::new(gpu.device(), gpu.queue()), replayed(&scene(text), 0));
        // While this is held, the next needs a new buffer.
        let held = uploader.draw(&world);
        gpu.device().destroy();
        assert!(held.is_some() && uploader.draw(&world).is_none());
    }
}

/// How far a pane is from a picture where that is lit, as a share of its light.
fn difference(user: &mut User, picture: impl FnOnce(rotifer_sim::Size) -> Image) -> f64 {
    let (screen, pane) = (user.harness.render().unwrap(), user.rect("World A"));
    let picture =
        picture(rotifer_sim::Size::new(pane.width() as usize, pane.height() as usize).unwrap());
    let (mut apart, mut light) = (0.0, 0.0);
    for (index, own) in
        picture.pixels().iter().enumerate().filter(|(_, own)| own.iter().any(|&level| level > 60))
    {
        let shown = screen.get_pixel(
            (index % picture.size().width()) as u32 + pane.left() as u32,
            (index / picture.size().width()) as u32 + pane.top() as u32,
        );
        apart +=
            own.iter().zip(shown.0).map(|(own, shown)| f64::from(own.abs_diff(shown))).sum::<f64>();
        light += own.iter().copied().map(f64::from).sum::<f64>();
    }
    assert!(light > 1e4, "the picture is dark");
    apart / light
}

#[test]
fn the_screen_agrees_with_the_cpus_pictures_on_either_back_end() {
    let solid = SWARM.replace("[800, 500]", "[500, 400, 300]");
    let cloud = "system = 'lenia'\nworld.size = [32, 32, 32]\nrules.radius = 5\nrules.dt = 0.001\n";
    let channels = "system = 'lenia'\nworld.size = [96, 64]\nstart.noise = 1\nrules.channels = 3\n";
    for text in [SWARM, &solid, DISH, channels, cloud, FIELD] {
        let Some(mut user) =
            user(&format!("{text}picture = {{ glow = 0, dot = 1.5 }}"), [900.0, 560.0], 1.0)
        else {
            return;
        };
        for backend in ["Always the CPU", "Always the GPU"] {
            user.choose("Back end: CPU", backend);
            user.key(Key::ArrowRight);
            user.key(Key::F11);
            user.click("Dismiss");
            let world = user.world();
            assert_eq!(world.gpu().is_some(), backend.ends_with("GPU"));
            let apart = difference(&mut user, |size| world.picture(Some(size)));
            assert!(apart < 0.15, "{backend}: the pictures are {apart} apart for {text}");
            user.key(Key::F11);
        }
    }
}

#[test]
fn each_system_looks_as_it_did() {
    // A pixel may be one coarse level off, since other drivers round and smooth a little differently.
    let options = SnapshotOptions::new().threshold(40.0).max_failed_pixels(600);
    let mut results = egui_kittest::SnapshotResults::new();
    for (name, text) in [("particles", SWARM), ("lenia", DISH), ("field", FIELD)] {
        let Some(mut user) = user(text, [1024.0, 640.0], 1.0) else { return };
        for step in [20, 40, 60] {
            user.go_to(step);
        }
        // Which earlier steps were measured depends on timing, and so do the plots.
        user.key(Key::M);
        (0..10).for_each(|_| user.frame());
        let mut image = user.harness.render().unwrap();
        // Without the dither, a stored picture is half the size.
        image.iter_mut().for_each(|level| *level |= 7);
        results.add(egui_kittest::try_image_snapshot_options(&image, name, &options));
    }
}

#[test]
fn a_world_too_large_for_the_adapter_is_sampled_and_stays_on_the_cpu() {
    let (Some(_), WgpuSetup::CreateNew(mut setup)) = (adapter(), default_wgpu_setup()) else {
        return;
    };
    setup.device_descriptor = std::sync::Arc::new(|adapter| {
        let required_limits =
            wgpu::Limits { max_storage_buffer_binding_size: 4096, ..adapter.limits() };
        wgpu::DeviceDescriptor { required_limits, ..Default::default() }
    });
    let graphics = create_render_state(setup.into(), RendererOptions::PREDICTABLE);
    let gpu =
        Gpu::from_device(&graphics.adapter, graphics.device.clone(), graphics.queue.clone()).ok();
    let mut user = Desk { size: [1100.0, 560.0], graphics: Some(graphics), gpu, ..Desk::default() }
        .paused(scene(SWARM));
    user.choose("Back end: CPU", "Always the GPU");
    for text in [SWARM, DISH] {
        user.viewer().open(rotifer_sim::Source::from(scene(text)).into());
        user.settle();
        user.go_to(5);
        assert!(
            user.sees("stays on the CPU")
                && user.sees("shows a sample")
                && user.sees("Back end: CPU")
        );
        assert_eq!(user.world().state_hash(), replayed(&scene(text), 5).state_hash());
    }
}
