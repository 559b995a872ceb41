//! PLACEHOLDER. The `typing` signal within a watch.

use crate::risk::Tally;
use signals::keys::Keystroke;
use signals::typing::Template;

#[derive(Clone, Debug, Default)]
pub struct TypingWatch {
    template: Template,
    /// The watch reads the risk and takes confirmations from it, and clears it.
    pub tally: Tally,
    /// Whether the template has changed enough to be stored, since this was last cleared. Storage
    /// is an SD card, so this must be rare.
    pub has_news: bool,
}

impl TypingWatch {
    pub fn new(template: Template) -> Self {
        Self {
            template,
            ..Self::default()
        }
    }

    /// What there is to store: nothing that a hold could still roll back.
    pub fn template(&self) -> Template {
        self.template.clone()
    }

    /// In [0, 1]. At 1 it is acted on.
    pub fn learnt(&self) -> f64 {
        0.0
    }

    /// Takes a person's next key, in the order of the presses. Time may jump either way.
    pub fn key(&mut self, _stroke: &Keystroke) {}

    /// A trusted password starts a teaching stretch. `challenged` is whether it answers a doubt.
    ///
    /// After a password in a strange rhythm the watch calls [`Self::distrust`] instead.
    pub fn password_verified(&mut self, _challenged: bool) {}

    /// The device was locked: teaching stops.
    pub fn challenged(&mut self) {}

    /// Rolls back the stretch that led here.
    pub fn held(&mut self) {}

    /// Rolls back what does not last yet, and from now on learns nothing at all until
    /// [`Self::password_verified`]. Judging goes on.
    pub fn distrust(&mut self) {}

    /// The risk is cleared without a password: what was in doubt is not learnt, and teaching ends.
    pub fn acquit(&mut self) {}

    /// The user leaves.
    pub fn finish(&mut self) {}
}
