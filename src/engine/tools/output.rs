//! What a tool hands back to its turn.

use pinchbot_base::provenance::{Provenance, Source};
use pinchbot_model::Picture;
use pinchbot_store::{PendingAction, Request, Stretch};
use pinchbot_workspace::Edit;

use crate::reading::Reader;

/// What a tool hands back to its turn.
pub enum Output {
    /// Code wrote it. It may repeat the model's words, so a URL in it does not count as one that the model was given.
    Text(String),
    /// Text that was read from somewhere, with who wrote it.
    Sourced(String, Provenance),
    /// The output of a command that "Allow for this task" covers.
    UnderTaskApproval(String, Source),
    /// Pictures are shown after the step's results. They count as outside text, since no one has read what they say.
    Pictures(String, Vec<Picture>),
    /// With the fingerprints of what went to the chat, which the answer need not repeat.
    Sent(String, Vec<i64>),
    /// More of a record than fits in a result. The turn has it summarised.
    Summarise(Reader, Stretch),
    /// Changes to files that are planned and not yet made. The turn makes all of them or none.
    Edits(Vec<Edit>),
    /// The owner is asked, and their yes itself makes the change.
    AskThenApply(Request),
    /// The turn does it if the owner says yes, and the model gets its result.
    AskThenRun(PendingAction),
}

impl Output {
    pub(super) fn edit(edit: Edit) -> Self {
        Self::Edits(vec![edit])
    }

    /// A URL in this text does not count as given to the model, so opening it may need the owner's yes.
    pub(super) fn written_by(source: Source, text: String) -> Self {
        Self::Sourced(text, Provenance::of(source))
    }
}
