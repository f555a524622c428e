//! The list of keys and gestures.

use eframe::egui::{Align, Context, Frame, Id, Layout, Margin, Modal, RichText, ScrollArea, Ui};

use crate::action::GROUPS;
use crate::theme::{MUTED, RAISED};
use crate::widgets::{note, section};

const HINT: &str =
    "Rest the pointer on any control to learn what it does. Drop a file on the window to open it.";
const POINTER: [(&str, &str); 6] = [
    ("Pan, or turn in 3D", "Drag"),
    ("Pan with any tool", "Right drag"),
    ("Zoom", "Scroll"),
    ("Inspect", "Click"),
    ("Choose a tool", "1 to 7"),
    ("Brush size", "[  ]"),
];
const MATRIX: [(&str, &str); 3] =
    [("Change a cell", "Drag"), ("Type a number", "Double click"), ("Set to 0", "Right click")];

/// Gives whether it stays open.
pub(crate) fn show(context: &Context) -> bool {
    let modal = Modal::new(Id::unique("help")).frame(Frame::window(&context.global_style()));
    let modal = modal.show(context, |ui| {
        ui.set_width(680.0);
        ui.heading("Keys and gestures");
        note(ui, HINT);
        ui.spacing_mut().item_spacing.x = 32.0;
        let room = context.content_rect().height() - 130.0;
        let scroll = ScrollArea::vertical().min_scrolled_height(room).max_height(room);
        scroll.show(ui, |ui| ui.columns(3, lists));
    });
    !modal.should_close()
}

fn lists(columns: &mut [Ui]) {
    for (index, (title, actions)) in GROUPS.into_iter().enumerate() {
        let ui = &mut columns[index % 2];
        section(ui, title);
        for action in actions {
            entry(ui, action.about().name.trim_end_matches('…'), &action.keys(ui.ctx()));
        }
    }
    for (title, gestures) in [("Pointer", &POINTER[..]), ("Matrix", &MATRIX)] {
        section(&mut columns[2], title);
        gestures.iter().for_each(|(name, keys)| entry(&mut columns[2], name, keys));
    }
}

fn entry(ui: &mut Ui, name: &str, keys: &str) {
    ui.spacing_mut().interact_size.y = 20.0;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let cap =
                Frame::new().fill(RAISED).corner_radius(4).inner_margin(Margin::symmetric(6, 2));
            cap.show(ui, |ui| ui.label(RichText::new(keys).small().color(MUTED)));
        });
    });
}
