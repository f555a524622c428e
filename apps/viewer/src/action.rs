//! Everything that a button, a menu or a key can ask for, with its name, keys and explanation.

use eframe::egui::{self, Button, Key, KeyboardShortcut, Modifiers, Response, Ui};
use lucide_icons::Icon;

use crate::{theme, widgets};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Play,
    StepBack,
    Step,
    Rewind,
    Slower,
    Faster,
    Reset,
    NewRules,
    NewSeed,
    Undo,
    Redo,
    Fork,
    Fit,
    Follow,
    FullScreen,
    Readouts,
    Gallery,
    Open,
    OpenKept,
    Save,
    Screenshot,
    Record,
    CopyCode,
    CopyReplay,
    CopyMatrix,
    Paste,
    Help,
}

pub(crate) struct About {
    pub(crate) name: &'static str,
    pub(crate) icon: Icon,
    pub(crate) keys: Option<KeyboardShortcut>,
    pub(crate) tip: &'static str,
}

/// The actions that have keys, in the groups in which the help lists them.
pub(crate) const GROUPS: [(&str, &[Action]); 4] = {
    use Action::*;
    [
        ("Time", &[Play, Step, StepBack, Rewind, Faster, Slower]),
        ("World", &[Reset, NewRules, NewSeed, Redo, Undo, Fork]),
        ("View", &[Fit, Follow, FullScreen, Readouts, Gallery, Help]),
        ("Files", &[Open, Save, Screenshot, Record, CopyCode, Paste]),
    ]
};

impl Action {
    #[rustfmt::skip]
    pub(crate) fn about(self) -> About {
        let key = |key| Some(KeyboardShortcut::new(Modifiers::NONE, key));
        let command = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND, key));
        let shifted = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key));
        let (name, icon, keys, tip) = match self {
            Self::Play => ("Play or pause", Icon::Play, key(Key::Space), "Starts or stops time. Rules and brushes work either way."),
            Self::StepBack => ("Step back", Icon::StepBack, key(Key::ArrowLeft), "Pauses, and goes back by one step."),
            Self::Step => ("Step", Icon::StepForward, key(Key::ArrowRight), "Pauses, and takes one step."),
            Self::Rewind => ("Rewind to the start", Icon::SkipBack, key(Key::Home), "Goes back to the start. Playing repeats what happened, with your edits."),
            Self::Slower => ("Slower", Icon::Gauge, key(Key::Minus), "Halves the speed."),
            Self::Faster => ("Faster", Icon::Gauge, key(Key::Plus), "Doubles the speed."),
            Self::Reset => ("Reset", Icon::RotateCcw, key(Key::R), "Starts the world again from its seed, with the rules as they are now."),
            Self::NewRules => ("New rules", Icon::Dices, key(Key::N), "Gives the running world random rules. Undo brings the old ones back."),
            Self::NewSeed => ("New seed", Icon::Shuffle, key(Key::S), "Starts again from another seed, with the same rules."),
            Self::Undo => ("Undo", Icon::Undo2, command(Key::Z), "Changes the rules back, or rewinds to just before the last stroke."),
            Self::Redo => ("Redo", Icon::Redo2, shifted(Key::Z), "Takes back the last undo."),
            Self::Fork => ("Fork", Icon::GitFork, key(Key::K), "Splits the world in two. Change one side, and watch both in step. A second press keeps the side in hand."),
            Self::Fit => ("Fit", Icon::Scan, key(Key::F), "Shows the whole world."),
            Self::Follow => ("Follow", Icon::LocateFixed, key(Key::L), "Keeps the picked particle or creature in the middle."),
            Self::FullScreen => ("Full screen", Icon::Expand, key(Key::F11), "Fills the screen with the world alone. Escape comes back."),
            Self::Readouts => ("Readouts", Icon::ChartLine, key(Key::M), "Shows or hides the measurements."),
            Self::Gallery => ("Gallery", Icon::LayoutGrid, key(Key::G), "Shows the worlds that you can open."),
            Self::Open => ("Open…", Icon::FolderOpen, command(Key::O), "Opens a scene, a snapshot, a picture, a share code or another tool's file."),
            Self::OpenKept => ("Kept worlds…", Icon::Archive, None, "Opens one of the edited worlds that were kept when you left them."),
            Self::Save => ("Save…", Icon::Save, command(Key::S), "Writes the world to a file."),
            Self::Screenshot => ("Screenshot", Icon::Camera, key(Key::P), "Saves what you see as a PNG. Opening that picture opens this world."),
            Self::Record => ("Record", Icon::Video, key(Key::V), "Starts or ends a GIF or an MP4 of the whole world."),
            Self::CopyCode => ("Copy share code", Icon::Link, command(Key::C), "Copies a short code that starts this world with its present rules."),
            Self::CopyReplay => ("Copy replay code", Icon::History, None, "Copies a longer code that repeats every edit and stroke at its step."),
            Self::CopyMatrix => ("Copy matrix", Icon::Copy, None, "Copies the matrix as rows of numbers, as a spreadsheet takes them."),
            Self::Paste => ("Paste", Icon::ClipboardPaste, command(Key::V), "Opens a copied share code or scene, or gives this world a copied matrix."),
            Self::Help => ("Help", Icon::CircleQuestionMark, key(Key::F1), "Lists the keys and what the pointer does."),
        };
        About { name, icon, keys, tip }
    }

    /// The actions whose keys have just been pressed. Copying and pasting come as events of their own.
    pub(crate) fn pressed(context: &egui::Context) -> Vec<Self> {
        let all = GROUPS.iter().flat_map(|(_, actions)| actions.iter().copied());
        let keyed = all.filter(|action| ![Self::CopyCode, Self::Paste].contains(action));
        let own = keyed.filter_map(|action| Some((action, action.about().keys?)));
        let others = [(Self::Help, Key::Questionmark), (Self::Faster, Key::Equals)];
        let others =
            others.map(|(action, key)| (action, KeyboardShortcut::new(Modifiers::NONE, key)));
        context.input_mut(|input| {
            let copy = input.events.contains(&egui::Event::Copy).then_some(Self::CopyCode);
            // A slow frame can hold several presses of one key.
            let presses = |(action, keys): (Self, KeyboardShortcut)| {
                std::iter::repeat_n(
                    action,
                    input.count_and_consume_key(keys.modifiers, keys.logical_key),
                )
            };
            own.chain(others).flat_map(presses).chain(copy).collect()
        })
    }

    pub(crate) fn keys(self, context: &egui::Context) -> String {
        self.about().keys.map(|keys| context.format_shortcut(&keys)).unwrap_or_default()
    }
}

/// The actions that have been asked for in this frame.
#[derive(Default)]
pub(crate) struct Actions(pub(crate) Vec<Action>);

impl Actions {
    pub(crate) fn icon(&mut self, ui: &mut Ui, action: Action, is_on: bool) {
        let About { name, icon, .. } = action.about();
        self.attach(widgets::icon_button(ui, icon, name, is_on), action);
    }

    pub(crate) fn button(&mut self, ui: &mut Ui, action: Action, is_on: bool) {
        let About { name, icon, .. } = action.about();
        self.attach(widgets::text_button(ui, icon, name, is_on), action);
    }

    pub(crate) fn menu_item(&mut self, ui: &mut Ui, action: Action) {
        let About { name, icon, .. } = action.about();
        let item =
            Button::new((theme::icon(icon), name)).gap(8.0).shortcut_text(action.keys(ui.ctx()));
        self.attach(ui.add(item).accessible_name(name), action);
    }

    /// Gives a widget the action's tooltip, and asks for the action when it is clicked.
    pub(crate) fn attach(&mut self, response: Response, action: Action) {
        let About { name, tip, .. } = action.about();
        let tooltip = |ui: &mut Ui| explain(ui, name, &action.keys(ui.ctx()), tip);
        if response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip).clicked() {
            self.0.push(action);
        }
    }
}

pub(crate) fn explain(ui: &mut Ui, name: &str, keys: &str, tip: &str) {
    ui.spacing_mut().interact_size.y = 0.0;
    ui.horizontal(|ui| {
        ui.label(egui::RichText::new(name).font(theme::bold(12.5)));
        ui.weak(keys);
    });
    ui.label(tip);
}
