//! Keeps one message from crashing the bot for ever, without blaming it for a crash that it merely lived through.
//!
//! A turn that is taken up late says so on disk. If that is still there next time, the process died under it. A kill
//! from outside looks the same, so the first two deaths cost nothing. After each further one, fewer of the turns that
//! were under way run at once, and at last each is tried with no other running. Only a crash then, or a panic in the
//! turn itself, is a strike.

use std::{panic::AssertUnwindSafe, pin::pin, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use chrono::{DateTime, TimeDelta, Utc};
use futures::FutureExt;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Attempt, Lock, MessageStatus, Waiting};
use tokio::{
    sync::{RwLock, Semaphore, SemaphorePermit},
    time::{sleep, timeout},
};
use tracing::error;

use crate::{
    app::{App, Change},
    names, outbox,
    queues::Next,
    sessions,
};

const MAX_STRIKES: i64 = 3;
/// How long everyone else may be kept waiting, first while the running turns end and then for the try itself.
const ALONE_TIMEOUT: Duration = Duration::from_secs(20);
/// The last to have been tried alone lets the others go first. They are then answered before it can crash the bot
/// again, and crashes that have some other cause do not all fall on one message.
const DELAY_AFTER_A_CRASH_ALONE: Duration = Duration::from_secs(2);
/// A message that has waited longer may have been another node's.
const FRESH_FOR: TimeDelta = TimeDelta::seconds(5);

const MAX_SOME: u32 = 16;
const MAX_FEW: u32 = 4;

/// Decides which turns may run beside each other after a crash.
pub(super) struct CrashGuard {
    /// Limits how many of the turns that have lived through several crashes run at once. It holds up no other turn.
    suspects: Semaphore,
    /// Shared by every turn, but for one that is tried alone.
    running: RwLock<()>,
    started_at: DateTime<Utc>,
}

impl Default for CrashGuard {
    fn default() -> Self {
        Self { suspects: Semaphore::new(MAX_SOME as usize), running: RwLock::default(), started_at: Utc::now() }
    }
}

impl CrashGuard {
    /// Waits for the running turns, and lets no other begin.
    pub async fn close(&self) {
        std::mem::forget(self.running.write().await);
    }

    /// Runs the turn, and keeps count on disk of how often it has not come to an end.
    pub async fn watch<F: Future<Output = Result<Next>>>(
        &self,
        app: &Arc<App>,
        session: &SessionKey,
        lead: Waiting,
        turn: impl FnOnce(Waiting, Attempt) -> F,
    ) -> Result<Next> {
        let id = lead.id;
        let turn_lock = &self.running;
        let is_late = lead.received_at < self.started_at || (Utc::now() - lead.received_at).abs() > FRESH_FOR;
        let before = if is_late { app.store.read().attempt(id).await? } else { Attempt::None };
        if before == Attempt::Alone {
            sleep(DELAY_AFTER_A_CRASH_ALONE).await;
        }
        let attempt = next_attempt(before);
        let _among_suspects = self.admit(attempt).await;
        let alone = if attempt == Attempt::Alone { timeout(ALONE_TIMEOUT, turn_lock.write()).await.ok() } else { None };
        let _among_others = if alone.is_none() { Some(turn_lock.read().await) } else { None };
        if is_late {
            let attempt = if attempt == Attempt::Alone && alone.is_none() { Attempt::AmongFew } else { attempt };
            if !note(app, session, id, attempt, before == Attempt::Alone).await? {
                return Ok(Next::Again);
            }
        }

        let mut turn = pin!(AssertUnwindSafe(turn(lead, attempt)).catch_unwind());
        let outcome = match alone {
            None => turn.await,
            Some(alone) => match timeout(ALONE_TIMEOUT, &mut turn).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    let noting = async {
                        let noted = note(app, session, id, Attempt::AmongFew, false).await;
                        (noted, alone.downgrade())
                    };
                    // The turn must go on meanwhile, since it may hold the database.
                    tokio::join!(turn, noting).0
                }
            },
        };
        match outcome {
            Ok(Ok(Next::Again)) if !is_late || !app.store.read().is_waiting(id).await? => Ok(Next::Again),
            Ok(next) if is_late => note(app, session, id, Attempt::None, false).await.and(next),
            Ok(next) => next,
            Err(_) if note(app, session, id, Attempt::None, true).await? => bail!("a turn panicked"),
            Err(_) => Ok(Next::Again),
        }
    }

    async fn admit(&self, attempt: Attempt) -> Option<SemaphorePermit<'_>> {
        let at_once = match attempt {
            Attempt::AmongSome => MAX_SOME,
            Attempt::AmongFew => MAX_FEW,
            _ => return None,
        };
        timeout(ALONE_TIMEOUT, self.suspects.acquire_many(MAX_SOME / at_once)).await.ok()?.ok()
    }
}

/// Whether the process has died under the turn so often that it may be to blame.
pub(super) fn is_suspect(attempt: Attempt) -> bool {
    matches!(attempt, Attempt::AmongSome | Attempt::AmongFew | Attempt::Alone)
}

fn next_attempt(last: Attempt) -> Attempt {
    match last {
        Attempt::None => Attempt::AmongOthers,
        Attempt::AmongOthers => Attempt::AmongOthersAgain,
        Attempt::AmongOthersAgain => Attempt::AmongSome,
        Attempt::AmongSome => Attempt::AmongFew,
        Attempt::AmongFew | Attempt::Alone => Attempt::Alone,
    }
}

/// `false` if that was its last strike, and it has been set aside.
async fn note(app: &Arc<App>, session: &SessionKey, id: i64, attempt: Attempt, is_a_strike: bool) -> Result<bool> {
    // A strike may set the message aside, which tells the owner and may pause a job.
    let mut change = app.change_with(if is_a_strike { Lock::Everything } else { Lock::Session(session) }).await?;
    let is_out = change.db.note_attempt(id, attempt, is_a_strike).await? >= MAX_STRIKES;
    if is_out && let Some(waiting) = change.db.waiting_by_id(id).await? {
        // Boxed, since every turn would otherwise take the memory for it.
        Box::pin(set_aside(&mut change, &waiting)).await?;
    }
    change.commit().await.map(|()| !is_out)
}

async fn set_aside(change: &mut Change<'_>, waiting: &Waiting) -> Result<()> {
    let id = waiting.id;
    error!("message {id} has crashed the bot {MAX_STRIKES} times, and is set aside");
    sessions::settle(change, waiting, MessageStatus::SetAside).await?;
    if waiting.awaits_an_answer() {
        let language = change.app.senders_language(&waiting.account, &waiting.envelope.trusted.sender);
        sessions::post_for(change, waiting, language.set_aside()).await?;
    }
    let language = change.app.owners_language(None);
    let notice = language.set_aside_in(&language.name_with_id(&names::of_place(&waiting.envelope)), id);
    outbox::tell_owner_of(change, None, None, notice).await
}

#[cfg(test)]
mod tests {
    use pinchbot_common::{Body, UserId};
    use pinchbot_store::{Arrival, Destination, MessageKind, Origin, Recipient, Task};

    use super::*;
    use crate::testing::{self, group_message};

    #[tokio::test]
    async fn a_message_whose_turn_panics_three_times_is_set_aside_and_reported() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("pinchbot.json"), "{commands: {ownerAllowFrom: ['telegram:1']}}").unwrap();
        let app = testing::open(folder.path()).await;
        let origin = Origin::of_owner("main", "telegram", UserId::new(1));
        let envelope = group_message(1, "1", "boom");
        let ticket = Some(origin.ticket(Task::Answer(None)));
        let arrival = Arrival {
            kind: MessageKind::Received,
            envelope: &envelope,
            session: origin.session.clone(),
            status: MessageStatus::Waiting,
            ticket,
            rule: "",
            recorded: None,
        };
        let mut tx = app.store.begin().await.unwrap();
        let id = tx.receive("telegram", &arrival).await.unwrap().unwrap();
        tx.commit().await.unwrap();

        for strike in 1..=3 {
            let lead = app.store.read().waiting_by_id(id).await.unwrap().expect("it still waits");
            let outcome =
                CrashGuard::default().watch(&app, &origin.session, lead, |_, _| async { panic!("on purpose") }).await;
            assert_eq!(outcome.is_err(), strike < 3);
        }
        let db = app.store.read();
        assert!(!db.is_waiting(id).await.unwrap());
        let destination = Destination { account: "telegram".into(), recipient: Recipient::Person(UserId::new(1)) };
        let told = db.next_unsent(&destination).await.unwrap().unwrap().part.body;
        assert!(matches!(&told, Body::Text(part) if part.markup.contains("set it aside")), "{told:?}");
    }
}
