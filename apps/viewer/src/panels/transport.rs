//! The bar along the bottom: play, the timeline, speed and the back end.

use eframe::egui::{
    Align, Align2, Button, Color32, FontId, Layout, Popup, Rect, RichText, Role, Sense, Ui, Vec2,
    WidgetInfo, lerp, pos2, remap_clamp, vec2,
};
use lucide_icons::Icon;
use rotifer_sim::Gpu;
use rotifer_sim::live::{Backend, Command, Pace};

use crate::action::{Action, Actions};
use crate::theme::{ACCENT, HOVERED, MUTED, SIDES, TEXT, VOID, WARM};
use crate::widgets::{Scale, note, rail, short, text_button};
use crate::world::World;

pub(crate) const SPEEDS: [f64; 2] = [1.0 / 16.0, 1024.0];

pub(crate) fn show(
    ui: &mut Ui,
    world: &mut World,
    speed: &mut f64,
    backend: &mut Backend,
    gpu: Option<&Gpu>,
    actions: &mut Actions,
) {
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        actions.icon(ui, Action::Rewind, false);
        actions.icon(ui, Action::StepBack, false);
        play_button(ui, world.is_moving(), actions);
        actions.icon(ui, Action::Step, false);
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            backend_menu(ui, world, backend, gpu);
            const TIP: &str = "How fast time passes. The world takes the same course at any speed.";
            let normal = ui.add_sized(
                [50.0, 24.0],
                Button::new(format!("{}×", short(*speed))).frame_when_inactive(false),
            );
            *speed = if normal
                .accessible_name("Normal speed")
                .on_hover_text("Click for normal speed.")
                .clicked()
            {
                1.0
            } else {
                *speed
            };
            rail(ui, speed, &Scale::Log(SPEEDS[0]..=SPEEDS[1]), 96.0)
                .accessible_name("Speed slider")
                .on_hover_text(TIP);
            ui.weak("Speed").on_hover_text(TIP);
            status(ui, world);
            timeline(ui, world);
        });
    });
}

fn play_button(ui: &mut Ui, is_moving: bool, actions: &mut Actions) {
    let (rect, response) = ui.allocate_exact_size(vec2(38.0, 32.0), Sense::click());
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, if is_moving { "Pause" } else { "Play" })
    });
    let (painter, middle) = (ui.painter(), rect.center());
    painter.circle_filled(
        middle,
        16.0,
        if response.hovered() || response.has_focus() { Color32::WHITE } else { TEXT },
    );
    if is_moving {
        for side in [-3.5, 3.5] {
            painter.rect_filled(
                Rect::from_center_size(middle + vec2(side, 0.0), vec2(3.5, 12.0)),
                1,
                VOID,
            );
        }
    } else {
        let corners =
            [vec2(-4.0, -6.5), vec2(7.0, 0.0), vec2(-4.0, 6.5)].map(|corner| middle + corner);
        painter.add(eframe::egui::Shape::convex_polygon(corners.into(), VOID, (0.0, VOID)));
    }
    actions.attach(response, Action::Play);
}

fn status(ui: &mut Ui, world: &World) {
    let frame = &world.frame;
    let (text, colour, tip) = match frame.pace {
        Pace::Behind(reached) => (
            format!("Cannot keep up: {}×", short((reached * 100.0).ceil() / 100.0)),
            WARM,
            "Steps take longer than this speed allows, so time passes more slowly. No step is skipped.",
        ),
        Pace::Settled => (
            "Settled".into(),
            ACCENT,
            "Nothing moves any more, so time has stopped. Any edit wakes the world.",
        ),
        Pace::Seeking(_) => (
            "Replaying…".into(),
            ACCENT,
            "The steps from the last stored state are being taken again.",
        ),
        _ if frame.step < *frame.span.end() => (
            "In the past".into(),
            ACCENT,
            "Playing repeats what happened. An edit here starts a new future.",
        ),
        Pace::Paused => {
            ("Paused".into(), MUTED, "Time stands still. Rules and brushes still work.")
        }
        Pace::Playing => (String::new(), MUTED, "The steps since the start."),
    };
    // A fixed width, so that the timeline stays still under the pointer.
    let (rect, response) = ui.allocate_exact_size(vec2(132.0, 32.0), Sense::hover());
    let step = format!("Step {}", short(frame.step as f64));
    response.widget_info(|| WidgetInfo::labeled(Role::Status, true, format!("{step}. {text}")));
    let apart = vec2(0.0, if text.is_empty() { 0.0 } else { 7.5 });
    ui.painter().text(
        rect.left_center() - apart,
        Align2::LEFT_CENTER,
        step,
        FontId::proportional(12.5),
        TEXT,
    );
    ui.painter().text(
        rect.left_center() + apart,
        Align2::LEFT_CENTER,
        text,
        FontId::proportional(11.0),
        colour,
    );
    response.on_hover_text(tip);
}

fn timeline(ui: &mut Ui, world: &mut World) {
    let (rect, response) = ui.allocate_exact_size(
        vec2(ui.available_width().max(40.0), 32.0),
        Sense::CLICK | Sense::DRAG,
    );
    let (frame, track) =
        (&world.frame, Rect::from_center_size(rect.center(), vec2(rect.width() - 24.0, 4.0)));
    let steps = *frame.span.start() as f64..=(*frame.span.end()).max(frame.span.start() + 1) as f64;
    let x_of = |step: u64| {
        lerp(track.x_range(), remap_clamp(step as f64, steps.clone(), 0.0..=1.0) as f32)
    };
    let step_at = |x: f32| {
        (lerp(steps.clone(), f64::from(remap_clamp(x, track.x_range(), 0.0..=1.0))).round() as u64)
            .min(*frame.span.end())
    };
    let sought = response.interact_pointer_pos().map(|pointer| step_at(pointer.x));
    let head =
        sought.unwrap_or(if let Pace::Seeking(goal) = frame.pace { goal } else { frame.step });
    response.widget_info(|| WidgetInfo::slider(true, head as f64, "Timeline"));

    let painter = ui.painter();
    painter.rect_filled(track, 2, HOVERED);
    painter.rect_filled(track.with_max_x(x_of(frame.step)), 2, ACCENT.gamma_multiply(0.75));
    for (side, (offset, (_, colour))) in frame.sides.iter().zip([-8.0, 8.0].into_iter().zip(SIDES))
    {
        let mut places: Vec<f32> = side.marks.iter().map(|&step| x_of(step).round()).collect();
        places.dedup();
        for x in places {
            painter.rect_filled(
                Rect::from_center_size(pos2(x, track.center().y + offset), Vec2::new(2.0, 5.0)),
                1,
                colour,
            );
        }
    }
    painter.circle_filled(
        pos2(x_of(head), track.center().y),
        if response.hovered() { 7.5 } else { 6.0 },
        TEXT,
    );
    let is_new =
        |step: &u64| *step != frame.step && frame.pace != Pace::Seeking(*step) || world.is_playing;
    if let Some(step) = sought.filter(is_new) {
        world.send(Command::Seek(step));
    }
    response.on_hover_text("Drag to rewind. Playing on repeats exactly what happened, until you change something. Ticks mark your edits.");
}

fn backend_menu(ui: &mut Ui, world: &mut World, backend: &mut Backend, gpu: Option<&Gpu>) {
    let (icon, name, tip) = match &world.frame.gpu {
        Some(name) => (Icon::Gpu, "GPU", format!("The world is stepped on {name}.")),
        None => (
            Icon::Cpu,
            "CPU",
            "The world is stepped on the CPU, which gives the same bits as `rotifer run`.".into(),
        ),
    };
    let button = text_button(ui, icon, name, false)
        .accessible_name(format!("Back end: {name}"))
        .on_hover_text(tip);
    Popup::menu(&button).width(250.0).show(|ui| {
        for (option, name, tip) in [
            (
                Backend::Auto,
                "Automatic",
                "A graphics card steps large worlds, and the CPU steps the rest.",
            ),
            (Backend::Cpu, "Always the CPU", "The same bits on every machine."),
            (
                Backend::Gpu,
                "Always the GPU",
                "For millions of particles. Its steps differ from the CPU's by rounding.",
            ),
        ] {
            let item = ui.add_enabled(
                option != Backend::Gpu || gpu.is_some(),
                Button::selectable(*backend == option, RichText::new(name)),
            );
            if item.on_hover_text(tip).clicked() {
                *backend = option;
                world.send(Command::Backend(option));
            }
        }
        note(
            ui,
            match gpu {
                Some(gpu) if gpu.is_hardware() => gpu.name().into(),
                Some(gpu) => {
                    format!("{} is a software adapter, and slower than the CPU.", gpu.name())
                }
                None => "No GPU that can step worlds is at hand.".into(),
            },
        );
    });
}
