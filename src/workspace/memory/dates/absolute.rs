//! Dates that mean the same on any day, such as `2026-03-04`, `4 March` and `3月4日`.

use chrono::NaiveDate;

use super::Period;

const MONTHS: &str = "january february march april may june july august september october november december";
/// As in "the 4th of March 2026".
const MAX_PARTS: usize = 3;

#[derive(Clone, Copy)]
enum Part {
    Year(i32),
    Month(u32),
    Number(u32),
    /// A word that shows that a lone month or year is a date.
    In,
}

/// Reads the date that the words begin with. Returns how many words it takes, and what it may mean.
pub(super) fn at_start(words: &[&str]) -> Option<(usize, Vec<Period>)> {
    use Part::{In, Month, Number, Year};
    let (parts, ends) = parts(words);
    let day = |year, month, day| NaiveDate::from_ymd_opt(year, month, day).map(Period::day);
    let (used, periods) = match parts[..] {
        [Year(year), Month(month) | Number(month), Number(number)]
        | [Number(number), Month(month), Year(year)]
        | [Month(month), Number(number), Year(year)] => (3, [day(year, month, number), None]),
        // Either number may be the month.
        [Number(one), Number(other), Year(year)] => (3, [day(year, one, other), day(year, other, one)]),
        [Month(month), Number(day), ..] | [Number(day), Month(month), ..] => {
            (2, [Some(Period::Yearly { month, day: Some(day) }), None])
        }
        [Year(year), Month(month) | Number(month), ..] | [Month(month), Year(year), ..] => {
            (2, [Period::month(year, month), None])
        }
        [In, Month(month)] => (2, [Some(Period::Yearly { month, day: None }), None]),
        [Month(month), ..] if ends[0] > 1 => (1, [Some(Period::Yearly { month, day: None }), None]),
        [In, Year(year)] => (2, [Period::year(year), None]),
        _ => return None,
    };
    let periods: Vec<_> = periods.into_iter().flatten().collect();
    (!periods.is_empty()).then(|| (ends[used - 1], periods))
}

/// Reads as many parts as a date can have. Also returns the number of words up to the end of each.
fn parts(words: &[&str]) -> (Vec<Part>, Vec<usize>) {
    let mut parts = Vec::new();
    let mut ends = Vec::new();
    let mut end = 0;
    while parts.len() < MAX_PARTS {
        let (length, part) = match words[end..] {
            [number, "月" | "월", ..] => (2, number.parse().ok().filter(|month| *month <= 12).map(Part::Month)),
            [word, "年" | "년" | "日" | "号" | "일", ..] => (2, part(word)),
            ["of" | "the", word, ..] if end > 0 => (2, part(word)),
            ["in" | "during", ..] if end == 0 => (1, Some(Part::In)),
            [word, ..] => (1, part(word)),
            [] => break,
        };
        let Some(part) = part else { break };
        end += length;
        parts.push(part);
        ends.push(end);
    }
    (parts, ends)
}

fn part(word: &str) -> Option<Part> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    match digits.parse::<u16>() {
        Ok(year @ 1900..=2199) => Some(Part::Year(year.into())),
        Ok(number @ 1..=31) => Some(Part::Number(number.into())),
        _ => {
            let mut months = MONTHS.split(' ').zip(1..);
            months.find(|(name, _)| word.len() >= 3 && name.starts_with(word)).map(|(_, month)| Part::Month(month))
        }
    }
}
