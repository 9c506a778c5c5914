//! Whether outside text has reached a turn, and the provenance of the messages that the turn is given.
//!
//! It is worked out from envelopes, tickets and marks, and never from the wording of the prompt.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use pinchbot_base::{
    provenance::{NO_SITE, Provenance, Source},
    scope::Scope,
};
use pinchbot_common::{Envelope, Form, Untrusted};
use pinchbot_model::Message;
use pinchbot_store::{BackgroundRun, InternalMessage, Overheard, Waiting};
use pinchbot_workspace::skills::MANIFEST;

use super::Turn;
use crate::{edits, prompt::Prompt, tools::Inputs};

/// Builds the turn's prompt. A marked file or skill in it exposes the turn.
pub(super) async fn open_prompt(turn: &mut Turn) -> Result<Arc<Prompt>> {
    let prompt = Arc::new(Prompt::build(
        &turn.context,
        &turn.tools,
        &turn.app.config.settings,
        &turn.app.models,
        &turn.app.speech,
    ));
    turn.prompt_used = Some(prompt.clone());
    if turn.context.scope != Scope::Private {
        return Ok(prompt);
    }

    let agent = &turn.context.agent;
    let mut marked = edits::marked_paths(&turn.app, agent).await?;
    if marked.iter().any(|path| path.as_os_str().is_empty()) {
        Box::pin(edits::narrow_abandoned_marks(&turn.app, agent)).await?;
        marked = edits::marked_paths(&turn.app, agent).await?;
    }
    let is_marked = |path: &Path| agent.workspace.is_among(&marked, path);
    let names = prompt.files().map(|(name, _)| name);
    turn.marked_files = names.filter(|name| is_marked(Path::new(name))).map(str::to_owned).collect();

    // A skill's description is in the prompt. Its other files count when they are read.
    let skill_set = agent.skills.skill_set();
    let has_marked_skill = skill_set.eligible(turn.context.skills()).any(|it| is_marked(&it.folder.join(MANIFEST)));
    if has_marked_skill || !turn.marked_files.is_empty() {
        turn.history.expose();
    }
    Ok(prompt)
}

pub(super) fn inputs(turn: &Turn) -> Inputs<'_> {
    let history = turn.history.provenance();
    let files = turn.prompt_used.iter().flat_map(|prompt| prompt.files());
    let unmarked = files.filter(|(name, _)| !turn.marked_files.iter().any(|marked| marked == name));
    Inputs {
        history,
        own: &history[turn.history.index(turn.progress.start)..],
        trusted_files: unmarked.map(|(_, text)| text).collect(),
    }
}

/// For a message of the owner's, without its files.
pub(super) fn provenance_of_message(turn: &Turn, Envelope { trusted, content }: &Envelope) -> Provenance {
    let text = content.text.as_typed();
    let mut provenance = match (&content.forwarded_from, trusted.form) {
        (Some(_), _) => Provenance::of_outside_text(text, NO_SITE),
        // The model wrote the button's label, or the poll.
        (None, Form::Press | Form::Vote) => provenance_of_our_words(turn, text),
        (None, _) => Provenance::of_owners_words(text),
    };
    if let Some(quotation) = &content.external_quote {
        provenance.add(Provenance::of_outside_text(quotation.text.as_typed(), NO_SITE));
    }
    for quoted in content.quoted.iter().chain(&content.quoted_part).map(Untrusted::as_typed) {
        // What is replied to may be a forward.
        let is_ours = trusted.reply_to.as_ref().is_some_and(|reply| reply.ours);
        provenance.add(if is_ours {
            provenance_of_our_words(turn, quoted)
        } else {
            Provenance::of_outside_text(quoted, NO_SITE)
        });
    }
    provenance
}

/// For words of the bot's that come back from the chat. They may be from before a reset, or from a job.
fn provenance_of_our_words(turn: &Turn, words: &str) -> Provenance {
    // Only letters and digits are compared, since a platform gives the words back in its own markup.
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let words = letters(words);
    let wrote_them = |message: &Message| {
        let Message::Assistant(step) = message else { return false };
        step.calls.iter().map(|call| &call.arguments).chain([&step.text]).any(|text| letters(text).contains(&words))
    };
    // What the history holds already changes nothing by coming again.
    let is_new = || !turn.history.messages().iter().any(wrote_them);
    // A job or a room's turn may have written them just after it read outside text, and so handed that on.
    let may_be_handed_on = turn.history.exposed_at.is_some() && is_new();
    Provenance::of(if may_be_handed_on { Source::Outside } else { Source::Trusted })
}

/// For the text of a skill, in this folder, that its command brings along.
pub(super) async fn provenance_of_skill(turn: &Turn, folder: &Path, text: &str) -> Result<Provenance> {
    if turn.context.scope != Scope::Private {
        return Ok(Provenance::default());
    }
    let agent = &turn.context.agent;
    let marked = edits::marked_paths(&turn.app, agent).await?;
    if agent.workspace.is_among(&marked, &folder.join(MANIFEST)) {
        return Ok(Provenance::of(Source::Exposed));
    }
    Ok(Provenance::of_trusted_text(text))
}

pub(super) fn provenance_of_chatter(turn: &Turn, Overheard { envelope, is_ours, .. }: &Overheard) -> Provenance {
    if !is_ours {
        return provenance_of_message(turn, envelope);
    }
    // It is a webhook's text or a watch's output. A command may print an address that the model made up, so it offers none.
    if envelope.content.forwarded_from.is_some() {
        return Provenance::of(Source::Outside);
    }
    Provenance::of(Source::of_turn(turn.history.exposed_at.is_some_and(|until| envelope.trusted.sent_at <= until)))
}

pub(super) fn provenance_of_internal(turn: &Turn, waiting: &Waiting, internal: &InternalMessage) -> Provenance {
    if let Some(prompt) = waiting.ticket.webhook_prompt() {
        // The event's links are not kept. Its sender can begin turn after turn, each with a fresh count of links.
        return Provenance { source: Source::Outside, ..Provenance::of_owners_words(prompt) };
    }
    let is_standing_task = *internal == InternalMessage::Begin && waiting.ticket.subagent().is_none();
    let mut provenance = match internal {
        InternalMessage::Summarise | InternalMessage::Look => Provenance::default(),
        InternalMessage::Approved(_) => turn.late_result.clone(),
        // The report quotes the command, which an exposed turn may have written before a reset.
        InternalMessage::CommandEnded => Provenance::of(Source::of_turn(turn.history.exposed_at.is_some())),
        InternalMessage::Begin | InternalMessage::Report(_) | InternalMessage::Relay => {
            if waiting.ticket.is_exposed {
                Provenance::default()
            } else {
                Provenance::of_owners_words(waiting.envelope.content.text.as_typed())
            }
        }
    };
    if waiting.ticket.is_exposed {
        // Another turn's words may hand on a page that it has only just read. A standing task was shown to the owner.
        provenance.add(Provenance::of(if is_standing_task { Source::Exposed } else { Source::Outside }));
    }
    if let (Some(BackgroundRun::Heartbeat(_)), Some(heartbeat)) =
        (&waiting.ticket.background, &turn.context.agent.heartbeat)
    {
        provenance.add(Provenance::of_owners_words(heartbeat.prompt.as_deref().unwrap_or_default()));
    }
    provenance
}
