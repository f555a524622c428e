//! What the pointer does to a world.

use eframe::egui::{PointerButton, Pos2, Response};
use lucide_icons::Icon;
use rotifer_scene::System;
use rotifer_sim::live::{Brush, Clip, rounded};

use super::Lens;
use crate::mail::{Letter, Mail};
use crate::world::World;

pub(crate) const SIZES: [f64; 2] = [6.0, 240.0];
/// The least time between two dabs of a brush that is held, and the most that one makes up for.
const DAB_TIMES: [f64; 2] = [1.0 / 70.0, 0.1];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Look,
    Add,
    Paint,
    Erase,
    Attract,
    Repel,
    Cut,
    Drop,
}

impl Tool {
    pub(crate) fn all(system: &System) -> &'static [Self] {
        match system {
            System::Lenia(_) => &[Self::Look, Self::Paint, Self::Erase, Self::Cut, Self::Drop],
            _ => &[
                Self::Look,
                Self::Add,
                Self::Erase,
                Self::Attract,
                Self::Repel,
                Self::Cut,
                Self::Drop,
            ],
        }
    }

    fn brush(self) -> Option<Brush> {
        match self {
            Self::Add | Self::Paint => Some(Brush::Add),
            Self::Erase => Some(Brush::Erase),
            Self::Attract => Some(Brush::Attract),
            Self::Repel => Some(Brush::Repel),
            Self::Look | Self::Cut | Self::Drop => None,
        }
    }

    /// Its name, its icon and how it is used.
    pub(crate) fn about(self, system: &System) -> (&'static str, Icon, &'static str) {
        let (is_lenia, is_solid) = (matches!(system, System::Lenia(_)), system.dimensions() == 3);
        match self {
            Self::Look if is_solid => {
                ("Look", Icon::MousePointer2, "Drag to turn, scroll to zoom, click to inspect")
            }
            Self::Look if is_lenia => (
                "Look",
                Icon::MousePointer2,
                "Drag to pan, scroll to zoom, click a creature to pick it",
            ),
            Self::Look => (
                "Look",
                Icon::MousePointer2,
                "Drag to pan, scroll to zoom, click a particle to see its forces",
            ),
            Self::Add => ("Add", Icon::SprayCan, "Hold to spray new particles"),
            Self::Paint => {
                ("Paint", Icon::Paintbrush, "Click to stamp a creature, drag to smear matter")
            }
            Self::Erase if is_lenia => ("Erase", Icon::Eraser, "Drag to wound"),
            Self::Erase => ("Erase", Icon::Eraser, "Drag to remove particles"),
            Self::Attract => ("Attract", Icon::Magnet, "Hold to pull particles in"),
            Self::Repel => ("Repel", Icon::Wind, "Hold to push particles away"),
            Self::Cut => ("Cut out", Icon::Scissors, "Click to copy what is inside the circle"),
            Self::Drop => {
                ("Drop", Icon::Stamp, "Click to drop what you cut out, in this world or another")
            }
        }
    }
}

pub(crate) struct Tools {
    pub(crate) tool: Tool,
    /// The brush's radius in points.
    pub(crate) size: f64,
    /// The only species or channel that brushes touch.
    pub(crate) kind: Option<u8>,
    pub(crate) clip: Option<Clip>,
    /// The place and the time of the last dab of this stroke.
    last: Option<(Pos2, f64)>,
}

impl Default for Tools {
    fn default() -> Self {
        Self { tool: Tool::Look, size: 44.0, kind: None, clip: None, last: None }
    }
}

impl Tools {
    pub(crate) fn choose_for(&mut self, system: &System) {
        let is_dish = matches!(system, System::Lenia(_)) && system.dimensions() == 2;
        if self.tool != Tool::Drop {
            self.tool = if is_dish { Tool::Paint } else { Tool::Look };
        }
        self.kind = None;
    }

    pub(crate) fn operate(
        &mut self,
        response: &Response,
        lens: &Lens,
        world: &mut World,
        mail: &Mail,
    ) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let (now, is_down, is_new) = response.ctx.input(|input| {
            (input.time, input.pointer.primary_down(), input.pointer.primary_pressed())
        });
        if is_new {
            self.last = None;
        }
        let is_ending = (response.clicked() || response.drag_stopped_by(PointerButton::Primary))
            && self.last.is_none_or(|(last, _)| last != pointer);
        let is_held = match self.tool {
            // Its click is a stamp, so it smears only once it has moved.
            Tool::Paint => response.dragged_by(PointerButton::Primary),
            _ => is_down && response.is_pointer_button_down_on(),
        };
        let brush = self.tool.brush().filter(|_| !(self.tool == Tool::Paint && response.clicked()));
        match brush {
            None if response.clicked() => self.click(pointer, now, lens, world, mail),
            Some(brush) if is_held || is_ending => {
                response.ctx.request_repaint();
                // While a step is slow, dabs would only pile up.
                let is_early =
                    |(_, since)| now - since < DAB_TIMES[0] || !world.driver.has_obeyed();
                if is_ending || !self.last.is_some_and(is_early) {
                    self.stroke(brush, pointer, now, lens, world);
                }
            }
            _ => {}
        }
    }

    fn click(&self, pointer: Pos2, now: f64, lens: &Lens, world: &mut World, mail: &Mail) {
        let system = world.system();
        let at = place(pointer, lens, &system);
        let clip = match (self.tool, &self.clip) {
            (Tool::Look, _) => {
                let (lens, radius) =
                    (lens.clone(), world.shown().sight.dot_radius * world.style.dot);
                return world.pick_by(move |world| lens.pick(pointer, radius, world.view()));
            }
            (Tool::Cut, _) => {
                let (radius, mail) = (self.radius(lens), mail.clone());
                return world.visit(move |world, _| {
                    let clip = Clip::cut(world, &at, radius);
                    mail.post_outcome(clip.map(|clip| Letter::Clip(clip.into())));
                });
            }
            (Tool::Paint, _) => match Clip::native(&system, now.to_bits()) {
                Some(clip) => clip,
                None => {
                    let radius = self.radius(lens);
                    return world.edit(Brush::Add.dab(
                        &system,
                        self.kind,
                        at,
                        radius,
                        DAB_TIMES[1],
                    ));
                }
            },
            (_, Some(clip)) => clip.clone(),
            (_, None) => {
                let problem = "There is nothing to drop yet. Cut something out first.";
                return mail.post(Letter::Problem(problem.into()));
            }
        };
        match clip.drop_at(&system, at) {
            Ok(edit) => world.edit(edit),
            Err(problem) => mail.post(Letter::Problem(problem.to_string())),
        }
    }

    /// Dabs along the way from the last dab to `pointer`.
    fn stroke(&mut self, brush: Brush, pointer: Pos2, now: f64, lens: &Lens, world: &mut World) {
        let (from, since) =
            self.last.replace((pointer, now)).unwrap_or((pointer, now - DAB_TIMES[1]));
        let dabs = (f64::from(from.distance(pointer)) / (0.5 * self.size)).ceil().clamp(1.0, 32.0);
        let (system, seconds) = (world.system(), (now - since).min(DAB_TIMES[1]) / dabs);
        for dab in 1..=dabs as u32 {
            let at = place(from.lerp(pointer, dab as f32 / dabs as f32), lens, &system);
            world.edit(brush.dab(&system, self.kind, at, self.radius(lens), seconds));
        }
    }

    /// The brush's radius in the world's units.
    fn radius(&self, lens: &Lens) -> f64 {
        self.size / f64::from(lens.scale())
    }
}

/// The place under `pointer`, as an edit gives it.
fn place(pointer: Pos2, lens: &Lens, system: &System) -> Vec<f64> {
    // Lenia's cells lie at whole numbers, and are drawn from there to the next.
    let shift = if matches!(system, System::Lenia(_)) { 0.5 } else { 0.0 };
    let place = lens.to_world(pointer).map(|at| rounded(f64::from(at) - shift));
    place[..system.dimensions()].into()
}
