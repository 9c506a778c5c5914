//! Finds the messages that belong to a turn's question: the rest of a burst, and the asker's photo from just before.

use std::{collections::HashSet, time::Duration};

use chrono::TimeDelta;
use pinchbot_common::{Envelope, FileKind};
use pinchbot_store::{Overheard, Waiting};
use tokio::time::sleep;

use super::{Halt, Turn, queue};
use crate::burst;

/// Pieces arrive as messages of their own, and nothing marks the last.
const PAUSE: Duration = Duration::from_millis(800);
const MAX_PAUSES: usize = 20;
/// Pieces are looked for among this many of the latest messages.
pub(super) const SEARCH_RANGE: usize = 100;
/// How long after their own photo someone's question is taken to be about it.
const PHOTO_WITHIN: TimeDelta = TimeDelta::minutes(2);

/// Lets the waiting pieces of the turn's messages join it, and returns their ids. It waits only if more may come.
pub(super) async fn join(turn: &mut Turn) -> Result<Vec<i64>, Halt> {
    if turn.lead.is_internal() {
        return Ok(Vec::new());
    }
    if of_the_sender(turn).iter().any(|(_, envelope)| burst::may_have_more(envelope)) {
        await_the_rest(turn).await?;
    }
    let taken: Vec<_> = turn.taken().map(|it| (it.id, &it.envelope)).collect();
    let pieces = burst::pieces(&taken, turn.untaken().map(|it| (it.id, &it.envelope)));
    Ok(queue::join(turn, |_, next| pieces.contains(&next.id)))
}

/// A client sends a comment before its forwards, so the comment's turn has begun by the time that they arrive.
pub(super) fn is_late_forward(turn: &Turn, next: &Waiting) -> bool {
    !turn.lead.is_internal()
        && next.envelope.content.forwarded_from.is_some()
        && burst::continues(&turn.last_taken().envelope, &next.envelope)
}

/// The lead, and what else its sender has waiting.
fn of_the_sender(turn: &Turn) -> Vec<(i64, &Envelope)> {
    let others = turn.queue.iter().filter(|it| queue::is_from_same_sender(turn, it));
    [&turn.lead].into_iter().chain(others).map(|it| (it.id, &it.envelope)).collect()
}

/// Waits until no more pieces arrive, and reads the queue again.
async fn await_the_rest(turn: &mut Turn) -> Result<(), Halt> {
    let mut known = None;
    for _ in 0..MAX_PAUSES {
        queue::refresh_queue(turn).await?;
        let overheard = turn.app.store.read().chatter(&turn.session, turn.lead.id, i64::MAX, SEARCH_RANGE).await?;
        let mut open = of_the_sender(turn);
        open.retain(|(_, envelope)| burst::may_have_more(envelope));
        let count = open.len() + burst::pieces(&open, of_the_sender(turn).into_iter().chain(rows(&overheard))).len();
        if known.replace(count) == Some(count) {
            break;
        }
        sleep(PAUSE).await;
    }
    Ok(())
}

fn rows(chatter: &[Overheard]) -> impl Iterator<Item = (i64, &Envelope)> {
    chatter.iter().filter(|it| !it.is_ours).map(|it| (it.id, &it.envelope))
}

/// The ids of the chatter that was sent in one go with one of the questions.
pub(super) fn sent_with(questions: &[(i64, &Envelope)], chatter: &[Overheard]) -> HashSet<i64> {
    burst::pieces(questions, rows(chatter))
}

/// The ids of the chatter that the questions are about.
pub(super) fn asked_about(questions: &[(i64, &Envelope)], chatter: &[Overheard]) -> HashSet<i64> {
    let mut pieces = sent_with(questions, chatter);
    let points_at_something = |(_, it): &(i64, &Envelope)| {
        !it.content.attachments.is_empty() || it.trusted.reply_to.as_ref().is_some_and(|reply| !reply.ours)
    };
    if pieces.is_empty() && !questions.iter().any(points_at_something) {
        let is_asked_about = |photo: &Envelope| questions.iter().any(|(_, it)| is_own_recent_photo(it, photo));
        if let Some((id, photo)) = rows(chatter).filter(|(_, it)| is_asked_about(it)).last() {
            pieces.insert(id);
            pieces.extend(rows(chatter).filter(|(_, it)| burst::is_of_one_album(photo, it)).map(|(id, _)| id));
        }
    }
    pieces
}

fn is_own_recent_photo(question: &Envelope, Envelope { trusted, content }: &Envelope) -> bool {
    // A sticker is a photo too, but comes with a description.
    content.attachments.iter().any(|it| it.kind == FileKind::Photo)
        && content.described.is_none()
        && trusted.is_in_chat()
        && trusted.sender.id == question.trusted.sender.id
        && question.trusted.sent_at - trusted.sent_at <= PHOTO_WITHIN
}
