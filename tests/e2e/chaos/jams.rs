//! The faults that never pass: a request that the model always fails, a file that never uploads, and a damaged row.
//! Each must cost its chat one notice.

use std::collections::HashSet;

use pinchbot_fakes::{discord, telegram};

use super::{mind, verdict::Chat};
use crate::harness::{Bot, Platform::Telegram};

const NO_ANSWER: &str = "couldn't get an answer";
const DAMAGED: &str = "damaged in my storage";
const OWNERS_REPORT: &str = "can't read these rows";

pub fn fail_all_uploads(bot: &Bot) {
    bot.telegram.fail_always("sendDocument", None, telegram::Fault::Refuse(504, "Gateway Timeout"));
    bot.discord.fail_always(discord::UPLOAD, discord::Fault::Error { status: 504, code: 0 });
}

/// Makes the file that the answer to this message will enclose.
pub fn add_file(bot: &Bot, chat: &mut Chat, number: usize) {
    let name = mind::file_name(number);
    bot.write(&format!("{}/{name}", chat.folder()), "three beds dug");
    chat.notices.push(name);
}

pub fn say_poison(bot: &Bot, chat: &mut Chat) {
    bot.say(chat.seat, &chat.seat.addressed(mind::POISON));
    chat.notices.push(NO_ANSWER.into());
}

/// Adds a waiting message that cannot be read, and damages the first row of the history once its turn has ended.
/// Returns `false` if the chat has had no turn yet, and so has nothing to damage.
pub async fn damage(bot: &Bot, chat: &mut Chat) -> bool {
    let answered = format!("FROM inbox WHERE chat = '{}' AND fate = 'answered'", chat.seat.chat);
    let waiting = format!(
        "INSERT INTO inbox (account, chat, message, bot, session, fate, received_at, envelope, ticket)
         SELECT account, chat, 'damaged', bot, session, 'waiting', received_at, '{{', ticket {answered} LIMIT 1"
    );
    if bot.run_sql(&waiting).await == 0 {
        return false;
    }
    let history =
        format!("UPDATE history SET message = '{{' WHERE position = 0 AND session IN (SELECT session {answered})");
    assert_eq!(bot.run_sql(&history).await, 1);
    chat.notices.push(DAMAGED.into());
    true
}

/// Panics unless the owner has heard of each damaged message once, and of no row twice. Returns how many there were.
pub async fn judge_reports(bot: &Bot) -> i64 {
    // A report is doubled like any other text, if its response is lost.
    let reports: HashSet<_> =
        bot.texts(bot.owner(Telegram)).into_iter().filter(|it| it.contains(OWNERS_REPORT)).collect();
    let lists = reports.iter().filter_map(|report| report.split_once("them: ")?.1.split_once(". "));
    let rows: Vec<_> = lists.flat_map(|(rows, _)| rows.split(", ")).collect();
    assert_eq!(rows.iter().collect::<HashSet<_>>().len(), rows.len(), "a row was reported twice: {reports:?}");

    let kept = bot.count_rows("SELECT count(*) FROM inbox WHERE envelope = '{' AND fate = 'set aside'").await;
    let reported = rows.iter().filter(|row| row.starts_with("inbox")).count();
    assert_eq!(i64::try_from(reported), Ok(kept), "{reports:?}");
    kept
}
