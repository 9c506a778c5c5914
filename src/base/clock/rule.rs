//! When a job runs. The next run depends only on the rule, the zone and the last run.

use chrono::{DateTime, NaiveTime, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{
    ParseError, Period, Tz, cron,
    moment::{Moment, first_after, wall},
};

/// When a job runs. It is stored with each job, so its serialized form must stay readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    At(DateTime<Utc>),
    /// Periods are counted on the wall clock if the anchor is a wall-clock time.
    Every {
        period: Period,
        anchor: Moment,
    },
    Cron {
        expr: String,
    },
}

/// A schedule as it was asked for. A blank field counts as absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct RuleInput<'a> {
    pub at: Option<&'a str>,
    pub every: Option<&'a str>,
    pub cron: Option<&'a str>,
}

/// Many programs read `1M` as a month.
fn may_mean_months(text: &str) -> bool {
    text.trim().strip_suffix('M').is_some_and(|number| number.trim().parse::<f64>().is_ok())
}

impl Rule {
    pub fn parse(input: &RuleInput, zone: Tz, now: DateTime<Utc>) -> Result<Self, ParseError> {
        let now = now.trunc_subsecs(3);
        if [input.at, input.every].into_iter().flatten().any(may_mean_months) {
            return Err(ParseError::new("`M` may be minutes or months: write `m`, a date or a `cron`", "0 9 1 * *"));
        }
        match [input.at, input.every, input.cron].map(|field| field.map(str::trim).filter(|text| !text.is_empty())) {
            [Some(at), None, None] => Ok(Self::At(Moment::parse(at, zone, now)?.1)),
            [at, Some(every), None] => Self::every(every.parse()?, at, zone, now),
            [None, None, Some(expr)] => Ok(Self::Cron { expr: cron::check(expr, zone, now)? }),
            _ => Err(ParseError::new(
                "give one of `at`, `every` and `cron`, or `every` with `at` as its start",
                "at: 20m",
            )),
        }
    }

    fn every(period: Period, at: Option<&str>, zone: Tz, now: DateTime<Utc>) -> Result<Self, ParseError> {
        if period.is_zero() {
            return Err(ParseError::new("`every` cannot be zero", "30m"));
        }
        let (start, instant) = at.map_or(Ok((Moment::Instant(now), now)), |at| Moment::parse(at, zone, now))?;
        let anchor = if period.is_whole_days() { Moment::Wall(start.wall(zone)) } else { Moment::Instant(instant) };
        Ok(Self::Every { period, anchor })
    }

    /// The first run strictly after `last`, which is the last run or else the job's creation.
    pub fn next_after(&self, last: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        match *self {
            Self::At(time) => (time > last).then_some(time),
            Self::Every { period, anchor: Moment::Instant(anchor) } => {
                offsets(period, last - anchor).map_while(|it| anchor.checked_add_signed(it)).find(|time| *time > last)
            }
            Self::Every { period, anchor: Moment::Wall(anchor) } => {
                let walls = offsets(period, wall(last, zone) - anchor).map_while(|it| anchor.checked_add_signed(it));
                first_after(walls, last, zone)
            }
            Self::Cron { ref expr } => cron::next_after(expr, last, zone),
        }
    }

    /// Adjusts the rule after the system clock was set back from `then` to `now`. A period that had begun keeps its
    /// rhythm.
    pub fn set_back(&self, then: DateTime<Utc>, now: DateTime<Utc>, zone: Tz) -> Self {
        let Self::Every { period, anchor } = *self else { return self.clone() };
        let Some(start) = anchor.instant(zone).filter(|start| now < *start && *start <= then) else {
            return self.clone();
        };
        let shift = offsets(period, start - now).nth(1).unwrap_or_default();
        let anchor = match anchor {
            Moment::Instant(time) => Moment::Instant(time - shift),
            Moment::Wall(time) => Moment::Wall(time - shift),
        };
        Self::Every { period, anchor }
    }

    /// The least time between two runs, leaving changes of the clocks aside.
    pub fn shortest_gap(&self, zone: Tz, now: DateTime<Utc>) -> Option<TimeDelta> {
        match self {
            Self::At(_) => None,
            Self::Every { period, .. } => Some(period.delta()),
            Self::Cron { expr } => cron::shortest_gap(expr, zone, now),
        }
    }

    /// Describes the rule like `once`, `every 2h`, `every 1d at 08:00` or `cron 0 8 * * 1-5`.
    pub fn describe(&self, zone: Tz) -> String {
        match self {
            Self::At(_) => "once".into(),
            Self::Every { period, .. } if let Some(time) = self.time_of_day(zone) => {
                format!("every {period} at {}", time.format("%R"))
            }
            Self::Every { period, .. } => format!("every {period}"),
            Self::Cron { expr } => format!("cron {expr}"),
        }
    }

    /// The time of day at which it repeats. Only a rule that repeats after whole days has one.
    pub fn time_of_day(&self, zone: Tz) -> Option<NaiveTime> {
        match self {
            Self::Every { period, anchor } if period.is_whole_days() => Some(anchor.wall(zone).time()),
            _ => None,
        }
    }
}

/// How far each slot is from the anchor, starting with the latest that `elapsed` has reached.
fn offsets(period: Period, elapsed: TimeDelta) -> impl Iterator<Item = TimeDelta> {
    let step = period.delta().num_seconds();
    let reached = elapsed.num_seconds().max(0).checked_div(step);
    reached.into_iter().flat_map(|slot| slot..).map_while(move |slot| TimeDelta::try_seconds(slot * step))
}
