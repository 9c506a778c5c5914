//! The time zone in USER.md.
//!
//! An IANA name counts wherever it stands. Otherwise every word must be known and all must agree, so that
//! `Paris, Texas` and `Mountain View` are not understood rather than put in the wrong place.

mod names;

use chrono::{Datelike, Offset, TimeZone, Utc};
use pinchbot_base::clock::{self, Tz};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use self::names::{FILLERS, LABELS, ODD_OFFSETS, PLACES, TIMES};
use super::fields::fields;

/// No zone is described at greater length, and a longer value would only cost time.
const MAX_VALUE_BYTES: usize = 200;
const REGIONS: [&str; 7] = ["Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/"];

/// What USER.md says of the owner's time zone.
#[derive(Clone, Debug, PartialEq)]
pub enum WrittenZone {
    Absent,
    Understood(Tz),
    /// The value as it was written.
    NotUnderstood(String),
}

impl WrittenZone {
    pub fn in_user_file(text: &str) -> Self {
        let mut fields = fields(text);
        fields.retain(|(label, _)| LABELS.split(',').any(|known| known == label));
        match fields.iter().rev().find_map(|(_, value)| zone_described_as(value)) {
            Some(zone) => Self::Understood(zone),
            None => fields.pop().map_or(Self::Absent, |(_, value)| Self::NotUnderstood(value)),
        }
    }

    pub fn zone(&self) -> Option<Tz> {
        match self {
            Self::Understood(zone) => Some(*zone),
            Self::Absent | Self::NotUnderstood(_) => None,
        }
    }
}

/// One thing that a value says, with the zones that it may mean.
struct Clue {
    kind: Kind,
    zones: Vec<Tz>,
}

/// The earlier kind says more exactly when the clocks change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    City,
    Place,
    Time,
    Offset,
    Filler,
}

/// Reads a zone's name, a city, a country, a name such as `PST`, or an offset.
pub fn zone_described_as(value: &str) -> Option<Tz> {
    let words = value.split(|c: char| !c.is_ascii_alphanumeric() && !"/_+-".contains(c));
    if let Some(zone) = words.filter(|word| word.contains('/')).find_map(|word| clock::zone(word).ok()) {
        return Some(zone);
    }
    let mut clues = clues(&plain(Some(value).filter(|value| value.len() <= MAX_VALUE_BYTES)?))?;
    clues.retain(|clue| clue.kind != Kind::Filler);
    let zone = clues.iter().filter(|clue| clue.zones.len() == 1).min_by_key(|clue| clue.kind)?.zones[0];
    clues.iter().all(|clue| clue.zones.iter().any(|other| share_a_season(zone, *other))).then_some(zone)
}

/// Splits a value into what it says, taking the longest name each time. Returns `None` if a word is not known.
fn clues(value: &str) -> Option<Vec<Clue>> {
    let names = known_names();
    let mut clues = Vec::new();
    let mut rest = value;
    loop {
        rest = rest.trim_start_matches(' ');
        if rest.is_empty() {
            return Some(clues);
        }
        if let Some((zone, after)) = offset(rest) {
            clues.push(Clue { kind: Kind::Offset, zones: vec![zone] });
            rest = after;
        } else if let Some(after) = rest.strip_prefix(['-', ':']) {
            rest = after;
        } else {
            let found = names.iter().filter_map(|(name, clue)| Some((clue, after_name(rest, name)?)));
            let (clue, after) = found.min_by_key(|(_, after)| after.len())?;
            clues.push(Clue { kind: clue.kind, zones: clue.zones.clone() });
            rest = after;
        }
    }
}

/// Of two equal names, the earlier counts.
fn known_names() -> Vec<(String, Clue)> {
    let mut known = Vec::new();
    for (kind, table) in [(Kind::Place, PLACES), (Kind::Time, TIMES), (Kind::Filler, &[(FILLERS, &[][..])])] {
        for (names, zones) in table {
            let zones: Vec<Tz> = zones.iter().filter_map(|name| name.parse().ok()).collect();
            known.extend(names.split(',').map(|name| (plain(name), Clue { kind, zones: zones.clone() })));
        }
    }
    for zone in Tz::all().filter(|zone| REGIONS.iter().any(|region| zone.name().starts_with(region))) {
        // The whole name is here too, for those who write `America/New York`.
        for name in zone.name().rsplit('/').take(1).chain([zone.name()]) {
            known.push((
                name.to_ascii_lowercase().replace(['_', '/'], " "),
                Clue { kind: Kind::City, zones: vec![zone] },
            ));
        }
    }
    known
}

/// What follows the name, if the text starts with it as a whole word. Chinese has no spaces between words.
fn after_name<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.strip_prefix(name).filter(|after| !(name.is_ascii() && after.starts_with(|c: char| c.is_ascii_alphabetic())))
}

/// Lower case with no accents, and one space for any punctuation that an offset does not need.
fn plain(text: &str) -> String {
    let letters: String = text.to_lowercase().nfkd().filter(|c| !is_combining_mark(*c)).collect();
    let letters = letters.replace(['−', '–'], "-");
    let words = letters.split(|c: char| !c.is_alphanumeric() && !"+-:".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Reads `utc`, `gmt +8`, `+05:30` or `-0500` at the start of a text, and returns the rest too.
fn offset(text: &str) -> Option<(Tz, &str)> {
    let after_utc = after_name(text, "utc").or(after_name(text, "gmt"));
    let signed = after_utc.unwrap_or(text).trim_start();
    let sign = signed.chars().next().filter(|sign| matches!(sign, '+' | '-'));
    let number = sign.and_then(|sign| signed.strip_prefix(sign)).map(str::trim_start);
    let Some(number) = number.filter(|number| number.starts_with(|c: char| c.is_ascii_digit())) else {
        return after_utc.map(|rest| (Tz::UTC, rest));
    };
    let (digits, rest) =
        number.split_at(number.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(number.len()));
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at(digits.len() - 2),
        None => (digits, "00"),
    };
    let hours: i8 = format!("{}{hours}", sign?).parse().ok()?;
    let name = match minutes {
        "00" if hours == 0 => "UTC".to_owned(),
        // The `Etc/GMT` names have the opposite sign.
        "00" => format!("Etc/GMT{:+}", hours.checked_neg()?),
        _ => ODD_OFFSETS.iter().find(|(offset, _)| *offset == format!("{hours:+}:{minutes}"))?.1.to_owned(),
    };
    Some((name.parse().ok()?, rest))
}

/// Whether their clocks show the same in January or in July.
fn share_a_season(one: Tz, other: Tz) -> bool {
    let days = [1, 7].map(|month| Utc.with_ymd_and_hms(Utc::now().year(), month, 15, 0, 0, 0).single());
    days.iter().flatten().any(|day| day.with_timezone(&one).offset().fix() == day.with_timezone(&other).offset().fix())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zone_is_read_as_people_write_it() {
        let cases = [
            ("Europe/Berlin", "Europe/Berlin"),
            ("asia/shanghai (UTC+8), but I travel", "Asia/Shanghai"),
            ("America/New York", "America/New_York"),
            ("New York, NY (EST)", "America/New_York"),
            ("Lisbon, mostly", "Europe/Lisbon"),
            ("São Paulo", "America/Sao_Paulo"),
            ("CET (Paris) - UTC+2", "Europe/Paris"),
            ("Pacific/Auckland", "Pacific/Auckland"),
            ("PST", "America/Los_Angeles"),
            ("Pacific Time (US & Canada)", "America/Los_Angeles"),
            ("US Central", "America/Chicago"),
            ("Central European Time", "Europe/Berlin"),
            ("Eastern European Time (EET)", "Europe/Athens"),
            ("India (IST)", "Asia/Kolkata"),
            ("UK", "Europe/London"),
            ("GMT/BST", "Europe/London"),
            ("北京时间（UTC+8）", "Asia/Shanghai"),
            ("Москва", "Europe/Moscow"),
            ("GMT +08:00", "Etc/GMT-8"),
            ("UTC−0500", "Etc/GMT+5"),
            ("UTC+10 (AEST)", "Etc/GMT-10"),
            ("UTC+5:30", "Asia/Kolkata"),
            ("UTC", "UTC"),
        ];
        for (value, expected) in cases {
            assert_eq!(zone_described_as(value).map(Tz::name), Some(expected), "{value}");
        }
    }

    #[test]
    fn a_value_that_leaves_a_doubt_is_not_guessed() {
        let values = [
            "CST",
            "AEST (Australian Eastern Standard Time)",
            "Portugal (PT)",
            "Mountain View, CA",
            "Paris, Texas",
            "Perth, Scotland",
            "New Jersey",
            "Santiago de Compostela",
            "Eastern Australia",
            "US West Coast",
            "London or Berlin",
            "UTC+5.5",
            "UTC+99",
            "GMT 8",
        ];
        for value in values {
            assert_eq!(zone_described_as(value), None, "{value}");
        }
    }

    #[test]
    fn only_a_filled_in_field_is_read() {
        let cases = [
            ("- **Zeitzone:** Berlin", WrittenZone::Understood("Europe/Berlin".parse().unwrap())),
            ("- **时区：** 火星", WrittenZone::NotUnderstood("火星".into())),
            ("- **Timezone:**\n- Notes: loves Berlin", WrittenZone::Absent),
        ];
        for (text, expected) in cases {
            assert_eq!(WrittenZone::in_user_file(text), expected);
        }
    }

    #[test]
    fn the_tables_name_only_real_zones() {
        let listed = PLACES.iter().chain(TIMES).flat_map(|(_, zones)| zones.iter().copied());
        for name in listed.chain(ODD_OFFSETS.map(|(_, zone)| zone)) {
            assert!(name.parse::<Tz>().is_ok(), "{name}");
        }
    }
}
