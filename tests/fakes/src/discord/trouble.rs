//! What goes wrong.

use std::time::{Duration, Instant};

use super::{Discord, Fault, state::Frame};

impl Discord {
    /// The next call whose route contains `pattern` meets this fault. Faults queue up.
    pub fn fail_next(&self, pattern: &str, fault: Fault) {
        self.state.change(|state| state.faults.push((pattern.to_owned(), fault, 1)));
    }

    /// Every call whose route contains `pattern` meets this fault, until [`Discord::heal`].
    pub fn fail_always(&self, pattern: &str, fault: Fault) {
        self.state.change(|state| state.faults.push((pattern.to_owned(), fault, usize::MAX)));
    }

    /// Removes all REST faults.
    pub fn heal(&self) {
        self.state.change(|state| state.faults.clear());
    }

    /// Allows this many messages in each channel for each window, and announces it in `X-RateLimit` headers.
    pub fn limit_sends(&self, count: u32, window: Duration) {
        self.state.change(|state| state.send_limit = Some((count, window)));
    }

    /// Forgets every nonce, as Discord does after a few minutes.
    pub fn expire_nonces(&self) {
        self.state.change(|state| state.nonces.clear());
    }

    /// Makes every link to a file so far stale. Reading its message again gives a fresh one.
    pub fn expire_links(&self) {
        self.state.change(|state| state.expire_links());
    }

    /// Lets an interaction's 15 minutes pass.
    pub fn lapse(&self, interaction: u64) {
        self.state.change(|state| state.interactions.get_mut(&interaction).unwrap().lapsed = true);
    }

    pub fn lock(&self, thread: u64) {
        self.state.change(|state| state.channels.get_mut(&thread).unwrap().locked = true);
    }

    /// Takes away the permission to send voice notes.
    pub fn deny_voice_notes(&self) {
        self.state.change(|state| state.voice_denied = true);
    }

    /// Closes every socket with this code, or with none. The sessions stay.
    pub fn drop_socket(&self, code: Option<u16>) {
        self.state.change(|state| state.sessions.values_mut().for_each(|session| session.hang_up(Frame::Close(code))));
    }

    /// Ends every session with opcode 9, so that what follows is lost until the bot identifies again.
    pub fn invalidate_session(&self) {
        self.state.change(|state| {
            std::mem::take(&mut state.sessions)
                .values_mut()
                .for_each(|session| session.hang_up(Frame::invalid_session()));
        });
    }

    /// The same for one shard.
    pub fn invalidate_shard(&self, shard: u64) {
        self.state.change(|state| state.sessions.remove(&shard).unwrap().hang_up(Frame::invalid_session()));
    }

    /// Closes an identify for fewer shards with 4011, whatever is recommended.
    pub fn require_shards(&self, count: u64) {
        self.state.change(|state| state.sharding.required = count);
    }

    /// While set, each resume is closed with no status code.
    pub fn fail_resumes(&self, failing: bool) {
        self.state.change(|state| state.failing_resumes = failing);
    }

    /// Asks new sockets for heartbeats at this interval, and from now on answers them or not.
    pub fn set_heartbeat(&self, interval: Duration, answered: bool) {
        self.state.change(|state| state.heartbeat = Some((interval, answered)));
    }

    /// Turns the message content intent off. The application's flags show that only if `announced`.
    pub fn deny_content(&self, announced: bool) {
        self.state.change(|state| (state.content_denied, state.content_flag_off) = (true, announced));
    }

    /// Uses up the day's identifies, until `reset_after` has passed.
    pub fn exhaust_identifies(&self, reset_after: Duration) {
        self.state.change(|state| state.identifies_return_at = Some(Instant::now() + reset_after));
    }
}
