//! Dates as terms, so that a day finds its note however the query spells it.
//!
//! A date's term has a shape that no ordinary word has: `y2026m3d4`, `m3d4` or `y2026m3`.

use super::terms::{Kind, each_token};

const MONTHS: &str = "january february march april may june july august september october november december";

/// A whole or partial date that was found in a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Date {
    Day { year: u32, month: u32, day: u32 },
    DayOfAnyYear { month: u32, day: u32 },
    Month { year: u32, month: u32 },
}

#[derive(Clone, Copy)]
enum Part {
    Year(u32),
    Month(u32),
    Number(u32),
    Other,
}

impl Date {
    pub fn term(self) -> String {
        match self {
            Self::Day { year, month, day } => format!("y{year}m{month}d{day}"),
            Self::DayOfAnyYear { month, day } => format!("m{month}d{day}"),
            Self::Month { year, month } => format!("y{year}m{month}"),
        }
    }

    /// Returns the date and its less precise forms.
    pub fn with_less_precise(self) -> Vec<Self> {
        match self {
            Self::Day { year, month, day } => {
                vec![self, Self::DayOfAnyYear { month, day }, Self::Month { year, month }]
            }
            _ => vec![self],
        }
    }
}

pub(super) fn dates_in(text: &str) -> Vec<Date> {
    use Part::{Month, Number, Year};
    let parts = parts(text);
    let mut dates = Vec::new();
    let mut rest = parts.as_slice();
    while !rest.is_empty() {
        let (used, found) = match *rest {
            [Year(year), Month(month) | Number(month), Number(day), ..]
            | [Number(day), Month(month), Year(year), ..]
            | [Month(month), Number(day), Year(year), ..] => (3, vec![Date::Day { year, month, day }]),
            // Either number may be the month.
            [Number(one), Number(other), Year(year), ..] => {
                (3, [(one, other), (other, one)].map(|(month, day)| Date::Day { year, month, day }).into())
            }
            [Month(month), Number(day), ..] | [Number(day), Month(month), ..] => {
                (2, vec![Date::DayOfAnyYear { month, day }])
            }
            [Year(year), Month(month) | Number(month), ..] | [Month(month), Year(year), ..] => {
                (2, vec![Date::Month { year, month }])
            }
            _ => (1, Vec::new()),
        };
        dates.extend(found);
        rest = rest.split_at(used).1;
    }
    dates
}

fn parts(text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    each_token(text, |token| {
        if token.kind == Kind::Pair {
            return;
        }
        match (token.text, parts.last_mut()) {
            ("of" | "the" | "年" | "년", _) => {}
            ("月" | "월", Some(last)) => {
                if let Part::Number(month) = *last {
                    *last = Part::Month(month);
                }
            }
            (word, _) => parts.push(part(word)),
        }
    });
    parts
}

fn part(word: &str) -> Part {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    let month = MONTHS.split(' ').zip(1..).find(|(name, _)| word.len() >= 3 && name.starts_with(word));
    match (digits.parse(), month) {
        (Ok(year @ 1900..=2199), _) => Part::Year(year),
        (Ok(number @ 1..=31), _) => Part::Number(number),
        (_, Some((_, month))) => Part::Month(month),
        _ => Part::Other,
    }
}
