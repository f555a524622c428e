//! The world on show, the one that is starting and those that are closing.

use rotifer_sim::live::{Command, Event};

use crate::world::{Starting, World};

#[derive(Default)]
pub(crate) struct Worlds {
    pub(crate) current: Option<World>,
    pub(crate) starting: Option<Starting>,
    /// Each stays until it has kept its edits in a file, and comes back if it cannot.
    closing: Vec<World>,
}

impl Worlds {
    /// Takes the next frames. Gives whether a new world has come on show.
    pub(crate) fn refresh(&mut self) -> bool {
        let first = self.starting.as_mut().and_then(|starting| starting.driver.take_frame());
        let Some((frame, starting)) = first.and_then(|frame| Some((frame, self.starting.take()?)))
        else {
            self.current.as_mut().map(World::refresh);
            return false;
        };
        self.close_current();
        self.current = Some(starting.started(frame));
        true
    }

    fn close_current(&mut self) {
        if let Some(mut world) = self.current.take() {
            world.send(Command::Close);
            self.closing.push(world);
        }
    }

    pub(crate) fn close_all(&mut self) {
        self.starting = None;
        self.close_current();
    }

    /// Whether a world that is closing may still have something to write.
    pub(crate) fn is_keeping(&self) -> bool {
        self.closing.iter().any(|world| world.has_something_to_lose)
    }

    pub(crate) fn is_changing(&self) -> bool {
        self.starting.is_some() || !self.closing.is_empty()
    }

    /// What has happened, apart from the ends of worlds.
    pub(crate) fn events(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        // Gives whether the world lives on, and whether it has refused to close.
        let mut drain = |driver: &mut rotifer_sim::live::Driver<_>| {
            let mut is_refusing = false;
            while let Some(event) = driver.take_event() {
                is_refusing |= matches!(event, Event::NotClosed(_));
                match event {
                    Event::Closed => return (false, false),
                    event => events.push(event),
                }
            }
            (true, is_refusing)
        };
        self.starting.take_if(|starting| !drain(&mut starting.driver).0);
        self.current.take_if(|world| !drain(&mut world.driver).0);
        for mut world in std::mem::take(&mut self.closing) {
            match drain(&mut world.driver) {
                (true, true) => {
                    self.close_all();
                    self.current = Some(world);
                }
                (true, false) => self.closing.push(world),
                (false, _) => {}
            }
        }
        events
    }
}
