//! Keeps one shard's gateway session alive, and passes its events on in order.
//!
//! A lost connection is resumed a few times, with growing delays, and then replaced by a fresh identify.
//! Identifies are rationed, because Discord resets the token of a bot that makes 1,000 in a day.

use std::{
    convert::Infallible,
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use pinchbot_common::{Backoff, Fatal, Inbox};
use serde_json::json;
use serenity::{
    all::GatewayIntents,
    constants::{Opcode, close_codes},
};
use tokio::{
    sync::mpsc::Sender,
    time::{sleep, sleep_until, timeout},
};
use url::Url;

use crate::{
    Discord,
    rest::Failure,
    setup::{CONTENT_ADVICE, bare_token, lacks_content_intent},
    shards::{Halt, Shard, ShardPlan},
    socket::{Ended, Received, Socket},
    wire::{Chat, Dispatch},
};

pub const RESUME_TRIES: u32 = 4;
const INVALID_API_VERSION: u16 = 4012;
const INTENTS: GatewayIntents = GatewayIntents::GUILDS
    .union(GatewayIntents::GUILD_MESSAGES)
    .union(GatewayIntents::GUILD_MESSAGE_REACTIONS)
    .union(GatewayIntents::DIRECT_MESSAGES)
    .union(GatewayIntents::DIRECT_MESSAGE_REACTIONS);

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
    /// The last identify did not ask for the content intent.
    deaf: bool,
    /// The gateway refused the content intent, whatever the application's flags say.
    content_refused: bool,
}

pub async fn run(
    discord: &Discord,
    plan: &ShardPlan,
    shard: Shard,
    events: Sender<Dispatch>,
    inbox: &dyn Inbox,
) -> Halt {
    let backoff = discord.timing.backoff.clone();
    let mut gateway =
        Gateway { discord, events, inbox, session: None, backoff, plan, shard, deaf: false, content_refused: false };
    loop {
        let ended = match gateway.connect().await {
            Err(Stop::Ended(ended)) => ended,
            Err(Stop::Halt(halt)) => return halt,
        };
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
            Ended::Closed(DISALLOWED_GATEWAY_INTENTS) if self.deaf => return fatal(CONTENT_ADVICE),
            Ended::Closed(DISALLOWED_GATEWAY_INTENTS) => (self.content_refused, self.session) = (true, None),
            Ended::Closed(SHARDING_REQUIRED) => return Err(Halt::Reshard(self.plan.size.grown())),
            Ended::Closed(INVALID_SHARD | INVALID_API_VERSION | INVALID_GATEWAY_INTENTS) => {
                return fatal("It does not accept how this version of Pinchbot connects.");
            }
            Ended::Closed(INVALID_SEQUENCE | SESSION_TIMEOUT) | Ended::SessionOver => self.session = None,
            Ended::Closed(_) | Ended::Broken(_) => drop(self.session.take_if(|session| session.resumes_left == 0)),
        }
        Ok(())
    }

    async fn connect(&mut self) -> Result<Infallible, Stop> {
        let timing = &self.discord.timing;
        let (mut socket, url, turn) = match &mut self.session {
            Some(session) => (resume(self.discord, session).await?, session.url.clone(), None),
            None => {
                let mut turn = self.plan.turn(self.shard).await;
                let (socket, url) = self.identify(&mut turn).await?;
                (socket, url, Some(turn))
            }
        };
        let opened = Instant::now();
        let first = timeout(timing.deadline, socket.receive()).await;
        if let Some(mut turn) = turn {
            // Only its answer shows when Discord counted the identify.
            *turn = Instant::now() + timing.between_identifies;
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
            if session.resumes_left == RESUME_TRIES && opened.elapsed() >= timing.steady {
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
        let size = self.plan.size.advised_by(&gateway);
        if size != self.plan.size {
            return Err(Stop::Halt(Halt::Reshard(size)));
        }
        let limit = gateway.session_start_limit;
        if let Some(wait) = identify_wait(limit.remaining, Duration::from_millis(limit.reset_after)) {
            tracing::warn!(left = limit.remaining, ?wait, "Discord allows few more connections today; waiting");
            sleep(wait).await;
        }
        // Where the flags cannot be read, the gateway will tell.
        self.deaf = self.content_refused || application.is_ok_and(|application| lacks_content_intent(&application));
        discord.deaf.store(self.deaf, Ordering::Relaxed);
        let identify = json!({
            "token": bare_token(&discord.settings),
            "intents": if self.deaf { INTENTS } else { INTENTS | GatewayIntents::MESSAGE_CONTENT }.bits(),
            "shard": [self.shard.id, self.shard.count],
            "properties": {"os": std::env::consts::OS, "browser": "pinchbot", "device": "pinchbot"},
        });
        let mut socket = Socket::open(&discord.settings.http, &gateway.url, discord.timing.deadline).await?;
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
                    *session = Some(Session { id, url, sequence: None, resumes_left: RESUME_TRIES });
                    self.pass_on(Dispatch::Ready(ready)).await;
                }
                (_, None) => return Err(Ended::broken("the session began without a readable READY").into()),
                (Received::Resumed, Some(session)) => session.resumes_left = RESUME_TRIES,
                (Received::Event(event), Some(_)) => self.pass_on(event).await,
            }
            received = socket.receive().await?;
        }
    }

    async fn pass_on(&self, mut event: Dispatch) {
        if let Dispatch::Chat(Chat::Interaction(interaction)) = &mut event {
            self.discord.defer(interaction);
        }
        // The receiver outlives this sender.
        self.events.send(event).await.ok();
    }
}

async fn resume(discord: &Discord, session: &mut Session) -> Result<Socket, Ended> {
    session.resumes_left = session.resumes_left.saturating_sub(1);
    let mut socket = Socket::open(&discord.settings.http, &session.url, discord.timing.deadline).await?;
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

/// Spreads the day's last identifies over the time that is left. Discord does the counting, so it slows a process
/// that keeps restarting too.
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
