//! The text that the record keeps of a message. What is not text is named in brackets.

use pinchbot_base::secrets;
use pinchbot_common::{Body, Content, ExternalQuote, FileKind, Platform, Untrusted};

/// A transcript comes last, after this.
const TRANSCRIPT: &str = "\n[transcript] ";

pub(super) fn of_content(content: &Content) -> String {
    let mut pieces = Vec::from_iter(content.forwarded_from.as_ref().map(|from| forward_label(from.as_typed())));
    pieces.extend(Some(content.text.as_typed()).filter(|text| !text.is_empty()).map(str::to_owned));
    pieces.extend(content.external_quote.iter().map(quote_label));
    pieces.extend(content.described.iter().map(|what| format!("[{}]", what.as_typed())));
    pieces.extend(content.attachments.iter().map(|it| file_label(it.kind, it.name.as_ref().map(Untrusted::as_typed))));
    secrets::scrub(&pieces.join(" ")).into_owned()
}

pub(super) fn of_body(platform: &dyn Platform, body: &Body) -> String {
    let text = match body {
        Body::Text(part) => platform.plain_text(part),
        Body::File { name, kind, .. } => file_label(*kind, Some(name)),
        Body::Poll { question, options, .. } => format!("[poll {question}: {}]", options.join(", ")),
    };
    secrets::scrub(&text).into_owned()
}

pub(super) fn forward_label(from: &str) -> String {
    if from.is_empty() { "[forwarded]".into() } else { format!("[forwarded from {from}]") }
}

fn quote_label(ExternalQuote { author, text }: &ExternalQuote) -> String {
    format!("[quotes {} from another chat: {}]", author.as_typed(), text.as_typed())
}

fn file_label(kind: FileKind, name: Option<&str>) -> String {
    let kind = match kind {
        FileKind::Photo => "picture",
        FileKind::Voice => "voice note",
        FileKind::Audio => "recording",
        FileKind::Video => "video",
        FileKind::Document => "file",
    };
    name.map_or_else(|| format!("[{kind}]"), |name| format!("[{kind} {name}]"))
}

/// It takes the place of an earlier one, since a recording is transcribed again for each reply to it.
pub(super) fn with_transcript(text: &str, transcript: &str) -> String {
    let before = text.split_once(TRANSCRIPT).map_or(text, |(before, _)| before);
    format!("{before}{TRANSCRIPT}{}", secrets::scrub(transcript))
}

pub(super) fn transcript_in(text: &str) -> Option<&str> {
    text.split_once(TRANSCRIPT).map(|(_, transcript)| transcript)
}
