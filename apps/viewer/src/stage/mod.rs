//! The middle of the window: one pane for each side, and the tools that work there.

mod canvas;
mod lens;
mod overlay;
mod toolbar;
mod tools;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    Color32, CursorIcon, PointerButton, Rect, Response, Role, Sense, StrokeKind, Ui, WidgetInfo,
    lerp, vec2,
};
use rotifer_render::{Size, Viewpoint};

pub(crate) use self::canvas::{Canvas, FORMAT};
pub use self::lens::Lens;
pub(crate) use self::overlay::{cause_colour, species_colours};
pub(crate) use self::toolbar::keys as tool_keys;
pub(crate) use self::tools::{Tool, Tools};
use crate::action::Actions;
use crate::mail::Mail;
use crate::theme::{HOVERED, SIDES};
use crate::widgets::picture;
use crate::world::World;

const GAP: f32 = 2.0;
const RADIANS_PER_POINT: f32 = 0.008;
/// The scrolling, in points, that magnifies e times.
const SCROLL_PER_ZOOM: f32 = 300.0;
/// The share of the way to what is followed that the camera goes in one frame.
const FOLLOWING: f32 = 0.25;

pub(crate) struct Stage {
    pub(crate) canvas: Option<Canvas>,
    pub(crate) tools: Tools,
    /// Each side's pane, as it was last shown.
    pub(crate) lenses: Vec<Lens>,
}

impl Stage {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        is_bare: bool,
        colours: &[Color32],
        actions: &mut Actions,
        mail: &Mail,
    ) {
        let (stage, density) = (ui.max_rect(), ui.pixels_per_point());
        let panes = panes(stage, world.frame.sides.len(), world.shown().sight.corner, density);
        let longest =
            self.canvas.as_ref().map_or(Size::MAX_SIDE, |canvas| canvas.painter.longest_side());
        let earlier = std::mem::take(&mut self.lenses);
        for (side, &pane) in panes.iter().enumerate() {
            let response = ui.interact(
                pane,
                ui.make_persistent_id(("pane", side)),
                Sense::CLICK | Sense::DRAG,
            );
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Canvas, true, format!("World {}", SIDES[side].0))
            });
            if response.is_pointer_button_down_on() || response.clicked() {
                world.side = side;
            }
            // The pointer acts on what was on the screen.
            if let Some(lens) =
                earlier.get(side).filter(|lens| lens.corner == world.shown().sight.corner)
            {
                self.steer(&response, lens, world);
                self.tools.operate(&response, lens, world, mail);
            }
            let viewpoint = viewpoint(ui, world, side, earlier.get(side));
            let lens =
                Lens::new(pane, density, longest, &world.frame.sides[side].sight, &viewpoint);
            self.paint(&response, &lens, world, side, viewpoint, colours);
            if world.is_forked() && !is_bare {
                toolbar::side(ui, pane, side, world);
                let edge =
                    if side == world.side { SIDES[side].1.gamma_multiply(0.7) } else { HOVERED };
                ui.painter().rect_stroke(pane, 0, (1.0, edge), StrokeKind::Inside);
            }
            self.lenses.push(lens);
        }
        if !is_bare {
            toolbar::tools(ui, stage, &mut self.tools, &world.system(), colours);
            toolbar::view(ui, stage, world.is_following, actions);
        }
    }

    fn steer(&self, response: &Response, lens: &Lens, world: &mut World) {
        let is_looking =
            self.tools.tool == Tool::Look && response.dragged_by(PointerButton::Primary);
        let is_panning = [PointerButton::Secondary, PointerButton::Middle]
            .into_iter()
            .any(|button| response.dragged_by(button));
        let drag = response.drag_delta();
        if is_looking && lens.is_solid() {
            world.viewpoint.orbit(-drag.x * RADIANS_PER_POINT, drag.y * RADIANS_PER_POINT);
        } else if is_looking || is_panning {
            world.is_following = false;
            world.viewpoint.pan(&lens.camera, lens.pixels(drag));
            response.ctx.set_cursor_icon(CursorIcon::Grabbing);
        }
        let zoom = response.ctx.input(|input| {
            input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_PER_ZOOM).exp()
        });
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
            let anchor =
                if world.is_following { lens.to_screen(lens.camera.focus()) } else { pointer };
            world.viewpoint.zoom_about(&lens.camera, lens.pixels(anchor - lens.rect.min), zoom);
        }
        let focus = lens.wrapped(world.viewpoint.focus);
        world.viewpoint.focus = [0, 1, 2].map(|axis| focus[axis].clamp(0.0, lens.corner[axis]));
    }

    fn paint(
        &mut self,
        response: &Response,
        lens: &Lens,
        world: &World,
        side: usize,
        viewpoint: Viewpoint,
        colours: &[Color32],
    ) {
        let painter = response.ctx.layer_painter(response.layer_id).with_clip_rect(lens.rect);
        let sight = &world.frame.sides[side].sight;
        if let Some((canvas, drawing)) = self.canvas.as_mut().zip(sight.drawing.as_ref()) {
            let likeness =
                canvas::Likeness { frame: world.frames, viewpoint, style: world.style.clone() };
            let texture = canvas.draw(side, &drawing.subject, &lens.camera, likeness);
            picture(&painter, texture, lens.rect);
        }
        if lens.is_solid() {
            overlay::box_edges(&painter, lens);
        }
        if let Some(probe) = &sight.probe {
            overlay::probe(&painter, lens, probe, sight.dot_radius, &world.style, colours);
        }
        if let Some(pointer) = response.hover_pos().filter(|_| self.tools.tool != Tool::Look) {
            response.ctx.set_cursor_icon(CursorIcon::Crosshair);
            if self.tools.tool != Tool::Drop {
                painter.circle_stroke(
                    pointer,
                    self.tools.size as f32,
                    (1.2, Color32::from_white_alpha(120)),
                );
            }
        }
    }
}

/// The viewpoint of a side. While following, each side glides after its own pick.
fn viewpoint(ui: &Ui, world: &mut World, side: usize, earlier: Option<&Lens>) -> Viewpoint {
    let mut viewpoint = world.viewpoint;
    let probe = world.frame.sides[side].sight.probe.as_ref().filter(|_| world.is_following);
    if let Some((probe, lens)) = probe.zip(earlier) {
        let is_there =
            lens.to_screen(probe.position).distance(lens.to_screen(lens.camera.focus())) < 0.5;
        let share = if is_there || ui.style().animation_time == 0.0 { 1.0 } else { FOLLOWING };
        let (from, to) = (lens.camera.focus(), lens.nearest(probe.position));
        viewpoint.focus = lens.wrapped([0, 1, 2].map(|axis| lerp(from[axis]..=to[axis], share)));
        if !is_there {
            ui.ctx().request_repaint();
        }
        if side == world.side {
            world.viewpoint = viewpoint;
        }
    }
    viewpoint
}

/// Panes of one size, on whole pixels: side by side or one above the other, whichever shows more.
fn panes(stage: Rect, count: usize, corner: [f32; 3], density: f32) -> Vec<Rect> {
    let stage = stage.round_to_pixels(density);
    let split = |axis: usize| {
        let mut size = stage.size();
        size[axis] = (size[axis] - GAP * (count - 1) as f32) / count as f32;
        size.max(vec2(1.0, 1.0)).round_to_pixels(density)
    };
    let scale = |axis: usize| (split(axis) / vec2(corner[0], corner[1])).min_elem();
    let axis = usize::from(scale(1) > scale(0));
    let pane = |index: usize| {
        let mut corner = stage.min;
        corner[axis] += index as f32 * (split(axis)[axis] + GAP);
        Rect::from_min_size(corner.round_to_pixels(density), split(axis))
    };
    (0..count).map(pane).collect()
}
