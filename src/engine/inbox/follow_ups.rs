//! Messages that address the bot only by what came before them: the answer to its question, or a forward that follows
//! a comment for the bot.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_common::{Envelope, SenderKind};
use pinchbot_store::{Db, OpenQuestion, Task, Trigger};

use super::verdict::{Judged, Verdict};
use crate::{burst, gate::Gate};

/// How long the bot waits for the answer to its question.
const ANSWER_WITHIN: TimeDelta = TimeDelta::minutes(5);
/// How far a platform's clock may be behind ours.
const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::minutes(1);

/// Finds the follow-ups in one batch.
#[derive(Default)]
pub(super) struct FollowUps {
    /// They are read at the batch's first chatter, so a batch without any costs no query.
    questions: Option<Vec<OpenQuestion>>,
}

impl FollowUps {
    /// A cheap test. If it passes, store the batch's earlier messages and call [`Self::reconsider`].
    pub async fn may_include(&mut self, gate: &Gate<'_>, db: &Db, judged: &Judged<'_>) -> Result<bool> {
        let Envelope { trusted, content } = judged.message.envelope;
        if judged.verdict != Verdict::Chatter || !trusted.form.is_message() || trusted.sender.kind != SenderKind::Person
        {
            return Ok(false);
        }
        if self.questions.is_none() {
            self.questions = Some(db.questions_since(Utc::now() - ANSWER_WITHIN).await?);
        }
        Ok(content.forwarded_from.is_some() || self.question_for(gate, judged).is_some())
    }

    /// Gives the message a turn if it is a follow-up.
    pub async fn reconsider(&self, gate: &Gate<'_>, db: &Db, judged: &mut Judged<'_>) -> Result<()> {
        if let Some(question) = self.question_for(gate, judged)
            && !db.is_answered(question).await?
        {
            judged.give_a_turn(gate, Some(Trigger::Answer));
        } else if judged.message.envelope.content.forwarded_from.is_some() {
            let queue = db.waiting(&judged.message.session).await?;
            let mut asked = queue.iter().filter(|it| matches!(it.ticket.task, Task::Answer(_) | Task::Skill { .. }));
            if asked.any(|it| burst::continues(&it.envelope, judged.message.envelope)) {
                // It has no trigger of its own, and so gets no second ack.
                judged.give_a_turn(gate, None);
            }
        }
        Ok(())
    }

    fn question_for(&self, gate: &Gate<'_>, judged: &Judged<'_>) -> Option<&OpenQuestion> {
        let Envelope { trusted, content } = judged.message.envelope;
        let mut questions = self.questions.iter().flatten();
        let question = questions.find(|it| it.person == trusted.sender.id && it.session == judged.message.session)?;
        let is_for_someone_else =
            trusted.reply_to.as_ref().is_some_and(|reply| !reply.ours) || content.text.as_typed().starts_with('/');
        let may_answer = !is_for_someone_else
            && trusted.sent_at > question.asked_at - MAX_CLOCK_SKEW
            && gate.wakes_on(Trigger::Answer, &gate.rules(trusted));
        may_answer.then_some(question)
    }
}
