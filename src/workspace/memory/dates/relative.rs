//! Dates that count back from today, in English and Chinese. A week begins on Monday.

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use super::Period;

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const CHINESE_NUMBERS: [&str; 10] = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十"];

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Year,
}

/// Reads the date that the words begin with. Returns how many words it takes, and its days.
pub(super) fn at_start(words: &[&str], today: NaiveDate) -> Option<(usize, Period)> {
    english(words, today).or_else(|| chinese(words, today))
}

fn english(words: &[&str], today: NaiveDate) -> Option<(usize, Period)> {
    let (length, period) = match *words {
        ["day", "before", "yesterday", ..] => (3, back(today, 2, Unit::Day)),
        ["yesterday", ..] => (1, back(today, 1, Unit::Day)),
        ["today" | "tonight", ..] => (1, back(today, 0, Unit::Day)),
        ["this", "morning" | "afternoon" | "evening", ..] => (2, back(today, 0, Unit::Day)),
        ["last", "night", ..] => (2, back(today, 1, Unit::Day)),
        // "The last week of August" does not count from today.
        ["last" | "past", _, "of", ..] => return None,
        [count, word, "ago", ..] => (3, back(today, number(count)?, unit(word)?)),
        ["last" | "past", count, word, ..] if number(count).is_some() => {
            (3, until_today(today, number(count)?, unit(word)?))
        }
        ["past", word, ..] => (2, until_today(today, 1, unit(word)?)),
        ["this", word, ..] => (2, back(today, 0, unit(word)?)),
        ["last", word, ..] => match word.parse::<Weekday>() {
            Ok(weekday) => (2, back(today, today.weekday().pred().days_since(weekday) + 1, Unit::Day)),
            Err(_) => (2, back(today, 1, unit(word)?)),
        },
        _ => return None,
    };
    Some((length, period?))
}

fn chinese(words: &[&str], today: NaiveDate) -> Option<(usize, Period)> {
    let (length, period) = match *words {
        ["大", "前", "天", ..] => (3, back(today, 3, Unit::Day)),
        ["前", "天", ..] => (2, back(today, 2, Unit::Day)),
        ["昨", "天" | "日" | "晚", ..] => (2, back(today, 1, Unit::Day)),
        ["今", "天" | "日" | "早" | "晚", ..] => (2, back(today, 0, Unit::Day)),
        ["前", "年", ..] => (2, back(today, 2, Unit::Year)),
        ["去", "年", ..] => (2, back(today, 1, Unit::Year)),
        ["今", "年", ..] => (2, back(today, 0, Unit::Year)),
        ["上", "上", ..] => return week_or_month(words, 2, today, 2),
        ["上", ..] => return week_or_month(words, 1, today, 1),
        ["这" | "本", ..] => return week_or_month(words, 1, today, 0),
        ["最", "近", count, ..] | ["过", "去", count, ..] => {
            let (end, unit) = chinese_unit(words, 3)?;
            (end, until_today(today, number(count)?, unit))
        }
        _ => {
            let (start, count) = chinese_number(words)?;
            let (end, unit) = chinese_unit(words, start)?;
            match words[end..] {
                ["前", ..] => (end + 1, back(today, count, unit)),
                ["以" | "之", "前", ..] => (end + 2, back(today, count, unit)),
                _ => return None,
            }
        }
    };
    Some((length, period?))
}

/// Reads what follows 上 or 这, from `start`: a month, a week, or a day of that week.
fn week_or_month(words: &[&str], start: usize, today: NaiveDate, count: u32) -> Option<(usize, Period)> {
    let (end, unit) = chinese_unit(words, start)?;
    let period = back(today, count, unit)?;
    let after_monday = match words.get(end) {
        Some(&"日" | &"天") => Some(6),
        word => CHINESE_NUMBERS.iter().take(6).position(|number| Some(number) == word),
    };
    match (unit, period, after_monday) {
        (Unit::Week, Period::Days(monday, _), Some(days)) => {
            Some((end + 1, Period::day(monday.iter_days().nth(days)?)))
        }
        (Unit::Week | Unit::Weekend | Unit::Month, ..) => Some((end, period)),
        _ => None,
    }
}

/// Reads the unit that stands at `start`, and returns where it ends.
fn chinese_unit(words: &[&str], start: usize) -> Option<(usize, Unit)> {
    let start = start + usize::from(words.get(start) == Some(&"个"));
    match *words.get(start..)? {
        ["天", ..] => Some((start + 1, Unit::Day)),
        ["周", "末", ..] => Some((start + 2, Unit::Weekend)),
        ["周", ..] => Some((start + 1, Unit::Week)),
        ["星", "期", ..] | ["礼", "拜", ..] => Some((start + 2, Unit::Week)),
        ["月", ..] => Some((start + 1, Unit::Month)),
        ["年", ..] => Some((start + 1, Unit::Year)),
        _ => None,
    }
}

/// Reads a number below a hundred, and returns where it ends.
fn chinese_number(words: &[&str]) -> Option<(usize, u32)> {
    let (end, tens) = match *words {
        ["十", ..] => (1, 1),
        [tens, "十", ..] => (2, number(tens)?),
        _ => return Some((1, number(words.first()?)?)),
    };
    Some(words.get(end).and_then(|ones| number(ones)).map_or((end, tens * 10), |ones| (end + 1, tens * 10 + ones)))
}

fn unit(word: &str) -> Option<Unit> {
    match word.strip_suffix('s').unwrap_or(word) {
        "day" => Some(Unit::Day),
        "week" => Some(Unit::Week),
        "weekend" => Some(Unit::Weekend),
        "month" => Some(Unit::Month),
        "year" => Some(Unit::Year),
        _ => None,
    }
}

fn number(word: &str) -> Option<u32> {
    let word = match word {
        "a" => "one",
        "两" => "二",
        other => other,
    };
    let mut spelled = NUMBERS.iter().zip(1..).chain(CHINESE_NUMBERS.iter().zip(1..));
    word.parse::<u8>().ok().map(u32::from).or_else(|| spelled.find(|(name, _)| **name == word).map(|(_, it)| it))
}

/// Returns today's date, so many units ago.
fn earlier(today: NaiveDate, count: u32, unit: Unit) -> Option<NaiveDate> {
    match unit {
        Unit::Day => today.checked_sub_days(Days::new(count.into())),
        Unit::Week | Unit::Weekend => earlier(today, count * 7, Unit::Day),
        Unit::Month => today.checked_sub_months(Months::new(count)),
        Unit::Year => earlier(today, count * 12, Unit::Month),
    }
}

/// Returns the whole day, week, month or year that was so many ago.
fn back(today: NaiveDate, count: u32, unit: Unit) -> Option<Period> {
    let day = earlier(today, count, unit)?;
    let sunday = day.week(Weekday::Mon).checked_last_day()?;
    match unit {
        Unit::Day => Some(Period::day(day)),
        Unit::Week => Some(Period::Days(day.week(Weekday::Mon).checked_first_day()?, sunday)),
        Unit::Weekend => Some(Period::Days(sunday.pred_opt()?, sunday)),
        Unit::Month => Period::month(day.year(), day.month()),
        Unit::Year => Period::year(day.year()),
    }
}

fn until_today(today: NaiveDate, count: u32, unit: Unit) -> Option<Period> {
    Some(Period::Days(earlier(today, count, unit)?, today))
}
