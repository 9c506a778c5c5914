//! Ends the turn of a call from anywhere, which leaves nothing but its answer and its charges.

use anyhow::Result;
use pinchbot_base::{secrets, text};
use pinchbot_store::{MessageStatus, OutboundMessage};

use super::{Turn, saving};
use crate::sessions;

pub(super) async fn save_end(turn: &Turn, status: MessageStatus, outbound: Option<OutboundMessage>) -> Result<()> {
    // Silence would look like a fault, and would leave a placeholder standing.
    let for_silence = || (status == MessageStatus::HeldBack).then(|| turn.context.language.nothing_to_add());
    let answer = outbound.map(|it| shortened(turn, &it.markdown)).or_else(for_silence);
    let mut change = turn.app.change().await?;
    if sessions::settle(&mut change, &turn.lead, status).await?
        && let Some(answer) = answer
    {
        turn.say(&mut change, answer).await?;
    }
    saving::commit_with_charges(turn, change).await
}

/// As much of the text as fits the few messages that a call allows, under a notice if that is not all of it.
fn shortened(turn: &Turn, markdown: &str) -> String {
    // A secret that has been cut in two would not be recognised later.
    let markdown = secrets::scrub(markdown);
    let platform = &turn.account.platform;
    let fits = |text: &str| platform.render(text).len() <= platform.call_limits().max_parts;
    if fits(&markdown) {
        return markdown.into_owned();
    }
    // The notice comes first, since a code block that the cut leaves open would swallow it.
    let notice = turn.context.language.shortened_for_call();
    let start = |characters| format!("{notice}\n\n{}", text::clip(&markdown, characters));
    let mut fitting = 0;
    let mut too_long = markdown.chars().count();
    while too_long - fitting > 1 {
        let middle = fitting.midpoint(too_long);
        if fits(&start(middle)) {
            fitting = middle;
        } else {
            too_long = middle;
        }
    }
    start(fitting)
}
