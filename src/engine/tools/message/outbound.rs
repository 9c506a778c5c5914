//! Makes `message`'s arguments into what the outbox sends: text, files, speech, buttons or a poll.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::{secrets::scrub, text};
use pinchbot_common::{Body, Button, MessageId, PollLimits, reply};
use pinchbot_store::OutboundMessage;
use serde_json::Value;

use super::{Arguments, Verb, current_message, id_in};
use crate::{buttons::Pressed, media, notice::Language, tools::ToolContext};

/// Discord takes five rows of five.
const MAX_ROWS: usize = 5;
const MAX_BUTTONS: usize = 25;
const MAX_LABEL_LENGTH: usize = 60;

pub(super) async fn outbound(context: &ToolContext<'_>, arguments: &Arguments) -> Result<OutboundMessage> {
    let reply = reply::parse(arguments.poll_question.as_ref().unwrap_or(&arguments.message));
    let tagged = reply.reply_to.clone().and_then(|target| match target {
        reply::Target::Current => current_message(context).filter(|_| id_in(&arguments.target).is_none()),
        reply::Target::Message(id) => Some(id),
    });
    let mut outbound = OutboundMessage {
        reply_to: id_in(&arguments.message_id).map(MessageId::new).or(tagged),
        ..OutboundMessage::default()
    };
    if arguments.action == Verb::Poll {
        ensure!(!reply.text.is_empty() && arguments.options.len() >= 2, "a poll needs a message and two options");
        let options = arguments.options.iter().map(|option| scrub(option).into_owned()).collect();
        outbound.enclosures.push(Body::Poll {
            question: scrub(&reply.text).into(),
            options,
            multiple: arguments.poll_multi,
        });
        return Ok(outbound);
    }
    let as_voice = arguments.as_voice || reply.as_voice;
    let mut paragraphs = vec![reply.text.clone()];
    ensure!(
        media_in(arguments, &reply).count() <= media::MAX_FILES,
        "a message takes {} files; send several",
        media::MAX_FILES
    );
    for written in media_in(arguments, &reply) {
        match media::as_link(written) {
            Some(link) => paragraphs.push(link),
            None => outbound.enclosures.push(
                media::attach(context.config, &context.turn.agent, &context.turn.scope, written, as_voice).await?,
            ),
        }
    }
    outbound.markdown = context.with_made_up_links_shown(paragraphs.join("\n\n").trim().to_owned());
    ensure!(!outbound.markdown.is_empty() || !outbound.enclosures.is_empty(), "there is nothing to send");
    let wants_speech = reply.speak || (as_voice && outbound.enclosures.is_empty());
    // A guest gets speech only in an answer, since only that is counted against their budget.
    if wants_speech && context.origin.from_owner {
        let speaker =
            context.speech.speaker.as_ref().context("no voice is set up; that is messages.tts in the config")?;
        let voice_note = speaker.voice_note(&context.config.home, &reply.text).await;
        outbound
            .enclosures
            .extend(voice_note.map_err(|it| anyhow!("{}. {}", it.cause, Language::English.remedy(it.remedy)))?);
    }
    outbound.buttons = buttons(&arguments.buttons)?;
    Ok(outbound)
}

/// Nothing is shortened, since that could change what people vote on. The model is told the limit.
pub(super) fn check_poll(arguments: &Arguments, limits: PollLimits) -> Result<()> {
    let PollLimits { question_length, options, option_length } = limits;
    let question = reply::parse(arguments.poll_question.as_ref().unwrap_or(&arguments.message)).text;
    ensure!(question.chars().count() <= question_length, "a poll's question takes {question_length} characters here");
    ensure!(arguments.options.len() <= options, "a poll takes {options} options here");
    let fits = |option: &String| (1..=option_length).contains(&option.chars().count());
    ensure!(arguments.options.iter().all(fits), "a poll's option takes 1 to {option_length} characters here");
    Ok(())
}

pub(super) fn media_in<'a>(arguments: &'a Arguments, reply: &'a reply::Reply) -> impl Iterator<Item = &'a str> {
    [&arguments.media].into_iter().chain(&reply.media).map(|it| it.trim()).filter(|it| !it.is_empty())
}

/// Labels, or OpenClaw's rows of `{text, callback_data}`.
fn buttons(written: &[Value]) -> Result<Vec<Vec<Button>>> {
    let button = |value: &Value| {
        let label = value.as_str().or(value["text"].as_str()).filter(|label| !label.trim().is_empty());
        let label = scrub(label.context("a button needs a label")?);
        let choice = scrub(value["callback_data"].as_str().unwrap_or(&label));
        Ok(Pressed::Choice(&choice).button(text::clip(&label, MAX_LABEL_LENGTH)))
    };
    let rows: Vec<&[Value]> = if written.iter().all(Value::is_array) {
        written.iter().filter_map(|row| Some(&row.as_array()?[..])).collect()
    } else {
        written.chunks(written.len().div_ceil(MAX_ROWS).max(2)).collect()
    };
    ensure!(rows.iter().map(|row| row.len()).sum::<usize>() <= MAX_BUTTONS, "there can be {MAX_BUTTONS} buttons");
    let rows = rows.into_iter().filter(|row| !row.is_empty()).map(|row| row.iter().map(button).collect());
    let rows: Vec<Vec<Button>> = rows.collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    ensure!(rows.iter().flatten().all(|it| seen.insert(it.data.clone())), "two buttons begin alike; make them differ");
    Ok(rows)
}
