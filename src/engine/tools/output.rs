//! What a tool hands back to its turn.

use pinchbot_base::provenance::{Provenance, Source};
use pinchbot_model::Picture;
use pinchbot_store::{PendingAction, Request};
use pinchbot_workspace::Edit;

/// What a tool hands back to its turn.
pub enum Output {
    /// Code wrote it. It may repeat the model's words, so it vouches for no address.
    Text(String),
    /// It was read from somewhere.
    Sourced(String, Provenance),
    /// A picture from outside, which is shown after the step's results.
    Picture(String, Picture),
    /// With the fingerprints of what went to the chat, which the answer need not repeat.
    Sent(String, Vec<i64>),
    /// Changes to files that are planned and not yet made. The turn makes all of them or none.
    Edits(Vec<Edit>),
    /// It is done if the owner says yes.
    Ask(Request),
    /// The turn does it if the owner says yes, and the model gets its result.
    Needs(PendingAction),
}

impl Output {
    pub(super) fn edit(edit: Edit) -> Self {
        Self::Edits(vec![edit])
    }

    /// It vouches for no address.
    pub(super) fn written_by(source: Source, text: String) -> Self {
        Self::Sourced(text, Provenance::of(source))
    }
}
