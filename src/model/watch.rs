//! Tells a request's watcher of the answer as it is written.

use crate::{
    decoder::Decoder,
    message::{Request, Watcher},
};

/// Passes an answer's text to the watcher whenever it has grown.
pub(super) struct Watch<'a> {
    watcher: Option<Watcher<'a>>,
    /// The length of the text that the watcher has.
    sent_length: usize,
}

impl<'a> Watch<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self { watcher: request.watcher, sent_length: 0 }
    }

    pub fn follow(&mut self, decoder: &dyn Decoder) {
        if self.watcher.is_some() {
            self.send(&decoder.so_far());
        }
    }

    /// Clears the text that a failed attempt has shown.
    pub fn start_over(&mut self) {
        self.send("");
    }

    fn send(&mut self, text: &str) {
        if let Some(watcher) = self.watcher.filter(|_| text.len() != self.sent_length) {
            self.sent_length = text.len();
            watcher(text);
        }
    }
}
