//! The files that came with the messages of a turn. Nothing is downloaded for a message that is only overheard.

use std::collections::HashMap;

use futures::{FutureExt, StreamExt, stream};
use pinchbot_base::{
    provenance::{NO_SITE, Provenance, Source},
    secrets,
    text::{self, Limit},
};
use pinchbot_common::{Attachment, Envelope, FileKind, MessageId};
use pinchbot_model::Picture;
use pinchbot_store::Lock;

use super::{Halt, Turn, budget, interrupt, speech};
use crate::{
    header,
    media::{Opened, Perceived, Received, Receiver, Storage},
    notice::{Language, Unread, plain},
    record,
};

const MAX_FILES: usize = 20;
/// Of a scan or a tall picture. Where a turn has many files each shows fewer, so that it has at most `MAX_FILES` in all.
const MAX_PICTURES_OF_A_FILE: usize = 8;
const MAX_PARALLEL_FILES: usize = 2;
/// Keeps the model from taking a remedy for an order to itself.
const TO_THE_SENDER: &str = "For the sender:";

#[derive(Default)]
pub(super) struct Attachments {
    /// By inbox row.
    pub blocks: HashMap<i64, Vec<String>>,
    pub pictures: Vec<Picture>,
    /// At least one file could be read.
    pub are_perceived: bool,
    /// What people are told of the files that could not be read whole, and whether each is at least kept for the tools.
    pub refusals: Vec<(String, bool)>,
    /// What transcribing them is thought to have cost.
    pub speech_tokens: u64,
    pub provenance: Provenance,
}

struct File<'a> {
    row: i64,
    message: &'a MessageId,
    index: usize,
    attachment: &'a Attachment,
    is_quoted: bool,
    author: FileAuthor,
}

/// Who made a file, as far as its message tells.
#[derive(Clone, Copy, PartialEq)]
enum FileAuthor {
    /// It is the sender's own voice note.
    Sender,
    /// The bot sent it, so the model may have written it.
    Bot,
    Unknown,
}

impl FileAuthor {
    fn provenance(self, text: &str) -> Provenance {
        match self {
            Self::Sender => Provenance::of_owners_words(text),
            Self::Bot => Provenance::of(Source::Outside),
            Self::Unknown => Provenance::of_outside_text(text, NO_SITE),
        }
    }
}

pub(super) async fn open_attachments(turn: &Turn, messages: &[(i64, &Envelope)]) -> Result<Attachments, Halt> {
    let mut files: Vec<File> = Vec::new();
    for file in messages.iter().flat_map(|(row, envelope)| files_of(*row, envelope)) {
        if files.len() < MAX_FILES && files.iter().all(|known| known.attachment.source != file.attachment.source) {
            files.push(file);
        }
    }
    let mut attachments = Attachments::default();
    // Even the name of a file that is not opened is someone else's text.
    if messages.iter().flat_map(|(row, it)| files_of(*row, it)).any(|file| file.author != FileAuthor::Sender) {
        attachments.provenance.source = Source::Outside;
    }
    if files.is_empty() || budget::exhausted_budget(turn).await?.is_some() {
        return Ok(attachments);
    }
    let receiver = Receiver {
        storage: Storage { config: &turn.app.config, agent: &turn.context.agent, scope: &turn.context.scope },
        speech: &turn.app.speech,
        account: &turn.account,
        max_pictures: (MAX_FILES / files.len()).min(MAX_PICTURES_OF_A_FILE),
        decoding: ().into(),
    };
    let work: Vec<_> = files.iter().map(|it| receiver.receive(it.message, it.index, it.attachment).boxed()).collect();
    let received = stream::iter(work).buffered(MAX_PARALLEL_FILES).collect::<Vec<_>>().boxed();
    let received = interrupt::unless_stopped(turn, received).await?;
    attachments.speech_tokens = received.iter().map(|it| it.traces.tokens).sum();
    record_transcripts(turn, &files, &received).await;

    let texts = received.iter().filter(|it| match &it.content {
        Ok(Perceived::Opened(opened)) => !opened.text.is_empty(),
        other => other.is_ok(),
    });
    let share = turn.context.tool_output_bytes / texts.count().max(1);
    for (file, received) in files.iter().zip(received) {
        let advice = match &received.content {
            Err(why) => speech::advise(turn, why).await?,
            Ok(_) => None,
        };
        attachments.add(file, received, advice, share, turn.context.language);
    }
    Ok(attachments)
}

async fn record_transcripts(turn: &Turn, files: &[File<'_>], received: &[Received]) {
    for (file, received) in files.iter().zip(received) {
        let Ok(Perceived::Speech(words)) = &received.content else { continue };
        let source = if file.author == FileAuthor::Sender { Source::Trusted } else { Source::Outside };
        let origin = turn.lead.origin(&turn.session);
        let save = || async {
            let mut change = turn.app.change_with(Lock::Session(&turn.session)).await?;
            record::add_transcript(&mut change.db, &origin, file.message, words, source).await?;
            change.commit().await
        };
        // The transcript is paid for, so a failure here must not begin the turn again.
        _ = turn.app.wait_out("record a transcript", save).await;
    }
}

impl Attachments {
    /// `advice` follows the refusal of a file that could not be read.
    fn add(&mut self, file: &File, received: Received, advice: Option<String>, share: usize, language: Language) {
        let Received { traces, content } = received;
        let mut title = header::label(file.attachment);
        let kept = traces.kept;
        if file.is_quoted {
            title = format!("{title} {}", header::OF_THE_QUOTED);
        }
        title.extend(kept.iter().map(|path| format!(", temporarily kept as {}", path.display())));
        let name = file.attachment.name.as_ref().map(|name| text::clip(name.as_typed(), 64));
        self.are_perceived |= content.is_ok();
        let block = match content {
            Ok(Perceived::Opened(opened)) => {
                let remarks =
                    opened.left_out.iter().map(|part| language.file_read_in_part(name.as_deref(), part, plain));
                self.refusals.extend(remarks.map(|remark| (remark, false)));
                self.add_opened(file.author, &title, opened, share)
            }
            Ok(Perceived::Speech(words)) => {
                self.provenance.add(file.author.provenance(&words));
                let shown = text::cut_to_fit(words, Limit::Bytes(share));
                header::titled(&format!("{title}, transcribed"), &shown)
            }
            Err(why) => {
                let is_a_photo = file.attachment.kind == FileKind::Photo;
                let is_of_use = kept.is_some() && !is_a_photo && matches!(why, Unread::UnknownKind | Unread::Video);
                let mut refusal = language.file_unread(name.as_deref(), &why);
                refusal.extend(advice.map(|advice| format!(" {advice}")));
                self.refusals.push((refusal, is_of_use));
                let remedy =
                    Language::English.remedy_for_file(&why).map(|remedy| format!(". {TO_THE_SENDER} {remedy}"));
                format!("[{title}, not read: {}{}]", Language::English.unread(&why), remedy.unwrap_or_default())
            }
        };
        self.blocks.entry(file.row).or_default().push(block);
    }

    /// Returns the file's text as a quotation, and a line for each of its pictures.
    fn add_opened(&mut self, author: FileAuthor, title: &str, opened: Opened, share: usize) -> String {
        // These go inside the quotation, since they may name a sheet. At its top they outlast a cut.
        let left_out =
            opened.left_out.iter().map(|part| Language::English.file_read_in_part(None, part, str::to_owned));
        let text: String =
            left_out.map(|remark| format!("[{TO_THE_SENDER} {remark}]\n")).chain([opened.text]).collect();
        let mut lines = Vec::new();
        if !text.is_empty() || opened.pictures.is_empty() {
            let text = secrets::scrub(text.trim_end());
            let cut = text::head_and_tail(&text, Limit::Bytes(share));
            let shown = cut.as_deref().unwrap_or(&text);
            self.provenance.add(author.provenance(shown));
            let whole = opened.whole_text.filter(|_| cut.is_some());
            let rest = whole.map(|path| format!("; read {} for the middle", path.display()));
            lines.push(header::titled(&format!("{title}{}", rest.unwrap_or_default()), shown));
        }
        let count = opened.pictures.len();
        for (number, (picture, page)) in (1..).zip(opened.pictures) {
            let which = match page {
                Some(page) => format!(", page {page}"),
                None if count > 1 => format!(", piece {number} of {count} from the top"),
                None => String::new(),
            };
            lines.push(format!("[{title}{which}, {}]", header::SHOWN_BELOW));
            self.pictures.push(picture);
        }
        lines.join("\n")
    }
}

fn files_of(row: i64, Envelope { trusted, content }: &Envelope) -> impl Iterator<Item = File<'_>> {
    let replies_to_us = trusted.reply_to.as_ref().is_some_and(|reply| reply.ours);
    let author = move |attachment: &Attachment, is_quoted: bool| match is_quoted {
        true if replies_to_us => FileAuthor::Bot,
        false if attachment.kind == FileKind::Voice && content.forwarded_from.is_none() => FileAuthor::Sender,
        _ => FileAuthor::Unknown,
    };
    let quoted = trusted.reply_to.iter().map(|reply| (&reply.message, &content.quoted_attachments, true));
    let files = quoted.chain([(&trusted.message, &content.attachments, false)]).flat_map(
        move |(message, attachments, is_quoted)| {
            attachments.iter().enumerate().map(move |(index, attachment)| File {
                row,
                message,
                index,
                attachment,
                is_quoted,
                author: author(attachment, is_quoted),
            })
        },
    );
    // The words of our own voice note are in the history already.
    files.filter(move |file| !(file.author == FileAuthor::Bot && file.attachment.kind == FileKind::Voice))
}
