//! Every transcript, read one at a time into a scratch file, so that all are known to be sound before one is saved.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs::File,
    io::{BufRead, BufReader, BufWriter, Seek, Write},
};

use anyhow::{Context, Result};
use chrono::Utc;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_engine::agent::Models;
use pinchbot_store::{Db, Decision, Positions, Preferences};

use super::{
    Progress, Report,
    audiences::{Audience, Sorter},
    chats::SessionKind,
    disk::{list_folder, name_of},
    local::{LocalModels, NO_MODEL},
    sessions::{Session, Sessions},
};

const BATCH_SIZE: usize = 100;

/// The imported conversations, held in a scratch file.
pub struct Histories {
    /// A line for each message: its chat's number, a space, and its stored form.
    spool: BufWriter<File>,
    pub chats: Vec<Chat>,
    numbers: HashMap<SessionKey, usize>,
}

/// One imported conversation.
pub struct Chat {
    pub session: SessionKey,
    pub messages: usize,
    /// Whether an earlier import has already brought it.
    pub is_done: bool,
    preferences: Preferences,
    activation: Option<(String, Decision)>,
}

/// Reads one agent's transcripts.
pub struct Reader<'a> {
    pub sorter: Sorter<'a>,
    pub sessions: &'a Sessions,
    pub models: &'a Models,
    pub local: &'a LocalModels,
    /// Whether people other than the owner could write in the `main` session.
    pub shared_main: bool,
    /// Whether groups shared the `main` session.
    pub groups_in_main: bool,
    /// Whether the agent kept quiet in the groups in which it read every message.
    pub lurks: bool,
}

impl Reader<'_> {
    fn audience(&self, session: &Session) -> Result<Audience, &'static str> {
        let chats = self.sorter.chats;
        let last = &session.route;
        match chats.kind(&session.key, last) {
            SessionKind::Other(why) => Err(why),
            SessionKind::Chat(route) => Ok(Audience::One(chats.origin(self.sorter.agent, &route, None)?.into())),
            SessionKind::Mixed if self.groups_in_main => Err("groups and direct chats are mixed in it"),
            SessionKind::Mixed => {
                let is_main = session.key == chats.main_key && !self.shared_main;
                Ok(Audience::Mixed { is_owners: is_main && (last.to.is_none() || chats.is_owners(last)) })
            }
        }
    }
}

impl Histories {
    pub fn new() -> Result<Self> {
        let spool = tempfile::tempfile().context("cannot make a scratch file")?;
        Ok(Self { spool: BufWriter::new(spool), chats: Vec::new(), numbers: HashMap::new() })
    }

    pub async fn read(&mut self, reader: &Reader<'_>, report: &mut Report, progress: &mut dyn Progress) -> Result<()> {
        let sessions = reader.sessions;
        for (done, session) in sessions.list.iter().enumerate() {
            progress.show("Reading sessions", done, sessions.list.len());
            let name = format!("{}:{}", sessions.agent, session.key);
            let found = match reader.audience(session) {
                Ok(audience) => {
                    sessions.transcript(session).await?.map(|it| (it, audience)).ok_or("it has no transcript")
                }
                Err(why) => Err(why),
            };
            let (transcript, audience) = match found {
                Ok(found) => found,
                Err(why) => {
                    report.left.add(format!("session {name}"), why);
                    continue;
                }
            };
            if transcript.is_truncated {
                report.left.add(format!("the last line of {name}"), "OpenClaw did not finish writing it");
            }
            let earlier = (("messages", "they came before its last reset or summary"), transcript.earlier);
            let sorted = reader.sorter.sort(transcript, &audience);
            let mut left = BTreeMap::from([earlier]);
            sorted.left.into_iter().for_each(|part| *left.entry(part).or_default() += 1);
            for ((what, why), count) in left.into_iter().filter(|(_, count)| *count > 0) {
                report.left.add(format!("{what} in {name} ({count})"), why);
            }
            for (key, message) in &sorted.messages {
                let number = self.number(key);
                self.chats[number].messages += 1;
                let line = format!("{number} {}\n", serde_json::to_string(message)?);
                self.spool.write_all(line.as_bytes()).context("cannot write a scratch file")?;
            }
            self.keep_choices(reader, session, &audience, report);
        }
        let current: HashSet<_> = sessions.list.iter().filter_map(|session| sessions.file_of(session)).collect();
        let files = list_folder(&sessions.folder)?;
        let old = files.iter().filter(|file| name_of(file).contains(".jsonl") && !current.contains(*file)).count();
        if old > 0 {
            report.left.add(format!("older transcripts of {} ({old})", sessions.agent), "they were reset or deleted");
        }
        Ok(())
    }

    fn number(&mut self, session: &SessionKey) -> usize {
        *self.numbers.entry(session.clone()).or_insert_with(|| {
            self.chats.push(Chat {
                session: session.clone(),
                messages: 0,
                is_done: false,
                preferences: Default::default(),
                activation: None,
            });
            self.chats.len() - 1
        })
    }

    /// Keeps what commands such as `/model` and `/activation` had set.
    fn keep_choices(&mut self, reader: &Reader, session: &Session, audience: &Audience, report: &mut Report) {
        let (key, activation) = match audience {
            Audience::Mixed { is_owners: false } => return,
            Audience::Mixed { is_owners: true } => (Scope::Private.first_session(reader.sorter.agent), None),
            Audience::One(origin) => {
                let address = &origin.message.address;
                let account = origin.account.clone();
                let always = session.always_on.filter(|_| address.thread.is_none());
                let decision = always.map(|is_on| {
                    let listens = is_on && reader.lurks;
                    (account, Decision::Activate { room: address.chat.clone(), always: is_on && !listens, listens })
                });
                (origin.session.clone(), decision)
            }
        };
        let model = match &session.model {
            Some(name) if reader.models.get(name).is_ok() => Some(name.clone()),
            Some(name) if reader.local.is_model_name(name) => {
                let why =
                    "your own model for it cannot be used here, so none answers there until you choose with /model";
                report.check.add(format!("the conversation {}, on {name}", key.0), why);
                Some(NO_MODEL.to_owned())
            }
            _ => None,
        };
        if let Some(chat) = self.numbers.get(&key).map(|number| &mut self.chats[*number]) {
            chat.preferences = Preferences { model, ..session.preferences.clone() };
            chat.activation = activation;
        }
    }

    pub fn pending(&self) -> impl Iterator<Item = &Chat> {
        self.chats.iter().filter(|chat| !chat.is_done)
    }

    pub async fn save(self, db: &mut Db, progress: &mut dyn Progress) -> Result<()> {
        for chat in self.pending() {
            db.set_positions(&chat.session, Positions::default(), Utc::now(), None).await?;
            // The bot reads it into the record when it next starts.
            db.add_backfill(&chat.session, chat.messages.try_into()?).await?;
            // The history counts as outside text, since nothing says which parts came from the web or from strangers.
            if chat.session.is_private() {
                db.set_exposed(&chat.session, true).await?;
            }
            if !chat.preferences.is_empty() {
                db.set_preferences(&chat.session, &chat.preferences).await?;
            }
            if let Some((account, decision)) = &chat.activation {
                db.decide(account, decision).await?;
            }
        }
        let total = self.pending().map(|chat| chat.messages).sum();
        let mut done = 0;
        let mut spool = self.spool.into_inner()?;
        spool.rewind()?;
        let mut positions = vec![0; self.chats.len()];
        let mut batch = Vec::new();
        for line in BufReader::new(spool).lines() {
            let line = line?;
            let (number, message) = line.split_once(' ').context("the scratch file has changed")?;
            let number: usize = number.parse()?;
            if !self.chats[number].is_done {
                batch.push((&self.chats[number].session, positions[number], message.to_owned(), None));
                positions[number] += 1;
                done += 1;
            }
            if batch.len() == BATCH_SIZE {
                db.add_to_history(std::mem::take(&mut batch)).await?;
                progress.show("Saving messages", done, total);
            }
        }
        db.add_to_history(batch).await
    }
}
