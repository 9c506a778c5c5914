//! Dates and durations, as each language writes them.

use chrono::{DateTime, Datelike, NaiveDate};
use pinchbot_base::clock::Tz;

use super::Language;

notices! {
    area = "dates";

    day_of_the_week(number: u32);
    calendar_date(year: i32, month: &str, day: &str);
    in_seconds(count: i64);
}

impl Language {
    /// For a time within the last few days.
    pub fn day_and_time(self, time: DateTime<Tz>) -> String {
        format!("{} {}", self.day_of_the_week(time.weekday().number_from_monday()), time.format("%R"))
    }

    /// The date with its day of the week and its year.
    pub fn full_date(self, date: NaiveDate) -> String {
        let day = self.day_of_the_week(date.weekday().number_from_monday());
        let date = self.calendar_date(date.year(), &format!("{:02}", date.month()), &format!("{:02}", date.day()));
        format!("{day} {date}")
    }

    /// As plain text, with its zone.
    pub fn date_and_time(self, time: DateTime<Tz>) -> String {
        format!("{} {} {}", self.full_date(time.date_naive()), time.format("%R"), time.timezone())
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;

    #[test]
    fn a_date_is_written_as_its_language_does() {
        let time = "Europe/Berlin".parse::<Tz>().unwrap().with_ymd_and_hms(2026, 3, 1, 9, 5, 0).unwrap();
        assert_eq!(Language::English.date_and_time(time), "Sun 2026-03-01 09:05 Europe/Berlin");
        assert_eq!(Language::German.date_and_time(time), "So. 01.03.2026 09:05 Europe/Berlin");
        assert_eq!(Language::Chinese.day_and_time(time), "周日 09:05");
    }
}
