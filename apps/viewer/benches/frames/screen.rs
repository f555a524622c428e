//! A viewer on a display of 60 Hz that does not exist.

use std::ops::Range;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, RawInput, Rect};
use eframe::egui_wgpu::{RenderState, RendererOptions, ScreenDescriptor};
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};
use rotifer_render::{Painter, Size};
use rotifer_sim::Source;
use rotifer_sim::live::Command;
use rotifer_viewer::{Registry, Setup, Viewer};

const REFRESH: Duration = Duration::from_micros(16_667);

/// What a frame took.
pub(crate) struct Cost {
    /// This thread's CPU time: layout, the commands that draw the world, tessellation, and egui's commands.
    pub(crate) own: Duration,
    /// The wall time until the adapter has carried them out.
    pub(crate) whole: Duration,
}

pub(crate) struct Screen {
    pub(crate) viewer: Viewer,
    /// How long the first world took to come on show.
    pub(crate) opened: Duration,
    context: egui::Context,
    /// Without it, the panels are laid out and tessellated, and nothing is drawn.
    graphics: Option<(RenderState, wgpu::TextureView)>,
    size: [u32; 2],
    start: Instant,
    _home: tempfile::TempDir,
}

pub(crate) fn press(key: Key) -> [Event; 2] {
    let modifiers = Modifiers::NONE;
    [true, false].map(|pressed| Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers,
    })
}

impl Screen {
    pub(crate) fn new(first: &Source, size: [u32; 2], is_drawn: bool) -> Self {
        let (context, home) = (egui::Context::default(), tempfile::tempdir().unwrap());
        let graphics = is_drawn.then(|| {
            let state = create_render_state(default_wgpu_setup(), RendererOptions::default());
            let pixels = Size::new(size[0] as usize, size[1] as usize).unwrap();
            let painter = Painter::new(&state.device, &state.queue, state.target_format);
            (state, painter.target(pixels))
        });
        let (registry, folder) = (Registry::default(), home.path().into());
        let setup = Setup { registry, home: folder, reduced_motion: false, backend: None };
        let (state, start) = (graphics.as_ref().map(|(state, _)| state.clone()), Instant::now());
        let viewer = Viewer::new(&context, state, None, setup, first.clone().into());
        let mut screen =
            Self { viewer, opened: Duration::ZERO, context, graphics, size, start, _home: home };
        screen.catch_up();
        screen.opened = start.elapsed();
        // The first frames compile shaders and draw glyphs.
        (0..2).for_each(|_| _ = screen.frame(Vec::new()));
        screen
    }

    pub(crate) fn catch_up(&mut self) {
        self.draw(Vec::new());
        while !self.viewer.has_caught_up() {
            std::thread::sleep(Duration::from_millis(2));
            self.draw(Vec::new());
        }
    }

    /// The time until the outcome of `command` is shown and measured.
    pub(crate) fn obey(&mut self, command: Command) -> Duration {
        let start = Instant::now();
        self.viewer.send(command);
        self.catch_up();
        start.elapsed()
    }

    /// The steps that are taken in about `time`, and how many that is in a second.
    pub(crate) fn pace(&mut self, time: Duration) -> (Range<u64>, f64) {
        let (notes, noted) = mpsc::channel();
        let [(first, start), (last, end)] = [time, Duration::ZERO].map(|time| {
            let notes = notes.clone();
            self.viewer.send(Command::Visit(
                0,
                Box::new(move |world, _| _ = notes.send((world.step(), Instant::now()))),
            ));
            let note = noted.recv().unwrap();
            self.show_for(time, |_| Vec::new());
            note
        });
        (first..last, (last - first) as f64 / (end - start).as_secs_f64())
    }

    /// Shows frames for `time`, each with the events for its number.
    pub(crate) fn show_for(
        &mut self,
        time: Duration,
        events: impl Fn(usize) -> Vec<Event>,
    ) -> Vec<Cost> {
        let start = Instant::now();
        let numbers = (0..).take_while(|_| start.elapsed() < time);
        numbers.map(|number| self.frame(events(number))).collect()
    }

    /// How many of egui's textures have such a name.
    pub(crate) fn textures(&self, is_named: impl Fn(&str) -> bool) -> usize {
        let manager = self.context.tex_manager();
        manager.read().allocated().filter(|(_, texture)| is_named(&texture.name)).count()
    }

    pub(crate) fn frame(&mut self, events: Vec<Event>) -> Cost {
        let cost = self.draw(events);
        std::thread::sleep(REFRESH.saturating_sub(cost.whole));
        cost
    }

    fn draw(&mut self, events: Vec<Event>) -> Cost {
        let (own, began) = (cpu_time::ThreadTime::now(), Instant::now());
        let size = self.size.map(|side| side as f32).into();
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, size)),
            events,
            time: Some(self.start.elapsed().as_secs_f64()),
            ..RawInput::default()
        };
        let mut output = self.context.run_ui(input, |ui| {
            self.viewer.logic(ui.ctx());
            self.viewer.ui(ui);
        });
        let meshes = self.context.tessellate(output.shapes, 1.0);
        let Some((RenderState { device, queue, renderer, .. }, view)) = &self.graphics else {
            output.textures_delta.set.clear();
            output.textures_delta.free.clear();
            return Cost { own: own.elapsed(), whole: began.elapsed() };
        };
        let mut renderer = renderer.write();
        for (id, images) in output.textures_delta.set.drain() {
            images.iter().for_each(|image| renderer.update_texture(device, queue, id, image));
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        let screen = ScreenDescriptor { size_in_pixels: self.size, pixels_per_point: 1.0 };
        renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let ops = Default::default();
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        let (commands, own) = (encoder.finish(), own.elapsed());
        queue.submit([commands]);
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        Cost { own, whole: began.elapsed() }
    }
}
