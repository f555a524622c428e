//! Particle Life in a plain winit window: `cargo run --release -p rotifer-render --features wgpu --example window`.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use rotifer_core::{Arena, Clock, Generator, Laws, Rules, Start, World};
use rotifer_render::{Camera, Colouring, PackedDot, Painter, Size, Style, Subject};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    painter: Painter,
}

impl Screen {
    async fn open(events: &ActiveEventLoop) -> Outcome<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Rotifer"))?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot show a window")?;
        surface.configure(&device, &config);
        Ok(Self {
            painter: Painter::new(&device, &queue, config.format),
            window,
            surface,
            config,
            device,
            queue,
        })
    }

    fn show(&mut self, world: &World) -> Outcome {
        let [width, height] = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1));
        let is_resized = (width, height) != (self.config.width, self.config.height);
        let frame = (!is_resized).then(|| self.surface.get_current_texture());
        let Some(CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame)) =
            frame
        else {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
            return Ok(());
        };
        let dots: Vec<PackedDot> = (world.particles().iter())
            .map(|(tag, one)| PackedDot {
                position: one.position,
                kind: one.species.into(),
                velocity: one.velocity,
                tag,
            })
            .collect();
        let (contents, usage) = (bytemuck::cast_slice(&dots), BufferUsages::STORAGE);
        let buffer =
            self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let colouring = Colouring::Species(world.rules().species());
        let subject = Subject::Dots {
            buffer,
            count: dots.len() as u32,
            radius: 3.0,
            periodic: true,
            colouring,
        };
        let camera =
            Camera::fit(world.arena().corner(), Size::new(width as usize, height as usize)?);
        self.painter.draw(
            &subject,
            &camera,
            &Style::default(),
            &frame.texture.create_view(&Default::default()),
        );
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    world: World,
    clock: Clock,
    last_frame: Instant,
    screen: Option<Screen>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.screen =
            Some(pollster::block_on(Screen::open(events)).expect("no window can be opened"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.screen) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(screen)) => {
                let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
                for _ in 0..self.clock.tick(elapsed, 60.0, 1.0) {
                    self.world.step().expect("a speed limit keeps every speed finite");
                }
                screen.show(&self.world).expect("the window is too large");
                screen.window.request_redraw();
            }
            _ => {}
        }
    }
}

fn main() -> Outcome {
    let rules = Rules { matrix: Generator::Chase.matrix(5, 42)?, ..Rules::default() };
    let mut world = World::new(Arena::default(), rules, &Laws::default())?;
    world.populate(&Start::default(), 42)?;
    let mut app = App { world, clock: Clock::default(), last_frame: Instant::now(), screen: None };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
