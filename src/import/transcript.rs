//! One session's transcript, from a file, a table or a cold archive, as far as OpenClaw's model still saw it.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use ruzstd::decoding::StreamingDecoder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    disk::name_of,
    message::SourceMessage,
    sessions::{Session, Sessions},
};

/// The most that one compressed entry may expand to.
const MAX_ENTRY_BYTES: u64 = 64 * 1024 * 1024;

/// What was said in one OpenClaw session.
#[derive(Default)]
pub struct Transcript {
    /// The summary of the messages that came before.
    pub summary: Option<String>,
    pub messages: Vec<SourceMessage>,
    /// How many messages came before the last reset or summary.
    pub earlier: usize,
    /// Whether the last line is incomplete, because OpenClaw ended while writing it.
    pub is_truncated: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawEntry<'a> {
    #[serde(rename = "type", default)]
    kind: String,
    id: Option<String>,
    /// The outer `None` is for the oldest transcripts, which are plain lists with no parents.
    #[serde(default, deserialize_with = "present")]
    parent_id: Option<Option<String>>,
    target_id: Option<String>,
    first_kept_entry_id: Option<String>,
    #[serde(borrow)]
    summary: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

enum Body {
    Message(SourceMessage),
    /// A reset or a compaction, with the index of the first entry that it keeps, and its summary.
    Cut {
        first_kept: Option<usize>,
        summary: Option<String>,
    },
    Other,
}

/// The entries form a tree, in which each comes after its parent.
#[derive(Default)]
struct Entries {
    list: Vec<(Option<usize>, Body)>,
    places: HashMap<String, usize>,
    is_truncated: bool,
}

impl Entries {
    fn add(&mut self, json: &[u8]) -> serde_json::Result<()> {
        let entry: RawEntry = serde_json::from_slice(json)?;
        let place = |id: &String| self.places.get(id).copied();
        let previous = self.list.len().checked_sub(1);
        let parent = match (entry.kind.as_str(), &entry.parent_id) {
            ("leaf", _) => entry.target_id.as_ref().and_then(place),
            (_, Some(id)) => id.as_ref().and_then(|id| place(id).or(previous)),
            (_, None) => previous,
        };
        let body = match (entry.kind.as_str(), entry.message) {
            ("message", Some(message)) => SourceMessage::read(message)?.map_or(Body::Other, Body::Message),
            ("compaction" | "reset", _) => Body::Cut {
                first_kept: entry.first_kept_entry_id.as_ref().and_then(place),
                summary: entry.summary.and_then(|summary| serde_json::from_str(summary.get()).ok()),
            },
            _ => Body::Other,
        };
        self.places.extend(entry.id.map(|id| (id, self.list.len())));
        self.list.push((parent, body));
        Ok(())
    }

    fn add_lines(
        &mut self,
        mut lines: impl BufRead,
        add: impl Fn(&mut Self, &[u8]) -> serde_json::Result<()>,
    ) -> Result<()> {
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            if lines.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if line.trim_ascii().is_empty() {
                continue;
            }
            match add(self, &line) {
                Err(error) if error.is_eof() && !line.ends_with(b"\n") => self.is_truncated = true,
                Err(_) => bail!("line {number} is not an entry"),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn into_transcript(mut self) -> Transcript {
        let mut transcript = Transcript { is_truncated: self.is_truncated, ..Transcript::default() };
        let mut next = self.list.len().checked_sub(1);
        let mut first_kept = None;
        while let Some(place) = next {
            let (parent, body) = std::mem::replace(&mut self.list[place], (None, Body::Other));
            match body {
                Body::Message(_) if first_kept.is_some_and(|first| place < first) => transcript.earlier += 1,
                Body::Message(message) => transcript.messages.push(message),
                Body::Cut { first_kept: first, summary } if first_kept.is_none() => {
                    first_kept = first.or(Some(place));
                    transcript.summary = summary;
                }
                _ => {}
            }
            next = parent;
        }
        transcript.messages.reverse();
        transcript
    }
}

impl Sessions {
    /// Reads a session's transcript, if it has one.
    pub async fn transcript(&self, session: &Session) -> Result<Option<Transcript>> {
        let mut entries = Entries::default();
        self.add_archive(session, &mut entries).await?;
        let zstd_column = "SELECT name FROM pragma_table_info('transcript_events') WHERE name = 'event_zstd'";
        let sql = if self.tables.rows::<(String,)>(zstd_column, None).await?.is_empty() {
            "SELECT seq, event_json, NULL FROM transcript_events WHERE session_id = $1 ORDER BY seq"
        } else {
            "SELECT seq, event_json, event_zstd FROM transcript_events WHERE session_id = $1 ORDER BY seq"
        };
        let rows: Vec<(i64, Option<String>, Option<Vec<u8>>)> = self.tables.rows(sql, Some(&session.id)).await?;
        for (number, json, packed) in rows {
            let json = json.map_or_else(|| unpack(&packed.unwrap_or_default()), |json| Ok(json.into_bytes()));
            let damage = || self.tables.damage(format!("entry {number} of {} cannot be read", session.key));
            entries.add(&json.map_err(|_| damage())?).map_err(|_| damage())?;
        }
        if entries.list.is_empty() {
            let Some(path) = self.file_of(session) else { return Ok(None) };
            let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let added = entries.add_lines(BufReader::new(file), Entries::add);
            added.with_context(|| format!("{} is damaged", path.display()))?;
        }
        Ok(Some(entries.into_transcript()))
    }

    /// Finds a session's transcript file. It looks only beside the index, since the stored path may be another
    /// machine's.
    pub fn file_of(&self, session: &Session) -> Option<PathBuf> {
        let topic = session.key.split_once(":topic:").map(|(_, topic)| format!("{}-topic-{topic}.jsonl", session.id));
        let names = session.file.iter().cloned().chain(topic).chain([format!("{}.jsonl", session.id)]);
        names.map(|name| self.folder.join(name_of(Path::new(&name.replace('\\', "/"))))).find(|path| path.is_file())
    }

    async fn add_archive(&self, session: &Session, entries: &mut Entries) -> Result<()> {
        #[derive(Deserialize)]
        struct Record {
            row: Option<Row>,
        }
        #[derive(Deserialize)]
        struct Row {
            event_json: Option<String>,
        }
        let sql = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = $1";
        let Some((name, blob)) = self.tables.rows::<(String, Option<Vec<u8>>)>(sql, Some(&session.id)).await?.pop()
        else {
            return Ok(());
        };
        let path = self.folder.join("cold").join(name_of(Path::new(&name)));
        let read = || {
            let packed = blob.map_or_else(|| std::fs::read(&path), Ok)?;
            let lines = StreamingDecoder::new(&packed[..]).map_err(|error| anyhow!("{error}"))?;
            entries.add_lines(BufReader::new(lines), |entries, line| {
                let event = serde_json::from_slice::<Record>(line)?.row.and_then(|row| row.event_json);
                event.map_or(Ok(()), |event| entries.add(event.as_bytes()))
            })
        };
        read().with_context(|| format!("{} is damaged", path.display()))
    }
}

fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut json = Vec::new();
    StreamingDecoder::new(packed).map_err(io::Error::other)?.take(MAX_ENTRY_BYTES).read_to_end(&mut json)?;
    Ok(json)
}
