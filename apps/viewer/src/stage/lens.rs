//! Between the screen's points and the world's units.

use eframe::egui::{Pos2, Rect, Vec2};
use rotifer_render::{Camera, Size, Viewpoint};
use rotifer_sim::View;
use rotifer_sim::live::{Pick, length};

use crate::sight::Sight;

/// How near, in points, a click must come to a dot's edge.
const GRACE: f32 = 12.0;

/// How one side's world appears in its pane.
#[derive(Clone, Debug)]
pub struct Lens {
    /// The pane, in points.
    pub rect: Rect,
    pub(crate) camera: Camera,
    pub(crate) corner: [f32; 3],
    /// Whether it wraps, and so is shown round the focus.
    rolls: bool,
    /// The picture's pixels in a point.
    density: f32,
}

impl Lens {
    pub(crate) fn new(
        rect: Rect,
        pixels_per_point: f32,
        longest_side: usize,
        sight: &Sight,
        viewpoint: &Viewpoint,
    ) -> Self {
        let density = pixels_per_point.min(longest_side as f32 / rect.size().max_elem());
        let [width, height] =
            [rect.width(), rect.height()].map(|side| ((side * density).round() as usize).max(1));
        let size = Size::new(width, height).expect("the sides have been bounded");
        let (corner, rolls) = (sight.corner, sight.is_periodic);
        Self { rect, camera: Camera::looking(corner, size, viewpoint), corner, rolls, density }
    }

    /// Where a point of the world appears. On a torus that is its image nearest to the middle.
    pub fn to_screen(&self, point: [f32; 3]) -> Pos2 {
        self.project(self.nearest(point))
    }

    /// The image of `point` that is shown.
    pub(crate) fn nearest(&self, point: [f32; 3]) -> [f32; 3] {
        let focus = self.camera.focus();
        [0, 1, 2].map(|axis| match self.corner[axis] {
            period if self.rolls && period > 0.0 => {
                point[axis] - period * ((point[axis] - focus[axis]) / period).round()
            }
            _ => point[axis],
        })
    }

    /// `point`, taken round into the world if that wraps.
    pub(crate) fn wrapped(&self, point: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|axis| match self.corner[axis] {
            period if self.rolls && period > 0.0 => point[axis].rem_euclid(period),
            _ => point[axis],
        })
    }

    /// Where the corner of the box appears that has the far side on each axis whose bit is set.
    pub(crate) fn box_corner(&self, bits: usize) -> Pos2 {
        let middle =
            if self.rolls { self.camera.focus() } else { self.corner.map(|side| 0.5 * side) };
        self.project(
            [0, 1, 2]
                .map(|axis| middle[axis] + self.corner[axis] * ((bits >> axis & 1) as f32 - 0.5)),
        )
    }

    /// How long a vector at `point` looks.
    pub(crate) fn stretch(&self, point: [f32; 3], vector: [f32; 3]) -> Vec2 {
        let point = self.nearest(point);
        self.project([0, 1, 2].map(|axis| point[axis] + vector[axis])) - self.project(point)
    }

    fn project(&self, point: [f32; 3]) -> Pos2 {
        self.rect.min + Vec2::from(self.camera.project(point).pixel) / self.density
    }

    /// The point of the world under `pointer`. In 3D it is as deep as the focus.
    pub fn to_world(&self, pointer: Pos2) -> [f32; 3] {
        self.wrapped(self.ray(pointer)[0])
    }

    /// What is shown at `pointer`, where dots have this `radius` in the world's units.
    pub(crate) fn pick(&self, pointer: Pos2, radius: f32, view: View<'_>) -> Option<Pick> {
        match view {
            View::Lenia(world) if self.is_solid() => {
                Pick::first_creature(world, self.line_of_sight(pointer))
            }
            View::Lenia(world) => Pick::creature(world, self.to_world(pointer)),
            _ => Pick::particle(view, |position| {
                let seen = self.camera.project(self.nearest(position));
                let apart =
                    (Vec2::from(seen.pixel) / self.density - (pointer - self.rect.min)).length();
                match apart - radius * seen.pixels_per_unit / self.density {
                    // Of the dots that cover the pointer, the nearest to the eye hides the others.
                    ..0.0 if self.is_solid() => Some(seen.depth - 3.0),
                    ..GRACE => Some(apart),
                    _ => None,
                }
            }),
        }
    }

    /// The places in a 3D world that wraps which appear at `pointer`, a unit apart, from the nearest.
    fn line_of_sight(&self, pointer: Pos2) -> impl Iterator<Item = [f32; 3]> {
        let ([origin, direction], steps) = (self.ray(pointer), length(self.corner) as i32);
        let along =
            move |step: i32| [0, 1, 2].map(|axis| origin[axis] + direction[axis] * step as f32);
        (-steps..=steps).map(along).filter(|&place| self.nearest(place) == place)
    }

    pub(crate) fn is_solid(&self) -> bool {
        self.corner[2] > 0.0
    }

    /// Something to follow: the particle nearest to the middle, or the fullest creature.
    pub(crate) fn pick_any(&self, view: View<'_>) -> Option<Pick> {
        match view {
            View::Lenia(world) => Pick::fullest(world),
            _ => Pick::particle(view, |at| Some(self.to_screen(at).distance(self.rect.center()))),
        }
    }

    fn ray(&self, pointer: Pos2) -> [[f32; 3]; 2] {
        self.camera.ray(self.pixels(pointer - self.rect.min))
    }

    pub(crate) fn pixels(&self, points: Vec2) -> [f32; 2] {
        (points * self.density).into()
    }

    /// The points in one unit of the world, at `point`.
    pub(crate) fn scale_at(&self, point: [f32; 3]) -> f32 {
        self.camera.project(self.nearest(point)).pixels_per_unit / self.density
    }

    /// The points in one unit of the world, at the focus.
    pub fn scale(&self) -> f32 {
        self.camera.pixels_per_unit() / self.density
    }
}
