//! A user at a viewer with no window.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Role, Vec2};
use eframe::egui_wgpu::{RenderState, RendererOptions};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use rotifer_scene::{Draft, Registry, Scene, System};
use rotifer_sim::live::Command;
use rotifer_sim::{Gpu, Simulation, Source, View};
use rotifer_viewer::{Setup, Viewer};
use tempfile::TempDir;

pub(crate) const SWARM: &str = r#"
system = "particles"
world.size = [800, 500]
start.count = 300
rules.matrix = [[0.5, 0.4, -0.3], [-0.3, 0.5, 0.4], [0.4, -0.3, 0.5]]
"#;
pub(crate) const DISH: &str = r#"
system = "lenia"
world.size = [96, 64]
start.creature = "orbium"
"#;
pub(crate) const FIELD: &str = r#"
system = "field"
world.size = [12, 12]
start.count = 100
"#;
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn scene(text: &str) -> Scene {
    Draft::parse(text, "trial").unwrap().scene(&[], &Registry::default()).unwrap()
}

/// The world of `scene` after so many steps, as `rotifer run` has it.
pub(crate) fn replayed(scene: &Scene, steps: u64) -> Simulation {
    let mut world = Simulation::new(scene.clone()).unwrap();
    world.run(steps).unwrap();
    world
}

pub(crate) fn life(world: &Simulation) -> &rotifer_core::World {
    let View::Particles(world) = world.view() else { panic!("it is not Particle Life") };
    world
}

pub(crate) fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Passes a test over for lack of something, unless that is forbidden.
pub(crate) fn skip<T>(lack: &str) -> Option<T> {
    assert!(std::env::var_os("ROTIFER_REQUIRE_GPU").is_none(), "there is no {lack}");
    // Past the capture of a test's output.
    _ = std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("skipped: there is no {lack}\n").as_bytes(),
    );
    None
}

pub(crate) fn adapter() -> Option<Gpu> {
    Gpu::new().ok().or_else(|| skip("graphics adapter"))
}

pub(crate) fn graphics() -> Option<RenderState> {
    adapter().map(|_| create_render_state(default_wgpu_setup(), RendererOptions::PREDICTABLE))
}

pub(crate) struct Desk {
    pub(crate) size: [f32; 2],
    pub(crate) density: f32,
    pub(crate) graphics: Option<RenderState>,
    pub(crate) gpu: Option<Gpu>,
    pub(crate) reduced_motion: bool,
    pub(crate) folder: TempDir,
}

impl Default for Desk {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            size: [1366.0, 1400.0],
            density: 1.0,
            graphics: None,
            gpu: None,
            reduced_motion: false,
            folder,
        }
    }
}

impl Desk {
    /// A user at a viewer that has just opened `scene`.
    pub(crate) fn start(self, scene: Scene) -> User {
        let mut builder = Harness::builder()
            .with_size(self.size)
            .with_pixels_per_point(self.density)
            .with_step_dt(0.02);
        if let Some(graphics) = self.graphics.clone() {
            builder = builder.renderer(WgpuTestRenderer::from_render_state(graphics));
        }
        let show = |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| {
            if let Some(viewer) = viewer {
                viewer.logic(ui.ctx());
                let whole = egui::UiBuilder::new().max_rect(ui.ctx().content_rect());
                viewer.ui(&mut ui.new_child(whole));
            }
        };
        let mut harness = builder.with_render_cursor(false).build_ui_state(show, None);
        let (registry, home) = (scene.registry().clone(), self.folder.path().join("home"));
        let setup = Setup { registry, home, reduced_motion: self.reduced_motion, backend: None };
        let device = self.graphics.as_ref().map(|graphics| graphics.device.clone());
        *harness.state_mut() = Some(Viewer::new(
            &harness.ctx,
            self.graphics,
            self.gpu,
            setup,
            Source::from(scene).into(),
        ));
        let mut user = User { harness, folder: self.folder, clipboard: String::new(), device };
        user.settle();
        user
    }

    /// The same, paused at step 0.
    pub(crate) fn paused(self, scene: Scene) -> User {
        let mut user = self.start(scene);
        user.viewer().send(Command::Play(false));
        user.viewer().send(Command::Restart(Vec::new()));
        user.settle();
        user
    }
}

pub(crate) struct User {
    pub(crate) harness: Harness<'static, Option<Viewer>>,
    pub(crate) folder: TempDir,
    pub(crate) clipboard: String,
    device: Option<wgpu::Device>,
}

impl User {
    pub(crate) fn at(text: &str) -> Self {
        Desk::default().paused(scene(text))
    }

    pub(crate) fn viewer(&mut self) -> &mut Viewer {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn frame(&mut self) {
        self.harness.step();
        // As a display would, this keeps pictures from piling up.
        self.device.iter().for_each(|device| _ = device.poll(wgpu::PollType::wait_indefinitely()));
        for command in &self.harness.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
    }

    pub(crate) fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        wait_for(what, || {
            self.frame();
            is_done(self)
        });
    }

    pub(crate) fn settle(&mut self) {
        for _ in 0..3 {
            self.until("the viewer to catch up", |user| user.viewer().has_caught_up());
        }
    }

    pub(crate) fn side(&mut self, side: usize) -> Simulation {
        self.settle();
        self.viewer().world(side).unwrap()
    }

    pub(crate) fn world(&mut self) -> Simulation {
        self.side(0)
    }

    /// The value of a key under the rules now in force.
    pub(crate) fn rule(&mut self, key: &str) -> rotifer_scene::Value {
        let world = self.world();
        let mut scene = world.scene().clone();
        scene.system = System::clone(world.system());
        scene.get(key).unwrap_or_else(|| panic!("there is no {key}"))
    }

    pub(crate) fn number(&mut self, key: &str) -> f64 {
        let value = self.rule(key);
        value.as_float().or(value.as_integer().map(|whole| whole as f64)).unwrap()
    }

    pub(crate) fn go_to(&mut self, step: u64) {
        self.viewer().send(Command::Seek(step));
        self.settle();
    }

    pub(crate) fn rect(&self, label: &str) -> egui::Rect {
        let is_control = |node: &egui_kittest::kittest::AccessKitNode<'_>| {
            !matches!(node.role(), Role::Label | Role::TextRun)
        };
        let found = self
            .harness
            .query_all(egui_kittest::kittest::by().label(label).predicate(is_control))
            .next_back();
        found.unwrap_or_else(|| panic!("there is no `{label}`")).rect()
    }

    /// Whether the viewer asks for no more frames.
    pub(crate) fn is_idle(&self) -> bool {
        self.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay.as_secs() > 1
    }

    pub(crate) fn sees(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub(crate) fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center(), PointerButton::Primary);
    }

    pub(crate) fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.frame();
    }

    pub(crate) fn hover(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.frame();
    }

    pub(crate) fn click_at(&mut self, pos: Pos2, button: PointerButton) {
        self.hover(pos);
        self.button(pos, button, true);
        self.button(pos, button, false);
        self.settle();
    }

    pub(crate) fn drag(&mut self, from: Pos2, by: Vec2) {
        self.hover(from);
        self.button(from, PointerButton::Primary, true);
        for part in 1..=4 {
            self.hover(from + by * part as f32 / 4.0);
        }
        self.button(from + by, PointerButton::Primary, false);
        self.settle();
    }

    pub(crate) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.frame();
        self.settle();
    }

    pub(crate) fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Replaces the text of the field that has the keyboard.
    pub(crate) fn write(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.into()));
    }

    pub(crate) fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.write(text);
        self.key(Key::Enter);
    }

    /// Answers a dialog with a file in the user's folder.
    pub(crate) fn give_path(&mut self, name: &str) {
        self.enter("Path", self.path(name).to_str().unwrap());
    }

    pub(crate) fn save(&mut self, name: &str) {
        self.press(Modifiers::COMMAND, Key::S);
        self.give_path(name);
    }

    pub(crate) fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.click(option);
    }

    pub(crate) fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub(crate) fn drop_file(&mut self, path: &Path) {
        #[derive(Debug)]
        struct File(PathBuf);
        impl egui::DroppedFile for File {
            fn path(&self) -> &Path {
                &self.0
            }
            fn bytes(&self) -> Result<Vec<u8>, String> {
                std::fs::read(&self.0).map_err(|error| error.to_string())
            }
        }
        self.harness.input_mut().dropped_files.push(std::sync::Arc::new(File(path.into())));
        self.settle();
    }

    /// Where a point of the world is on the screen.
    pub(crate) fn place(&mut self, [x, y]: [f32; 2]) -> Pos2 {
        self.viewer().lenses()[0].to_screen([x, y, 0.0])
    }
}
