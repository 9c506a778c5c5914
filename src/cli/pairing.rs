//! `pinchbot pairing`. It works beside the running bot, which finds the decision in the database.

use anyhow::{Result, bail};
use chrono::Utc;
use clap::Subcommand;

use crate::{
    app::App,
    gate::approval::{self, Answered},
    home::Home,
    store::{Approval, Outcome, Request},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show who is waiting (the default)
    List { platform: Option<String> },
    /// Let a person or group in
    Approve(Code),
    /// Shut a person or group out
    Deny(Code),
}

#[derive(clap::Args)]
struct Code {
    /// The code, with or without its platform before it
    #[arg(required = true, num_args = 1..=2, value_name = "CODE")]
    words: Vec<String>,
}

pub async fn run(home: &Home, options: Options) -> Result<()> {
    let app = App::visit(home).await?;
    let mut open = app.store.read().await.open_approvals().await?;
    open.retain(|approval| approval.request.subject().is_some());

    let (mut code, is_yes) = match options.action.unwrap_or(Action::List { platform: None }) {
        Action::Approve(code) => (code, true),
        Action::Deny(code) => (code, false),
        Action::List { platform } => {
            open.retain(|approval| platform.as_ref().is_none_or(|name| approval.account.eq_ignore_ascii_case(name)));
            for approval in &open {
                println!(
                    "{}  {}, {} min left",
                    approval.code,
                    describe(approval),
                    (approval.expires_at - Utc::now()).num_minutes()
                );
            }
            println!(
                "{}",
                if open.is_empty() { "No one is waiting." } else { "Let one in with: pinchbot pairing approve CODE" }
            );
            return Ok(());
        }
    };
    let code = code.words.pop().unwrap_or_default();
    if open.iter().any(|approval| approval.code.eq_ignore_ascii_case(&code)) {
        let mut change = app.change().await?;
        let answered = approval::answer(
            &mut change,
            &code,
            if is_yes { approval::Choice::Once } else { approval::Choice::No },
            |_| true,
        )
        .await?;
        change.commit().await?;
        if let Answered::Now(approval) = answered {
            let verb = if approval.outcome == Some(Outcome::Approved) { "Allowed" } else { "Denied" };
            println!("{verb} {}.", describe(&approval));
            return Ok(());
        }
    }
    bail!("no one is waiting with the code {code}; `pinchbot pairing list` shows who is")
}

/// A name is printed in Rust's quoting, so that it cannot hold a terminal's escape sequences.
fn describe(approval: &Approval) -> String {
    match &approval.request {
        Request::Pair { person, name, .. } => format!("{} user {person} {:?}", approval.account, name.as_typed()),
        Request::Room { chat, title } => format!("{} group {chat} {:?}", approval.account, title.as_typed()),
        _ => "a request of the assistant's".into(),
    }
}
