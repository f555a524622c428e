use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Vec2, Vec3};

use crate::Size;

/// How far the eye is from the middle of a 3D world, in diagonals.
const EYE_DISTANCE: f32 = 1.6;
const YAW: f32 = 0.5;
const PITCH: f32 = 0.33;
/// The share of the picture that a 3D world's box fills.
const FILL: f32 = 0.96;
const LEAST_ZOOM: f32 = 0.5;
const MOST_ZOOM: f32 = 2000.0;

/// Maps a world onto a picture: straight on in 2D, and in perspective in 3D.
#[derive(Clone, Debug)]
pub struct Camera {
    world: Vec3,
    size: Size,
    /// The point that the camera looks at and turns round.
    focus: Vec3,
    rotation: Mat3,
    /// One over the eye's distance: 0 for no perspective.
    convergence: f32,
    pixels_per_unit: f32,
    /// Where the focus appears.
    middle: Vec2,
}

/// Where a [`Camera`] looks, from which side and how closely, whatever the picture's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The point in the middle of the picture.
    pub focus: [f32; 3],
    /// How many times larger things look than when the whole world fits.
    pub zoom: f32,
    /// In 3D, the turn round the upright axis, in radians.
    pub yaw: f32,
    /// In 3D, the tilt towards the top, in radians.
    pub pitch: f32,
}

impl Viewpoint {
    /// The one that shows all of a world that reaches from the origin to `world`.
    pub fn whole(world: [f32; 3]) -> Self {
        Self { focus: world.map(|side| 0.5 * side), zoom: 1.0, yaw: YAW, pitch: PITCH }
    }

    /// Drags the world by so many pixels of `camera`'s picture.
    pub fn pan(&mut self, camera: &Camera, pixels: [f32; 2]) {
        let across = (Vec2::from(pixels) / camera.pixels_per_unit).extend(0.0);
        self.focus = (Vec3::from(self.focus) - camera.rotation.transpose() * across).into();
    }

    /// Magnifies by `factor`, within bounds, and leaves what is under `pixel` where it is.
    pub fn zoom_about(&mut self, camera: &Camera, pixel: [f32; 2], factor: f32) {
        let zoom = (self.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        let [anchor, _] = camera.ray(pixel);
        self.focus = Vec3::from(anchor).lerp(self.focus.into(), self.zoom / zoom).into();
        self.zoom = zoom;
    }

    /// Turns a 3D world by these angles, but never upside down.
    pub fn orbit(&mut self, yaw: f32, pitch: f32) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    fn rotation(&self) -> Mat3 {
        Mat3::from_rotation_x(self.pitch) * Mat3::from_rotation_y(self.yaw)
    }
}

/// Where a point appears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projected {
    /// Pixels from the top left corner.
    pub pixel: [f32; 2],
    /// How large things look there.
    pub pixels_per_unit: f32,
    /// From −1 at the nearest that the world can be to 1 at the furthest; 0 in 2D.
    pub depth: f32,
}

impl Camera {
    /// Shows all of a world that reaches from the origin to `world`, whose third side is 0 in 2D.
    pub fn fit(world: [f32; 3], size: Size) -> Self {
        let turned = Viewpoint::whole(world).rotation();
        let (world, solid) = (Vec3::from(world), world[2] > 0.0);
        let mut camera = Self {
            world,
            size,
            focus: 0.5 * world,
            rotation: if solid { turned } else { Mat3::IDENTITY },
            convergence: if solid { 1.0 / (EYE_DISTANCE * world.length()) } else { 0.0 },
            pixels_per_unit: 1.0,
            middle: Vec2::ZERO,
        };
        let [low, high] = camera.outline();
        let picture = Vec2::new(size.width() as f32, size.height() as f32);
        camera.pixels_per_unit =
            (picture / (high - low)).min_element() * if solid { FILL } else { 1.0 };
        camera.middle = 0.5 * (picture - (low + high) * camera.pixels_per_unit);
        camera
    }

    /// Shows the same world from `viewpoint`.
    pub fn looking(world: [f32; 3], size: Size, viewpoint: &Viewpoint) -> Self {
        let mut camera = Self::fit(world, size);
        camera.focus = viewpoint.focus.into();
        camera.pixels_per_unit *= viewpoint.zoom;
        if camera.is_solid() {
            camera.rotation = viewpoint.rotation();
        }
        camera
    }

    /// Where `point` appears.
    #[inline]
    pub fn project(&self, point: [f32; 3]) -> Projected {
        if !self.is_solid() {
            let (seen, pixels_per_unit) = (Vec3::from(point) - self.focus, self.pixels_per_unit);
            let pixel = (self.middle + seen.truncate() * pixels_per_unit).into();
            return Projected { pixel, pixels_per_unit, depth: 0.0 };
        }
        let seen = self.rotation * (Vec3::from(point) - self.focus);
        let behind = seen.z * self.convergence;
        let pixels_per_unit = self.pixels_per_unit / (1.0 + behind).max(0.1);
        let pixel = (self.middle + seen.truncate() * pixels_per_unit).into();
        Projected { pixel, pixels_per_unit, depth: 2.0 * EYE_DISTANCE * behind }
    }

    /// The line of points that appear at `pixel`: the one as deep as the focus, and the direction
    /// away from the eye.
    pub fn ray(&self, pixel: [f32; 2]) -> [[f32; 3]; 2] {
        let across = (Vec2::from(pixel) - self.middle) / self.pixels_per_unit;
        let back = self.rotation.transpose();
        let direction = back * (across * self.convergence).extend(1.0).normalize();
        [(back * across.extend(0.0) + self.focus).into(), direction.into()]
    }

    /// The size of the picture.
    pub fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn world(&self) -> Vec3 {
        self.world
    }

    #[inline]
    pub(crate) fn is_solid(&self) -> bool {
        self.world.z > 0.0
    }

    /// How large things look at the focus.
    pub fn pixels_per_unit(&self) -> f32 {
        self.pixels_per_unit
    }

    /// The point that it looks at.
    pub fn focus(&self) -> [f32; 3] {
        self.focus.into()
    }

    /// The rotation and the convergence, for a shader that projects as this does.
    #[cfg(feature = "wgpu")]
    pub(crate) fn lens(&self) -> (Mat3, f32) {
        (self.rotation, self.convergence)
    }

    /// The corner of the world that has the far side on each axis whose bit is set.
    pub(crate) fn corner(&self, bits: usize) -> Vec2 {
        self.project([0, 1, 2].map(|axis| self.world[axis] * (bits >> axis & 1) as f32))
            .pixel
            .into()
    }

    /// The top left and bottom right of the rectangle round the world.
    pub(crate) fn outline(&self) -> [Vec2; 2] {
        let corners = (0..8).map(|bits| self.corner(bits));
        corners
            .fold([Vec2::MAX, Vec2::MIN], |[low, high], corner| [low.min(corner), high.max(corner)])
    }
}
