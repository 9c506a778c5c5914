//! What a test tells the model to do next.

use std::time::Duration;

use crate::Watched;

/// One response. Start from a constructor and add to it: `Step::text("Let me look.").and_call("read", "{}")`.
#[derive(Clone, Default)]
pub struct Step {
    pub(super) text: String,
    /// The text as it is streamed, each piece after its hold. With none, it is cut every few characters.
    pub(super) pieces: Vec<(Option<Hold>, String)>,
    pub(super) reasoning: String,
    /// A blank text and a second thought, which follow the first in Anthropic's Messages.
    pub(super) second_thought: Option<(String, String)>,
    /// Tokens that show only in the total of a Chat Completion's usage.
    pub(super) hidden_tokens: usize,
    /// Names and arguments.
    pub(super) calls: Vec<(String, String)>,
    pub(super) ending: Ending,
    /// A status and body that stand in for the whole answer.
    pub(super) verbatim: Option<(u16, String)>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) hold: Option<Hold>,
    pub(super) delay: Option<Duration>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    Whole,
    OutputLimit,
    Reason(&'static str),
    Cut,
    Stall,
}

impl Step {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Streams a text in exactly these pieces.
    pub fn pieces<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Self {
        pieces.into_iter().fold(Self::default(), |step, piece| step.and_piece(None, piece))
    }

    /// `arguments` is a `json!` value, or any string for broken JSON.
    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(name, arguments)
    }

    /// Neither text nor a call.
    pub fn empty() -> Self {
        Self::default()
    }

    /// An HTTP error with exactly this body.
    pub fn error(status: u16, body: impl ToString) -> Self {
        Self { verbatim: Some((status, body.to_string())), ..Self::default() }
    }

    /// Status 200 with exactly this body, to play a server with habits of its own.
    pub fn verbatim(content_type: &str, body: impl ToString) -> Self {
        Self::error(200, body).header("content-type", content_type)
    }

    /// Begins to answer, then says nothing more and keeps the connection open.
    pub fn stall() -> Self {
        Self { ending: Ending::Stall, ..Self::default() }
    }

    pub fn and_call(mut self, name: &str, arguments: impl ToString) -> Self {
        self.calls.push((name.to_owned(), arguments.to_string()));
        self
    }

    /// Stops after the text so far, and goes on with `piece` when `hold` is released.
    pub fn and_after(self, hold: &Hold, piece: &str) -> Self {
        self.and_piece(Some(hold.clone()), piece)
    }

    fn and_piece(mut self, hold: Option<Hold>, piece: &str) -> Self {
        if self.pieces.is_empty() && !self.text.is_empty() {
            self.pieces.push((None, self.text.clone()));
        }
        self.text.push_str(piece);
        self.pieces.push((hold, piece.to_owned()));
        self
    }

    /// Thinks first, in the protocol's own way.
    pub fn reasoning(self, reasoning: impl Into<String>) -> Self {
        Self { reasoning: reasoning.into(), ..self }
    }

    /// Writes a blank text and then thinks again, as Claude may.
    pub fn reasoning_again(self, blank: &str, reasoning: &str) -> Self {
        Self { second_thought: Some((blank.to_owned(), reasoning.to_owned())), ..self }
    }

    /// Thinks for this many tokens and counts them only in the total, as Gemini does.
    pub fn thinking_unseen(self, tokens: usize) -> Self {
        Self { hidden_tokens: tokens, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Ends the stream before its closing events.
    pub fn cut(self) -> Self {
        Self { ending: Ending::Cut, ..self }
    }

    /// Reports that the output limit ended the answer.
    pub fn at_output_limit(self) -> Self {
        Self { ending: Ending::OutputLimit, ..self }
    }

    /// Ends the stream in good order, and gives this as the reason.
    pub fn stopped_by(self, reason: &'static str) -> Self {
        Self { ending: Ending::Reason(reason), ..self }
    }

    /// Thinks for this long first.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay: Some(delay), ..self }
    }

    /// The request is recorded at once, and answered when `hold` is released.
    pub fn held(self, hold: &Hold) -> Self {
        Self { hold: Some(hold.clone()), ..self }
    }
}

impl From<&str> for Step {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

/// Keeps any number of steps waiting.
#[derive(Clone, Default)]
pub struct Hold(Watched<bool>);

impl Hold {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn release(&self) {
        self.0.change(|released| *released = true);
    }

    pub(super) async fn wait(&self) {
        self.0.within(Duration::MAX, |released| released.then_some(())).await;
    }
}
