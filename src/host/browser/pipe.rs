//! The DevTools protocol's messages: JSON, each ended by a NUL.
//!
//! A long page's tree is tens of megabytes, so a thread parses it as it arrives and keeps only what is shown.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    sync::LazyLock,
    thread,
};

use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStdin, ChildStdout},
    sync::mpsc,
};

use super::snapshot::{self, Node};

const MAX_MESSAGE_LENGTH: u64 = 64 << 20;
/// Once this many messages are queued, further events wait in the browser.
const MAX_QUEUED_MESSAGES: usize = 16;

/// An answer or an event from the browser.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    /// The id of the command that this answers. An event has none.
    pub id: Option<u64>,
    pub session_id: String,
    pub method: String,
    pub params: Value,
    pub result: Answer,
    pub error: Option<Value>,
}

/// The result of a command.
#[derive(Default, Deserialize)]
pub(super) struct Answer {
    #[serde(default, deserialize_with = "snapshot::nodes")]
    pub nodes: Vec<Node>,
    #[serde(flatten)]
    pub rest: Value,
}

/// The connection to the browser's DevTools protocol.
pub(super) struct Pipe {
    commands: ChildStdin,
    messages: mpsc::Receiver<Option<Message>>,
    last_id: u64,
    /// The bytes that a cancelled write left unsent. Without them the next command would be garbled.
    unsent: io::Cursor<Vec<u8>>,
}

impl Pipe {
    pub fn new(commands: ChildStdin, answers: ChildStdout) -> io::Result<Self> {
        let answers = File::from(answers.into_owned_fd()?);
        let (sender, messages) = mpsc::channel(MAX_QUEUED_MESSAGES);
        thread::Builder::new().name("browser".into()).spawn(move || read(answers, &sender))?;
        Ok(Self { commands, messages, last_id: 0, unsent: io::Cursor::default() })
    }

    /// Sends a command to a tab, or to the browser itself. Returns the id that the answer will have.
    pub async fn send(&mut self, tab: Option<&str>, method: &str, params: Value) -> io::Result<u64> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(tab) = tab {
            command["sessionId"] = tab.into();
        }
        self.unsent.get_mut().extend(format!("{command}\0").bytes());
        self.commands.write_all_buf(&mut self.unsent).await?;
        self.unsent = io::Cursor::default();
        Ok(self.last_id)
    }

    /// Returns `None` when the browser has gone, and `Some(None)` for a message that is too long or unreadable.
    pub async fn receive(&mut self) -> Option<Option<Message>> {
        self.messages.recv().await
    }
}

fn read(answers: File, messages: &mpsc::Sender<Option<Message>>) -> io::Result<()> {
    let mut source = BufReader::new(SurrogateFilter { source: BufReader::new(answers), piece: io::Cursor::default() });
    while !source.fill_buf()?.is_empty() {
        // The deserializer stops at the message's closing brace.
        let mut json = serde_json::Deserializer::from_reader(source.by_ref().take(MAX_MESSAGE_LENGTH));
        if messages.blocking_send(Message::deserialize(&mut json).ok()).is_err() {
            break;
        }
        source.skip_until(0)?;
    }
    Ok(())
}

/// Drops the half of a surrogate pair that is left where a script has cut an emoji, and that the parser refuses.
struct SurrogateFilter {
    source: BufReader<File>,
    piece: io::Cursor<Vec<u8>>,
}

impl Read for SurrogateFilter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..").expect("the pattern is valid")
        });
        if self.piece.fill_buf()?.is_empty() {
            // A brace is never inside an escape, and ends each message.
            let mut piece = Vec::new();
            self.source.by_ref().take(MAX_MESSAGE_LENGTH).read_until(b'}', &mut piece)?;
            if piece.contains(&b'\\') {
                piece = ESCAPES.replace_all(&piece, b"$1").into();
            }
            self.piece = io::Cursor::new(piece);
        }
        Read::read(&mut self.piece, buffer)
    }
}
