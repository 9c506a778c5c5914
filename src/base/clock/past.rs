//! Parses times in the past, as people and models write them.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, SubsecRound, TimeDelta, Utc, Weekday};

use super::{
    ParseError, Period, Tz,
    moment::{clock_time, dated, instant, wall},
};

/// Reads `2h`, `3 days ago`, `yesterday`, `monday 18:00`, `18:00`, or a date with or without a time.
///
/// A day gives the range from its start to its end. Anything else gives an empty range at that instant.
pub fn past(text: &str, zone: Tz, now: DateTime<Utc>) -> Result<Range<DateTime<Utc>>, ParseError> {
    let text = text.trim().to_lowercase();
    let whole_day = |day: NaiveDate| Some(instant(day.into(), zone)?..instant(day.succ_opt()?.into(), zone)?);
    let range = match day(&text, wall(now, zone).date()) {
        Some(day) => whole_day(day),
        None => point(&text, zone, now).map(|time| time..time),
    };
    range.ok_or_else(|| ParseError::new("expected a period, `today`, `yesterday`, a weekday, a date or a time", "2h"))
}

fn day(text: &str, today: NaiveDate) -> Option<NaiveDate> {
    let latest = |weekday: &str, from: NaiveDate| {
        let days = from.weekday().days_since(weekday.parse::<Weekday>().ok()?);
        from.checked_sub_signed(TimeDelta::days(days.into()))
    };
    match text {
        "today" | "今天" => Some(today),
        "yesterday" | "昨天" => today.pred_opt(),
        _ if let Some(weekday) = text.strip_prefix("last ") => latest(weekday, today.pred_opt()?),
        _ => latest(text, today).or_else(|| text.parse().ok()),
    }
}

fn point(text: &str, zone: Tz, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    if text == "now" {
        return Some(now);
    }
    let today = wall(now, zone).date();
    if let Some(time) = clock_time(text) {
        let todays = instant(today.and_time(time), zone).filter(|todays| *todays <= now);
        return todays.or_else(|| instant(today.pred_opt()?.and_time(time), zone));
    }
    let on_a_day = || {
        let (named_day, time) = text.rsplit_once(' ')?;
        instant(day(named_day, today)?.and_time(clock_time(time)?), zone)
    };
    dated(text).and_then(|moment| moment.instant(zone)).or_else(on_a_day).or_else(|| ago(text, now))
}

/// It needs a unit, because a bare number is more likely a message's or a year.
fn ago(text: &str, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    let length = text.trim_start_matches('-').trim_start_matches("last ").trim_end_matches(" ago");
    let period: Period = length.parse().or_else(|_| format!("1{length}").parse()).ok()?;
    length.ends_with(char::is_alphabetic).then(|| (now - period.delta()).trunc_subsecs(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It is 12:00 on Wednesday, 6 January 2027, in Berlin.
    fn read(text: &str) -> Result<String, ParseError> {
        let zone = "Europe/Berlin".parse::<Tz>().unwrap();
        let range = past(text, zone, "2027-01-06T11:00:00Z".parse().unwrap())?;
        let [start, end] = [range.start, range.end].map(|time| wall(time, zone).format("%d %R").to_string());
        Ok(if start == end { start } else { format!("{start} to {end}") })
    }

    #[test]
    fn a_past_time_is_read_as_people_write_it() {
        let cases = [
            ("now", "06 12:00"),
            ("2h", "06 10:00"),
            ("-1d", "05 12:00"),
            ("3 days ago", "03 12:00"),
            ("last 24 hours", "05 12:00"),
            ("last week", "30 12:00"),
            ("today", "06 00:00 to 07 00:00"),
            (" Yesterday ", "05 00:00 to 06 00:00"),
            ("Monday", "04 00:00 to 05 00:00"),
            ("wednesday", "06 00:00 to 07 00:00"),
            ("last wednesday", "30 00:00 to 31 00:00"),
            ("2027-01-02", "02 00:00 to 03 00:00"),
            ("09:30", "06 09:30"),
            ("18:00", "05 18:00"),
            ("yesterday 18:00", "05 18:00"),
            ("2027-01-02 08:15", "02 08:15"),
            ("2027-01-02T08:15:00Z", "02 09:15"),
        ];
        for (text, expected) in cases {
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn an_unclear_past_time_is_refused() {
        for text in ["", "123", "2027", "soon", "last month", "25:00", "2027-13-01", "99999d", "yesterday noon", "語"]
        {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
