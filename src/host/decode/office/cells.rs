//! Writes one cell of a spreadsheet. Dates are written year first, since `03/04/27` would leave a doubt.

use std::panic::catch_unwind;

use calamine::{Data, DataType, ExcelDateTime, NumberFormat};
use chrono::{NaiveTime, SubsecRound, TimeDelta, Timelike};

/// What a spreadsheet shows at most. More would bring out the errors of binary fractions, as in `70.45999999999999`.
const SIGNIFICANT_DIGITS: usize = 15;
/// These built-in formats show the currency of the reader's country, which the file does not name.
const LOCAL_CURRENCY_FORMATS: [u32; 6] = [5, 6, 7, 8, 42, 44];

pub(super) fn shown(value: &Data, format: Option<&NumberFormat>) -> String {
    let text = match value {
        Data::Float(number) => amount(*number, format),
        Data::Int(number) => amount(*number as f64, format),
        Data::Bool(is_true) => is_true.to_string().to_uppercase(),
        Data::DateTime(time) => date_or_time(time).unwrap_or_else(|| time.to_string()),
        Data::DateTimeIso(text) => text.replace('T', " "),
        Data::DurationIso(text) => value.as_duration().map_or_else(|| text.clone(), duration),
        Data::String(_) | Data::Error(_) | Data::Empty => value.to_string(),
    };
    text.replace(['\t', '\r', '\n'], " ")
}

fn amount(number: f64, format: Option<&NumberFormat>) -> String {
    let rounded = || format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
    // A whole number may be an id, which needs every digit.
    let number = if number.fract() == 0.0 { number } else { rounded() };
    let formatted = format.filter(|format| !format.format_code.eq_ignore_ascii_case("general")).and_then(|format| {
        // A format that the library stumbles over must not cost the whole file.
        let text = catch_unwind(|| ssfmt::format_default(number, &format.format_code)).ok()?.ok()?;
        let is_local = format.format_id.is_some_and(|id| LOCAL_CURRENCY_FORMATS.contains(&id));
        Some(if is_local { text.replace('$', "") } else { text })
    });
    formatted.map_or_else(|| number.to_string(), |text| text.trim().to_owned())
}

fn date_or_time(value: &ExcelDateTime) -> Option<String> {
    // A time of day is stored as a length of less than a day.
    if value.is_duration() || value.as_f64() < 1.0 {
        return value.as_duration().map(duration);
    }
    let time = value.as_datetime()?.round_subsecs(0);
    let format = match time.second() {
        0 if time.time() == NaiveTime::MIN => "%F",
        0 => "%F %R",
        _ => "%F %T",
    };
    Some(time.format(format).to_string())
}

/// Such as `09:30`, `37:15:05` or `00:01:02.5`.
fn duration(length: TimeDelta) -> String {
    let sign = if length < TimeDelta::zero() { "-" } else { "" };
    let length = length.abs();
    let seconds = (length.num_milliseconds() % 60_000) as f64 / 1000.0;
    let seconds = match seconds {
        0.0 => String::new(),
        ..10.0 => format!(":0{seconds}"),
        _ => format!(":{seconds}"),
    };
    format!("{sign}{:02}:{:02}{seconds}", length.num_hours(), length.num_minutes() % 60)
}
