//! Cron expressions. When the clocks change, one that names its times of day runs once for each,
//! and one with `*` or a step among them keeps its cadence.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use croner::{
    Cron, CronError, JobType,
    parser::{CronParser, FixedTimeRule, Year},
};

use super::{
    ParseError, Tz,
    moment::{first_after, wall},
};

const MAX_EXPRESSION_LENGTH: usize = 256;
/// This is more than the minutes in a day, so every time of day is sampled unless runs are under a minute apart anyway.
const RUNS_SAMPLED: usize = 1500;

/// Checks that the expression will ever fire, and returns it in the form in which it is stored.
pub(crate) fn check(text: &str, zone: Tz, now: DateTime<Utc>) -> Result<String, ParseError> {
    let invalid = |problem: &str| ParseError::new(problem, "0 8 * * 1-5");
    let fields: Vec<&str> = text.split_whitespace().collect();
    let expression = fields.join(" ");
    if expression.len() > MAX_EXPRESSION_LENGTH {
        return Err(invalid("that cron expression is too long"));
    }
    if !matches!(fields.len(), 5 | 6) && !expression.starts_with('@') {
        return Err(invalid("a cron expression has five fields: minute, hour, day, month and weekday"));
    }
    parse(&expression).map_err(|error| invalid(&format!("that is not a cron expression ({error})")))?;
    next_after(&expression, now, zone).ok_or_else(|| invalid("that cron expression names a day that never comes"))?;
    Ok(expression)
}

pub(crate) fn next_after(expression: &str, last: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
    let cron = parse(expression).ok()?;
    let last = last.trunc_subsecs(0);
    match cron.determine_job_type() {
        // Given a zone, croner drops a skipped time if the clocks land on a day that does not match.
        JobType::FixedTime => first_after(cron.iter_after(wall(last, zone)), last, zone),
        JobType::IntervalWildcard => Some(cron.find_next_occurrence(&last.with_timezone(&zone), false).ok()?.to_utc()),
    }
}

/// Returns the shortest time between runs on the wall clock, so a daily job is a day apart all year.
pub(crate) fn shortest_gap(expression: &str, zone: Tz, now: DateTime<Utc>) -> Option<TimeDelta> {
    let runs: Vec<_> = parse(expression).ok()?.iter_after(wall(now, zone)).take(RUNS_SAMPLED).collect();
    runs.array_windows().map(|[earlier, later]| *later - *earlier).min()
}

fn parse(expression: &str) -> Result<Cron, CronError> {
    CronParser::builder()
        .year(Year::Disallowed)
        // Lists and ranges such as `2,14` and `1-5` count as fixed times too.
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        // This accepts `5/15` for `5-59/15`.
        .sloppy_ranges(true)
        .build()
        .parse(expression)
}
