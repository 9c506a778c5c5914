//! Speaks an answer, and says why if that or a transcription fails.
//!
//! The owner learns the cause and the remedy. Anyone else learns only whether to wait, since a cause may name paths and
//! accounts.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::Scope;
use pinchbot_common::{Body, FileKind, reply::Reply};
use tracing::warn;

use super::{Halt, Turn, interrupt};
use crate::{
    config::Speaking,
    notice::{Language, Remedy, SpeechFailure, Unread},
    outbox,
    why::{PRIVATE_MARK, is_private_to_another},
};

/// A failure that goes on is mentioned again after this long.
const QUIET_PERIOD: TimeDelta = TimeDelta::hours(6);

/// Returns the answer's voice note, if one is wanted. If that fails, it adds a paragraph that says so.
pub(super) async fn speak(turn: &mut Turn, reply: &Reply, paragraphs: &mut Vec<String>) -> Result<Option<Body>, Halt> {
    let Some(speaker) = turn.app.speech.speaker.as_ref().filter(|_| is_wanted(turn, reply)) else { return Ok(None) };
    let speaking = Box::pin(speaker.voice_note(&turn.app.config.home, &reply.text));
    match interrupt::unless_stopped(turn, speaking).await? {
        Ok(voice_note) => {
            turn.spending.add_speech(reply.text.chars().count() as u64);
            Ok(voice_note)
        }
        Err(failure) => {
            let failure = to_show(turn, &failure);
            warn!("cannot speak an answer: {}", failure.cause);
            let sentence = explain_silence(turn, &failure).await?;
            // Where every answer is spoken, the sentence would otherwise follow each of them.
            if !turn.is_unasked() && (reply.speak || is_news_here(turn).await?) {
                paragraphs.push(sentence);
            }
            Ok(None)
        }
    }
}

fn is_wanted(turn: &Turn, reply: &Reply) -> bool {
    let has_spoken =
        || turn.taken().flat_map(|it| &it.envelope.content.attachments).any(|it| it.kind == FileKind::Voice);
    let is_asked_for = match turn.app.config.settings.messages.tts.auto {
        Speaking::Off => false,
        Speaking::Tagged => reply.speak,
        Speaking::Inbound => reply.speak || has_spoken(),
        Speaking::Always => true,
    };
    is_asked_for && !reply.text.is_empty() && turn.lead.ticket.subagent().is_none() && !turn.lead.is_a_call()
}

async fn explain_silence(turn: &Turn, failure: &SpeechFailure) -> Result<String> {
    let language = turn.context.language;
    if is_owners_chat(turn) {
        return Ok(language.speaking_failed(&language.explain_speech(failure)));
    }
    tell_owner(turn, failure, Language::speaking_failed).await?;
    Ok(if failure.remedy == Remedy::Wait { language.voice_is_down() } else { language.voice_is_broken() })
}

/// Returns what the sender can do about a recording that was not transcribed.
pub(super) async fn advise(turn: &Turn, why: &Unread) -> Result<Option<String>> {
    let language = turn.context.language;
    Ok(Some(match why {
        Unread::NoTranscriber => language.how_to_set_up_hearing(),
        Unread::Speech(failure) if is_owners_chat(turn) => language.explain_speech(failure),
        Unread::Speech(failure) => {
            tell_owner(turn, &to_show(turn, failure), Language::transcription_failed).await?;
            if failure.remedy == Remedy::Wait { language.try_later_or_type() } else { language.owner_knows_so_type() }
        }
        _ => return Ok(None),
    }))
}

fn is_owners_chat(turn: &Turn) -> bool {
    turn.context.scope == Scope::Private && turn.context.agent.own_owners(&turn.account).is_none()
}

/// A cause may quote what was said, so that of another person's private chat is withheld.
fn to_show(turn: &Turn, failure: &SpeechFailure) -> SpeechFailure {
    let mut shown = failure.clone();
    if is_private_to_another(&turn.app.agents, &turn.session) {
        shown.cause = format!("{} {PRIVATE_MARK}", failure.service);
    }
    shown
}

async fn tell_owner(turn: &Turn, failure: &SpeechFailure, notice: fn(Language, &str) -> String) -> Result<()> {
    let mut change = turn.app.change().await?;
    if change.db.is_news(&format!("speech {} {:?}", failure.service, failure.remedy), QUIET_PERIOD).await? {
        let language = turn.app.owners_language(None);
        outbox::tell_owner(&mut change, &turn.account, notice(language, &language.explain_speech(failure))).await?;
    }
    change.commit().await
}

async fn is_news_here(turn: &Turn) -> Result<bool> {
    let mut change = turn.app.change().await?;
    let is_news = change.db.is_news(&format!("unspoken {}", turn.session.as_str()), QUIET_PERIOD).await?;
    change.commit().await?;
    Ok(is_news)
}
