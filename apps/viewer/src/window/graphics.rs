//! The window's adapter, and what keeps its surface the size of the window.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use eframe::egui::{Context, Vec2};
use rotifer_render::Painter;
use wgpu::wgc::present::ConfigureSurfaceError;

/// How long the world is held after the window last changed its size.
const HOLD: Duration = Duration::from_millis(400);

/// The strongest adapter that can draw a world into this window.
pub(super) fn choose_adapter(
    adapters: &[wgpu::Adapter],
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, String> {
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let lack = |adapter: &wgpu::Adapter| match surface {
        _ if !adapter.get_info().name.to_lowercase().contains(&wanted) => {
            Some("the name in WGPU_ADAPTER_NAME")
        }
        Some(surface) if !adapter.is_surface_supported(surface) => {
            Some("a way to show this window")
        }
        _ => Painter::lack(adapter),
    };
    let best = adapters.iter().filter(|adapter| lack(adapter).is_none()).min_by_key(|adapter| {
        let wgpu::AdapterInfo { device_type, backend, .. } = adapter.get_info();
        (
            device_type == wgpu::DeviceType::Cpu,
            backend == wgpu::Backend::Gl,
            device_type != wgpu::DeviceType::DiscreteGpu,
        )
    });
    best.cloned().ok_or_else(|| {
        let lacks = adapters.iter().filter_map(|adapter| {
            Some(format!("{} lacks {}", adapter.get_info().name, lack(adapter)?))
        });
        lacks
            .reduce(|all, one| format!("{all}; {one}"))
            .unwrap_or_else(rotifer_sim::Gpu::describe_missing_driver)
    })
}

/// wgpu refuses to resize a surface while another thread submits work, as a world on the GPU does.
/// This then holds the world, and has the surface configured again until that succeeds.
pub(super) struct Resizer {
    is_refused: Arc<AtomicBool>,
    /// When the hold began, and the window's size then.
    hold: Option<(Instant, Vec2)>,
}

impl Resizer {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let is_refused = Arc::new(AtomicBool::new(false));
        let noted = is_refused.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
            let is_refusal = causes.any(|cause| {
                matches!(cause.downcast_ref(), Some(ConfigureSurfaceError::GpuWaitTimeout))
            });
            // The rest of that frame does not fit the old surface, and fails too. Any other error is
            // a panic, as it is by default.
            assert!(noted.fetch_or(is_refusal, Ordering::Relaxed) || is_refusal, "{error}");
        }));
        Self { is_refused, hold: None }
    }

    /// Call it in each frame. Gives whether the world must stand still.
    pub(super) fn update(&mut self, context: &Context, frame: &mut eframe::Frame) -> bool {
        let (is_refused, size) =
            (self.is_refused.swap(false, Ordering::Relaxed), context.content_rect().size());
        if let Some(mut config) = frame.wgpu_surface_config().filter(|_| is_refused) {
            // eframe configures the surface when this changes. Both values mean two frames.
            config.desired_maximum_frame_latency =
                config.desired_maximum_frame_latency.xor(Some(2));
            frame.set_wgpu_surface_config(config);
        }
        if is_refused || self.hold.is_some_and(|(_, held)| held != size) {
            self.hold = Some((Instant::now(), size));
        } else {
            self.hold.take_if(|(since, _)| since.elapsed() > HOLD);
        }
        self.hold.inspect(|_| context.request_repaint()).is_some()
    }
}
