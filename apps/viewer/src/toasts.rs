//! Short messages over the world.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Area, Id, Label, Margin, Order, Rect, vec2};
use lucide_icons::Icon;

use crate::theme::{self, ALARM, GOOD};
use crate::widgets::{icon_button, text_button};

const MOST: usize = 3;
const LIFE: Duration = Duration::from_secs(6);

/// What a message offers to do.
#[derive(Clone, PartialEq)]
pub(crate) enum Offer {
    Reopen(PathBuf),
    Discard,
}

struct Toast {
    text: String,
    offer: Option<Offer>,
    /// A problem has no end, and stays until it is dismissed.
    end: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Toasts(Vec<Toast>);

impl Toasts {
    pub(crate) fn say(&mut self, text: impl Display, offer: Option<Offer>) {
        self.add(Toast { text: text.to_string(), offer, end: Some(Instant::now() + LIFE) });
    }

    pub(crate) fn warn(&mut self, problem: impl Display, offer: Option<Offer>) {
        self.add(Toast { text: problem.to_string(), offer, end: None });
    }

    /// Removes the messages that make this offer.
    pub(crate) fn withdraw(&mut self, offer: &Offer) {
        self.0.retain(|toast| toast.offer.as_ref() != Some(offer));
    }

    fn add(&mut self, mut toast: Toast) {
        if let Some((cut, _)) = toast.text.char_indices().nth(500) {
            toast.text.replace_range(cut.., "…");
        }
        // A slider that is dragged out of range would otherwise fill the screen with its key's errors.
        let subject =
            |toast: &Toast| (toast.text.split(':').next().map(str::to_owned), toast.end.is_some());
        self.0.retain(|old| subject(old) != subject(&toast));
        self.0.push(toast);
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    /// Shows them at the top of `stage`, and gives the offer that was taken.
    pub(crate) fn show(&mut self, context: &egui::Context, stage: Rect) -> Option<Offer> {
        let (now, mut taken, mut top) =
            (Instant::now(), None, stage.center_top() + vec2(0.0, 56.0));
        self.0.retain_mut(|toast| {
            if let Some(end) = toast.end {
                let Some(left) = end.checked_duration_since(now) else { return false };
                context.request_repaint_after(left + Duration::from_millis(30));
            }
            let area = Area::new(Id::unique(("toast", &toast.text)))
                .order(Order::Foreground)
                .fade_in(false);
            let shown = area.pivot(Align2::CENTER_TOP).fixed_pos(top).show(context, |ui| {
                let frame = theme::floating().inner_margin(Margin { left: 12, ..Margin::same(4) });
                frame
                    .show(ui, |ui| {
                        ui.horizontal(|ui| contents(ui, toast, stage.width(), &mut taken)).inner
                    })
                    .inner
            });
            top.y = shown.response.rect.bottom() + 6.0;
            shown.inner
        });
        taken
    }
}

/// Gives whether the toast stays.
fn contents(ui: &mut egui::Ui, toast: &Toast, room: f32, taken: &mut Option<Offer>) -> bool {
    ui.set_min_height(30.0);
    let (icon, colour) =
        if toast.end.is_some() { (Icon::Check, GOOD) } else { (Icon::TriangleAlert, ALARM) };

    let font = egui::TextStyle::Body.resolve(ui.style());
    let text = ui.painter().layout(
        toast.text.clone(),
        font,
        theme::TEXT,
        (room - 220.0).clamp(160.0, 480.0),
    );
    ui.set_min_height(text.size().y + 12.0);
    ui.label(theme::icon(icon).color(colour));
    ui.add(Label::new(text));
    if let Some(offer) = &toast.offer {
        let (icon, name, tip) = match offer {
            Offer::Reopen(_) => (Icon::FolderOpen, "Reopen", "Opens that world again, as it was."),
            Offer::Discard => {
                (Icon::Trash2, "Discard it", "Closes this world, and loses its edits.")
            }
        };
        if text_button(ui, icon, name, false).on_hover_text(tip).clicked() {
            *taken = Some(offer.clone());
            return false;
        }
    }
    !icon_button(ui, Icon::X, "Dismiss", false).on_hover_text("Hides this message.").clicked()
}
