//! What no public call can bring about.

use rotifer_core::{Arena, Generator};

use super::*;
use crate::adapter::gpu;
use crate::device::UPLOAD_PIECE;
use crate::download::Seal;

fn world(count: usize) -> World {
    let rules = Rules { matrix: Generator::Chase.matrix(5, 42).unwrap(), ..Rules::default() };
    let mut world = World::new(Arena::default(), rules, &Laws::default()).unwrap();
    world.populate(&Start { count, ..Start::default() }, 1).unwrap();
    world
}

#[test]
fn a_batch_or_a_copy_without_its_seal_is_a_lost_device() {
    let Some(_) = gpu() else { return };
    for is_batch in [true, false] {
        let gpu = Gpu::new().unwrap();
        let mut schedule = Schedule::new(&gpu).unwrap();
        let submit = |schedule: &mut Schedule| match is_batch {
            true => schedule.submit(1, [], None).and_then(|()| schedule.next_report(0).map(drop)),
            false => {
                schedule.read(&[], &schedule.status, 1, |_: &[u32], _| Ok(()))?.wait().map(drop)
            }
        };
        submit(&mut schedule).unwrap();
        schedule.seal.stamp = Seal::new(&gpu).unwrap().stamp;
        assert!(matches!(submit(&mut schedule), Err(Error::Lost { .. })));
        assert_eq!(schedule.taken, u64::from(is_batch));
    }
}

#[test]
fn after_new_rules_or_particles_one_step_goes_alone() {
    let Some(gpu) = gpu() else { return };
    let mut stepper = ParticleStepper::new(gpu, &world(10)).unwrap();
    stepper.schedule.pace = 128;
    let wider = Rules { radius: 300.0.into(), ..stepper.rules().clone() };
    stepper.set_rules(wider, Arena::default().boundary, &Laws::default()).unwrap();
    assert_eq!(std::mem::replace(&mut stepper.schedule.pace, 128), 1);
    stepper.add(&[Particle::at([1.0, 2.0], 0)]).unwrap();
    assert_eq!(stepper.schedule.pace, 1);
}

#[test]
fn an_upload_in_pieces_arrives_whole() {
    let Some(gpu) = gpu() else { return };
    let values: Vec<u32> = (1..UPLOAD_PIECE as u32 / 4 + 100).collect();
    let buffer = gpu.storage("values", 4 + size_of_val(&values[..]) as u64).unwrap();
    gpu.upload(&buffer, 1, &values).unwrap();
    let counts_up = |found: &[u32], _: &[_]| Ok(found.iter().zip(0..).all(|(&a, b)| a == b));
    let schedule = Schedule::new(gpu).unwrap();
    let readback = schedule.read(&[], &buffer, 1 + values.len() as u32, counts_up).unwrap();
    assert!(readback.wait().unwrap().world);
}
