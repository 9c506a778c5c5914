//! Sends each destination's parts in order, until the platform takes each, refuses it for good, or keeps failing at it.

mod stuck;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Error, Result};
use chrono::TimeDelta;
use futures::FutureExt;
use pinchbot_base::{scope::SessionKey, secrets};
use pinchbot_common::{Address, Backoff, Body, MessageId, Outgoing, Part, SendError};
use pinchbot_store::{Destination, Lock, OutboundMessage, Poll, QueuedPart, Recipient, Recording};
use serde_json::json;
use tokio::{sync::RwLock, time::sleep};
use tracing::{Span, error_span, warn};

use crate::{
    account::Account,
    app::{App, Change, HookEvent},
    job_runs, names,
    notice::plain,
    outbox,
    queues::{Next, Pokes, WorkQueue},
    record,
    worker::Worker,
};

const MAX_PANICS: usize = 3;

/// Sends what the outbox holds.
pub struct Delivery {
    app: Arc<App>,
    /// Shared from the start of a send until it is marked as delivered.
    sending: RwLock<()>,
}

impl Delivery {
    pub fn new(app: Arc<App>) -> Self {
        Self { app, sending: RwLock::default() }
    }

    /// Lets the sends under way finish, so that none is repeated after a restart, and begins no other.
    pub async fn close(&self) {
        std::mem::forget(self.sending.write().await);
    }
}

impl Worker for Delivery {
    type Key = Destination;

    fn app(&self) -> &App {
        &self.app
    }

    fn queue(&self) -> &WorkQueue<Destination> {
        &self.app.queues.destinations
    }

    fn span(destination: &Destination) -> Span {
        error_span!(parent: None, "send", account = destination.account, to = %destination.recipient)
    }

    async fn work_once(&self, destination: &Destination, _: Pokes) -> Result<Next> {
        deliver_next(self, destination).await
    }

    async fn give_up(&self, destination: &Destination, why: &Error) -> Result<Next> {
        set_part_aside(&self.app, destination, why).await
    }
}

async fn set_part_aside(app: &Arc<App>, destination: &Destination, why: &Error) -> Result<Next> {
    let mut change = app.change().await?;
    let id = change.db.set_oldest_part_aside(destination).await?;
    // The owner is told only once an hour for a chat, since the notice may fail in the same way.
    if id.is_some() && change.db.is_news(&format!("unsent {destination:?}"), TimeDelta::hours(1)).await? {
        let language = app.owners_language(None);
        let chat = names::of_recipient(&change.db, &destination.account, &destination.recipient).await?;
        let notice = language.part_given_up(&language.name_with_id(&chat), &plain(&format!("{why:#}")));
        outbox::tell_owner_of(&mut change, None, None, notice).await?;
    }
    change.commit().await?;
    app.queues.delivered.notify_waiters();
    Ok(if id.is_some() { Next::Again } else { Next::Retire })
}

async fn deliver_next(delivery: &Delivery, destination: &Destination) -> Result<Next> {
    let app = &delivery.app;
    let Some((account, sending_since)) =
        app.served(&destination.account).zip(app.queues.sending_since(&destination.account))
    else {
        return Ok(Next::Retire);
    };
    let Some(mut queued) = app.store.read().next_unsent(destination).await? else { return Ok(Next::Retire) };
    if let Recipient::Chat(address) = &destination.recipient
        && queued.part.answers_a_call()
    {
        queued.part.replaces = app.store.read().last_sent_to(&account.name, &address.chat).await?;
    }
    // The process before this one may have died between sending a part and recording that.
    let mut may_have_arrived = queued.at < sending_since;
    let mut panics = 0;
    let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(60));
    loop {
        let sending = delivery.sending.read().await;
        let attempt = AssertUnwindSafe(send(account, &destination.recipient, &queued, may_have_arrived)).catch_unwind();
        let outcome = app.store.while_held(Box::pin(attempt)).await.unwrap_or_else(|_| {
            panics += 1;
            let error = if panics < MAX_PANICS { SendError::Unconfirmed } else { SendError::Refused };
            Err(error("sending it panicked".into()))
        });
        let wait = match outcome {
            Ok(sent) => {
                record_outcome(app, account, destination, &queued, Ok(&sent)).await?;
                app.run_hook(HookEvent::MessageSent, || {
                    let (Body::Text(Part { markup: text })
                    | Body::File { name: text, .. }
                    | Body::Poll { question: text, .. }) = &queued.part.body;
                    json!({"account": destination.account, "to": destination.recipient, "message": sent.message, "text": text})
                });
                return Ok(Next::Again);
            }
            Err(refusal @ (SendError::Refused(_) | SendError::Forbidden(_))) => {
                warn!("{} did not take a message for {}: {refusal}", account.title(), destination.recipient);
                record_outcome(app, account, destination, &queued, Err(&refusal)).await?;
                return Ok(Next::Again);
            }
            Err(SendError::RetryAfter(wait)) => wait,
            Err(error) => {
                if Box::pin(stuck::count_failure(app, account, &destination.recipient, &mut queued, &error)).await? {
                    warn!("a message for {} on {} is given up: {error}", destination.recipient, account.title());
                    record_outcome(app, account, destination, &queued, Err(&error)).await?;
                    return Ok(Next::Again);
                }
                may_have_arrived |= matches!(error, SendError::Unconfirmed(_));
                warn!("a message for {} will be sent again: {error}", account.title());
                backoff.fail()
            }
        };
        drop(sending);
        sleep(wait).await;
        // `/stop` may have dropped it meanwhile.
        if app.store.read().next_unsent(destination).await?.is_none_or(|next| next.id != queued.id) {
            return Ok(Next::Again);
        }
    }
}

/// A part that its platform has taken.
struct Sent {
    address: Address,
    message: MessageId,
    /// For a poll, the id that its votes will carry.
    poll: Option<String>,
}

async fn send(
    account: &Account,
    to: &Recipient,
    queued: &QueuedPart,
    may_have_arrived: bool,
) -> Result<Sent, SendError> {
    let unconfirmed_since = may_have_arrived.then_some(queued.at);
    let outgoing = Outgoing { unconfirmed_since, ..outgoing(account, to, queued).await? };
    let (message, poll) = match outgoing.body {
        Body::Poll { .. } => account.platform.send_poll(&outgoing).await.map(|sent| (sent.message, sent.poll))?,
        _ => (account.platform.send(&outgoing).await?, None),
    };
    Ok(Sent { address: outgoing.address, message, poll })
}

async fn outgoing(account: &Account, to: &Recipient, queued: &QueuedPart) -> Result<Outgoing, SendError> {
    let QueuedPart { id, at, part, .. } = queued;
    Ok(Outgoing {
        address: account.address_of(to).await?,
        body: part.body.clone(),
        reply_to: part.reply_to.clone(),
        ping: part.ping.clone(),
        buttons: part.buttons.clone(),
        replaces: part.replaces.clone(),
        interaction: part.interaction.clone(),
        // The time is part of the nonce, since an earlier database may have used the same id.
        nonce: format!("{:x}-{id:x}", at.timestamp_millis()),
        unconfirmed_since: None,
    })
}

fn reason_for(error: &SendError) -> String {
    let reason = match error {
        SendError::Refused(reason) | SendError::Unavailable(reason) | SendError::Unconfirmed(reason) => {
            reason.to_string()
        }
        _ => error.to_string(),
    };
    secrets::scrub(&reason).into_owned()
}

/// Waits out an outage here, since the part would otherwise be sent again.
async fn record_outcome(
    app: &Arc<App>,
    account: &Account,
    destination: &Destination,
    queued: &QueuedPart,
    receipt: Result<&Sent, &SendError>,
) -> Result<()> {
    // A refusal may pause a job and tell the owner, and a post from elsewhere goes into its room's inbox.
    let is_ordinary = receipt.is_ok() && queued.part.recording != Some(Recording::WhereShown);
    let lock = if is_ordinary { Lock::Destination(destination) } else { Lock::Everything };
    let save = || async {
        let mut change = app.change_with(lock).await?;
        if queued.part.answers_a_call() {
            change.wipe_afterwards();
        }
        match receipt {
            Ok(sent @ Sent { address, message, .. }) => {
                let recorded =
                    record::sent(&mut change, account, &destination.recipient, &queued.part, (address, message))
                        .await?;
                if let Some(poll) = recorded.as_ref().and_then(|it| poll_of(&queued.part.body, sent, &it.session)) {
                    change.db.add_poll(&account.name, &poll).await?;
                }
                change.db.mark_delivered(queued.id, address, message, recorded.as_ref()).await?
            }
            Err(refusal) => record_refusal(&mut change, account, destination, queued, refusal).await?,
        }
        change.commit().await
    };
    if let Err(error) = app.wait_out("record a delivery", save).await {
        app.wait_out("set a part aside", || set_part_aside(app, destination, &error)).await?;
    }
    app.queues.delivered.notify_waiters();
    if let Body::File { path, .. } = &queued.part.body {
        _ = tokio::fs::remove_file(path).await;
    }
    Ok(())
}

fn poll_of(body: &Body, sent: &Sent, session: &SessionKey) -> Option<Poll> {
    let Body::Poll { question, options, .. } = body else { return None };
    Some(Poll {
        platform_id: sent.poll.clone()?,
        session: session.clone(),
        address: sent.address.clone(),
        message: sent.message.clone(),
        question: question.clone(),
        options: options.clone(),
    })
}

async fn record_refusal(
    change: &mut Change<'_>,
    account: &Account,
    destination: &Destination,
    queued: &QueuedPart,
    refusal: &SendError,
) -> Result<()> {
    let reason = reason_for(refusal);
    change.db.mark_refused(queued.id, &reason).await?;
    if let Recipient::Chat(address) = &destination.recipient
        && queued.part.answers_a_call()
    {
        return change.db.note_call_refused(&account.name, &address.chat, &reason).await;
    }
    if let Some(run) = queued.part.run
        && let Some(job) = job_runs::fail_run(change, run, &reason).await?
        && job.plan.notify.private_recipient().is_some()
    {
        // A closed direct chat is its person's own choice, so the owner is not told of it.
        return job_runs::ping_in_the_group(change, account, &job, run).await;
    }
    if matches!(queued.part.body, Body::File { .. }) && !queued.tries.is_announced {
        let language = change.app.recipients_language(&change.db, account, &destination.recipient).await?;
        let notice = stuck::not_delivered(language, &queued.part.body, &reason);
        let outbound = OutboundMessage { interaction: queued.part.interaction.clone(), ..notice.into() };
        outbox::post(change, account, destination.recipient.clone(), outbound).await?;
    }
    if matches!(refusal, SendError::Forbidden(_)) {
        // The notice leaves the topic out, so that the owner hears of a chat only once.
        let chat = match &destination.recipient {
            Recipient::Chat(address) => Recipient::Chat(address.chat.clone().into()),
            person => person.clone(),
        };
        if change.db.is_news(&format!("barred {} {chat} {reason}", account.name), TimeDelta::days(7)).await? {
            let language = change.app.owners_language(None);
            let chat = language.name_with_id(&names::of_recipient(&change.db, &account.name, &chat).await?);
            outbox::tell_owner(
                change,
                account,
                language.barred(&plain(&account.title()), &chat, &plain(&language.reason(&reason))),
            )
            .await?;
        }
    }
    Ok(())
}
