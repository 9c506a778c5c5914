//! The schedule of messages and faults for a chaos run.

use std::time::Duration;

use fastrand::Rng;

const MESSAGES_FOR_A_KILL: usize = 50;
const MESSAGES_FOR_A_TROUBLE: usize = 25;
/// A run has one request that always fails, and one damaged message, for every so many messages.
const MESSAGES_FOR_A_JAM: usize = 250;
/// A run has at least this many messages for each outage of the database and each freeze.
const MESSAGES_IN_A_ROUND: usize = 1000;

#[derive(Clone, Copy)]
pub enum Event {
    Say { chat: usize, number: usize },
    SayPoison { chat: usize },
    Damage { chat: usize },
    Kill(usize),
    Trouble(usize, Trouble),
    DatabaseDown,
    DatabaseUp,
    Freeze,
    Thaw,
}

#[derive(Clone, Copy)]
pub enum Trouble {
    RateLimit,
    ServerError,
    LostResponse,
    DroppedSocket,
    /// A fault that stops the bot from listening for seconds: an ended session or a refused poll.
    Rare,
}

pub fn draw(seed: u64, messages: usize, rate: f64, chats: usize, nodes: usize) -> Vec<(Duration, Event)> {
    use Trouble::*;
    let mut random = Rng::with_seed(seed);
    let length = messages as f64 / rate;
    let mut events = Vec::new();
    let mut chat = 0;
    for number in 0..messages {
        // People write in bursts.
        chat = if random.u8(..3) == 0 { chat } else { random.usize(..chats) };
        events.push((number as f64 / rate, Event::Say { chat, number }));
    }
    for _ in 0..messages / MESSAGES_FOR_A_KILL {
        events.push((random.f64() * length, Event::Kill(random.usize(..nodes))));
    }
    let usual = [RateLimit, RateLimit, ServerError, ServerError, LostResponse, LostResponse, DroppedSocket];
    for _ in 0..messages / MESSAGES_FOR_A_TROUBLE {
        let trouble = if random.u8(..20) == 0 { Rare } else { random.choice(usual).unwrap() };
        events.push((random.f64() * length, Event::Trouble(random.usize(..chats), trouble)));
    }
    let rounds = (messages / MESSAGES_IN_A_ROUND).max(1);
    for start in (0..rounds).map(|round| round as f64 * length / rounds as f64) {
        let down = start + random.f64();
        events.extend([(down, Event::DatabaseDown), (down + random.f64(), Event::DatabaseUp)]);
        if nodes > 1 {
            // Some freezes end before the node's lease does, and most after.
            let frozen = start + 4.0 + random.f64();
            events.extend([(frozen, Event::Freeze), (frozen + 4.0 + 6.0 * random.f64(), Event::Thaw)]);
        }
    }
    // A chat gets at most one fault of each kind, since a second notice would look like a duplicate of the first.
    let jams = messages / MESSAGES_FOR_A_JAM;
    for chat in random.choose_multiple(0..chats, jams) {
        events.push((random.f64() * length, Event::SayPoison { chat }));
    }
    for chat in random.choose_multiple(0..chats, jams) {
        events.push((random.f64() * length, Event::Damage { chat }));
    }
    events.sort_by(|one, other| one.0.total_cmp(&other.0));
    events.into_iter().map(|(seconds, event)| (Duration::from_secs_f64(seconds), event)).collect()
}
