//! The commands that set something for a session: `/model`, `/think`, `/queue` and their kin.

use anyhow::Result;
use pinchbot_common::Trusted;
use pinchbot_store::{Origin, OutboundMessage, Preferences, Task};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Command, context_now, is_unseen};
use crate::{
    agent::NotChosen,
    app::Change,
    buttons::Pressed,
    context::TurnContext,
    gate::{Gate, Incoming, Standing},
    notice::plain,
    outbox, sessions,
};

const MAX_BUTTONS: usize = 20;

pub(super) enum InvalidSetting {
    NoSuchChoice,
    Model(NotChosen),
}

pub(super) fn set(
    gate: &Gate<'_>,
    preferences: &mut Preferences,
    command: Command,
    value: &str,
    standing: Standing,
) -> Result<(), InvalidSetting> {
    match command {
        Command::Model if value.eq_ignore_ascii_case("default") => preferences.model = None,
        // A guest cannot choose by number, since trying the numbers one by one would reveal the list.
        Command::Model if !standing.is_an_owner() && value.parse::<usize>().is_ok() => {
            return Err(InvalidSetting::Model(NotChosen::NotOffered));
        }
        Command::Model => {
            preferences.model =
                Some(gate.models.choose(gate.agent, value, standing.owns_the_bot).map_err(InvalidSetting::Model)?)
        }
        Command::Think => preferences.think = choice(value)?,
        Command::Reasoning => preferences.reasoning = choice(value)?,
        Command::Verbose => preferences.verbose = choice(value)?,
        Command::Usage => preferences.usage = choice(value)?,
        Command::Queue => preferences.queue = choice(value)?,
        _ => return Err(InvalidSetting::NoSuchChoice),
    }
    Ok(())
}

/// Further settings may follow the first: `/think high /verbose on`.
pub(super) async fn change_settings(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    first: Command,
    arguments: &str,
) -> Result<String> {
    let mut words = arguments.split_whitespace();
    let mut answers = vec![change_setting(gate, change, message, first, words.next().unwrap_or_default()).await?];
    while let Some(command) =
        words.next().and_then(|word| Command::named(word.strip_prefix('/')?)).filter(|it| it.is_a_setting())
    {
        answers.push(change_setting(gate, change, message, command, words.next().unwrap_or_default()).await?);
    }
    Ok(answers.join("\n"))
}

async fn change_setting(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    command: Command,
    value: &str,
) -> Result<String> {
    let language = message.language;
    let spec = command.spec();
    let mut preferences = change.db.session(&message.session).await?.preferences;
    let outcome = set(gate, &mut preferences, command, value, message.standing);
    let context = TurnContext::new(gate, &message.envelope.trusted, &message.scope, preferences.clone())?;
    let now = match command {
        Command::Model => context.models.primary().reference().to_owned(),
        Command::Think => word(context.thinking),
        Command::Reasoning => word(preferences.reasoning.unwrap_or_default()),
        Command::Verbose => word(preferences.verbose.unwrap_or_default()),
        Command::Usage => word(preferences.usage.unwrap_or_default()),
        _ => word(context.queue_mode),
    };
    Ok(match outcome {
        Ok(()) => {
            change.db.set_preferences(&message.session, &preferences).await?;
            language.setting_is(spec.names[0], &now)
        }
        Err(InvalidSetting::NoSuchChoice) => language.setting_usage(spec.names[0], &now, &spec.choices_in_code()),
        Err(InvalidSetting::Model(_)) if !may_see_models(message) => language.model_not_allowed(),
        Err(InvalidSetting::Model(NotChosen::NotOffered)) => language.model_not_listed(),
        Err(InvalidSetting::Model(why)) => plain(&why.to_string()),
    })
}

/// `/new MODEL`.
pub(super) async fn start_on_model(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    name: &str,
) -> Result<()> {
    let answer = change_setting(gate, change, message, Command::Model, name).await?;
    if gate.models.choose(gate.agent, name, message.standing.owns_the_bot).is_err() {
        return outbox::reply_to(change, gate.account, &message.envelope.trusted, answer).await;
    }
    let origin = Origin {
        agent: gate.agent.id.clone(),
        account: gate.account.name.clone(),
        message: Trusted { interaction: None, ..message.envelope.trusted.clone() },
        scope: message.scope.clone(),
        session: message.session.clone(),
        from_owner: message.standing.owns_the_agent,
        recipient: None,
        is_exposed: false,
    };
    sessions::send_internal(
        change,
        &origin,
        message.session.clone(),
        origin.ticket(Task::Reset { then_answer: false }),
        "",
    )
    .await
}

pub(super) async fn list_models(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<()> {
    let context = context_now(gate, change, message).await?;
    let current = context.models.primary().reference();
    let trusted = &message.envelope.trusted;
    if !may_see_models(message) {
        let language = message.language;
        let answer = if message.standing.is_an_owner() {
            language.models_are_listed_in_private(current)
        } else {
            language.model_in_use(current)
        };
        return outbox::reply_to(change, gate.account, trusted, answer).await;
    }
    let offered = gate.models.offered(gate.agent, message.standing.owns_the_bot);
    let line = |(reference, number): (&String, usize)| {
        let alias = gate.models.aliases().find(|(_, it)| it == reference).map(|(alias, _)| format!(" (`{alias}`)"));
        format!(
            "\n{number}. `{reference}`{}{}",
            alias.unwrap_or_default(),
            if reference == current { " ✓" } else { "" }
        )
    };
    let mut markdown =
        message.language.models_heading() + "\n" + &offered.iter().zip(1..).map(line).collect::<String>();
    // The model in use is not among those offered, so it has no number.
    if !offered.iter().any(|reference| reference == current) {
        markdown += &format!("\n\n`{current}` ✓");
    }
    let button = |(reference, number): (&String, usize)| {
        let by_name = Pressed::Model(reference).button(reference.split_once('/').map_or(&**reference, |it| it.1));
        // A long reference does not fit in a button.
        if by_name.data.ends_with(reference) {
            by_name
        } else {
            Pressed::Model(&number.to_string()).button(by_name.label)
        }
    };
    let buttons: Vec<_> = offered.iter().zip(1..).take(MAX_BUTTONS).map(button).collect();
    let in_a_row = if buttons.len() > 10 { 4 } else { 2 };
    let buttons = buttons.chunks(in_a_row).map(<[_]>::to_vec).collect();
    outbox::reply_to(change, gate.account, trusted, OutboundMessage { buttons, ..markdown.into() }).await
}

/// Which models, aliases and providers are set up is for an owner's eyes alone.
fn may_see_models(message: &Incoming<'_>) -> bool {
    message.standing.is_an_owner() && is_unseen(&message.envelope.trusted)
}

fn choice<T: DeserializeOwned>(value: &str) -> Result<Option<T>, InvalidSetting> {
    match value.to_lowercase().as_str() {
        "default" => Ok(None),
        word => serde_json::from_value(word.into()).map(Some).map_err(|_| InvalidSetting::NoSuchChoice),
    }
}

pub(super) fn word(choice: impl Serialize) -> String {
    match serde_json::to_value(choice) {
        Ok(Value::String(word)) => word,
        _ => "default".into(),
    }
}
