//! The shaders as DirectX 12 gets them. wgpu builds its HLSL writer only on some platforms.

use rotifer_core::{Arena, Brush, Generator, Laws, Rules};
use rotifer_field::{Disc, Edit};
use rotifer_lenia::{Method, Preset};
use wgpu::naga::back::hlsl;

use crate::adapter::gpu;
use crate::program::analyse;
use crate::{Error, FieldStepper, Gpu, LeniaStepper, ParticleStepper, Stepper};

/// Leaves every entry point of every shader in the device's cache.
fn compile_all(gpu: &Gpu) -> Result<(), Error> {
    for (size, species) in [(&[900.0, 700.0][..], 5), (&[900.0, 700.0, 150.0], 40)] {
        let arena = Arena { size: size.into(), ..Arena::default() };
        let rules = Rules { matrix: Generator::Chase.matrix(species, 1)?, ..Rules::default() };
        let world = rotifer_core::World::new(arena, rules, &Laws::default())?;
        ParticleStepper::new(gpu, &world)?.erase(Brush {
            at: [0.0; 3],
            radius: 1.0,
            species: None,
        })?;
    }
    for (preset, method) in [(Preset::Orbium, Method::Direct), (Preset::Flow, Method::Fourier)] {
        let mut creature = preset.creature();
        creature.rules.kernels.truncate(1);
        let mut stepper =
            LeniaStepper::with_method(gpu, &creature.world(&[90, 80])?, Some(method))?;
        stepper.brush(rotifer_lenia::Brush::Wound { centre: [0.0; 3], radius: 2.0 })?;
    }
    let field = rotifer_field::World::new([9.0; 2], 9, 1, Default::default())?;
    FieldStepper::new(gpu, &field)?.edit(&Edit::Remove(Disc { centre: [0.0; 2], radius: 1.0 }))
}

#[test]
fn every_shader_becomes_hlsl_that_reads_its_workgroup_once() {
    let Some(_) = gpu() else { return };
    let gpu = Gpu::new().unwrap();
    compile_all(&gpu).unwrap();
    let entries = gpu.shaders.entries();
    for wanted in ["advance", "convolve", "transform", "spread", "idle", "settle", "survey"] {
        assert!(entries.iter().any(|(_, entry)| *entry == wanted), "{wanted}");
    }
    for (source, entry) in entries {
        let ((module, analysis), mut text) = (analyse(&source).unwrap(), String::new());
        let entry_point = Some((wgpu::naga::ShaderStage::Compute, entry.into()));
        let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions { entry_point });
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &analysis, None).unwrap();
        // A second would be `num_workgroups`, for which naga declares the same semantic.
        assert_eq!(text.matches("SV_GroupID").count(), 1, "{entry}:\n{text}");
    }
}
