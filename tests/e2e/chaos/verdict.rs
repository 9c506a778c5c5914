//! Compares what the platforms were sent with what people wrote.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use super::mind::{INTERRUPTED, MARKED, TALLY, numbers_in};
use crate::{
    harness::{
        Bot, Node,
        Platform::{Discord, Telegram},
        Seat,
    },
    support::{PARKED, assert_lacks},
};

/// How long after its sender's death or waking a request may still reach the fake, which shares a thread with the plan.
const IN_TRANSIT: Duration = Duration::from_secs(2);

pub struct Chat {
    pub seat: Seat,
    pub said: Vec<usize>,
    /// A phrase from each notice that it must get.
    pub notices: Vec<String>,
}

/// The faults, as they were made.
#[derive(Default)]
pub struct Record {
    pub kills: Vec<Instant>,
    pub outages: Vec<Instant>,
    pub freezes: Vec<Instant>,
    pub thaws: Vec<Instant>,
    pub troubles: usize,
    pub poisons: usize,
    pub uploads: usize,
    pub damaged: usize,
}

impl Chat {
    pub fn new(seat: Seat) -> Self {
        Self { seat, said: Vec::new(), notices: Vec::new() }
    }

    pub fn folder(&self) -> String {
        format!("rooms/{:?}-{}", self.seat.platform, self.seat.chat).to_lowercase()
    }

    pub fn unanswered(&self, bot: &Bot) -> Vec<usize> {
        let answered: HashSet<_> = numbers_in(&bot.texts(self.seat).concat()).into_iter().collect();
        self.said.iter().copied().filter(|number| !answered.contains(number)).collect()
    }

    pub fn missing_notices(&self, bot: &Bot) -> usize {
        self.notices.iter().filter(|notice| bot.count(self.seat, notice) == 0).count()
    }

    fn answers(&self, bot: &Bot) -> Vec<(String, Instant)> {
        let mut sent: Vec<_> = match self.seat.platform {
            Telegram => bot.telegram.sent(self.seat.chat).into_iter().map(|it| (it.text, it.at)).collect(),
            Discord => bot.discord.sent(self.seat.channel()).into_iter().map(|it| (it.text, it.at)).collect(),
        };
        sent.retain(|(text, _)| text != "Hello." && !text.contains(PARKED));
        sent
    }
}

/// Panics at a broken promise. Returns the figures.
pub fn judge(bot: &Bot, chats: &[Chat], nodes: &[Node], record: &Record) -> String {
    nodes.iter().for_each(|node| assert_lacks(&node.log(), &["panicked", "set aside"]));
    assert_eq!(bot.model.refusals(), [""; 0]);
    let mut answers = 0;
    let mut tools = 0;
    let mut interrupted = 0;
    let mut by_fault = 0;
    let mut by_lost_response = 0;
    for chat in chats {
        let seat = chat.seat;
        let sent = chat.answers(bot);
        assert_eq!(chat.unanswered(bot), [0; 0], "lost in {seat:?}: {sent:?}");

        let mut last_sent = HashMap::new();
        let mut once = Vec::new();
        for (text, at) in &sent {
            let Some(before) = last_sent.insert(text, *at) else {
                once.push(text);
                continue;
            };
            assert_eq!(seat.platform, Telegram, "{text:?} was sent twice on Discord");
            // Only the newest can be under way, unless a node was frozen with it on the wire.
            let is_at_a_thaw = record.thaws.iter().any(|thaw| (*thaw..*thaw + IN_TRANSIT).contains(at));
            assert!(once.last() == Some(&text) || is_at_a_thaw, "{text:?} came again after a later one in {seat:?}");
            let mut faults = record.kills.iter().chain(&record.outages).chain(&record.freezes);
            if bot.telegram.lost_response_at(before) {
                by_lost_response += 1;
            } else {
                let is_between = faults.any(|fault| before < *fault + IN_TRANSIT && fault < at);
                assert!(is_between || is_at_a_thaw, "{text:?} was sent twice in {seat:?}, with no fault between");
                by_fault += 1;
            }
        }
        for notice in &chat.notices {
            let count = once.extract_if(.., |text| text.contains(notice)).count();
            assert_eq!(count, 1, "notices with {notice:?} in {seat:?}: {sent:?}");
        }
        let answered: Vec<_> = once.iter().flat_map(|text| numbers_in(text)).collect();
        assert_eq!(answered, chat.said, "out of order or answered twice in {seat:?}: {once:?}");

        let marks = numbers_in(&bot.read(&format!("{}/{TALLY}", chat.folder())));
        assert!(marks.is_sorted_by(|one, next| one < next), "a tool ran twice in {seat:?}: {marks:?}");
        for text in &once {
            let first = *numbers_in(text).first().unwrap_or_else(|| panic!("{text:?} is no answer, in {seat:?}"));
            let is_marked = text.ends_with(MARKED);
            let is_unsure = text.ends_with(INTERRUPTED);
            assert!(is_unsure || is_marked == marks.contains(&first), "{text:?} is untrue in {seat:?}: {marks:?}");
            interrupted += usize::from(is_unsure);
        }
        answers += once.len();
        tools += marks.len();
    }
    let Record { kills, outages, freezes, troubles, poisons, uploads, damaged, .. } = record;
    format!(
        "{} messages in {answers} answers; {} kills, {} database outages, {} freezes, {troubles} platform faults; \
         {poisons} requests that always fail, {uploads} files that never upload, {damaged} chats with damaged rows; \
         {tools} tools run, {interrupted} reported as interrupted; none lost, out of order or run twice, and none \
         doubled on Discord; doubled on Telegram: {by_lost_response} by a lost response, {by_fault} by another fault",
        chats.iter().map(|chat| chat.said.len()).sum::<usize>(),
        kills.len(),
        outages.len(),
        freezes.len(),
    )
}
