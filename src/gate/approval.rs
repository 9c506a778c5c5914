//! The one way to ask the owner. A request is on disk until it is answered or expires, and a yes carries it out,
//! whether it came by button, by `/approve` or from the command line.

use anyhow::{Result, anyhow};
use chrono::{TimeDelta, Utc};
use pinchbot_common::{Button, Press};
use tracing::debug;

use super::{Gate, grant::advise_on_hearing};
use crate::{
    app::{Account, Change},
    notice::Notice,
    outbox::Letter,
    scope::Scope,
    store::{Approval, Decision, Outcome, Request, Subject},
};

/// Without the characters that people mistake for each other.
const ALPHABET: &[u8; 32] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
const YES: &str = "approve:";
const NO: &str = "deny:";

pub fn random_code<const LENGTH: usize>() -> Result<String> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("no randomness: {error}"))?;
    Ok(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(*byte) % ALPHABET.len()])).collect())
}

impl Request {
    /// Whom a yes would let in.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Pair { person, .. } => Some(Subject::Person(person.clone())),
            Self::Room { chat, .. } => Some(Subject::Room(chat.clone())),
            Self::Edit { .. } => None,
        }
    }

    fn lifetime(&self) -> TimeDelta {
        match self {
            Self::Pair { .. } | Self::Edit { .. } => TimeDelta::hours(1),
            Self::Room { .. } => TimeDelta::days(7),
        }
    }
}

/// Stores a request. Returns its code, and the question for the caller to send.
pub async fn open(change: &mut Change<'_>, account: &Account, request: Request) -> Result<(String, Letter)> {
    let (code, expires_at) = (random_code::<8>()?, Utc::now() + request.lifetime());
    let approval = Approval { code, account: account.name.clone(), request, expires_at, outcome: None };
    change.db.add_approval(&approval).await?;
    let button = |label: Notice, verb| Button { label: label.to_string(), data: format!("{verb}{}", approval.code) };
    let buttons = vec![button(Notice::YesButton, YES), button(Notice::NoButton, NO)];
    let letter = Letter { buttons, ..Notice::Question(&approval).into() };
    Ok((approval.code, letter))
}

pub enum Answered {
    Now(Approval),
    Before(Approval),
    /// There is no such code, or no longer.
    Never,
}

impl Answered {
    pub fn notice(&self) -> Notice<'_> {
        match self {
            Self::Now(approval) | Self::Before(approval) => Notice::Settled(approval),
            Self::Never => Notice::NoSuchCode,
        }
    }
}

/// The caller has checked that the answer is the owner's.
pub async fn answer(change: &mut Change<'_>, code: &str, is_yes: bool) -> Result<Answered> {
    let mut approval = match change.db.approval(&code.to_ascii_uppercase()).await? {
        Some(approval) if approval.outcome.is_some() => return Ok(Answered::Before(approval)),
        Some(approval) if approval.expires_at > Utc::now() => approval,
        _ => return Ok(Answered::Never),
    };
    let (app, mut outcome) = (change.app, if is_yes { Outcome::Approved } else { Outcome::Denied });
    if let Some(subject) = approval.request.subject() {
        let decision = if is_yes { Decision::Allow(subject) } else { Decision::Deny(subject) };
        change.db.decide(&approval.account, &decision).await?;
    }
    match (&approval.request, app.account(&approval.account).filter(|_| is_yes)) {
        (Request::Pair { address, .. }, Some(account)) => change.say(account, address, Notice::Paired).await?,
        (Request::Room { chat, .. }, Some(account)) => advise_on_hearing(change, account, chat),
        (Request::Edit { edit, session }, _) => {
            if is_yes && let Err(error) = app.agent.workspace.files(&Scope::Private).apply(edit) {
                outcome = Outcome::Failed(error.to_string());
            }
            let session = session.clone();
            change.afterwards(|app| app.wake_session(session));
        }
        _ => {}
    }
    change.db.close_approval(&approval.code, &outcome).await?;
    approval.outcome = Some(outcome);
    Ok(Answered::Now(approval))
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
    pub async fn pressed(&self, change: &mut Change<'_>, press: &Press) -> Result<()> {
        let data = press.data.as_typed();
        let choice =
            data.strip_prefix(YES).map(|code| (code, true)).or(data.strip_prefix(NO).map(|code| (code, false)));
        let Some((code, is_yes)) = choice.filter(|_| self.account.owners(self.grants).contains(&press.sender)) else {
            return Ok(());
        };
        // A second press, or the platform's repeat of the first, is not worth a message.
        if let answered @ (Answered::Now(_) | Answered::Never) = answer(change, code, is_yes).await? {
            change.tell_owner(Some(self.account), answered.notice()).await?;
        }
        let (platform, press) = (self.account.platform.clone(), press.clone());
        change.afterwards(|_| {
            tokio::spawn(async move {
                if let Err(error) = platform.remove_buttons(&press.address, &press.message).await {
                    debug!("cannot remove buttons: {error}");
                }
            });
        });
        Ok(())
    }
}
