//! Draws worlds with wgpu: ink first, then its glow, then the two together.

mod pipelines;
mod settings;
mod subject;

use std::sync::mpsc;

use wgpu::{BindingResource, BufferUsages, LoadOp, TextureFormat, TextureUsages};

use self::pipelines::{DEPTH, INK, Pipelines, group};
use self::settings::{Settings, Tints};
pub use self::subject::{Colouring, PackedDot, Subject};
use crate::{Camera, Image, Size, Style};

/// The ink, and each halving of it.
const LEVELS: usize = 9;
/// The widths of the near and the far glow in radii of a dot, with their strengths.
const GLOWS: [(f32, f32); 2] = [(2.0, 0.55), (7.0, 0.25)];
/// A cloud's rays are at most this many cells apart, and the pixels between them are blended.
const RAY_SPACING: f32 = 0.6;

/// Draws [`Subject`]s into textures of one format.
pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: TextureFormat,
    pipelines: Pipelines,
    settings: wgpu::Buffer,
    settings_group: wgpu::BindGroup,
    tints: Option<Tints>,
    size: Option<Size>,
    levels: Vec<(wgpu::TextureView, wgpu::BindGroup)>,
    /// For dots in 3D, once there have been any at this size.
    depths: Option<wgpu::TextureView>,
}

impl Painter {
    /// What `adapter` lacks to run a painter, if anything.
    pub fn lack(adapter: &wgpu::Adapter) -> Option<&'static str> {
        let storage = wgpu::DownlevelFlags::VERTEX_STORAGE | wgpu::DownlevelFlags::FRAGMENT_STORAGE;
        if !adapter.get_downlevel_capabilities().flags.contains(storage) {
            return Some("storage buffers in vertex and fragment shaders");
        }
        let wgpu::TextureFormatFeatures { allowed_usages, flags } =
            adapter.get_texture_format_features(INK);
        let mixing = wgpu::TextureFormatFeatureFlags::BLENDABLE
            | wgpu::TextureFormatFeatureFlags::FILTERABLE;
        (!allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT) || !flags.contains(mixing))
            .then_some("16-bit float render targets that blend and filter")
    }

    /// A painter for targets of this `format`. It needs no optional feature of the device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: TextureFormat) -> Self {
        let pipelines = Pipelines::new(device, format);
        let settings = buffer(device, Settings::BYTES, BufferUsages::UNIFORM);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            format,
            settings_group: group(device, &pipelines.settings, [settings.as_entire_binding()]),
            pipelines,
            settings,
            tints: None,
            size: None,
            levels: Vec::new(),
            depths: None,
        }
    }

    /// The longest side of a picture. wgpu takes a longer one as a validation error.
    pub fn longest_side(&self) -> usize {
        Size::MAX_SIDE.min(self.device.limits().max_texture_dimension_2d as usize)
    }

    /// A texture that this can draw into, and that can be sampled and copied.
    pub fn target(&self, size: Size) -> wgpu::TextureView {
        self.texture([size.width(), size.height()], self.format)
    }

    /// Submits the drawing of `subject` as `camera` sees it. `target` has the camera's size.
    pub fn draw(
        &mut self,
        subject: &Subject,
        camera: &Camera,
        style: &Style,
        target: &wgpu::TextureView,
    ) {
        let settings = Settings::new(subject, camera, style, self.format.is_srgb());
        self.queue.write_buffer(&self.settings, 0, bytemuck::bytes_of(&settings));
        let tints = Tints::new(subject, style);
        if self.tints.as_ref() != Some(&tints) {
            let table = self.tints.insert(tints).table();
            self.queue.write_buffer(
                &self.settings,
                size_of::<Settings>() as u64,
                bytemuck::cast_slice(&table),
            );
        }
        if self.size.replace(camera.size()) != Some(camera.size()) {
            (self.levels, self.depths) = (self.make_levels(camera.size()), None);
        }
        if camera.is_solid() && matches!(subject, Subject::Dots { .. }) && self.depths.is_none() {
            self.depths =
                Some(self.texture([camera.size().width(), camera.size().height()], DEPTH));
        }

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let (Subject::Dots { buffer, .. } | Subject::Cells { buffer, .. }) = subject;
        let state = group(&self.device, &self.pipelines.state, [buffer.as_entire_binding()]);
        match (subject, camera.is_solid()) {
            (&Subject::Dots { count, .. }, false) => {
                self.flat_dots(&mut encoder, &state, count, &settings);
            }
            (&Subject::Dots { count, .. }, true) => {
                self.solid_dots(&mut encoder, &state, count, &settings);
            }
            (Subject::Cells { .. }, false) => {
                self.fill(&mut encoder, &self.pipelines.sheet, &[&state], &self.levels[0].0, None);
            }
            (Subject::Cells { .. }, true) => self.cloud(&mut encoder, &state, camera),
        }
        let (ink, glow) = (&self.levels[0].1, &self.levels[1].1);
        if style.glow > 0.0 {
            self.blur(&mut encoder, settings.dot_pixels());
        }
        self.fill(&mut encoder, &self.pipelines.compose, &[glow, ink], target, None);
        self.queue.submit([encoder.finish()]);
    }

    /// Draws, and waits for the picture.
    ///
    /// # Errors
    ///
    /// If the device is lost.
    ///
    /// # Panics
    ///
    /// If the painter's format is not `Rgba8Unorm`, or the same in sRGB.
    pub fn picture(
        &mut self,
        subject: &Subject,
        camera: &Camera,
        style: &Style,
    ) -> Result<Image, wgpu::BufferAsyncError> {
        assert_eq!(self.format.remove_srgb_suffix(), TextureFormat::Rgba8Unorm);
        let (size, target) = (camera.size(), self.target(camera.size()));
        self.draw(subject, camera, style, &target);
        let row = (4 * size.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let copy = buffer(&self.device, (row * size.height()) as u64, BufferUsages::MAP_READ);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row as u32), ..Default::default() };
        let (texture, into) =
            (target.texture(), wgpu::TexelCopyBufferInfo { buffer: &copy, layout });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), into, texture.size());
        self.queue.submit([encoder.finish()]);

        let (mapped, outcome) = mpsc::channel();
        copy.map_async(wgpu::MapMode::Read, .., move |result| _ = mapped.send(result));
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|_| wgpu::BufferAsyncError)?;
        outcome.recv().map_err(|_| wgpu::BufferAsyncError)??;
        let bytes = copy.get_mapped_range(..).map_err(|_| wgpu::BufferAsyncError)?;
        let pixels = bytes.chunks(row).flat_map(|row| &row.as_chunks().0[..size.width()]);
        Ok(Image::from_pixels(
            size,
            pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect(),
        ))
    }

    fn flat_dots(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        state: &wgpu::BindGroup,
        count: u32,
        settings: &Settings,
    ) {
        let mut pass = self.pass(encoder, &[state], &self.levels[0].0, None, None);
        pass.set_pipeline(&self.pipelines.dots);
        for image in settings.images(count) {
            pass.draw(0..count.saturating_mul(6), image..image + 1);
        }
    }

    /// The dots' hearts go first, into the depths alone, and hide whatever lies behind them.
    fn solid_dots(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        state: &wgpu::BindGroup,
        count: u32,
        settings: &Settings,
    ) {
        let mut pass = self.pass(encoder, &[state], &self.levels[0].0, None, self.depths.as_ref());
        let hearts = (settings.dot_pixels() >= 1.0).then_some(&self.pipelines.hearts);
        for pipeline in hearts.into_iter().chain([&self.pipelines.balls]) {
            pass.set_pipeline(pipeline);
            pass.draw(0..count.saturating_mul(6), 0..1);
        }
    }

    /// Casts a ray for each pixel of the coarsest level that is fine enough.
    fn cloud(&self, encoder: &mut wgpu::CommandEncoder, state: &wgpu::BindGroup, camera: &Camera) {
        let level = ((RAY_SPACING * camera.pixels_per_unit()).log2() as usize).min(2);
        let (rays, cast) = &self.levels[level];
        self.fill(encoder, &self.pipelines.cloud, &[state], rays, None);
        if level > 0 {
            self.fill(encoder, &self.pipelines.enlarge, &[cast], &self.levels[0].0, None);
        }
    }

    /// Leaves the glow in level 1. A level is about 2^level pixels wide, and each glow is made of
    /// the two levels nearest to its width.
    fn blur(&self, encoder: &mut wgpu::CommandEncoder, dot_pixels: f32) {
        let wanted = GLOWS.map(|(radii, strength)| {
            ((radii * dot_pixels.max(1.0)).log2().clamp(1.0, LEVELS as f32 - 2.0), strength)
        });
        let share = |level: usize| -> f64 {
            wanted
                .iter()
                .map(|(at, strength)| {
                    f64::from(strength * (1.0 - (at - level as f32).abs())).max(0.0)
                })
                .sum()
        };
        let (deepest, levels) = (wanted[1].0.ceil() as usize, &self.levels);
        for level in 1..=deepest {
            let (from, to) = (&levels[level - 1].1, &levels[level].0);
            self.fill(encoder, &self.pipelines.halve, &[from], to, None);
        }
        // The level below the deepest is left black, so that the deepest gets its share too.
        drop(self.pass(encoder, &[], &levels[deepest + 1].0, None, None));
        for level in (1..=deepest).rev() {
            let (from, to) = (&levels[level + 1].1, &levels[level].0);
            self.fill(encoder, &self.pipelines.double, &[from], to, Some(share(level)));
        }
    }

    /// Runs `pipeline` over the whole of `view`.
    fn fill(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        groups: &[&wgpu::BindGroup],
        view: &wgpu::TextureView,
        kept: Option<f64>,
    ) {
        let mut pass = self.pass(encoder, groups, view, kept, None);
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
    }

    /// Begins a pass that keeps this share of what the target holds, or else clears it.
    fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        groups: &[&wgpu::BindGroup],
        view: &wgpu::TextureView,
        kept: Option<f64>,
        depths: Option<&wgpu::TextureView>,
    ) -> wgpu::RenderPass<'a> {
        let load = kept.map_or(LoadOp::Clear(wgpu::Color::TRANSPARENT), |_| LoadOp::Load);
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            depth_stencil_attachment: depths.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations {
                    load: LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if let Some(kept) = kept {
            pass.set_blend_constant(wgpu::Color { r: kept, g: kept, b: kept, a: kept });
        }
        for (index, &group) in (0..).zip([&self.settings_group].iter().chain(groups)) {
            pass.set_bind_group(index, group, &[]);
        }
        pass
    }

    fn make_levels(&self, size: Size) -> Vec<(wgpu::TextureView, wgpu::BindGroup)> {
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let level = |level: usize| {
            let view = self
                .texture([size.width(), size.height()].map(|side| side.div_ceil(1 << level)), INK);
            let resources =
                [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
            let source = group(&self.device, &self.pipelines.source, resources);
            (view, source)
        };
        (0..LEVELS).map(level).collect()
    }

    fn texture(&self, size: [usize; 2], format: TextureFormat) -> wgpu::TextureView {
        let [width, height] = size.map(|side| side as u32);
        let read = match format {
            DEPTH => TextureUsages::empty(),
            _ => TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        };
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | read,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }
}

impl std::fmt::Debug for Painter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Painter").field("format", &self.format).finish_non_exhaustive()
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}
