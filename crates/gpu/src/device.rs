//! The device, and what can go wrong with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, ErrorFilter};

use crate::Error;
use crate::program::{GROUP, Shaders};

/// The most rows of a dispatch. Every WebGPU device allows as many.
const MAX_ROWS: u32 = 65_535;

/// An upload needs its size again while it is under way, so it goes in pieces of this many bytes.
pub(crate) const UPLOAD_PIECE: usize = 64 << 20;

/// A device that steps worlds. Clones share it, and its compiled shaders.
#[derive(Clone, Debug)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: Arc<wgpu::AdapterInfo>,
    loss: Arc<OnceLock<String>>,
    pub(crate) shaders: Arc<Shaders>,
}

impl Gpu {
    /// Opens the most powerful adapter, which is a software one only if there is no other.
    /// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
    ///
    /// # Errors
    ///
    /// If `WGPU_BACKEND` is invalid, there is no adapter, or it cannot run compute shaders.
    pub fn new() -> Result<Self, Error> {
        Self::check_backend_variable()?;
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let named =
            |adapter: &&wgpu::Adapter| adapter.get_info().name.to_lowercase().contains(&wanted);
        let adapter = adapters.iter().filter(named).min_by_key(|adapter| {
            let info = adapter.get_info();
            let is_discrete = info.device_type == wgpu::DeviceType::DiscreteGpu;
            (!is_hardware(&info), info.backend == wgpu::Backend::Gl, !is_discrete)
        });
        let adapter = adapter.ok_or_else(|| {
            Error::NoAdapter(match adapters.len() {
                0 => Self::describe_missing_driver(),
                _ => format!("no adapter's name has {wanted:?}, as WGPU_ADAPTER_NAME asks"),
            })
        })?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::descriptor(adapter)))
                .map_err(|error| Error::NoAdapter(error.to_string()))?;
        Self::from_device(adapter, device, queue)
    }

    /// Checks `WGPU_BACKEND`, whose invalid entries wgpu ignores.
    ///
    /// # Errors
    ///
    /// If it names a back end that does not exist, or not on this platform.
    pub fn check_backend_variable() -> Result<(), Error> {
        let Ok(names) = std::env::var("WGPU_BACKEND") else { return Ok(()) };
        let enabled = wgpu::Instance::enabled_backend_features();
        let is_valid = |name: &&str| wgpu::Backends::from_comma_list(name).intersects(enabled);
        let Some(name) = names.split(',').find(|name| !is_valid(name)) else { return Ok(()) };
        let available = wgpu::Backend::ALL.map(wgpu::Backend::to_str).into_iter().filter(is_valid);
        let available = available.collect::<Vec<_>>().join(", ");
        Err(Error::InvalidBackend { name: name.into(), available })
    }

    /// Explains an empty list of adapters, with the restriction by `WGPU_BACKEND` if there is one.
    pub fn describe_missing_driver() -> String {
        match std::env::var("WGPU_BACKEND") {
            Ok(names) => format!("no driver offers an adapter for WGPU_BACKEND={names}"),
            Err(_) => "no driver offers an adapter".into(),
        }
    }

    /// What to ask of `adapter` for a device that [`from_device`](Self::from_device) will get: buffers
    /// as large as it can make, and timestamp queries if it has them.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("rotifer"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Shares a device with a renderer, which can then draw a stepper's buffer as it is. This takes
    /// over the device's lost callback.
    ///
    /// # Errors
    ///
    /// If the device cannot run compute shaders.
    pub fn from_device(
        adapter: &wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Result<Self, Error> {
        let (info, limits) = (Arc::new(adapter.get_info()), device.limits());
        let gpu = Self { device, queue, info, loss: Arc::default(), shaders: Arc::default() };
        let invocations =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        gpu.require([
            ("invocations in a workgroup", invocations, GROUP),
            ("workgroups along an axis", limits.max_compute_workgroups_per_dimension, MAX_ROWS),
        ])?;
        let noted = gpu.loss.clone();
        gpu.device.set_device_lost_callback(move |reason, message| {
            noted.get_or_init(|| match reason {
                wgpu::DeviceLostReason::Destroyed => "it was shut down".into(),
                wgpu::DeviceLostReason::Unknown => message,
            });
        });
        Ok(gpu)
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether this is a real card. A software adapter gives the same results, far slower than the
    /// CPU back end.
    pub fn is_hardware(&self) -> bool {
        is_hardware(&self.info)
    }

    /// Why the device is lost, once it is.
    pub fn loss(&self) -> Option<&str> {
        self.loss.get().map(String::as_str)
    }

    /// The device that owns the steppers' buffers.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue that steps are submitted to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The most bytes in one of a world's buffers. Shaders index them with 32 bits.
    pub fn buffer_limit(&self) -> u64 {
        let limits = self.device.limits();
        // A copy for the CPU is a few bytes longer than the buffer.
        let copyable = limits.max_buffer_size.saturating_sub(64);
        // Buffers are padded to 16 bytes, and a device's limit need only be a multiple of 4.
        limits.max_storage_buffer_binding_size.min(copyable).min(u32::MAX.into()) / 16 * 16
    }

    pub(crate) fn check_size(&self, what: &'static str, needed: u64) -> Result<(), Error> {
        let limit = self.buffer_limit();
        if needed > limit {
            return Err(Error::TooLarge { adapter: self.name().into(), what, needed, limit });
        }
        Ok(())
    }

    /// A storage buffer of zeros.
    pub(crate) fn storage(&self, what: &'static str, bytes: u64) -> Result<wgpu::Buffer, Error> {
        self.check_size(what, bytes)?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        // A binding must hold at least one element, however few the world has.
        self.buffer(what, bytes.max(256).next_multiple_of(16), usage)
    }

    /// A storage buffer that starts with `values`.
    pub(crate) fn table<T: bytemuck::Pod>(
        &self,
        what: &'static str,
        values: &[T],
    ) -> Result<wgpu::Buffer, Error> {
        let buffer = self.storage(what, size_of_val(values) as u64)?;
        self.upload(&buffer, 0, values)?;
        Ok(buffer)
    }

    /// A buffer that the CPU can write comes mapped.
    pub(crate) fn buffer(
        &self,
        what: &str,
        size: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, Error> {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        let wanted = wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation };
        self.guard(|| self.device.create_buffer(&wanted)).map_err(|error| match error {
            Error::OutOfMemory { adapter, .. } => {
                let what = format!("{what} ({} MiB)", size.div_ceil(1 << 20));
                Error::OutOfMemory { adapter, what }
            }
            other => other,
        })
    }

    /// Writes a few `words` from word `first` on, before whatever is submitted next.
    pub(crate) fn write(
        &self,
        buffer: &wgpu::Buffer,
        first: u32,
        words: &[u32],
    ) -> Result<(), Error> {
        let offset = 4 * u64::from(first);
        self.guard(|| self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(words)))
    }

    /// Copies `values` into `buffer`, from element `first` on. They go through buffers of our own,
    /// because wgpu gives up the whole device when it finds no memory for a [`write`](Self::write).
    pub(crate) fn upload<T: bytemuck::Pod>(
        &self,
        buffer: &wgpu::Buffer,
        first: u32,
        values: &[T],
    ) -> Result<(), Error> {
        let start = u64::from(first) * size_of::<T>() as u64;
        for (index, piece) in bytemuck::cast_slice::<T, u8>(values).chunks(UPLOAD_PIECE).enumerate()
        {
            if index > 0 {
                self.flush()?;
            }
            let (offset, size) = (start + (index * UPLOAD_PIECE) as u64, piece.len() as u64);
            let staging =
                self.buffer("upload", size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?;
            let view = staging.get_mapped_range_mut(..);
            view.map_err(|error| self.refused(error))?.copy_from_slice(piece);
            self.submit(|encoder| {
                staging.unmap();
                encoder.copy_buffer_to_buffer(&staging, 0, buffer, offset, size);
            })?;
        }
        Ok(())
    }

    /// Waits until all that was written or submitted is done.
    pub(crate) fn flush(&self) -> Result<(), Error> {
        let submission_index = Some(self.submit(|_| ())?);
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    pub(crate) fn submit(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<wgpu::SubmissionIndex, Error> {
        self.guard(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        })
    }

    /// Runs the callbacks of finished work.
    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<(), Error> {
        self.check_alive()?;
        // When a driver loses the device during a wait, wgpu panics instead of returning an error.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => self.check_alive(),
            Ok(Err(error)) => Err(self.lost(error)),
            Err(_) => Err(self.lost("the driver stopped answering")),
        }
    }

    /// Runs `work`, and turns what wgpu would panic about into an error.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        self.check_alive()?;
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let [first, second, third] = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors = [third, second, first].map(|scope| pollster::block_on(scope.pop()));
        let Some(error) = errors.into_iter().flatten().next() else {
            return self.check_alive().map(|()| result);
        };
        // A loss shows first as some other error, and is announced at the next poll.
        self.poll(wgpu::PollType::wait_indefinitely())?;
        Err(match error {
            wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory {
                adapter: self.name().into(),
                what: "shaders and commands".into(),
            },
            other => self.refused(other),
        })
    }

    /// Refuses a device that has less of something than is needed: its name, and those two numbers.
    pub(crate) fn require<const N: usize>(
        &self,
        needs: [(&str, u32, u32); N],
    ) -> Result<(), Error> {
        needs.into_iter().find(|(_, has, needed)| has < needed).map_or(
            Ok(()),
            |(what, has, needed)| {
                let lack = format!("it allows {has} {what}, and {needed} are needed");
                Err(Error::Unfit { adapter: self.name().into(), lack })
            },
        )
    }

    fn check_alive(&self) -> Result<(), Error> {
        self.loss.get().map_or(Ok(()), |reason| Err(self.lost(reason)))
    }

    /// Notes that the device is lost. The first reason stands.
    pub(crate) fn lost(&self, reason: impl ToString) -> Error {
        let reason = self.loss.get_or_init(|| reason.to_string()).clone();
        Error::Lost { adapter: self.name().into(), reason }
    }

    pub(crate) fn refused(&self, reason: impl ToString) -> Error {
        Error::Refused { adapter: self.name().into(), reason: reason.to_string() }
    }
}

fn is_hardware(info: &wgpu::AdapterInfo) -> bool {
    info.device_type != wgpu::DeviceType::Cpu
}
