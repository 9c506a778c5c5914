//! The one way to ask the owner. A request is on disk until it is answered or expires.

mod answer;
mod button;
mod press_answer;
mod raise;
mod undo;
mod wording;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::{random::random_code, scope::SessionKey};
use pinchbot_common::UserId;
use pinchbot_store::{Approval, Decision, Outcome, Request, Subject, Trust};

use crate::{
    account::Account,
    app::{App, Change},
    forgetting,
    gate::Gate,
    trust,
};

pub use self::{
    answer::{Answered, Choice, decide},
    button::take_press,
    wording::{list, question},
};

/// The caller stores it, and sends its [`question`].
pub fn draft(account: &Account, request: Request) -> Result<Approval> {
    let code = random_code::<8>()?;
    let expires_at = Utc::now() + lifetime(&request);
    Ok(Approval { code, account: account.name.clone(), request, expires_at, outcome: None })
}

/// So that a button left over from a stopped turn starts nothing. Returns whether there were any.
pub async fn withdraw_actions(change: &mut Change<'_>, stopped: &SessionKey) -> Result<bool> {
    let mut open = change.db.open_approvals().await?;
    open.retain(|it| matches!(&it.request, Request::Action { session, .. } if session == stopped));
    for approval in &open {
        change.db.close_approval(&approval.code, &Outcome::Denied).await?;
    }
    Ok(!open.is_empty())
}

pub async fn decide_on(change: &mut Change<'_>, account: &str, subject: Subject, allow: bool) -> Result<()> {
    let subject = match subject {
        Subject::Room(chat) => Subject::Room(change.db.grants().await?.first_id(account, &chat).clone()),
        other => other,
    };
    if allow {
        return change.db.decide(account, &Decision::Allow(subject)).await;
    }
    if let (Subject::Person(person), Some(account)) = (&subject, change.app.account(account)) {
        forgetting::drop_from_context(change, account, person, None).await?;
    }
    recheck_running_turns(change).await?;
    change.db.decide(account, &Decision::Deny(subject)).await
}

/// Has each turn check whether it is still let in, once the change is committed.
pub async fn recheck_running_turns(change: &mut Change<'_>) -> Result<()> {
    let sessions = change.db.sessions_with_work().await?;
    change.afterwards(|app| sessions.into_iter().for_each(|session| app.queues.wake_session(session)));
    Ok(())
}

/// Closes the questions about someone on whom the owner has decided in another way.
pub async fn close_for(change: &mut Change<'_>, account: &Account, subject: &Subject, allowed: bool) -> Result<()> {
    let outcome = if allowed { Outcome::Approved } else { Outcome::Denied };
    for approval in change.db.open_approvals().await? {
        if approval.account == account.name && approval.request.subject().as_ref() == Some(subject) {
            change.db.close_approval(&approval.code, &outcome).await?;
        }
    }
    Ok(())
}

/// Who gets in is for the bot's owner to say, and what an agent's files hold for that agent's.
pub fn may_answer(gate: &Gate<'_>, app: &App, approval: &Approval, person: &UserId) -> bool {
    // A room's command runs on the machine of the bot's owner, whoever the agent is private to.
    let is_a_rooms = matches!(&approval.request, Request::Action { session, .. } if !session.is_private());
    match approval.request.asker().filter(|_| !is_a_rooms) {
        Some((agent, _)) => app.agent(agent).is_some_and(|it| it.owners(gate.account, gate.grants).contains(person)),
        None => gate.account.owners(gate.grants).contains(person),
    }
}

/// How long the owner has to answer.
pub fn lifetime(request: &Request) -> TimeDelta {
    match request {
        Request::Room { .. } => TimeDelta::days(7),
        _ => TimeDelta::hours(1),
    }
}

/// What the answer "always" would let through from then on. `None` if it is not on offer.
pub fn lasting_trust(request: &Request) -> Option<Trust> {
    if let Request::Action { action, .. } = request { trust::for_action(action) } else { None }
}

/// Whether "Allow for this task" is on offer.
pub fn offers_task(request: &Request) -> bool {
    matches!(request, Request::Action { action, .. } if trust::command_for_task(action).is_some())
}
