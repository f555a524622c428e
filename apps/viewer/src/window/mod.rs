//! Puts a [`Viewer`] in a window, and in a new one if the graphics device is lost.

mod graphics;
#[cfg(target_os = "linux")]
mod xwayland;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use eframe::egui::{self, ViewportBuilder, ViewportCommand};
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetupCreateNew};
use rotifer_sim::Gpu;
use rotifer_sim::live::Backend;
use signal_hook::consts as signals;

use self::graphics::{Resizer, choose_adapter};
use crate::settings::{LEAST_WINDOW, Settings};
use crate::{Opening, Setup, Viewer, tell};

const HEADLESS: &str = "`rotifer run` needs neither a display nor a GPU: try `rotifer run galaxy --steps 900 --out galaxy.png`";
/// A device that is lost more often than this is given up.
const MOST_LOSSES: usize = 3;
const SIGNAL_DELAY: Duration = Duration::from_millis(200);

struct Window<'a> {
    viewer: &'a mut Viewer,
    gpu: Option<Gpu>,
    resizer: Resizer,
}

impl Window<'_> {
    fn is_lost(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.loss().is_some())
    }
}

impl eframe::App for Window<'_> {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if self.is_lost() {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else {
            self.viewer.logic(context);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if !self.is_lost() {
            self.viewer.is_held = self.resizer.update(ui.ctx(), frame);
            self.viewer.ui(ui);
        }
    }

    // On macOS, Cmd-Q ends the process straight after this, with no request to close before it.
    fn on_exit(&mut self) {
        if !self.is_lost() {
            finish(self.viewer);
        }
    }
}

pub(crate) fn run(mut setup: Setup, mut first: Opening) -> Result<(), String> {
    let open_window = Arc::new(Mutex::new(None::<egui::Context>));
    close_on_signals(open_window.clone());
    let mut loss: Option<String> = None;
    for _ in 0..=MOST_LOSSES {
        #[cfg(target_os = "linux")]
        let is_first_window = loss.is_none();
        let (mut viewer, mut gpu) = (None, None);
        let (viewer_slot, gpu_slot) = (&mut viewer, &mut gpu);
        let (options, own_setup, open_window, notice) =
            (options(&setup), setup.clone(), open_window.clone(), loss.take());
        let create: eframe::AppCreator<'_> = Box::new(move |creation| {
            let context = &creation.egui_ctx;
            let graphics = creation.wgpu_render_state.clone().ok_or("there is no wgpu device")?;
            let RenderState { adapter, device, queue, .. } = &graphics;
            *gpu_slot = Gpu::from_device(adapter, device.clone(), queue.clone()).ok();
            let resizer = Resizer::new(device);
            if let Ok(mut window) = open_window.lock() {
                *window = Some(context.clone());
            }
            let viewer = viewer_slot.insert(Viewer::new(
                context,
                Some(graphics),
                gpu_slot.clone(),
                own_setup,
                first,
            ));
            notice.into_iter().for_each(|notice| viewer.warn(notice));
            Ok(Box::new(Window { viewer, gpu: gpu_slot.clone(), resizer }))
        });
        // egui panics if the device is lost in the middle of a frame. Edited worlds are kept whatever the cause.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| eframe::run_native("Rotifer", options, create)));
        #[cfg(target_os = "linux")]
        if viewer.is_none() && is_first_window && !matches!(outcome, Ok(Ok(()))) {
            xwayland::restart_on_wayland();
        }
        let reason = gpu.as_ref().and_then(Gpu::loss);
        let rescued = viewer.as_mut().filter(|_| reason.is_some()).and_then(Viewer::rescue);
        viewer.iter_mut().for_each(finish);
        let Some((reason, rescued)) = reason.zip(rescued) else {
            let outcome = outcome.map_err(|_| format!("the window has failed\n{HEADLESS}"))?;
            return outcome.map_err(|error| explain(&error));
        };
        loss = Some(format!(
            "The graphics device was lost ({reason}). The world carries on from its last state, on the CPU."
        ));
        (first, setup.backend) = (rescued, Some(Backend::Cpu));
    }
    Err(format!("the graphics device keeps being lost\n{HEADLESS}"))
}

/// Makes a signal close the window, so that edited worlds are kept.
fn close_on_signals(window: Arc<Mutex<Option<egui::Context>>>) {
    let is_raised = Arc::new(AtomicBool::new(false));
    let hangup = cfg_select! {
        unix => (!rotifer_sim::is_hangup_ignored()).then_some(signals::SIGHUP),
        _ => None,
    };
    for signal in [signals::SIGINT, signals::SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, is_raised.clone())
            .expect("these signals can be caught");
    }
    thread::spawn(move || {
        loop {
            thread::sleep(SIGNAL_DELAY);
            if is_raised.swap(false, Ordering::Relaxed) {
                match window.lock().as_deref() {
                    Ok(Some(context)) => context.send_viewport_cmd(ViewportCommand::Close),
                    _ => std::process::exit(130),
                }
            }
        }
    });
}

fn finish(viewer: &mut Viewer) {
    viewer.finish().iter().for_each(|problem| tell(format_args!("error: {problem}")));
}

fn explain(error: &eframe::Error) -> String {
    match error {
        eframe::Error::Wgpu(cause) => {
            format!(
                "there is no usable graphics adapter: {cause}\nInstall a Vulkan, Metal, DirectX 12 or OpenGL 4.3 driver; Mesa's lavapipe works with no card.\n{HEADLESS}"
            )
        }
        cause => format!("there is no display to open a window on: {cause}\n{HEADLESS}"),
    }
}

fn options(setup: &Setup) -> eframe::NativeOptions {
    let viewport = ViewportBuilder::default()
        .with_app_id("rotifer")
        .with_drag_and_drop(true)
        .with_clamp_size_to_monitor_size(true);
    let wgpu_setup = WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose_adapter)),
        device_descriptor: Arc::new(Gpu::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    eframe::NativeOptions {
        viewport: viewport
            .with_inner_size(Settings::load(&setup.home).window)
            .with_min_inner_size(LEAST_WINDOW),
        wgpu_options: WgpuConfiguration { wgpu_setup: wgpu_setup.into(), ..Default::default() },
        #[cfg(target_os = "linux")]
        event_loop_builder: xwayland::create_event_loop_hook(),
        ..Default::default()
    }
}
