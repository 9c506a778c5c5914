//! Finds the days that a text names, however it spells them.

mod absolute;
mod relative;
#[cfg(test)]
mod tests;

use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate};

use super::terms::{Kind, each_token};

/// People often tell of a thing some days after it, and less often some days before.
const DAYS_AFTER: i64 = 7;
const DAYS_BEFORE: i64 = 3;
const CLOSENESS_AFTER: f32 = 0.6;
const CLOSENESS_BEFORE: f32 = 0.3;

/// One day or several in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Period {
    /// From the first day to the last.
    Days(NaiveDate, NaiveDate),
    /// A month, or a day of it, in any year.
    Yearly { month: u32, day: Option<u32> },
}

/// A date in a text.
pub(super) struct NamedDate {
    /// There are two if it can be read in two ways.
    pub periods: Vec<Period>,
    /// Which of the text's [`words`] spell it.
    pub words: Range<usize>,
}

impl Period {
    fn day(day: NaiveDate) -> Self {
        Self::Days(day, day)
    }

    fn month(year: i32, month: u32) -> Option<Self> {
        let first = NaiveDate::from_ymd_opt(year, month, 1)?;
        Some(Self::Days(first, first.checked_add_months(Months::new(1))?.checked_sub_days(Days::new(1))?))
    }

    fn year(year: i32) -> Option<Self> {
        Some(Self::Days(NaiveDate::from_ymd_opt(year, 1, 1)?, NaiveDate::from_ymd_opt(year, 12, 31)?))
    }

    /// Returns 1 if any day from `first` to `last` is in the period, less if one is near it, and else 0.
    pub fn closeness(self, first: NaiveDate, last: NaiveDate) -> f32 {
        match self {
            Self::Days(start, end) if first <= end && start <= last => 1.0,
            Self::Days(_, end) if (1..=DAYS_AFTER).contains(&(first - end).num_days()) => CLOSENESS_AFTER,
            Self::Days(start, _) if (1..=DAYS_BEFORE).contains(&(start - last).num_days()) => CLOSENESS_BEFORE,
            Self::Days(..) => 0.0,
            Self::Yearly { month, day } => {
                let in_year = |year| match day {
                    Some(day) => NaiveDate::from_ymd_opt(year, month, day).map(Self::day),
                    None => Self::month(year, month),
                };
                let periods = (first.year()..=last.year()).filter_map(in_year);
                periods.map(|period| period.closeness(first, last)).fold(0.0, f32::max)
            }
        }
    }
}

/// Returns a text's words. In a script without spaces, each character is one.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_token(text, |token| words.extend((token.kind != Kind::Pair).then(|| token.text.to_owned())));
    words
}

pub(super) fn dates_in(words: &[String], today: NaiveDate) -> Vec<NamedDate> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut dates = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let rest = &words[start..];
        let relative = relative::at_start(rest, today).map(|(length, period)| (length, vec![period]));
        let Some((length, periods)) = relative.or_else(|| absolute::at_start(rest)) else {
            start += 1;
            continue;
        };
        dates.push(NamedDate { periods, words: start..start + length });
        start += length;
    }
    dates
}

/// Returns the day that a note is for, if its name has one.
pub(super) fn day_in_name(name: &str) -> Option<NaiveDate> {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    (0..words.len()).find_map(|start| match absolute::at_start(&words[start..])?.1.first()? {
        Period::Days(first, last) if first == last => Some(*first),
        _ => None,
    })
}
