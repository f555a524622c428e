use rotifer_core::{Boundary, Brush, Random, Rules};
use rotifer_gpu::{Error, FieldStepper, Gpu, LeniaStepper, ParticleStepper, Stepper};
use rotifer_lenia::{Method, Preset};

use crate::{gpu, particles};

/// A device of its own, made as a viewer would, with the limits that `restrict` leaves.
fn private_gpu(restrict: impl FnOnce(&mut wgpu::Limits)) -> Result<Gpu, Error> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let mut descriptor = Gpu::descriptor(&adapter);
    restrict(&mut descriptor.required_limits);
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let gpu = Gpu::from_device(&adapter, device, queue)?;
    assert_eq!(gpu.is_hardware(), adapter.get_info().device_type != wgpu::DeviceType::Cpu);
    Ok(gpu)
}

fn particles(count: usize) -> rotifer_core::World {
    particles::world(&[1600.0, 1000.0], Boundary::Wrap, Rules::default(), count)
}

#[test]
fn a_device_without_compute_shaders_is_refused() {
    let Some(_) = gpu() else { return };
    let error = private_gpu(|limits| *limits = wgpu::Limits::downlevel_webgl2_defaults());
    assert!(matches!(error, Err(Error::Unfit { .. })), "{error:?}");
}

fn after_a_step<S: Stepper>(stepper: Result<S, Error>) -> Result<S::World, Error> {
    let mut stepper = stepper?;
    stepper.advance(1).and_then(|()| stepper.finish())?;
    stepper.world()
}

/// The state after a step of Particle Life, the field, Lenia and Flow Lenia.
fn hashes(gpu: &Gpu) -> [Result<u64, Error>; 4] {
    let field = rotifer_field::World::new([9.0; 2], 50, 1, Default::default()).unwrap();
    let lenia = |preset: Preset, method| {
        let world = preset.creature().world(&[96, 80]).unwrap();
        Ok(after_a_step(LeniaStepper::with_method(gpu, &world, Some(method)))?.state_hash())
    };
    [
        after_a_step(ParticleStepper::new(gpu, &particles(300)))
            .map(|w| w.particles().state_hash()),
        after_a_step(FieldStepper::new(gpu, &field)).map(|world| world.state_hash()),
        lenia(Preset::Orbium, Method::Direct),
        lenia(Preset::Flow, Method::Fourier),
    ]
}

#[test]
fn default_limits_suit_every_world_and_downlevel_ones_suit_lenia() {
    let Some(_) = gpu() else { return };
    let with = |limits: wgpu::Limits| hashes(&private_gpu(|own| *own = limits).unwrap());
    let usual = with(wgpu::Limits::defaults());
    assert!(usual.iter().all(Result::is_ok), "{usual:?}");
    let [particles, field, lenia, flow] = with(wgpu::Limits::downlevel_defaults());
    assert_eq!([lenia, flow], usual[2..]);
    for refusal in [particles, field].map(Result::unwrap_err) {
        assert!(refusal.to_string().contains("allows 4 storage buffers"), "{refusal}");
    }
}

#[test]
fn a_shader_that_outgrows_workgroup_memory_is_refused() {
    let Some(_) = gpu() else { return };
    let gpu = private_gpu(|limits| limits.max_compute_workgroup_storage_size = 4096).unwrap();
    let refusal = ParticleStepper::new(&gpu, &particles(1)).unwrap_err();
    assert!(refusal.to_string().contains("allows 4096 bytes of workgroup memory"), "{refusal}");
}

#[test]
fn a_limit_that_is_no_multiple_of_the_padding_is_not_passed() {
    let Some(_) = gpu() else { return };
    let gpu = private_gpu(|limits| limits.max_storage_buffer_binding_size = 4 * 101 * 101).unwrap();
    let world = Preset::Life.creature().world(&[101, 101]).unwrap();
    let refusal = LeniaStepper::new(&gpu, &world).unwrap_err();
    assert!(matches!(refusal, Error::TooLarge { what: "cells", .. }), "{refusal}");
}

#[test]
fn a_world_too_large_is_refused_and_a_brush_that_would_make_one_changes_nothing() {
    let Some(_) = gpu() else { return };
    let gpu = private_gpu(|limits| limits.max_storage_buffer_binding_size = 1 << 20).unwrap();
    let message = ParticleStepper::new(&gpu, &particles(40_000)).unwrap_err().to_string();
    assert!(message.contains("particles would take 2 MiB, but a buffer holds at most 1 MiB"));

    let world = particles(100);
    let mut stepper = ParticleStepper::new(&gpu, &world).unwrap();
    let brush = Brush { at: [0.0; 3], radius: 500.0, species: None };
    let refusal = stepper.paint(brush, 40_000, &mut Random::new(1, "paint"));
    assert!(matches!(refusal, Err(Error::TooLarge { .. })));
    assert_eq!(stepper.world().unwrap().particles().state_hash(), world.particles().state_hash());
}

#[test]
fn a_lost_device_is_an_error_from_every_call() {
    let Some(_) = gpu() else { return };
    let gpu = private_gpu(|_| ()).unwrap();
    let mut stepper = ParticleStepper::new(&gpu, &particles(100)).unwrap();
    stepper.advance(3).unwrap();
    gpu.device().destroy();
    let errors = [
        stepper.advance(3).and_then(|()| stepper.finish()).err(),
        stepper.world().err(),
        stepper.erase(Brush { at: [0.0; 3], radius: 5.0, species: None }).err(),
        ParticleStepper::new(&gpu, &particles(1)).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Lost { .. }))), "{errors:?}");
}
