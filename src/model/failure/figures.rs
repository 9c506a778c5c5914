//! Reads the figures in an error: how long to wait, and how large a request may be.

use std::time::Duration;

/// Gemini's field is in whole seconds and may be too short, so its sentence goes first.
const BEFORE_A_DELAY: [&str; 4] = ["retry in ", "try again in ", "\"retrydelay\":\"", "\"retrydelay\": \""];

/// The tokens that an account may use in a minute or a day, and those of a request that is larger by itself.
pub(crate) struct ExceededAllowance {
    pub limit: usize,
    pub requested: usize,
}

/// Reads "tokens per minute (TPM): Limit 8000, Requested 9096", as OpenAI and Groq word it.
pub(super) fn exceeded_allowance(lowercase_body: &str) -> Option<ExceededAllowance> {
    let (_, figures) = lowercase_body.split_once("tokens per ")?;
    let after = |word| Some(number(figures.split_once(word)?.1)?.0 as usize);
    let limit = after("limit ")?;
    let requested = after("requested ")?;
    (requested > limit).then_some(ExceededAllowance { limit, requested })
}

/// Reads the wait that a body asks for, such as `41s`, `250ms` or `2m59.5s`.
pub(super) fn retry_delay(lowercase_body: &str) -> Option<Duration> {
    BEFORE_A_DELAY.iter().find_map(|before| duration(lowercase_body.split_once(before)?.1))
}

/// Reads the wait that the headers ask for.
pub(super) fn retry_after(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let number = |text: &str, per_second: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? / per_second).ok();
    let date = |text| {
        let then = chrono::DateTime::parse_from_rfc2822(text).ok()?;
        Some((then.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default())
    };
    let precise = milliseconds.and_then(|text| number(text, 1000.0));
    precise.or_else(|| seconds_or_date.and_then(|text| number(text, 1.0).or_else(|| date(text))))
}

fn duration(text: &str) -> Option<Duration> {
    let parts = std::iter::successors(seconds(text), |(_, rest)| seconds(rest));
    Duration::try_from_secs_f64(parts.map(|(seconds, _)| seconds).reduce(|sum, more| sum + more)?).ok()
}

/// Splits off a number with its unit of time.
fn seconds(text: &str) -> Option<(f64, &str)> {
    let (amount, rest) = number(text)?;
    let mut units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)].into_iter();
    units.find_map(|(unit, seconds)| Some((amount * seconds, rest.trim_start().strip_prefix(unit)?)))
}

/// Splits off the number that the text starts with.
fn number(text: &str) -> Option<(f64, &str)> {
    let length = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (digits, rest) = text.split_at_checked(length)?;
    Some((digits.parse().ok()?, rest))
}
