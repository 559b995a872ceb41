//! The link to the companion, which is up only while someone is watched.

use super::{Command, Worker};
use crate::companion::link::Link;
use policy::Heard;
use protocol::status::{COMPANION, SensorStatus};

impl Worker {
    pub(super) fn keep_link(&mut self) {
        let wanted = self.companion.as_ref().filter(|_| self.is_judging());
        if wanted == self.link.as_ref().map(|link| &link.pairing) {
            return;
        }
        self.snapshot.lock().sensors.remove(COMPANION);
        let commands = self.commands.clone();
        let tell = move |heard, status| drop(commands.send(Command::Heard(heard, status)));
        let started = wanted
            .map(|pairing| Link::start(pairing.clone(), tell))
            .transpose();
        self.link = started.unwrap_or_else(|error| {
            log::error!("cannot start the link to the companion: {error}");
            None
        });
    }

    pub(super) fn hear(&mut self, heard: &Heard, status: SensorStatus) {
        if self.link.is_none() {
            return;
        }
        // The latest cause is shown, but only a change of state is logged.
        let was = self
            .snapshot
            .lock()
            .sensors
            .insert(COMPANION.into(), status.clone());
        if was.map(|old| old.state) != Some(status.state) {
            self.note(status, false);
        }
        self.judge(|watch| watch.heard(heard).into_iter().collect());
    }
}
