//! Chat commands. Only `/compact`, `/catchup` and a skill's command cost a model call.

mod activation;
mod admin_acts;
mod approve;
mod forget;
mod grant;
mod inline;
mod marks;
mod menu;
mod parse;
mod permission;
mod privacy;
mod reports;
mod room_access;
mod rules;
mod settings;
mod stop;
mod table;
mod welcome;
mod why;

use anyhow::Result;
use pinchbot_base::text::fingerprint;
use pinchbot_common::{Trusted, Venue};
use pinchbot_store::Db;

use self::parse::MISSING;
use crate::{
    app::Change,
    context::TurnContext,
    gate::{Gate, Incoming},
    outbox,
};

pub use self::{
    activation::Activation,
    admin_acts::note_admin_act,
    forget::asks_to_be_forgotten,
    inline::is_stop_word,
    menu::publish_menu,
    parse::{Intent, Invocation, TurnRequest, intent, recognise},
    permission::{Declined, decline},
    rules::set_rules,
    table::{COMMANDS, Command, names},
};

/// Does what the command says, and answers it.
pub async fn run(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    command: Command,
    arguments: &str,
    message: &Incoming<'_>,
) -> Result<()> {
    let trusted = &message.envelope.trusted;
    let language = message.language;
    // Commands are cheap, but each answer uses up the chat's allowance on the platform.
    let is_heard = message.standing.is_an_owner() || admit_guest(gate, &change.db, trusted).await?;
    if !is_heard && command != Command::Stop {
        return Ok(());
    }
    let answer = match command {
        Command::Stop => stop::stop(gate, change, message).await?,
        Command::Start => language.greeting(&gate.persona.identity),
        Command::Help if MISSING.contains(&arguments) => language.not_a_command(arguments),
        Command::Help => reports::help(gate, change, message).await?,
        Command::Whoami => language.whoami(gate.account.connector.name, trusted),
        Command::Why => why::why(gate, change, message, arguments).await?,
        Command::Status => reports::status(gate, change, message).await?,
        Command::Context => reports::context_report(gate, change, message, arguments).await?,
        Command::Usage if matches!(arguments, "" | "cost") => reports::usage(gate, change, message).await?,
        Command::Models => return settings::list_models(gate, change, message).await,
        Command::Model if matches!(arguments, "" | "list" | "status") => {
            return settings::list_models(gate, change, message).await;
        }
        Command::New => return settings::start_on_model(gate, change, message, arguments).await,
        Command::Model | Command::Think | Command::Reasoning | Command::Verbose | Command::Usage | Command::Queue => {
            settings::change_settings(gate, change, message, command, arguments).await?
        }
        Command::Activation => activation::activate(gate, change, message, arguments).await?,
        Command::Forget => forget::forget(gate, change, message, arguments).await?,
        Command::Privacy => privacy::privacy(gate, change, message).await?,
        Command::Subagents => stop::subagents(change, message, arguments).await?,
        Command::Elevated => approve::elevate(gate, change, message, arguments).await?,
        Command::Marks => marks::marks(gate, change, message, arguments).await?,
        Command::Skill => language.no_such_skill(),
        Command::Rules => rules::rules(gate, change, message, arguments).await?,
        Command::Welcome => welcome::welcome(gate, change, message, arguments).await?,
        Command::Allow | Command::Deny if !message.standing.owns_the_bot => {
            room_access::set_access(gate, change, message, arguments, command == Command::Deny).await?
        }
        Command::Allow | Command::Deny => {
            grant::grant(gate, change, message, arguments, command == Command::Allow).await?
        }
        Command::Approve if is_unseen(trusted) => approve::approve(gate, change, message, arguments).await?,
        Command::Approve => language.only_in_private(),
        Command::Compact | Command::CatchUp => return Ok(()),
    };
    if is_heard { outbox::reply_to(change, gate.account, trusted, answer).await } else { Ok(()) }
}

/// Whether no one but the sender will see the answer.
fn is_unseen(message: &Trusted) -> bool {
    message.venue == Venue::Direct || message.interaction.as_ref().is_some_and(|it| it.is_private)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Whether the arguments ask for a text to be removed.
fn means_off(arguments: &str) -> bool {
    ["off", "clear"].iter().any(|word| arguments.eq_ignore_ascii_case(word))
}

/// Counts a command against its sender's turns a minute. It counts once, however often this is asked.
pub async fn admit_guest(gate: &Gate<'_>, db: &Db, command: &Trusted) -> Result<bool> {
    let id = fingerprint(&format!("{} {}", command.address.chat, command.message));
    let max = gate.settings.limits.guest_turns_per_minute;
    db.admit_turn(&gate.account.name, &command.sender.id, Some(id), max).await
}

/// The context that a turn in this chat would have now.
async fn context_now(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<TurnContext> {
    let preferences = change.db.session(&message.session).await?.preferences;
    TurnContext::new(gate, &message.envelope.trusted, &message.scope, preferences)
}
