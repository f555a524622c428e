//! The textures that worlds are drawn into, for egui to show.

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use rotifer_render::{Camera, Painter, Size, Style, Subject, Viewpoint};

/// egui wants textures that are encoded in sRGB, but not marked as such.
pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// All that a picture depends on, but its size.
#[derive(PartialEq)]
pub(crate) struct Likeness {
    pub(crate) frame: u64,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) style: Style,
}

struct Pane {
    target: wgpu::TextureView,
    id: TextureId,
    size: Size,
    drawn: Option<Likeness>,
}

pub(crate) struct Canvas {
    pub(crate) graphics: RenderState,
    pub(super) painter: Painter,
    panes: [Option<Pane>; 2],
}

impl Canvas {
    pub(crate) fn new(graphics: RenderState) -> Self {
        Self {
            painter: Painter::new(&graphics.device, &graphics.queue, FORMAT),
            graphics,
            panes: [None, None],
        }
    }

    pub(crate) fn forget(&mut self) {
        self.panes.iter_mut().flatten().for_each(|pane| pane.drawn = None);
    }

    /// The picture of a side, which is drawn again only if it has changed.
    pub(crate) fn draw(
        &mut self,
        side: usize,
        subject: &Subject,
        camera: &Camera,
        likeness: Likeness,
    ) -> TextureId {
        let (size, RenderState { device, renderer, .. }) = (camera.size(), &self.graphics);
        if let Some(old) = self.panes[side].take_if(|pane| pane.size != size) {
            renderer.write().free_texture(&old.id);
        }
        let pane = self.panes[side].get_or_insert_with(|| {
            let target = self.painter.target(size);
            let id = renderer.write().register_native_texture(
                device,
                &target,
                wgpu::FilterMode::Nearest,
            );
            Pane { target, id, size, drawn: None }
        });
        if pane.drawn.as_ref() != Some(&likeness) {
            self.painter.draw(subject, camera, &likeness.style, &pane.target);
            pane.drawn = Some(likeness);
        }
        pane.id
    }
}
