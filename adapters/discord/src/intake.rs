//! Hands events to the inbox in order, and reads what was said while the bot had no session.
//!
//! Discord replays nothing to a new session, so each channel may then have a gap after its cursor. While a gap is
//! open only reading it moves that cursor, and the channel's live events wait behind it; so do those of a channel
//! that must first be looked up. No other channel waits. If REST keeps failing, the waiting events go ahead, the
//! cursor stays, and the inbox drops the repeats once the gap is read.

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
    Discord,
    cursors::{Cursors, Key},
    directory::Directory,
    edits::Edits,
    envelope,
    errands::{Errand, Errands, Found},
    limiter::Priority,
    rest::{self, Failure},
    setup::invite_link,
    shards::Shard,
    wire::{Channel, Chat, Dispatch, Place, Ready, Server},
};

/// The most gateway events in one batch.
const BATCH: usize = 512;
/// Live events wait through this many failed errands.
const MAX_TRIES: u32 = 3;

/// What stands between a channel's live events and the inbox.
struct Backlog {
    gap: bool,
    waiting: Vec<Chat>,
    /// The newest message known to exist, where the cursor goes when the gap is closed.
    newest: Option<MessageId>,
    backoff: Backoff,
}

struct Intake<'a> {
    discord: &'a Discord,
    directory: Directory,
    cursors: Cursors,
    edits: Edits,
    errands: Errands,
    backlogs: HashMap<Place, Backlog>,
    /// Servers that this session has yet to list, and whose gaps are therefore not open yet.
    unlisted: HashSet<GuildId>,
    events: Vec<Event>,
}

/// Returns when the shard's gateway has stopped. The first shard to connect sets `introduced`.
pub async fn run(
    discord: &Discord,
    shard: Shard,
    mut dispatches: Receiver<Dispatch>,
    inbox: &dyn Inbox,
    introduced: &OnceCell<()>,
) {
    let Some(Dispatch::Ready(ready)) = dispatches.recv().await else { return };
    let handle = ready.user.username.clone();
    let link = invite_link(ready.application.id);
    let bot = Bot { handle: handle.clone(), start_link: None, link, hearing_advice: discord.advice() };
    introduced.get_or_init(|| inbox.connected(bot)).await;
    let mut intake = Intake {
        discord,
        directory: Directory::new(ready.user.id, handle),
        cursors: Cursors::load(ready.user.id, shard, &inbox.cursors().await),
        edits: Edits::since(chrono::Utc::now()),
        errands: Errands::new(discord.rest.clone(), ready.user.id),
        backlogs: HashMap::new(),
        unlisted: HashSet::new(),
        events: Vec::new(),
    };
    intake.begin_session(ready);
    let mut piled_up = Vec::new();
    loop {
        tokio::select! {
            count = dispatches.recv_many(&mut piled_up, BATCH) => match count {
                0 => return,
                _ => piled_up.drain(..).for_each(|dispatch| intake.take(dispatch)),
            },
            (place, outcome) = intake.errands.next() => intake.finish_errand(place, outcome),
        }
        // All that was read while the inbox was busy shares one write.
        while let Some((place, outcome)) = intake.errands.next().now_or_never() {
            intake.finish_errand(place, outcome);
        }
        if !intake.events.is_empty() || intake.cursors.must_save() {
            inbox.accept(Batch { events: mem::take(&mut intake.events), cursors: intake.cursors.take_unsaved() }).await;
        }
    }
}

impl Intake<'_> {
    fn take(&mut self, dispatch: Dispatch) {
        match dispatch {
            Dispatch::Chat(Chat::Update(message)) if !self.edits.is_new(&message, self.directory.bot) => {}
            Dispatch::Chat(chat) => self.take_live(chat),
            Dispatch::Private(message) => self.discord.interactions.note_echo(*message),
            Dispatch::Ready(ready) => self.begin_session(ready),
            Dispatch::Server(server) if server.unavailable => drop(self.unlisted.insert(server.id)),
            Dispatch::Server(server) => self.list_server(server),
            Dispatch::ServerRenamed(server) => self.directory.name_server(server.id, server.name),
            Dispatch::ServerGone(server) if server.unavailable => drop(self.unlisted.insert(server.id)),
            Dispatch::ServerGone(server) => self.leave_server(server.id),
            Dispatch::Role(change) => self.directory.add_role(change.guild_id, change.role),
            Dispatch::Channels(channels) => channels.into_iter().for_each(|found| self.directory.add_channel(found)),
            Dispatch::ChannelGone(channel) => self.forget(Place { server: channel.guild_id, channel: channel.id }),
        }
    }

    fn begin_session(&mut self, ready: Ready) {
        self.unlisted = ready.guilds.iter().map(|server| server.id).collect();
        for server in self.cursors.servers() {
            if !self.unlisted.contains(&server) {
                self.leave_server(server);
            }
        }
        for place in self.cursors.places(None) {
            self.open_gap(place, None);
        }
    }

    fn list_server(&mut self, server: Server) {
        self.unlisted.remove(&server.id);
        self.directory.name_server(server.id, server.name);
        server.roles.into_iter().for_each(|role| self.directory.add_role(server.id, role));
        let mut listed = HashMap::new();
        for channel in server.channels.into_iter().chain(server.threads) {
            let place = Place { server: Some(server.id), channel: channel.id };
            listed.extend(channel.last_message_id.filter(|_| channel.holds_messages()).map(|newest| (place, newest)));
            self.directory.add_channel(Channel { guild_id: place.server, ..channel });
        }
        // Archived threads are not listed, and may have been written in before they were archived.
        let others = self.cursors.places(Some(server.id)).into_iter().filter(|place| !listed.contains_key(place));
        for (&place, &newest) in &listed {
            self.open_gap(place, Some(newest));
        }
        others.for_each(|place| self.open_gap(place, None));
        self.cursors.advance(Key::Server(server.id), listed.values().max().map_or(server.id.get(), |id| id.get()));
    }

    /// Were its cursors kept, a bot that is invited back would answer all that was said in between.
    fn leave_server(&mut self, server: GuildId) {
        let places = self.cursors.places(Some(server));
        places.into_iter().for_each(|place| self.forget(place));
        self.cursors.forget_server(server);
        self.directory.remove_server(server);
    }

    fn forget(&mut self, place: Place) {
        self.settle(place);
        self.cursors.forget(Key::Channel(place));
        self.directory.remove_channel(place.channel);
    }

    fn open_gap(&mut self, place: Place, newest: Option<MessageId>) {
        let unchanged = |start: &u64| newest.is_some_and(|newest| newest.get() <= *start);
        let Some(start) = self.cursors.start(place).filter(|start| !unchanged(start)) else { return };
        // The channel needs a cursor of its own before its server's moves on.
        self.cursors.advance(Key::Channel(place), start);
        let backlog = self.backlog(place);
        backlog.gap = true;
        backlog.newest = backlog.newest.max(newest);
        // A page that was asked for before now may end short of this gap.
        self.proceed(place, Duration::ZERO);
    }

    fn take_live(&mut self, mut chat: Chat) {
        let place = chat.place();
        for quiet in self.cursors.surplus(place.server) {
            if !self.backlogs.contains_key(&quiet) {
                self.forget(quiet);
            }
        }
        // A command can come from a channel or thread that the bot may not look up.
        if let Chat::Interaction(interaction) = &mut chat
            && let Some(channel) = interaction.channel.take()
            && place.server.is_some()
            && !self.directory.knows(place.channel)
        {
            self.directory.add_channel(Channel { guild_id: place.server, ..channel });
        }
        if place.server.is_some_and(|server| self.unlisted.contains(&server)) {
            self.open_gap(place, None);
        }
        if self.directory.knows(place.channel) && !self.backlogs.contains_key(&place) {
            return self.pass(chat);
        }
        let id = if let Chat::Message(message) = &chat { Some(message.id) } else { None };
        if let Some(id) = id.filter(|_| self.cursors.get(Key::Channel(place)).is_none()) {
            // Should the process die while the message waits, the next one knows where to find it.
            self.cursors.advance(Key::Channel(place), id.get() - 1);
        }
        let backlog = self.backlog(place);
        backlog.newest = backlog.newest.max(id);
        if backlog.backoff.failures() >= MAX_TRIES {
            return self.pass(chat);
        }
        backlog.waiting.push(chat);
        if backlog.waiting.len() == 1 {
            self.proceed(place, Duration::ZERO);
        }
    }

    fn backlog(&mut self, place: Place) -> &mut Backlog {
        let backoff = self.discord.timing.backoff.clone();
        self.backlogs.entry(place).or_insert(Backlog { gap: false, waiting: Vec::new(), newest: None, backoff })
    }

    /// Starts the next errand that the place needs, or lets its events through if it needs none.
    fn proceed(&mut self, place: Place, delay: Duration) {
        let Some(backlog) = self.backlogs.get(&place) else { return };
        let priority = if backlog.waiting.is_empty() { Priority::Aside } else { Priority::Front };
        let wanted = backlog.gap || !backlog.waiting.is_empty();
        match self.cursors.get(Key::Channel(place)).filter(|_| backlog.gap) {
            _ if wanted && !self.directory.knows(place.channel) => {
                self.errands.start(place, Errand::LookUp, priority, delay);
            }
            Some(position) => self.errands.start(place, Errand::ReadAfter(position), priority, delay),
            None => self.settle(place),
        }
    }

    fn finish_errand(&mut self, place: Place, outcome: Result<Found, Failure>) {
        let position = self.cursors.get(Key::Channel(place));
        match outcome {
            Ok(Found::Channel(channel)) => {
                let unchanged = channel.last_message_id.is_some_and(|newest| Some(newest.get()) <= position);
                self.directory.add_channel(channel);
                if unchanged { self.settle(place) } else { self.proceed(place, Duration::ZERO) }
            }
            Ok(Found::Page(page)) => {
                let last = page.last().map(|message| message.id.get());
                let more = page.len() >= rest::PAGE && last > position;
                for message in page {
                    self.cursors.advance(Key::Channel(place), message.id.get());
                    self.events.extend(envelope::events(Chat::Message(Box::new(message)), &self.directory));
                }
                self.backlog(place).backoff.reset();
                if more { self.proceed(place, Duration::ZERO) } else { self.settle(place) }
            }
            Err(Failure::Refused { code: rest::UNKNOWN_CHANNEL, .. }) => self.forget(place),
            Err(error @ Failure::Refused { .. }) => {
                tracing::debug!(channel = %place.channel, %error, "the bot may not read this Discord channel");
                self.settle(place);
            }
            Err(error) => {
                let backlog = self.backlog(place);
                let delay = backlog.backoff.fail();
                if backlog.backoff.failures() == MAX_TRIES {
                    tracing::warn!(channel = %place.channel, %error, "cannot read a Discord channel");
                    mem::take(&mut backlog.waiting).into_iter().for_each(|chat| self.pass(chat));
                }
                self.proceed(place, delay);
            }
        }
    }

    /// Nothing more is to be read: what waited goes on, and live messages move the cursor again.
    fn settle(&mut self, place: Place) {
        self.errands.cancel(place);
        let Some(backlog) = self.backlogs.remove(&place) else { return };
        backlog.waiting.into_iter().for_each(|chat| self.pass(chat));
        if let Some(newest) = backlog.newest {
            self.cursors.advance(Key::Channel(place), newest.get());
        }
    }

    fn pass(&mut self, chat: Chat) {
        let place = chat.place();
        if let Chat::Message(message) = &chat
            && !self.backlogs.contains_key(&place)
        {
            self.cursors.advance(Key::Channel(place), message.id.get());
        }
        self.events.extend(envelope::events(chat, &self.directory));
    }
}
