//! `message`: more than a plain answer. It works in the turn's own chat; a private turn may ask to send elsewhere.

mod act;
mod outbound;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    text::fingerprint_of_words,
};
use pinchbot_common::{MessageId, ThreadId, Venue, reply};
use pinchbot_store::{Recipient, Request};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use self::outbound::{check_poll, media_in, outbound};
use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, id_in};
use crate::{
    account::Account,
    agent_loop::Effect,
    tool_policy::{Group, Reach},
};

/// How long the model waits to learn a message's id, or how an action went.
const PLATFORM_TIMEOUT: Duration = Duration::from_secs(15);

const TARGETS: &str = "A target is a room's name, or like telegram:-100123 or discord:user:456";

pub static MESSAGE: Tool = Tool {
    name: "message",
    description: "Send text, a file, a poll or buttons, or act on a message. message is the text, question or thread name.",
    parameters: |turn| {
        let text = json!({"type": "string"});
        let list = json!({"type": "array", "items": {"type": "string"}});
        let mut parameters = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["send", "react", "edit", "delete", "pin", "unpin", "poll", "votes", "close", "thread"]},
                "message": text, "path": text, "buttons": list, "options": list, "multiple": {"type": "boolean"},
                "messageId": text, "emoji": text,
            },
        });
        if turn.scope == Scope::Private {
            let properties = &mut parameters["properties"];
            properties["asVoice"] = json!({"type": "boolean"});
            properties["target"] = json!({"type": "string", "description": "Another chat: its name or platform:id"});
        }
        parameters
    },
    group: Group::Messaging,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    listed: Listed::NotInHeartbeats,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { run(context, arguments(call)?).await }),
};

/// OpenClaw's skills use the aliases.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Arguments {
    action: Verb,
    #[serde(alias = "caption", alias = "text")]
    message: String,
    poll_question: Option<String>,
    thread_name: Option<String>,
    #[serde(alias = "path", alias = "filePath")]
    media: String,
    #[serde(alias = "replyTo")]
    message_id: Value,
    thread_id: Value,
    emoji: String,
    remove: bool,
    #[serde(alias = "pollOption")]
    options: Vec<String>,
    #[serde(alias = "multiple")]
    poll_multi: bool,
    buttons: Vec<Value>,
    as_voice: bool,
    #[serde(alias = "to")]
    target: Value,
    channel: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verb {
    #[default]
    #[serde(alias = "thread-reply")]
    Send,
    React,
    Edit,
    Delete,
    Pin,
    Unpin,
    Poll,
    Votes,
    Close,
    #[serde(alias = "thread-create", alias = "topic-create")]
    Thread,
}

pub async fn run(context: &ToolContext<'_>, arguments: Arguments) -> Result<Output> {
    let own_account = context.chats().account(&context.origin.account).context("this chat's account is gone")?;
    let (account, recipient) = destination(context, own_account, &arguments).await?;
    let is_off = arguments.action.switches().iter().any(|name| account.channel.actions.get(*name) == Some(&false));
    ensure!(!is_off, "the config has switched that action off");
    if let Some(limits) = account.platform.poll_limits().filter(|_| arguments.action == Verb::Poll) {
        check_poll(&arguments, limits)?;
    }
    // Another thread does not count as this chat, since a platform may go by a thread's id and ignore the chat named
    // with it.
    let is_own_chat = account.name == own_account.name && recipient == context.origin.recipient();
    let is_sending = matches!(arguments.action, Verb::Send | Verb::Poll);
    if is_own_chat && is_sending {
        send(context, recipient, &arguments).await
    } else if is_own_chat {
        let acting = timeout(PLATFORM_TIMEOUT, act::act(context, account, &recipient, &arguments));
        acting.await.context("the platform did not answer; it may have been done")?
    } else {
        ensure!(context.origin.scope == Scope::Private && is_sending, "that works only in this chat; leave target out");
        Ok(Output::AskThenApply(Request::Send {
            agent: context.origin.agent.clone(),
            session: context.session.clone(),
            account: account.name.clone(),
            recipient,
            outbound: Box::new(outbound(context, &arguments).await?),
        }))
    }
}

async fn destination<'a>(
    context: &'a ToolContext<'_>,
    own: &'a Account,
    arguments: &Arguments,
) -> Result<(&'a Account, Recipient)> {
    let mut account = own;
    let mut recipient = context.origin.recipient();
    if let Some(target) = id_in(&arguments.target) {
        let key = SessionKey(target.clone());
        let is_session =
            context.origin.scope == Scope::Private && key.is_within(&SessionKey(context.origin.agent.clone()));
        if is_session {
            let Some(last) = context.sessions().last_heard(&key).await? else {
                ensure!(key == key.chat(), "no one has spoken to you there");
                return room_called(context, &target).await;
            };
            return Ok((context.chats().account(&last.account).context("that account is gone")?, last.recipient()));
        }
        let on = |name: &str| {
            let mut accounts = [own].into_iter().chain(context.chats().accounts());
            accounts.find(|it| it.connector.is_called(name))
        };
        let prefixed = target.split_once(':').and_then(|(platform, rest)| Some((on(platform)?, rest)));
        let unprefixed = arguments.channel.as_deref().map_or(Some(own), on).map(|account| (account, target.as_str()));
        let (chosen, rest) = prefixed.or(unprefixed).context("there is no such platform")?;
        account = chosen;
        match Recipient::parse(rest, chosen.connector.is_id) {
            Some(parsed) => recipient = parsed,
            None if context.origin.scope == Scope::Private => {
                (account, recipient) = room_called(context, rest).await.map_err(|why| anyhow!("{why}. {TARGETS}"))?;
            }
            None => bail!("that works only in this chat; leave target out"),
        }
    }
    if let (Some(thread), Recipient::Chat(address)) = (id_in(&arguments.thread_id), &mut recipient) {
        address.thread = Some(ThreadId::new(thread));
    }
    // A direct chat can be named by its person or by its chat id.
    let message = &context.origin.message;
    let here = context.origin.recipient();
    let names = [Recipient::Person(message.sender.id.clone()), Recipient::Chat(message.address.clone())];
    let is_here = account.name == own.name
        && message.venue == Venue::Direct
        && names.contains(&here)
        && names.contains(&recipient);
    Ok((account, if is_here { here } else { recipient }))
}

async fn room_called<'a>(context: &'a ToolContext<'_>, name: &str) -> Result<(&'a Account, Recipient)> {
    let (account, address) = context.records().address_of_room(name).await?;
    Ok((context.chats().account(&account).context("that account is gone")?, Recipient::Chat(address)))
}

fn current_message(context: &ToolContext<'_>) -> Option<MessageId> {
    Some(&context.origin.message).filter(|it| it.is_in_chat() && context.is_asked).map(|it| it.message.clone())
}

async fn send(context: &ToolContext<'_>, recipient: Recipient, arguments: &Arguments) -> Result<Output> {
    let outbound = outbound(context, arguments).await?;
    let parts = context.chats().post(recipient, outbound).await?;
    let mut ids = Vec::new();
    for part in parts {
        let Some(receipt) = context.chats().receipt(part, PLATFORM_TIMEOUT).await? else { break };
        ids.push(format!("#{}", receipt.map_err(|why| anyhow!("it was not sent: {why}"))?));
    }
    let reply = reply::parse(&arguments.message);
    let sent = media_in(arguments, &reply).chain([reply.text.as_str()]).map(fingerprint_of_words).collect();
    let outcome = if ids.is_empty() { "Queued".to_owned() } else { format!("Sent as {}", ids.join(" ")) };
    let later = match arguments.action {
        Verb::Poll => " Later turns are shown the votes.",
        _ if arguments.buttons.is_empty() => "",
        _ => " Each press starts a turn.",
    };
    Ok(Output::Sent(format!("{outcome}.{later} If that is your whole answer, end with NO_REPLY."), sent))
}

impl Verb {
    /// Its names under `channels.<platform>.actions`.
    fn switches(self) -> &'static [&'static str] {
        match self {
            Self::Send => &["sendMessage", "messages"],
            Self::React => &["reactions"],
            Self::Edit => &["editMessage", "messages"],
            Self::Delete => &["deleteMessage", "messages"],
            Self::Pin | Self::Unpin => &["pins"],
            Self::Poll | Self::Votes | Self::Close => &["polls", "poll"],
            Self::Thread => &["threads", "createForumTopic"],
        }
    }
}
