//! Makes the answer out of the model's last words: the text, its files and its speech.

use anyhow::Result;
use pinchbot_base::text::fingerprint_of_words;
use pinchbot_common::{
    Body,
    markdown::escape,
    reply::{self, Reply, Target},
};
use pinchbot_model::{Assistant, Completion, Message};
use pinchbot_store::{Footer, MessageStatus, OutboundMessage};

use super::{Halt, Turn, ending, speech, tool_results};
use crate::{
    config::Heartbeat,
    media::{self, MAX_FILES},
    notice::plain,
};

pub(super) async fn finish_with_reply(turn: &mut Turn, completion: Completion) -> Result<(), Halt> {
    let mut reply = if turn.is_lurking() { Reply::default() } else { reply::parse(&completion.assistant.text) };
    turn.history.push(Message::Assistant(completion.assistant));
    let max_ack_chars =
        turn.context.agent.heartbeat.as_ref().filter(|_| turn.is_heartbeat()).map(Heartbeat::ack_max_chars);
    let is_short = max_ack_chars.is_some_and(|max| reply.text.chars().count() <= max);
    if is_short && (reply.token.is_some() || reply::reports_quiet(&reply.text)) {
        return ending::end(turn, MessageStatus::HeldBack, None).await;
    }
    let is_new = |text: &String| !turn.progress.sent.contains(&fingerprint_of_words(text));
    reply.text = Some(reply.text).filter(is_new).unwrap_or_default();
    reply.media.retain(is_new);

    let mut paragraphs = std::mem::take(&mut turn.progress.remarks);
    paragraphs
        .extend((completion.pictures_withheld && turn.has_pictures()).then(|| turn.context.language.cannot_see()));
    paragraphs.extend((!reply.text.is_empty()).then(|| with_prefix(turn, reply.text.clone(), &completion.model)));
    let mut enclosures = enclose(turn, &reply, &mut paragraphs).await;
    enclosures.extend(Box::pin(speech::speak(turn, &reply, &mut paragraphs)).await?);
    paragraphs.extend(completion.cut_short.map(|why| turn.context.language.not_whole(why)));
    let has_only_notices = reply.text.is_empty() && reply.media.is_empty();
    if (paragraphs.is_empty() && enclosures.is_empty()) || (has_only_notices && turn.is_unasked()) {
        return ending::end(
            turn,
            if turn.progress.sent.is_empty() { MessageStatus::HeldBack } else { MessageStatus::Answered },
            None,
        )
        .await;
    }
    paragraphs.extend(usage_footer(turn, &completion.model));
    let reply_to = reply.reply_to.and_then(|target| match target {
        Target::Current => {
            Some(&turn.last_taken().envelope.trusted).filter(|it| it.is_in_chat()).map(|it| it.message.clone())
        }
        Target::Message(id) => Some(id),
    });
    let markdown = tool_results::caller(turn).with_made_up_links_shown(paragraphs.join("\n\n"));
    ending::end(turn, MessageStatus::Answered, Some(OutboundMessage { enclosures, reply_to, ..markdown.into() })).await
}

/// For messages that hold nothing but files that could not be read.
pub(super) async fn answer_without_model(turn: &mut Turn) -> Result<(), Halt> {
    let text = std::mem::take(&mut turn.progress.remarks).join("\n");
    turn.history.push(Message::Assistant(Assistant { text: text.clone(), ..Assistant::default() }));
    ending::end(turn, MessageStatus::Answered, Some(text.into())).await
}

/// Attaches the files that the answer names. For a link, or a file that fails, it adds a paragraph.
async fn enclose(turn: &Turn, reply: &Reply, paragraphs: &mut Vec<String>) -> Vec<Body> {
    let mut files = Vec::new();
    for (written, index) in reply.media.iter().zip(0..) {
        let language = turn.context.language;
        let failure = |why: &str| language.could_not_attach(&escape(written), &plain(&language.reason(why)));
        if turn.lead.ticket.subagent().is_some() {
            paragraphs.push(format!("MEDIA:{written}"));
        } else if let Some(link) = media::as_link(written) {
            paragraphs.push(link);
        } else if turn.lead.is_a_call() {
            paragraphs.push(turn.context.language.call_takes_no_file(&escape(written)));
        } else if index >= MAX_FILES {
            paragraphs.push(failure(&format!("an answer takes {MAX_FILES} files")));
            break;
        } else {
            match media::attach(&turn.app.config, &turn.context.agent, &turn.context.scope, written, reply.as_voice)
                .await
            {
                Ok(file) => files.push(file),
                Err(error) => paragraphs.push(failure(&format!("{error:#}"))),
            }
        }
    }
    files
}

fn usage_footer(turn: &Turn, model: &str) -> Option<String> {
    let language = turn.context.language;
    let spent = &turn.spending.total;
    match turn.context.preferences.usage.unwrap_or_default() {
        Footer::Off => None,
        Footer::Tokens => Some(format!("*{}*", language.tokens_used(spent.input, spent.cached, spent.output))),
        Footer::Full => Some(format!("*{}* `{model}`", language.spent(spent))),
    }
}

fn with_prefix(turn: &Turn, text: String, reference: &str) -> String {
    if turn.lead.ticket.subagent().is_some() {
        return text;
    }
    let messages = &turn.app.config.settings.messages;
    let template = match turn.account.channel.response_prefix.as_deref().or(messages.response_prefix.as_deref()) {
        None | Some("") => return text,

        Some("auto") => "[{identity.name}]",
        Some(template) => template,
    };
    let persona = turn.context.agent.persona();
    let thinking = turn.context.thinking.map(|level| level.to_string());
    let (provider, model) = reference.split_once('/').unwrap_or((reference, reference));
    let name = persona.identity.name.as_deref().unwrap_or("Pinchbot");
    let values = [
        ("{identity.name}", name),
        ("{modelFull}", reference),
        ("{model}", model),
        ("{provider}", provider),
        ("{thinkingLevel}", thinking.as_deref().unwrap_or("default")),
    ];
    let prefix = values.iter().fold(template.to_owned(), |prefix, (slot, value)| prefix.replace(slot, value));
    // A list, heading or fence only works at the start of a line.
    let gap = if text.starts_with(char::is_alphabetic) { " " } else { "\n" };
    format!("{prefix}{gap}{text}")
}
