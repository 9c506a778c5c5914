//! `moderate`: proposes what a chat's admin has asked for. It does nothing itself, and the admin gets a button.

use std::{ops::RangeInclusive, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::{clock::Period, ids::Id};
use pinchbot_common::{MessageId, Moderation, Untrusted, UserId};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, id_in};
use crate::{
    account::Account,
    agent_loop::Effect,
    tool_policy::{Group, Reach, Withheld},
};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Telegram takes a shorter time-out for an endless one, and Discord allows no longer one.
const MINUTES: RangeInclusive<u32> = 1..=28 * 24 * 60;
const DEFAULT_LENGTH: Period = Period::minutes(10);

pub static MODERATE: Tool = Tool {
    name: "moderate",
    description: "When an admin of this chat asks: delete or pin a message, time out (mute) or remove (kick) a member, \
        or give a role. They confirm with a button. The ids default to the message that they replied to, and its author.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["delete", "pin", "unpin", "timeout", "remove", "role"]},
                "messageId": {"type": "string"},
                "userId": {"type": "string"},
                "duration": {"type": "string", "description": "Of a timeout, such as 10m or 2d"},
                "role": {"type": "string", "description": "Its name"},
            },
            "required": ["action"],
        })
    },
    group: Group::Messaging,
    reach: Reach::Everywhere,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 16_000,
    check: |offer| if offer.turn.lets_admins_act { Ok(()) } else { Err(Withheld::NoUse) },
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| {
        Box::pin(async move {
            timeout(TIMEOUT, run(context, arguments(call)?)).await.context("the platform did not answer")?
        })
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    action: Verb,
    #[serde(default)]
    message_id: Value,
    #[serde(default)]
    user_id: Value,
    #[serde(default)]
    duration: Value,
    #[serde(default)]
    role: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Delete,
    Pin,
    Unpin,
    Timeout,
    #[serde(alias = "kick")]
    Remove,
    Role,
}

async fn run(context: &ToolContext<'_>, arguments: Arguments) -> Result<Output> {
    let account = context.chats().own_account()?;
    let asking = &context.origin.message;
    let replied_to = asking.reply_to.as_ref();
    let message = || {
        let named = id_in(&arguments.message_id).map(MessageId::new);
        named.or(replied_to.map(|it| it.message.clone())).context("give a messageId")
    };
    let person = || {
        let named = id_in(&arguments.user_id).map(|id| UserId::new(Id::parse(&id).value));
        named.or(replied_to.and_then(|it| it.author.clone())).context("give a userId, from a message's header")
    };
    let mut role_name = Untrusted::default();
    let moderation = match arguments.action {
        Verb::Delete => Moderation::Delete(message()?),
        Verb::Pin => Moderation::Pin(message()?),
        Verb::Unpin => Moderation::Unpin(message()?),
        Verb::Timeout => Moderation::TimeOut { person: person()?, minutes: minutes_in(&arguments.duration)? },
        Verb::Remove => Moderation::Remove(person()?),
        Verb::Role => {
            let server = asking.venue.server().context("this chat has no roles")?;
            let name = id_in(&arguments.role).context("give a role")?;
            let role = account.platform.find_role(server, name.trim_start_matches('@')).await?;
            let role = role.context("not exactly one role has that name; its id works too")?;
            role_name = role.name;
            Moderation::GiveRole { person: person()?, role: role.id }
        }
    };
    propose(context, moderation, &role_name).await
}

pub(super) async fn propose(
    context: &ToolContext<'_>,
    moderation: Moderation,
    role_name: &Untrusted,
) -> Result<Output> {
    let chats = context.chats();
    let account = chats.own_account()?;
    ensure!(!is_switched_off(account, &moderation), "the config has switched that action off");
    ensure!(
        context.asked_by.is_some(),
        "only an admin can have that done, who must ask in a message of their own, and not anonymously"
    );
    let message = moderation.message().map(MessageId::as_str);
    let mut ids = message.into_iter().chain(moderation.person().map(UserId::as_str));
    ensure!(ids.all(account.connector.is_id), "that is not an id; take it from a message's header");
    chats.ask_to_moderate(moderation, role_name).await?;
    Ok(Output::Text("They now have a button to confirm it, and nothing is done before that. End with NO_REPLY.".into()))
}

fn minutes_in(duration: &Value) -> Result<u32> {
    let length = match id_in(duration) {
        Some(written) => written.parse().map_err(|why| anyhow!("duration: {why}"))?,
        None => DEFAULT_LENGTH,
    };
    let minutes = u32::try_from(length.delta().num_minutes()).ok();
    minutes.filter(|minutes| MINUTES.contains(minutes)).context("a timeout lasts from 1m to 28d")
}

/// By its names under `channels.<platform>.actions`.
fn is_switched_off(account: &Account, moderation: &Moderation) -> bool {
    let names: &[&str] = match moderation {
        Moderation::Delete(_) => &["deleteMessage", "messages"],
        Moderation::Pin(_) | Moderation::Unpin(_) => &["pins"],
        Moderation::TimeOut { .. } | Moderation::Remove(_) => &["moderation"],
        Moderation::GiveRole { .. } => &["roles"],
    };
    names.iter().any(|name| account.channel.actions.get(*name) == Some(&false))
}
