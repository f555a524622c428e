//! The passes' shaders, and what they bind.

use wgpu::{BindingType, BlendComponent, BlendFactor, BlendState, ShaderStages, TextureFormat};

/// Sums of light need more range than a screen has.
pub(super) const INK: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

#[derive(Clone, Debug)]
pub(super) struct Pipelines {
    pub(super) settings: wgpu::BindGroupLayout,
    pub(super) state: wgpu::BindGroupLayout,
    pub(super) source: wgpu::BindGroupLayout,
    pub(super) dots: wgpu::RenderPipeline,
    pub(super) hearts: wgpu::RenderPipeline,
    pub(super) balls: wgpu::RenderPipeline,
    pub(super) sheet: wgpu::RenderPipeline,
    pub(super) cloud: wgpu::RenderPipeline,
    pub(super) enlarge: wgpu::RenderPipeline,
    pub(super) halve: wgpu::RenderPipeline,
    pub(super) double: wgpu::RenderPipeline,
    pub(super) compose: wgpu::RenderPipeline,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let settings = group_layout(device, &[buffer(wgpu::BufferBindingType::Uniform)]);
        let state =
            group_layout(device, &[buffer(wgpu::BufferBindingType::Storage { read_only: true })]);
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let source = group_layout(
            device,
            &[texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
        );

        let [dots, cells, blur] =
            [include_str!("dots.wgsl"), include_str!("cells.wgsl"), include_str!("compose.wgsl")]
                .map(|own| {
                    let source = wgpu::ShaderSource::Wgsl(
                        [include_str!("common.wgsl"), own].concat().into(),
                    );
                    device
                        .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
                });
        let with_depth =
            |module, [vertex, fragment]: [&str; 2], groups: &[_], target, depth_stencil| {
                let bind_group_layouts = &[&[Some(&settings)], groups].concat();
                let layout =
                    wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(fragment),
                    layout: Some(&device.create_pipeline_layout(&layout)),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers: &[],
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(fragment),
                        compilation_options: Default::default(),
                        targets: &[Some(target)],
                    }),
                    primitive: Default::default(),
                    depth_stencil,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            };
        let pipeline =
            |module, stages, groups: &[_], target| with_depth(module, stages, groups, target, None);
        let solid = |fragment, target, is_hiding: bool| {
            let depth = wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(is_hiding),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                // So that a dot does not hide itself, however the two pipelines round.
                bias: wgpu::DepthBiasState {
                    constant: if is_hiding { 16 } else { 0 },
                    ..Default::default()
                },
            };
            with_depth(&dots, ["sprite", fragment], &[Some(&state)], target, Some(depth))
        };
        let unwritten =
            wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..INK.into() };
        let added_to = |dst_factor| {
            let sum = BlendComponent { dst_factor, ..BlendComponent::REPLACE };
            wgpu::ColorTargetState {
                blend: Some(BlendState { color: sum, alpha: sum }),
                ..INK.into()
            }
        };
        Self {
            dots: pipeline(&dots, ["sprite", "ink"], &[Some(&state)], added_to(BlendFactor::One)),
            hearts: solid("heart", unwritten, true),
            balls: solid("ink", added_to(BlendFactor::One), false),
            sheet: pipeline(&cells, ["screen", "sheet"], &[Some(&state)], INK.into()),
            cloud: pipeline(&cells, ["screen", "cloud"], &[Some(&state)], INK.into()),
            enlarge: pipeline(&blur, ["screen", "enlarge"], &[Some(&source)], INK.into()),
            halve: pipeline(&blur, ["screen", "halve"], &[Some(&source)], INK.into()),
            double: pipeline(
                &blur,
                ["screen", "double"],
                &[Some(&source)],
                added_to(BlendFactor::Constant),
            ),
            compose: pipeline(&blur, ["screen", "compose"], &[Some(&source); 2], format.into()),
            settings,
            state,
            source,
        }
    }
}

fn group_layout(device: &wgpu::Device, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let visibility = ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

pub(super) fn group<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource<'_>; N],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
