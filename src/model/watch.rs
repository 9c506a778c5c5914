//! Tells a request's watcher of the answer as it is written.

use crate::{Request, Watcher, decoder::Decoder};

pub(super) struct Watch<'a> {
    watcher: Option<Watcher<'a>>,
    /// The length of the text that the watcher has.
    told: usize,
}

impl<'a> Watch<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self { watcher: request.watcher, told: 0 }
    }

    pub fn follow(&mut self, decoder: &dyn Decoder) {
        if self.watcher.is_some() {
            self.tell(&decoder.so_far());
        }
    }

    /// Takes back what a failed attempt said.
    pub fn start_over(&mut self) {
        self.tell("");
    }

    fn tell(&mut self, text: &str) {
        if let Some(watcher) = self.watcher.filter(|_| text.len() != self.told) {
            self.told = text.len();
            watcher(text);
        }
    }
}
