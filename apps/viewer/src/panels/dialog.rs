//! Asks for a path: to open, to save to, or to record to.

use std::path::{Path, PathBuf};

use eframe::egui::{Align, Button, Context, Frame, Id, Key, Layout, Modal, RichText, TextEdit, Ui};
use lucide_icons::Icon;
use rotifer_render::Size;
use rotifer_scene::extension;
use rotifer_sim::{Error, Format, Target};

use crate::mail::{Letter, Mail};
use crate::opening::typed_path;
use crate::theme::{ALARM, SELECTED, WARM};
use crate::widgets::{Scale, note, number, segments, text_button};

/// Each with its extension, its name and its tooltip.
type Kind = (&'static str, &'static str, &'static str);

const STATES: &[Kind] = &[
    ("rotifer", "Snapshot", "The whole state. It continues exactly."),
    ("toml", "Scene", "The rules, the start and every edit, as text."),
    ("png", "Picture", "A picture of the whole world, which also opens as that world."),
    ("csv", "CSV", "The particles or cells as a table."),
    ("npy", "NumPy", "The particles or cells as an array."),
];
const FILMS: &[Kind] = &[
    ("gif", "GIF", "Plays anywhere, at 25 frames a second."),
    ("mp4", "MP4", "Smaller and finer, at 30 frames a second. It needs ffmpeg."),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Save,
    Record { corner: [f32; 3], side: f64, every: f64 },
}

pub(crate) enum Answer {
    Cancel,
    Open(String),
    Save(Target),
    Record { target: Target, size: Size, every: u64 },
}

pub(crate) struct Dialog {
    purpose: Purpose,
    pub(crate) text: String,
    problem: Option<String>,
    wants_focus: bool,
}

impl Dialog {
    pub(crate) fn new(purpose: Purpose, path: &Path) -> Self {
        Self { purpose, text: path.display().to_string(), problem: None, wants_focus: true }
    }

    /// Takes a path from the system's dialog. Gives the answer, if that settles it.
    pub(crate) fn browsed(&mut self, path: &Path) -> Option<Answer> {
        self.text = path.display().to_string();
        self.confirm().filter(|_| !matches!(self.purpose, Purpose::Record { .. }))
    }

    pub(crate) fn show(&mut self, context: &Context, mail: &Mail) -> Option<Answer> {
        let modal = Modal::new(Id::unique("dialog")).frame(Frame::window(&context.global_style()));
        let modal = modal.show(context, |ui| self.contents(ui, mail));
        if modal.should_close() { Some(Answer::Cancel) } else { modal.inner }
    }

    fn contents(&mut self, ui: &mut Ui, mail: &Mail) -> Option<Answer> {
        ui.set_width(500.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        let (title, verb, kinds) = match self.purpose {
            Purpose::Open => ("Open a world", "Open", &[][..]),
            Purpose::Save => ("Save this world", "Save", STATES),
            Purpose::Record { .. } => ("Record this world", "Start recording", FILMS),
        };
        ui.heading(title);
        let path = typed_path(&self.text);
        if kinds.is_empty() {
            note(
                ui,
                "A path, a preset's name or a share code. Scenes, snapshots, Rotifer's pictures, tables of particles, and the files of Bert Chan, Tom Mohr and SandboxScience all open.",
            );
        } else if let Some(chosen) = segments(
            ui,
            kinds.iter().map(|kind| kind.0).find(|&own| own == extension(&path)).unwrap_or(""),
            kinds,
        ) {
            self.text = path.with_extension(chosen).display().to_string();
        }
        let is_entered = ui.horizontal(|ui| self.path(ui, mail)).inner;
        if let Purpose::Record { side, every, .. } = &mut self.purpose {
            *side = number(
                ui,
                "Size",
                "The pixels along the longer side.",
                *side,
                &Scale::Whole(160.0..=3840.0),
            )
            .unwrap_or(*side)
            .max(16.0);
            *every = number(
                ui,
                "Steps a frame",
                "The steps from one frame to the next.",
                *every,
                &Scale::Whole(1.0..=100.0),
            )
            .unwrap_or(*every)
            .max(1.0);
        }
        let replaces = !kinds.is_empty() && path.is_file();
        if let Some(problem) = &self.problem {
            ui.colored_label(ALARM, problem);
        } else if replaces {
            ui.colored_label(WARM, "A file of this name exists.");
        }
        let buttons = |ui: &mut Ui| {
            let verb = if replaces { "Replace it" } else { verb };
            let confirm = ui.add(
                Button::new(RichText::new(verb).strong())
                    .fill(SELECTED)
                    .min_size([84.0, 28.0].into()),
            );
            // Replacing a file takes a click.
            if confirm.on_hover_text(title).clicked() || (is_entered && !replaces) {
                return self.confirm();
            }
            let cancel = ui.add(Button::new("Cancel").min_size([72.0, 28.0].into()));
            cancel
                .on_hover_text("Closes this, and changes nothing.")
                .clicked()
                .then_some(Answer::Cancel)
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner)
            .inner
    }

    /// Gives whether Enter was pressed.
    fn path(&mut self, ui: &mut Ui, mail: &Mail) -> bool {
        let field = TextEdit::singleline(&mut self.text)
            .desired_width(ui.available_width() - 104.0)
            .margin([8, 6]);
        let field = ui.add(field).accessible_name("Path").on_hover_text("Type or paste the path.");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        self.problem.take_if(|_| field.changed());
        if text_button(ui, Icon::FolderOpen, "Browse…", false)
            .on_hover_text("Chooses it in the system's file dialog.")
            .clicked()
        {
            browse(&typed_path(&self.text), self.purpose == Purpose::Open, mail);
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn confirm(&mut self) -> Option<Answer> {
        if self.text.trim().is_empty() {
            self.wants_focus = true;
            return None;
        }
        let path = typed_path(&self.text);
        let target = |is_film: bool| -> Result<Target, Error> {
            if Format::of(&path)?.is_recording() != is_film {
                let problem = if is_film {
                    "a recording ends in .gif or .mp4"
                } else {
                    "is a recording; use Record for that"
                };
                return Err(rotifer_scene::Error::in_file(&path, problem).into());
            }
            Target::new(&path)
        };
        let answer = match self.purpose {
            Purpose::Open => Ok(Answer::Open(self.text.clone())),
            Purpose::Save => target(false).map(Answer::Save),
            Purpose::Record { corner, side, every } => target(true).map(|target| Answer::Record {
                target,
                size: Size::suiting(corner, side as usize),
                every: every as u64,
            }),
        };
        answer.map_err(|problem| self.problem = Some(problem.to_string())).ok()
    }
}

fn browse(path: &Path, is_opening: bool, mail: &Mail) {
    let folder =
        path.ancestors().find(|folder| folder.is_dir()).map_or_else(PathBuf::new, Into::into);
    let dialog = rfd::AsyncFileDialog::new().set_directory(folder);
    // macOS wants the dialog to be made on this thread, but any may wait for it.
    let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match is_opening {
        true => Box::pin(dialog.pick_file()),
        false => Box::pin(
            dialog
                .set_file_name(path.file_name().unwrap_or_default().to_string_lossy())
                .save_file(),
        ),
    };
    mail.spawn(|mail| {
        if let Some(file) = pollster::block_on(answer) {
            mail.post(Letter::Browsed(file.path().into()));
        }
    });
}
