//! The one way to ask the owner. A request is on disk until it is answered or expires, and a yes carries it out,
//! whether it came by button, by `/approve` or from the command line.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::{random::random_code, scope::SessionKey};
use pinchbot_common::{Action, Body, Trusted, UserId};
use pinchbot_store::{
    Approval, Decision, Hold, InternalMessage, OutboundMessage, Outcome, Recipient, Request, Subject, Task, Ticket,
    Trust,
};
use tracing::debug;

use super::{Gate, Pressed, commands::advise_on_hearing};
use crate::{
    app::{Account, App, Author, Change},
    media::attach_again,
    notice::Language,
};

/// The caller stores it, and sends its [`question`].
pub fn draft(account: &Account, request: Request) -> Result<Approval> {
    let code = random_code::<8>()?;
    let expires_at = Utc::now() + lifetime(&request);
    Ok(Approval { code, account: account.name.clone(), request, expires_at, outcome: None })
}

pub fn question(language: Language, approval: &Approval) -> OutboundMessage {
    let button = |label, word| Pressed::Approval { code: &approval.code, word }.button(label);
    let row = match lasting_trust(&approval.request) {
        Some(_) => vec![
            button(language.once_button(), "yes"),
            button(language.always_button(), "always"),
            button(language.no_button(), "no"),
        ],
        None => vec![button(language.yes_button(), "yes"), button(language.no_button(), "no")],
    };
    let enclosed = if let Request::Send { outbound, .. } = &approval.request { &outbound.enclosures[..] } else { &[] };
    let files = enclosed.iter().filter(|it| matches!(it, Body::File { .. })).filter_map(|it| attach_again(it).ok());
    OutboundMessage { buttons: vec![row], enclosures: files.collect(), ..language.question(approval).into() }
}

/// The owner's answer to a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Once,
    /// The same as `Once` where there is nothing to remember.
    Always,
    No,
}

impl Choice {
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "" | "yes" | "once" | "allow" | "allow-once" => Some(Self::Once),
            "always" | "allow-always" => Some(Self::Always),
            "no" | "deny" => Some(Self::No),
            _ => None,
        }
    }
}

/// What has come of an answer to a request.
pub enum Answered {
    Now(Approval),
    Before(Approval),
    /// There is no such code, or no longer.
    Never,
    NotTheirs,
}

impl Answered {
    pub fn notice(&self, language: Language) -> String {
        match self {
            Self::Now(approval) => language.settled(approval),
            Self::Before(approval) => language.settled_before(approval),
            Self::Never | Self::NotTheirs => language.no_such_code(),
        }
    }
}

pub async fn answer(
    change: &mut Change<'_>,
    code: &str,
    choice: Choice,
    may_answer: impl Fn(&Approval) -> bool,
) -> Result<Answered> {
    let mut approval = match change.db.approval(&code.to_ascii_uppercase()).await? {
        Some(approval) if !may_answer(&approval) => return Ok(Answered::NotTheirs),
        Some(approval) if approval.outcome.is_some() => return Ok(Answered::Before(approval)),
        Some(approval) if approval.expires_at > Utc::now() => approval,
        _ => return Ok(Answered::Never),
    };
    let is_yes = choice != Choice::No;
    let app = change.app;
    let mut outcome = if is_yes { Outcome::Approved } else { Outcome::Denied };
    if let Some(subject) = approval.request.subject() {
        change.decide_on(&approval.account, subject, is_yes).await?;
    }
    match (&approval.request, app.account(&approval.account).filter(|_| is_yes)) {
        (Request::Pair { address, .. }, Some(account)) => change.say(account, address, app.language.paired()).await?,
        (Request::Room { chat, .. }, Some(account)) => advise_on_hearing(change, account, chat),
        (Request::Relay { target, hops, text, .. }, _) if is_yes => {
            let ticket = Ticket { hops: *hops, ..target.ticket(Task::Internal(InternalMessage::Relay)) };
            change.send_internal(target, target.session.clone(), ticket, text).await?;
        }
        (Request::Send { account, recipient, outbound, .. }, _) if is_yes => match app.account(account) {
            Some(account) => change.post(account, recipient.clone(), (**outbound).clone()).await?,
            None => outcome = Outcome::Failed("that account is gone".into()),
        },
        (Request::Action { session, origin: None, .. }, _)
            if is_yes && !is_awaited(change, session, &approval.code).await? =>
        {
            outcome = Outcome::Failed("the task that asked for it has ended".into());
        }
        (Request::Action { agent, session, origin, action }, _) if is_yes => {
            if let Some(trust) = action.lasting().filter(|_| choice == Choice::Always) {
                change.db.decide(agent, &Decision::Trust(trust, true)).await?;
            }
            if let Some(origin) = origin {
                let ticket = origin.ticket(Task::Internal(InternalMessage::Approved(approval.code.clone())));
                change.send_internal(origin, session.clone(), ticket, "").await?;
            }
        }
        (Request::Edit { agent, edits, is_exposed, .. }, _) => {
            if let Some(agent) = app.agent(agent).filter(|_| is_yes)
                && let Err(error) = change.write_all(agent, edits, Author::assistant(*is_exposed)).await?
            {
                outcome = Outcome::Failed(error.to_string());
            }
        }
        _ => {}
    }
    if let Some((_, session)) = approval.request.asker() {
        let session = session.clone();
        change.afterwards(|app| app.wake_session(session));
    }
    change.db.close_approval(&approval.code, &outcome).await?;
    approval.outcome = Some(outcome);
    Ok(Answered::Now(approval))
}

async fn is_awaited(change: &mut Change<'_>, session: &SessionKey, code: &str) -> Result<bool> {
    let mut holds = change.db.waiting(session).await?.into_iter().filter_map(|waiting| waiting.progress?.hold);
    Ok(holds.any(|hold| matches!(hold, Hold::Approval(awaited) if awaited == code)))
}

/// So that a button left over from a stopped turn starts nothing. Returns whether there were any.
pub(super) async fn withdraw_actions(change: &mut Change<'_>, stopped: &SessionKey) -> Result<bool> {
    let mut open = change.db.open_approvals().await?;
    open.retain(|it| matches!(&it.request, Request::Action { session, .. } if session == stopped));
    for approval in &open {
        change.db.close_approval(&approval.code, &Outcome::Denied).await?;
    }
    Ok(!open.is_empty())
}

impl Change<'_> {
    pub(super) async fn decide_on(&mut self, account: &str, subject: Subject, allow: bool) -> Result<()> {
        let subject = match subject {
            Subject::Room(chat) => Subject::Room(self.db.grants().await?.first_id(account, &chat).clone()),
            other => other,
        };
        if allow {
            return self.db.decide(account, &Decision::Allow(subject)).await;
        }
        // Each turn then checks whether it is still let in.
        let sessions = self.db.sessions_with_work().await?;
        self.afterwards(|app| sessions.into_iter().for_each(|session| app.wake_session(session)));
        self.db.decide(account, &Decision::Deny(subject)).await
    }
}

/// Closes the questions about someone on whom the owner has decided in another way.
pub(super) async fn close_for(
    change: &mut Change<'_>,
    account: &Account,
    subject: &Subject,
    allowed: bool,
) -> Result<()> {
    let outcome = if allowed { Outcome::Approved } else { Outcome::Denied };
    for approval in change.db.open_approvals().await? {
        if approval.account == account.name && approval.request.subject().as_ref() == Some(subject) {
            change.db.close_approval(&approval.code, &outcome).await?;
        }
    }
    Ok(())
}

impl Gate<'_> {
    /// Who gets in is for the bot's owner to say, and what an agent's files hold for that agent's.
    pub fn may_answer(&self, app: &App, approval: &Approval, person: &UserId) -> bool {
        // A room's command runs on the machine of the bot's owner, whoever the agent is private to.
        let is_a_rooms = matches!(&approval.request, Request::Action { session, .. } if !session.is_private());
        match approval.request.asker().filter(|_| !is_a_rooms) {
            Some((agent, _)) => {
                app.agent(agent).is_some_and(|it| it.owners(self.account, self.grants).contains(person))
            }
            None => self.account.owners(self.grants).contains(person),
        }
    }

    pub async fn pressed(&self, change: &mut Change<'_>, press: &Trusted, data: &str) -> Result<()> {
        let app = change.app;
        let Some(Pressed::Approval { code, word }) = Pressed::read(data) else { return Ok(()) };
        let Some(choice) = Choice::named(word) else { return Ok(()) };
        if !app.agents.iter().any(|agent| agent.owners(self.account, self.grants).contains(&press.sender.id))
            && !self.account.owners(self.grants).contains(&press.sender.id)
        {
            return Ok(());
        }
        let answered =
            answer(change, code, choice, |approval| self.may_answer(app, approval, &press.sender.id)).await?;
        if matches!(answered, Answered::NotTheirs) {
            return Ok(());
        }
        // A double tap, or the platform's repeat of a press, is not worth a second message.
        if change.db.is_news(&format!("pressed {code} {word}"), TimeDelta::minutes(1)).await? {
            change
                .post(self.account, Recipient::Person(press.sender.id.clone()), answered.notice(app.language))
                .await?;
        }
        let platform = self.account.platform.clone();
        let press = press.clone();
        change.afterwards(|_| {
            tokio::spawn(async move {
                if let Err(error) = platform
                    .act(&press.address, &press.reply_to.map_or(press.message, |it| it.message), &Action::RemoveButtons)
                    .await
                {
                    debug!("cannot remove buttons: {error}");
                }
            });
        });
        Ok(())
    }
}
pub fn lasting_trust(request: &Request) -> Option<Trust> {
    if let Request::Action { action, .. } = request { action.lasting() } else { None }
}

pub fn lifetime(request: &Request) -> TimeDelta {
    match request {
        Request::Room { .. } => TimeDelta::days(7),
        _ => TimeDelta::hours(1),
    }
}
