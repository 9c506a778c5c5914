//! Keeps one shard's gateway session alive, and passes its events on in order.
//!
//! A lost connection is resumed a few times, with growing delays, and then replaced by a fresh identify.
//! Identifies are spread out, because Discord resets the token of a bot that makes 1,000 in a day.

use std::{
    convert::Infallible,
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use pinchbot_common::{Backoff, Fatal, Inbox, certificate};
use serde_json::json;
use serenity::{
    all::GatewayIntents,
    constants::{Opcode, close_codes},
};
use tokio::{
    sync::mpsc::Sender,
    time::{self, sleep, sleep_until},
};
use url::Url;

use crate::{
    client::Discord,
    rest::Failure,
    setup::{CONTENT_ADVICE, bare_token, has_members_intent, lacks_content_intent},
    shard::{Halt, Shard, ShardPlan},
    socket::{Ended, Received, Socket},
    wire::{ChatEvent, Dispatch},
};

pub(crate) const MAX_RESUME_TRIES: u32 = 4;
const INVALID_API_VERSION: u16 = 4012;
const INTENTS: GatewayIntents = GatewayIntents::GUILDS
    .union(GatewayIntents::GUILD_MESSAGES)
    .union(GatewayIntents::GUILD_MESSAGE_REACTIONS)
    .union(GatewayIntents::DIRECT_MESSAGES)
    .union(GatewayIntents::DIRECT_MESSAGE_REACTIONS)
    .union(GatewayIntents::GUILD_MESSAGE_POLLS)
    .union(GatewayIntents::DIRECT_MESSAGE_POLLS);

struct Session {
    id: String,
    url: String,
    sequence: Option<u64>,
    resumes_left: u32,
}

enum Stop {
    Ended(Ended),
    Halt(Halt),
}

impl From<Ended> for Stop {
    fn from(ended: Ended) -> Self {
        Self::Ended(ended)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Token => Self::Halt(Halt::Fatal(Fatal::TokenRefused)),
            other => Self::Ended(Ended::broken(other)),
        }
    }
}

struct Gateway<'a> {
    discord: &'a Discord,
    events: Sender<Dispatch>,
    inbox: &'a dyn Inbox,
    session: Option<Session>,
    backoff: Backoff,
    plan: &'a ShardPlan,
    shard: Shard,
    /// The last identify did not ask for the message content intent.
    lacks_content: bool,
    /// The gateway refused the content intent, whatever the application's flags say.
    content_refused: bool,
    /// The last identify asked for the members intent.
    asked_for_members: bool,
    members_refused: bool,
}

/// Keeps one shard connected until it must stop.
pub(crate) async fn run(
    discord: &Discord,
    plan: &ShardPlan,
    shard: Shard,
    events: Sender<Dispatch>,
    inbox: &dyn Inbox,
) -> Halt {
    let backoff = discord.timing.backoff.clone();
    let mut gateway = Gateway {
        discord,
        events,
        inbox,
        session: None,
        backoff,
        plan,
        shard,
        lacks_content: false,
        content_refused: false,
        asked_for_members: false,
        members_refused: false,
    };
    let mut has_connected = false;
    loop {
        let ended = match gateway.connect().await {
            Err(Stop::Ended(ended)) => ended,
            Err(Stop::Halt(halt)) => return halt,
        };
        // Once the certificates have worked, a bad one is more likely a passing fault of the network's.
        has_connected |= gateway.session.is_some();
        if !has_connected && certificate::is_untrusted(&ended.to_string()) {
            return Halt::Fatal(Fatal::Other(ended.to_string()));
        }
        if let Err(halt) = gateway.prepare_retry(&ended) {
            return halt;
        }
        // Discord moves its bots between servers every few hours, so one lost connection is routine.
        let routine = gateway.session.is_some() && gateway.backoff.failures() == 0;
        let wait = gateway.backoff.fail();
        if routine {
            tracing::debug!(shard = shard.id, reason = %ended, "resuming the Discord session");
        } else {
            tracing::warn!(shard = shard.id, reason = %ended, ?wait, "not connected to Discord; trying again");
            plan.report(inbox, shard, Some(&ended.to_string()));
        }
        sleep(wait).await;
    }
}

impl Gateway<'_> {
    fn prepare_retry(&mut self, ended: &Ended) -> Result<(), Halt> {
        use close_codes::*;
        let fatal = |advice: &str| Err(Halt::Fatal(Fatal::Other(format!("{ended}. {advice}"))));
        match *ended {
            Ended::Closed(AUTHENTICATION_FAILED) => return Err(Halt::Fatal(Fatal::TokenRefused)),
            // The gateway does not say which intent it refuses, so the one that matters least goes first.
            Ended::Closed(DISALLOWED_GATEWAY_INTENTS) if self.asked_for_members => {
                self.members_refused = true;
                self.session = None;
            }
            Ended::Closed(DISALLOWED_GATEWAY_INTENTS) if self.lacks_content => return fatal(CONTENT_ADVICE),
            Ended::Closed(DISALLOWED_GATEWAY_INTENTS) => {
                self.content_refused = true;
                self.session = None;
            }
            Ended::Closed(SHARDING_REQUIRED) => return Err(Halt::Reshard(self.plan.size.grown())),
            Ended::Closed(INVALID_SHARD | INVALID_API_VERSION | INVALID_GATEWAY_INTENTS) => {
                return fatal("It does not accept how this version of Pinchbot connects.");
            }
            Ended::Closed(INVALID_SEQUENCE | SESSION_TIMEOUT) | Ended::SessionOver => self.session = None,
            Ended::Closed(_) | Ended::Broken(_) => {
                self.session.take_if(|session| session.resumes_left == 0);
            }
        }
        Ok(())
    }

    async fn connect(&mut self) -> Result<Infallible, Stop> {
        let timing = &self.discord.timing;
        let (mut socket, url, identify_slot) = match &mut self.session {
            Some(session) => (resume(self.discord, session).await?, session.url.clone(), None),
            None => {
                let mut identify_slot = self.plan.identify_slot(self.shard).await;
                let (socket, url) = self.identify(&mut identify_slot).await?;
                (socket, url, Some(identify_slot))
            }
        };
        let opened = Instant::now();
        let first = time::timeout(timing.timeout, socket.receive()).await;
        if let Some(mut identify_slot) = identify_slot {
            // Only Discord's answer shows when it counted the identify, so the wait for the next one starts now.
            *identify_slot = Instant::now() + timing.between_identifies;
        }
        let stopped = match first.unwrap_or_else(|_| Err(Ended::broken("the gateway did not start the session"))) {
            Ok(first) => {
                self.plan.report(self.inbox, self.shard, None);
                self.relay(&mut socket, &url, first).await
            }
            Err(ended) => Err(ended.into()),
        };
        if let Some(session) = &mut self.session {
            session.sequence = socket.sequence;
            if session.resumes_left == MAX_RESUME_TRIES && opened.elapsed() >= timing.stable_after {
                self.backoff.reset();
            }
        }
        stopped
    }

    async fn identify(&mut self, not_before: &mut Instant) -> Result<(Socket, String), Stop> {
        let discord = self.discord;
        sleep_until((*not_before).into()).await;
        let (gateway, application) = tokio::join!(discord.rest.gateway(), discord.rest.application());
        let gateway = gateway?;
        if !discord.may_connect_to(&gateway.url) {
            return Err(Stop::Halt(Halt::Fatal(Fatal::Other(
                "the server at apiRoot names Discord's own gateway".into(),
            ))));
        }
        let size = self.plan.size.with_recommendation(&gateway);
        if size != self.plan.size {
            return Err(Stop::Halt(Halt::Reshard(size)));
        }
        let limit = gateway.session_start_limit;
        if let Some(wait) = identify_wait(limit.remaining, Duration::from_millis(limit.reset_after)) {
            tracing::warn!(left = limit.remaining, ?wait, "Discord allows few more connections today; waiting");
            sleep(wait).await;
        }
        self.asked_for_members = !self.members_refused && application.as_ref().is_ok_and(has_members_intent);
        discord.lacks_members.store(!self.asked_for_members, Ordering::Relaxed);
        // If the application's flags cannot be read, the intent is requested and the gateway accepts or refuses it.
        self.lacks_content =
            self.content_refused || application.is_ok_and(|application| lacks_content_intent(&application));
        discord.lacks_content.store(self.lacks_content, Ordering::Relaxed);
        let mut intents = INTENTS;
        intents.set(GatewayIntents::MESSAGE_CONTENT, !self.lacks_content);
        intents.set(GatewayIntents::GUILD_MEMBERS, self.asked_for_members);
        let identify = json!({
            "token": bare_token(&discord.settings),
            "intents": intents.bits(),
            "shard": [self.shard.id, self.shard.count],
            "properties": {"os": std::env::consts::OS, "browser": "pinchbot", "device": "pinchbot"},
        });
        let mut socket = Socket::open(&discord.settings.http, &gateway.url, discord.timing.timeout).await?;
        *not_before = Instant::now() + discord.timing.between_identifies;
        socket.send(Opcode::Identify, identify).await?;
        Ok((socket, gateway.url))
    }

    async fn relay(&mut self, socket: &mut Socket, url: &str, mut received: Received) -> Result<Infallible, Stop> {
        loop {
            match (received, &mut self.session) {
                (Received::Event(Dispatch::Ready(mut ready)), session) => {
                    let resume_url = ready.resume_gateway_url.take().filter(|url| self.discord.may_connect_to(url));
                    let id = ready.session_id.clone();
                    let url = resume_url.unwrap_or_else(|| url.to_owned());
                    *session = Some(Session { id, url, sequence: None, resumes_left: MAX_RESUME_TRIES });
                    self.forward(Dispatch::Ready(ready)).await;
                }
                (_, None) => return Err(Ended::broken("the session began without a readable READY").into()),
                (Received::Resumed, Some(session)) => session.resumes_left = MAX_RESUME_TRIES,
                (Received::Event(event), Some(_)) => self.forward(event).await,
            }
            received = socket.receive().await?;
        }
    }

    async fn forward(&self, mut event: Dispatch) {
        if let Dispatch::Chat(ChatEvent::Interaction(interaction)) = &mut event {
            self.discord.defer(interaction);
        }
        // The receiver outlives this sender.
        self.events.send(event).await.ok();
    }
}

async fn resume(discord: &Discord, session: &mut Session) -> Result<Socket, Ended> {
    session.resumes_left = session.resumes_left.saturating_sub(1);
    let mut socket = Socket::open(&discord.settings.http, &session.url, discord.timing.timeout).await?;
    socket.sequence = session.sequence;
    let token = bare_token(&discord.settings);
    socket.send(Opcode::Resume, json!({"token": token, "session_id": session.id, "seq": session.sequence})).await?;
    Ok(socket)
}

impl Discord {
    fn may_connect_to(&self, gateway: &str) -> bool {
        self.settings.api_root.is_none() || !belongs_to_discord(gateway)
    }
}

fn belongs_to_discord(url: &str) -> bool {
    let host = Url::parse(url).ok().and_then(|url| url.domain().map(|host| format!(".{}", host.trim_end_matches('.'))));
    host.is_some_and(|host| [".discord.gg", ".discord.com"].iter().any(|domain| host.ends_with(domain)))
}

/// Spreads the day's last identifies over the time that is left. Discord keeps the count, so this also slows a process
/// that keeps restarting.
fn identify_wait(remaining: u64, reset_after: Duration) -> Option<Duration> {
    const SPREAD_BELOW: u32 = 500;
    const NEVER_USED: u32 = 10;
    let remaining = u32::try_from(remaining).ok().filter(|remaining| *remaining < SPREAD_BELOW)?;
    Some(reset_after / remaining.saturating_sub(NEVER_USED).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_loop_never_uses_up_the_days_identifies() {
        let mut remaining = 1000;
        let mut left = Duration::from_secs(86_400);
        assert_eq!(identify_wait(remaining, left), None);
        while !left.is_zero() {
            left -= identify_wait(remaining, left).unwrap_or_default();
            remaining -= 1;
        }
        assert_eq!(remaining, 10);
    }

    #[test]
    fn discords_own_gateway_is_told_from_others() {
        let cases = [
            ("wss://gateway.discord.gg", true),
            ("wss://gateway-us-east1-b.DISCORD.gg./", true),
            ("ws://127.0.0.1:9", false),
            ("wss://notdiscord.gg", false),
        ];
        for (url, expected) in cases {
            assert_eq!(belongs_to_discord(url), expected, "{url}");
        }
    }
}
