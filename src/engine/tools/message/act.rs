//! What `message` does besides sending. It works only in the turn's own chat, and lends a guest none of the bot's
//! rights.

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{provenance::Source, secrets::scrub, text::fingerprint_of_words};
use pinchbot_common::{Action, Address, MessageId, Moderation, Untrusted, Venue, reply};
use pinchbot_store::Recipient;

use super::{Arguments, Verb, current_message, id_in};
use crate::{
    account::Account,
    tools::{
        Output, ToolContext,
        moderate::{MODERATE, propose},
    },
};

pub(super) async fn act(
    context: &ToolContext<'_>,
    account: &Account,
    recipient: &Recipient,
    arguments: &Arguments,
) -> Result<Output> {
    let address = account.address_of(recipient).await?;
    let text = reply::parse(&scrub(&arguments.message)).text;
    let named = id_in(&arguments.message_id).map(MessageId::new);
    let current = current_message(context);
    let origin = &context.origin;
    let action = match arguments.action {
        Verb::Thread => {
            let (name, opening) = match &arguments.thread_name {
                Some(name) => (name.as_str(), text.as_str()),
                None => text.split_once('\n').unwrap_or((&text, "")),
            };
            return open_thread(context, account, &address, named.or(current), name, opening).await.map(Output::Text);
        }
        Verb::Votes | Verb::Close => return poll_results(context, &address, named, arguments.action).await,
        Verb::React if arguments.emoji.trim().is_empty() => bail!("give an emoji"),
        Verb::React if arguments.remove => Action::Unreact(arguments.emoji.trim().into()),
        Verb::React => Action::React(arguments.emoji.trim().into()),
        Verb::Edit => match &account.platform.render(&context.with_made_up_links_shown(text.clone()))[..] {
            [part] if !text.is_empty() => Action::Edit(part.clone()),
            _ => bail!("the new text must fit in one message"),
        },
        Verb::Pin if !arguments.remove => Action::Pin,
        Verb::Pin | Verb::Unpin => Action::Unpin,
        Verb::Delete => Action::Delete,
        Verb::Send | Verb::Poll => bail!("that is sent, and not done to a message"),
    };
    let is_reaction = arguments.action == Verb::React;
    let message = named.or(current.filter(|_| is_reaction)).context("give a messageId")?;
    if !is_reaction && !origin.from_owner {
        let is_ours = context.chats().address_of_own_message(&address.chat, &message).await? == Some(address.clone());
        let for_an_admin = match action {
            Action::Delete if !is_ours => Some(Moderation::Delete(message.clone())),
            Action::Pin => Some(Moderation::Pin(message.clone())),
            Action::Unpin => Some(Moderation::Unpin(message.clone())),
            _ => None,
        };
        if let Some(moderation) = for_an_admin.filter(|_| context.tools.has(&MODERATE)) {
            return propose(context, moderation, &Untrusted::default()).await;
        }
        let is_pinning = matches!(action, Action::Pin | Action::Unpin);
        ensure!(
            !is_pinning || origin.message.venue == Venue::Direct,
            "only your owner can have a group's pins changed"
        );
        ensure!(is_ours, "only your owner can have that done to a message that is not yours");
    }
    // The message that a thread was opened for stands outside it.
    let address = if message == origin.message.message { &origin.message.address } else { &address };
    context.chats().act(address, &message, &action).await?;
    Ok(match action {
        // A reaction counts as an answer. Otherwise the ack for silence would replace it.
        Action::React(emoji) => Output::Sent("Done.".into(), vec![fingerprint_of_words(&emoji)]),
        _ => Output::Text("Done.".into()),
    })
}

async fn poll_results(
    context: &ToolContext<'_>,
    address: &Address,
    named: Option<MessageId>,
    verb: Verb,
) -> Result<Output> {
    let chats = context.chats();
    let (message, results) =
        chats.poll(address, named.as_ref()).await?.context("you have no such poll in this chat")?;
    if verb == Verb::Close {
        chats.act(address, &message, &Action::ClosePoll).await?;
    }
    let text = if verb == Verb::Close { format!("Closed. {results}") } else { results };
    // The voters chose their own names.
    Ok(Output::written_by(Source::Outside, text))
}

async fn open_thread(
    context: &ToolContext<'_>,
    account: &Account,
    address: &Address,
    from: Option<MessageId>,
    name: &str,
    opening: &str,
) -> Result<String> {
    ensure!(!name.trim().is_empty(), "give the thread's name as message");
    let is_public = !matches!(context.origin.message.venue, Venue::PrivateThread(_));
    ensure!(is_public, "a private thread cannot open one that others would read");
    let may_open = context.origin.from_owner || context.chats().admits_a_thread().await?;
    ensure!(may_open, "this person has had enough threads opened for now");
    let from = from.filter(|_| address.thread.is_none());
    let thread = account.platform.open_thread(&address.chat, from.as_ref(), &scrub(name)).await?;
    let inside = Address { thread: Some(thread.clone()), ..address.clone() };
    context.chats().say_in_thread(&inside, context.with_made_up_links_shown(opening.trim().to_owned())).await?;
    Ok(format!("Opened thread {thread}."))
}
