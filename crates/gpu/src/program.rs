//! Compiles shaders, and binds buffers to them by name.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::naga;
use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::settings::Settings;
use crate::{Error, Gpu};

/// The invocations in a workgroup.
pub(crate) const GROUP: u32 = 128;

/// The workgroups in a row of a dispatch. A short row leaves few idle in the last one, and 65,535 such
/// rows still cover every word of the largest buffer.
pub(crate) const ROW: u32 = 256;

/// The WGSL of unbiased rounding, which Particle Life and the field share.
pub(crate) const ROUNDING: &str = include_str!("rounding.wgsl");

/// Dragging Lenia's radius makes shader after shader, so the cache starts anew at this size.
const MAX_KEPT: usize = 256;

/// Compiled entry points, by their source and name.
#[derive(Debug, Default)]
pub(crate) struct Shaders(Mutex<HashMap<Entry, Arc<Shader>>>);

type Entry = (Arc<str>, &'static str);

#[derive(Debug)]
struct Shader {
    pipeline: wgpu::ComputePipeline,
    /// The number and name of each binding that the entry point uses.
    bindings: Vec<(u32, String)>,
}

#[cfg(all(test, any(windows, target_os = "linux")))]
impl Shaders {
    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.0.lock().unwrap().keys().cloned().collect()
    }
}

/// Buffers under the names that shaders know them by.
pub(crate) type Named<'a> = [(&'a str, &'a wgpu::Buffer)];

/// A shader's text with its settings. In the text, `@bind` stands for the next free binding.
pub(crate) struct Program<'a> {
    gpu: &'a Gpu,
    source: Arc<str>,
    settings: wgpu::Buffer,
}

/// One dispatch, ready to be recorded any number of times.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    /// The entry point.
    pub(crate) name: &'static str,
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
    /// The workgroups in a row, and the rows.
    groups: [u32; 2],
}

impl Pass {
    pub(crate) fn dispatch(&self, compute: &mut wgpu::ComputePass<'_>) {
        compute.set_pipeline(&self.pipeline);
        compute.set_bind_group(0, &self.buffers, &[]);
        compute.dispatch_workgroups(self.groups[0], self.groups[1], 1);
    }
}

impl<'a> Program<'a> {
    pub(crate) fn new(gpu: &'a Gpu, settings: &Settings, parts: &[&str]) -> Result<Self, Error> {
        let settings = settings.clone().whole("one", 1_u32);
        let constants = format!(
            "const GROUP = {GROUP}u;\nconst ROW = {ROW}u;\nconst MAX_DITHERED_ULPS = {:?};\n",
            rotifer_core::Rounding::MAX_DITHERED_ULPS,
        );
        let head = constants + &settings.declaration() + include_str!("common.wgsl");
        let text = head + &parts.join("\n");
        let mut pieces = text.split("@bind ");
        let mut source = pieces.next().unwrap_or_default().to_owned();
        for (number, piece) in pieces.enumerate() {
            source += &format!("@group(0) @binding({number}) {piece}");
        }
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let bytes = size_of_val(settings.words()).next_multiple_of(16);
        let buffer = gpu.buffer("settings", bytes as u64, usage)?;
        gpu.write(&buffer, 0, settings.words())?;
        Ok(Self { gpu, source: source.into(), settings: buffer })
    }

    /// A dispatch of `groups` workgroups of `entry`, which takes what it uses from `buffers`.
    pub(crate) fn pass(
        &self,
        entry: &'static str,
        groups: u32,
        buffers: &Named<'_>,
    ) -> Result<Pass, Error> {
        let shader = self.shader(entry)?;
        let own = [("settings", &self.settings)];
        let bind = |(binding, name): &(u32, String)| {
            let found = buffers.iter().chain(&own).find(|(given, _)| given == name);
            let (_, buffer) = found.expect("every buffer of a shader is given");
            wgpu::BindGroupEntry { binding: *binding, resource: buffer.as_entire_binding() }
        };
        let buffers = self.gpu.guard(|| {
            self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(entry),
                layout: &shader.pipeline.get_bind_group_layout(0),
                entries: &shader.bindings.iter().map(bind).collect::<Vec<_>>(),
            })
        })?;
        let groups = [groups.clamp(1, ROW), groups.div_ceil(ROW).max(1)];
        Ok(Pass { name: entry, pipeline: shader.pipeline.clone(), buffers, groups })
    }

    fn shader(&self, entry: &'static str) -> Result<Arc<Shader>, Error> {
        let kept = || self.gpu.shaders.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (self.source.clone(), entry);
        if let Some(shader) = kept().get(&key) {
            return Ok(shader.clone());
        }
        let Needs { bindings, storage_buffers, workgroup_bytes } =
            Needs::of(&self.source, entry).map_err(|text| self.gpu.refused(text))?;
        let limits = self.gpu.device().limits();
        self.gpu.require([
            (
                "storage buffers in a shader",
                limits.max_storage_buffers_per_shader_stage,
                storage_buffers,
            ),
            // wgpu does not check this one, and a driver need not.
            (
                "bytes of workgroup memory",
                limits.max_compute_workgroup_storage_size,
                workgroup_bytes,
            ),
        ])?;
        let device = self.gpu.device();
        let pipeline = self.gpu.guard(|| {
            let source = wgpu::ShaderSource::Wgsl((*self.source).into());
            let label = Some(entry);
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })?;
        let (shader, mut kept) = (Arc::new(Shader { pipeline, bindings }), kept());
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.insert(key, shader.clone());
        Ok(shader)
    }
}

/// What an entry point takes of its device.
#[derive(Default)]
struct Needs {
    bindings: Vec<(u32, String)>,
    storage_buffers: u32,
    workgroup_bytes: u32,
}

impl Needs {
    fn of(source: &str, entry: &str) -> Result<Self, String> {
        let (module, analysis) = analyse(source)?;
        let index = module.entry_points.iter().position(|point| point.name == entry);
        let uses = analysis.get_entry_point(index.expect("the shader has this entry point"));
        let mut needs = Self::default();
        for (_, used) in module.global_variables.iter().filter(|&(one, _)| !uses[one].is_empty()) {
            needs.bindings.extend(used.binding.map(|place| place.binding).zip(used.name.clone()));
            match used.space {
                naga::AddressSpace::Storage { .. } => needs.storage_buffers += 1,
                naga::AddressSpace::WorkGroup => {
                    let bytes = module.types[used.ty].inner.size(module.to_ctx());
                    needs.workgroup_bytes += bytes.next_multiple_of(16);
                }
                _ => {}
            }
        }
        Ok(needs)
    }
}

/// Parses and validates a shader. Allowing no capability keeps every shader portable.
pub(crate) fn analyse(source: &str) -> Result<(naga::Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|e| e.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let analysis = validator.validate(&module).map_err(|e| e.emit_to_string(source))?;
    Ok((module, analysis))
}

/// Records `passes` in order. Each sees what the earlier ones wrote.
pub(crate) fn record<'a>(
    encoder: &mut wgpu::CommandEncoder,
    passes: impl IntoIterator<Item = &'a Pass>,
) {
    let mut compute = encoder.begin_compute_pass(&Default::default());
    for pass in passes {
        pass.dispatch(&mut compute);
    }
}

/// The workgroups of [`GROUP`] invocations that cover `items`.
pub(crate) fn groups(items: u32) -> u32 {
    items.div_ceil(GROUP).max(1)
}
