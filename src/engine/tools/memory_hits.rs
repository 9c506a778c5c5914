//! Writes what a search has found for the model: each hit as a quotation, under a heading that code made.

use std::{collections::HashMap, path::PathBuf};

use pinchbot_base::{provenance::Provenance, scope::SessionKey};
use pinchbot_common::Untrusted;
use pinchbot_store::RecordedMessage;
use pinchbot_workspace::memory::{Found, Hit, Place};

use crate::{
    context::TurnContext,
    header,
    reading::{handle, provenance, speaker},
};

/// How much a search shows, unless it is asked for more hits than that holds.
const USUAL_CHARACTERS: usize = 4000;
const CHARACTERS_FOR_A_HIT: usize = 200;
const MAX_HITS: usize = 100;
/// What is left free of a tool's output, for the notes before and after the hits.
const BYTES_FOR_NOTES: usize = 300;
const MAX_NAME_LENGTH: usize = 200;

/// The hits that fit in a result.
#[derive(Default)]
pub(super) struct Shown {
    pub text: String,
    /// The files that are quoted.
    pub paths: Vec<PathBuf>,
    /// What is quoted of them.
    pub from_files: String,
    /// Of the messages that are quoted.
    pub provenance: Provenance,
}

/// What the headings of one search's hits are made from.
pub(super) struct Headings<'a> {
    pub turn: &'a TurnContext,
    /// A message from any other chat is shown with its chat's key.
    pub chat: &'a SessionKey,
    pub messages: &'a HashMap<i64, RecordedMessage>,
}

impl Headings<'_> {
    pub fn show(&self, found: &Found, max_hits: Option<usize>) -> Shown {
        let max_characters = USUAL_CHARACTERS.max(max_hits.unwrap_or_default().min(MAX_HITS) * CHARACTERS_FOR_A_HIT);
        let max_bytes = self.turn.tool_output_bytes.saturating_sub(BYTES_FOR_NOTES);
        let mut shown = Shown::default();
        let mut blocks = Vec::new();
        let mut characters = 0;
        let mut bytes = 0;
        for hit in found.hits.iter().take(max_hits.unwrap_or(usize::MAX)) {
            let block = header::titled(&self.heading(&hit.place), &hit.text);
            bytes += block.len() + 1;
            if characters >= max_characters || (bytes > max_bytes && !blocks.is_empty()) {
                break;
            }
            characters += block.chars().count() + 1;
            self.add_source(&mut shown, hit);
            blocks.push(block);
        }
        match (found.hits.len() - blocks.len(), found.has_more) {
            _ if blocks.is_empty() => blocks.push("Nothing found. Other words, or another language, may.".into()),
            (0, false) => {}
            (0, true) => blocks.push("[More may match less well; add words or a date]".into()),
            (left, false) => blocks.push(format!("[{left} weaker matches not shown; add words or a date]")),
            (left, true) => blocks.push(format!("[{left} or more weaker matches not shown; add words or a date]")),
        }
        if found.unsearched_files > 0 {
            blocks.push(format!("[Too much to search: {} of the older files were left out]", found.unsearched_files));
        }
        Shown { text: blocks.join("\n"), ..shown }
    }

    fn heading(&self, place: &Place) -> String {
        match place {
            Place::File { path, line, headings } => {
                let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
                let source = format!("{}#{line}", if is_plain { path.clone() } else { quoted(path) });
                if headings.is_empty() { source } else { format!("{source} under {}", quoted(&headings.join(" > "))) }
            }
            Place::Message(id) => {
                let Some(message) = self.messages.get(id) else { return handle(*id) };
                let day = message.said_at.with_timezone(&self.turn.zone).date_naive();
                let heading = format!("{} {day} {}", handle(*id), speaker(message, &self.turn.owner_ids, false));
                if message.chat == *self.chat { heading } else { format!("{heading} in {}", message.chat.as_str()) }
            }
        }
    }

    fn add_source(&self, shown: &mut Shown, hit: &Hit) {
        match &hit.place {
            Place::File { path, .. } => {
                shown.paths.push(path.into());
                shown.from_files.extend([&hit.text, "\n"]);
            }
            Place::Message(id) => {
                shown.provenance.add(self.messages.get(id).map(|it| provenance(it, &hit.text)).unwrap_or_default());
            }
        }
    }
}

fn quoted(text: &str) -> String {
    header::quoted(&Untrusted::new(text), MAX_NAME_LENGTH)
}
