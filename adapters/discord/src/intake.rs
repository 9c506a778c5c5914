//! Hands events to the inbox in order, and reads what was said while the bot had no session.
//!
//! Discord replays nothing to a new session, so each channel may then have a gap after its cursor. While a gap is open,
//! only reading the gap moves that cursor, and the channel's live events wait. The events of an unknown channel wait
//! too, until it has been looked up. Other channels are not held up. If REST keeps failing, the waiting events go ahead
//! and the cursor stays. The inbox drops the duplicates once the gap is read.

use std::{
    collections::{HashMap, HashSet},
    mem,
    time::Duration,
};

use futures::FutureExt;
use pinchbot_common::{Backoff, Batch, Bot, Event, Inbox};
use serenity::all::{GuildId, MessageId};
use tokio::sync::{OnceCell, mpsc::Receiver};

use crate::{
    client::Discord,
    cursors::{Cursors, Key},
    directory::Directory,
    edits::Edits,
    envelope,
    fetcher::{Fetch, Fetched, Fetcher},
    limiter::Priority,
    rest::{self, Failure},
    setup::invite_link,
    shard::Shard,
    wire::{Channel, ChatEvent, Dispatch, Location, Ready, Server},
};

/// The most gateway events in one batch.
const MAX_BATCH_EVENTS: usize = 512;
/// Live events stop waiting after this many failed fetches.
const MAX_TRIES: u32 = 3;

/// The live events of a channel that wait for a lookup, or for its gap to be read.
struct Backlog {
    has_gap: bool,
    waiting: Vec<ChatEvent>,
    /// The newest message that is known to exist. The cursor moves to it when the gap is closed.
    newest: Option<MessageId>,
    backoff: Backoff,
}

struct Intake<'a> {
    discord: &'a Discord,
    directory: Directory,
    cursors: Cursors,
    edits: Edits,
    fetcher: Fetcher,
    backlogs: HashMap<Location, Backlog>,
    /// Servers that this session has yet to list, and whose gaps are therefore not open yet.
    unlisted: HashSet<GuildId>,
    events: Vec<Event>,
}

/// Runs until the shard's gateway stops. The first shard to connect tells the inbox, and sets `announced`.
pub(crate) async fn run(
    discord: &Discord,
    shard: Shard,
    mut dispatches: Receiver<Dispatch>,
    inbox: &dyn Inbox,
    announced: &OnceCell<()>,
) {
    let Some(Dispatch::Ready(ready)) = dispatches.recv().await else { return };
    let handle = ready.user.username.clone();
    let link = invite_link(ready.application.id);
    let bot = Bot { handle: handle.clone(), start_link: None, link, visibility_advice: discord.advice() };
    announced.get_or_init(|| inbox.connected(bot)).await;
    let mut intake = Intake {
        discord,
        directory: Directory::new(ready.user.id, handle),
        cursors: Cursors::load(ready.user.id, shard, &inbox.cursors().await),
        edits: Edits::since(chrono::Utc::now()),
        fetcher: Fetcher::new(discord.rest.clone(), ready.user.id),
        backlogs: HashMap::new(),
        unlisted: HashSet::new(),
        events: Vec::new(),
    };
    intake.begin_session(ready);
    let mut received = Vec::new();
    loop {
        tokio::select! {
            count = dispatches.recv_many(&mut received, MAX_BATCH_EVENTS) => match count {
                0 => return,
                _ => received.drain(..).for_each(|dispatch| intake.take(dispatch)),
            },
            (location, outcome) = intake.fetcher.next() => intake.finish_fetch(location, outcome),
        }
        // Everything that was fetched while the inbox was busy is stored in one batch.
        while let Some((location, outcome)) = intake.fetcher.next().now_or_never() {
            intake.finish_fetch(location, outcome);
        }
        if !intake.events.is_empty() || intake.cursors.must_save() {
            inbox.accept(Batch { events: mem::take(&mut intake.events), cursors: intake.cursors.take_unsaved() }).await;
        }
    }
}

impl Intake<'_> {
    fn take(&mut self, dispatch: Dispatch) {
        match dispatch {
            Dispatch::Chat(ChatEvent::Update(message)) if !self.edits.is_new(&message, self.directory.bot) => {}
            // The bot may have no access to a call's channel, so that is neither looked up nor remembered.
            Dispatch::Chat(ChatEvent::Interaction(call)) if call.is_call() => self.emit(ChatEvent::Interaction(call)),
            Dispatch::Chat(chat) => self.handle_live(chat),
            Dispatch::Private(message) => self.discord.interactions.note_echo(*message),
            Dispatch::Ready(ready) => self.begin_session(ready),
            Dispatch::Server(server) if server.unavailable => {
                self.unlisted.insert(server.id);
            }
            Dispatch::Server(server) => self.list_server(server),
            Dispatch::ServerRenamed(server) => self.directory.name_server(server.id, server.name),
            Dispatch::ServerGone(server) if server.unavailable => {
                self.unlisted.insert(server.id);
            }
            Dispatch::ServerGone(server) => self.leave_server(server.id),
            Dispatch::Role(change) => self.directory.add_role(change.guild_id, change.role),
            Dispatch::MemberJoined(member) => self.events.extend(envelope::member_joined(&member)),
            Dispatch::Channels(channels) => channels.into_iter().for_each(|found| self.directory.add_channel(found)),
            Dispatch::ChannelGone(channel) => self.forget(Location { server: channel.guild_id, channel: channel.id }),
        }
    }

    fn begin_session(&mut self, ready: Ready) {
        self.unlisted = ready.guilds.iter().map(|server| server.id).collect();
        for server in self.cursors.servers() {
            if !self.unlisted.contains(&server) {
                self.leave_server(server);
            }
        }
        for location in self.cursors.locations(None) {
            self.open_gap(location, None);
        }
    }

    fn list_server(&mut self, server: Server) {
        self.unlisted.remove(&server.id);
        self.directory.name_server(server.id, server.name);
        server.roles.into_iter().for_each(|role| self.directory.add_role(server.id, role));
        let mut listed = HashMap::new();
        for channel in server.channels.into_iter().chain(server.threads) {
            let location = Location { server: Some(server.id), channel: channel.id };
            listed
                .extend(channel.last_message_id.filter(|_| channel.holds_messages()).map(|newest| (location, newest)));
            self.directory.add_channel(Channel { guild_id: location.server, ..channel });
        }
        // Archived threads are not listed, and may have been written in before they were archived.
        let others =
            self.cursors.locations(Some(server.id)).into_iter().filter(|location| !listed.contains_key(location));
        for (&location, &newest) in &listed {
            self.open_gap(location, Some(newest));
        }
        others.for_each(|location| self.open_gap(location, None));
        self.cursors.advance(Key::Server(server.id), listed.values().max().map_or(server.id.get(), |id| id.get()));
    }

    /// Forgets a server. If its cursors were kept, a bot that is invited back would answer all that was said in
    /// between.
    fn leave_server(&mut self, server: GuildId) {
        let locations = self.cursors.locations(Some(server));
        locations.into_iter().for_each(|location| self.forget(location));
        self.cursors.forget_server(server);
        self.directory.remove_server(server);
    }

    fn forget(&mut self, location: Location) {
        self.close_backlog(location);
        self.cursors.forget(Key::Channel(location));
        self.directory.remove_channel(location.channel);
    }

    fn open_gap(&mut self, location: Location, newest: Option<MessageId>) {
        let unchanged = |start: &u64| newest.is_some_and(|newest| newest.get() <= *start);
        let Some(start) = self.cursors.start(location).filter(|start| !unchanged(start)) else { return };
        // The channel needs a cursor of its own before its server's moves on.
        self.cursors.advance(Key::Channel(location), start);
        let backlog = self.backlog(location);
        backlog.has_gap = true;
        backlog.newest = backlog.newest.max(newest);
        // A page that was requested earlier may not cover this gap, so the fetch starts again.
        self.fetch_next(location, Duration::ZERO);
    }

    fn handle_live(&mut self, mut chat: ChatEvent) {
        let location = chat.location();
        for quiet in self.cursors.surplus(location.server) {
            if !self.backlogs.contains_key(&quiet) {
                self.forget(quiet);
            }
        }
        // A command can come from a channel or thread that the bot may not look up.
        if let ChatEvent::Interaction(interaction) = &mut chat
            && let Some(channel) = interaction.channel.take()
            && location.server.is_some()
            && !self.directory.knows(location.channel)
        {
            self.directory.add_channel(Channel { guild_id: location.server, ..channel });
        }
        if location.server.is_some_and(|server| self.unlisted.contains(&server)) {
            self.open_gap(location, None);
        }
        if self.directory.knows(location.channel) && !self.backlogs.contains_key(&location) {
            return match self.backlog_with_opening(location) {
                Some(backlog) => backlog.waiting.push(chat),
                None => self.emit(chat),
            };
        }
        let id = if let ChatEvent::Message(message) = &chat { Some(message.id) } else { None };
        if let Some(id) = id.filter(|_| self.cursors.get(Key::Channel(location)).is_none()) {
            // If the process dies while the message waits, this cursor lets the next process fetch it.
            self.cursors.advance(Key::Channel(location), id.get() - 1);
        }
        let backlog = self.backlog(location);
        backlog.newest = backlog.newest.max(id);
        if backlog.backoff.failures() >= MAX_TRIES {
            return self.emit(chat);
        }
        backlog.waiting.push(chat);
        if backlog.waiting.len() == 1 {
            self.fetch_next(location, Duration::ZERO);
        }
    }

    /// The backlog in which the message that began this thread is waiting. The thread's events must not overtake that.
    fn backlog_with_opening(&mut self, thread: Location) -> Option<&mut Backlog> {
        let parent = Location { channel: self.directory.parent(thread.channel)?, ..thread };
        let is_opening =
            |chat: &ChatEvent| matches!(chat, ChatEvent::Message(it) if it.id.get() == thread.channel.get());
        self.backlogs.get_mut(&parent).filter(|backlog| backlog.waiting.iter().any(is_opening))
    }

    fn backlog(&mut self, location: Location) -> &mut Backlog {
        let backoff = self.discord.timing.backoff.clone();
        self.backlogs.entry(location).or_insert(Backlog { has_gap: false, waiting: Vec::new(), newest: None, backoff })
    }

    /// Starts the next fetch that the channel needs, or releases its events if it needs none.
    fn fetch_next(&mut self, location: Location, delay: Duration) {
        let Some(backlog) = self.backlogs.get(&location) else { return };
        let priority = if backlog.waiting.is_empty() { Priority::Low } else { Priority::High };
        let wanted = backlog.has_gap || !backlog.waiting.is_empty();
        if wanted && !self.directory.knows(location.channel) {
            self.fetcher.start(location, Fetch::Channel, priority, delay);
            return;
        }
        match self.cursors.get(Key::Channel(location)).filter(|_| backlog.has_gap) {
            Some(position) => self.fetcher.start(location, Fetch::MessagesAfter(position), priority, delay),
            None => self.close_backlog(location),
        }
    }

    fn finish_fetch(&mut self, location: Location, outcome: Result<Fetched, Failure>) {
        let position = self.cursors.get(Key::Channel(location));
        match outcome {
            Ok(Fetched::Channel(channel)) => {
                let unchanged = channel.last_message_id.is_some_and(|newest| Some(newest.get()) <= position);
                self.directory.add_channel(channel);
                if unchanged { self.close_backlog(location) } else { self.fetch_next(location, Duration::ZERO) }
            }
            Ok(Fetched::Page(page)) => {
                let last = page.last().map(|message| message.id.get());
                let more = page.len() >= rest::PAGE_SIZE && last > position;
                for message in page {
                    self.cursors.advance(Key::Channel(location), message.id.get());
                    self.events.extend(envelope::events(ChatEvent::Message(Box::new(message)), &self.directory));
                }
                self.backlog(location).backoff.reset();
                if more { self.fetch_next(location, Duration::ZERO) } else { self.close_backlog(location) }
            }
            Err(Failure::Refused { code: rest::UNKNOWN_CHANNEL, .. }) => self.forget(location),
            Err(error @ Failure::Refused { .. }) => {
                tracing::debug!(channel = %location.channel, %error, "the bot may not read this Discord channel");
                self.close_backlog(location);
            }
            Err(error) => {
                let backlog = self.backlog(location);
                let delay = backlog.backoff.fail();
                if backlog.backoff.failures() == MAX_TRIES {
                    tracing::warn!(channel = %location.channel, %error, "cannot read a Discord channel");
                    mem::take(&mut backlog.waiting).into_iter().for_each(|chat| self.emit(chat));
                }
                self.fetch_next(location, delay);
            }
        }
    }

    /// Ends a channel's backlog: its waiting events are emitted, and live messages move the cursor again.
    fn close_backlog(&mut self, location: Location) {
        self.fetcher.cancel(location);
        let Some(backlog) = self.backlogs.remove(&location) else { return };
        backlog.waiting.into_iter().for_each(|chat| self.emit(chat));
        if let Some(newest) = backlog.newest {
            self.cursors.advance(Key::Channel(location), newest.get());
        }
    }

    fn emit(&mut self, chat: ChatEvent) {
        let location = chat.location();
        if let ChatEvent::Message(message) = &chat
            && !self.backlogs.contains_key(&location)
        {
            self.cursors.advance(Key::Channel(location), message.id.get());
        }
        if let ChatEvent::Vote(vote) = &chat {
            self.discord.votes.add(vote, location, &self.directory);
        }
        self.events.extend(envelope::events(chat, &self.directory));
    }
}
