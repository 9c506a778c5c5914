//! `message`: more than a plain answer. It works in the turn's own chat; a private turn may ask to send elsewhere.

mod act;

use std::{collections::HashSet, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_common::{Body, Button, MessageId, ThreadId, Venue, reply};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Caller, Output};
use crate::{
    app::Account,
    gate::Pressed,
    media,
    model::ToolSpec,
    outbox::Letter,
    scope::{Scope, SessionKey},
    secrets::scrub,
    store::{Recipient, Request},
    text::{self, fingerprint_of_words},
};

/// How long the model waits to learn a message's id, or how an action went.
const PATIENCE: Duration = Duration::from_secs(15);
const MOST_BUTTONS: usize = 25;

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
    #[serde(alias = "thread-create", alias = "topic-create")]
    Thread,
}

pub fn spec() -> ToolSpec {
    let (text, list) = (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    ToolSpec::new(
        "message",
        "For more than a plain answer. message is the text or poll question; a thread is named by its first line.",
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["send", "react", "edit", "delete", "pin", "poll", "thread"]},
                "message": text, "media": {"type": "string", "description": "Path"}, "buttons": list, "options": list,
                "messageId": text, "emoji": text,
            },
        }),
    )
}

/// What only a private turn has use for.
pub fn widen(spec: &mut ToolSpec) {
    let properties = &mut spec.parameters.to_mut()["properties"];
    properties["asVoice"] = json!({"type": "boolean"});
    properties["target"] = json!({"type": "string", "description": "Another chat: a sessionKey, or platform:id"});
}

pub async fn run(caller: &Caller<'_>, arguments: Arguments) -> Result<Output> {
    let own_account = caller.app.account(&caller.origin.account).context("this chat's account is gone")?;
    let (account, recipient) = destination(caller, own_account, &arguments).await?;
    let switch = arguments.action.switches().iter().find(|name| account.channel.actions.get(**name) == Some(&false));
    ensure!(switch.is_none(), "the config has switched that action off");
    // Not even another thread counts, since a platform may go by a thread's id alone, whatever chat is named with it.
    let is_own_chat = account.name == own_account.name && recipient == caller.origin.recipient();
    let is_sending = matches!(arguments.action, Verb::Send | Verb::Poll);
    if is_own_chat && is_sending {
        send(caller, account, recipient, &arguments).await
    } else if is_own_chat {
        let acting = timeout(PATIENCE, act::act(caller, account, &recipient, &arguments));
        acting.await.context("the platform did not answer; it may have been done")?
    } else {
        ensure!(caller.origin.scope == Scope::Private && is_sending, "that works only in this chat; leave target out");
        let (agent, session, letter) =
            (caller.origin.agent.clone(), caller.session.clone(), letter(caller, &arguments).await?);
        Ok(Output::Ask(Request::Send {
            agent,
            session,
            account: account.name.clone(),
            recipient,
            letter: Box::new(letter),
        }))
    }
}

async fn destination<'a>(
    caller: &'a Caller<'_>,
    own: &'a Account,
    arguments: &Arguments,
) -> Result<(&'a Account, Recipient)> {
    let (mut account, mut recipient) = (own, caller.origin.recipient());
    if let Some(target) = id_in(&arguments.target) {
        let key = SessionKey(target.clone());
        let is_session =
            caller.origin.scope == Scope::Private && key.is_within(&SessionKey(caller.origin.agent.clone()));
        if is_session {
            let last =
                caller.app.store.read().await.last_heard(&key).await?.context("no one has spoken to you there")?;
            return Ok((caller.app.account(&last.account).context("that account is gone")?, last.recipient()));
        }
        let on = |name: &str| {
            let mut accounts = [own].into_iter().chain(caller.app.accounts.iter().map(|it| &**it));
            accounts.find(|it| it.connector.is_called(name))
        };
        let prefixed = target.split_once(':').and_then(|(platform, rest)| Some((on(platform)?, rest)));
        let unprefixed = arguments.channel.as_deref().map_or(Some(own), on).map(|account| (account, target.as_str()));
        let (chosen, rest) = prefixed.or(unprefixed).context("there is no such platform")?;
        account = chosen;
        recipient = Recipient::parse(rest, chosen.connector.is_id)
            .context("a target is like telegram:-100123 or discord:user:456")?;
    }
    if let (Some(thread), Recipient::Chat(address)) = (id_in(&arguments.thread_id), &mut recipient) {
        address.thread = Some(ThreadId::new(thread));
    }
    // A direct chat has two names.
    let (message, here) = (&caller.origin.message, caller.origin.recipient());
    let names = [Recipient::Person(message.sender.id.clone()), Recipient::Chat(message.address.clone())];
    let is_here = account.name == own.name
        && message.venue == Venue::Direct
        && names.contains(&here)
        && names.contains(&recipient);
    Ok((account, if is_here { here } else { recipient }))
}

async fn letter(caller: &Caller<'_>, arguments: &Arguments) -> Result<Letter> {
    let reply = reply::parse(arguments.poll_question.as_ref().unwrap_or(&arguments.message));
    let tagged = reply.reply_to.clone().and_then(|target| match target {
        reply::Target::Current => current_message(caller).filter(|_| id_in(&arguments.target).is_none()),
        reply::Target::Message(id) => Some(id),
    });
    let mut letter =
        Letter { reply_to: id_in(&arguments.message_id).map(MessageId::new).or(tagged), ..Letter::default() };
    if arguments.action == Verb::Poll {
        ensure!(!reply.text.is_empty() && arguments.options.len() >= 2, "a poll needs a message and two options");
        let options = arguments.options.iter().map(|option| scrub(option).into_owned()).collect();
        letter.enclosures.push(Body::Poll {
            question: scrub(&reply.text).into(),
            options,
            multiple: arguments.poll_multi,
        });
        return Ok(letter);
    }
    let (as_voice, mut paragraphs) = (arguments.as_voice || reply.as_voice, vec![reply.text.clone()]);
    for written in media_in(arguments, &reply).take(media::MOST_FILES) {
        match media::as_link(written) {
            Some(link) => paragraphs.push(link),
            None => letter.enclosures.push(media::attach(caller.app, caller.situation, written, as_voice).await?),
        }
    }
    letter.markdown = paragraphs.join("\n\n").trim().to_owned();
    ensure!(!letter.markdown.is_empty() || !letter.enclosures.is_empty(), "there is nothing to send");
    // Only an answer's speech is drawn from a guest's budget.
    if ((as_voice && letter.enclosures.is_empty()) || reply.speak) && caller.origin.from_owner {
        letter.enclosures.push(caller.app.speech.speak(&caller.app.config.home, &reply.text).await?);
    }
    letter.buttons = buttons(&arguments.buttons)?;
    Ok(letter)
}

fn current_message(caller: &Caller<'_>) -> Option<MessageId> {
    Some(&caller.origin.message).filter(|it| it.is_in_chat() && caller.is_asked).map(|it| it.message.clone())
}

fn media_in<'a>(arguments: &'a Arguments, reply: &'a reply::Reply) -> impl Iterator<Item = &'a str> {
    [&arguments.media].into_iter().chain(&reply.media).map(|it| it.trim()).filter(|it| !it.is_empty())
}

/// Labels, or OpenClaw's rows of `{text, callback_data}`.
fn buttons(written: &[Value]) -> Result<Vec<Vec<Button>>> {
    let button = |value: &Value| {
        let label = value.as_str().or(value["text"].as_str()).filter(|label| !label.trim().is_empty());
        let label = scrub(label.context("a button needs a label")?);
        Ok(Pressed::Choice(&scrub(value["callback_data"].as_str().unwrap_or(&label))).button(text::clip(&label, 60)))
    };
    let rows: Vec<&[Value]> = if written.iter().all(Value::is_array) {
        written.iter().filter_map(|row| Some(&row.as_array()?[..])).collect()
    } else {
        written.chunks(written.len().div_ceil(5).max(2)).collect()
    };
    ensure!(rows.iter().map(|row| row.len()).sum::<usize>() <= MOST_BUTTONS, "there can be {MOST_BUTTONS} buttons");
    let rows = rows.into_iter().filter(|row| !row.is_empty()).map(|row| row.iter().map(button).collect());
    let (rows, mut seen) = (rows.collect::<Result<Vec<Vec<Button>>>>()?, HashSet::new());
    ensure!(rows.iter().flatten().all(|it| seen.insert(it.data.clone())), "two buttons begin alike; make them differ");
    Ok(rows)
}

async fn send(caller: &Caller<'_>, account: &Account, recipient: Recipient, arguments: &Arguments) -> Result<Output> {
    let letter = letter(caller, arguments).await?;
    let mut change = caller.app.change().await?;
    if caller.ticket.mission.is_some() && !letter.markdown.is_empty() {
        change.remember_saying(&caller.origin, &letter.markdown).await?;
    }
    let parts = change.post_tracked(account, recipient, letter).await?;
    change.commit().await?;

    let mut ids = Vec::new();
    for part in parts {
        let Some(receipt) = caller.app.receipt(part, PATIENCE).await? else { break };
        ids.push(format!("#{}", receipt.map_err(|why| anyhow!("it was not sent: {why}"))?));
    }
    let reply = reply::parse(&arguments.message);
    let sent = media_in(arguments, &reply).chain([reply.text.as_str()]).map(fingerprint_of_words).collect();
    let outcome = if ids.is_empty() { "Queued".to_owned() } else { format!("Sent as {}", ids.join(" ")) };
    Ok(Output::Sent(format!("{outcome}. If that is your whole answer, end with NO_REPLY."), sent))
}

/// Models write an id as a number too, and with the `#` of its header.
fn id_in(value: &Value) -> Option<String> {
    let id = value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))?;
    Some(id.trim().trim_start_matches('#').to_owned()).filter(|id| !id.is_empty())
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
            Self::Poll => &["polls", "poll"],
            Self::Thread => &["threads", "createForumTopic"],
        }
    }
}
