//! The time zone in USER.md.

use chrono_tz::{TZ_VARIANTS, Tz};

use super::fields::fields;

/// The informal names that people write far more often than the zone's own name.
const INFORMAL_NAMES: [(&[&str], Tz); 8] = [
    (&["北京", "中国", "上海", "东八区", "beijing", "china"], Tz::Asia__Shanghai),
    (&["台北", "台灣", "台湾"], Tz::Asia__Taipei),
    (&["香港"], Tz::Asia__Hong_Kong),
    (&["pacific", "pst", "pdt", "pt"], Tz::America__Los_Angeles),
    (&["mountain", "mst", "mdt"], Tz::America__Denver),
    (&["eastern", "est", "edt", "et"], Tz::America__New_York),
    (&["cet", "cest"], Tz::Europe__Berlin),
    (&["jst"], Tz::Asia__Tokyo),
];

pub fn owners_zone(user_file: &str) -> Option<Tz> {
    let is_zone =
        |label: &str| matches!(label, "timezone" | "time zone" | "time-zone" | "zone" | "tz" | "时区" | "時區");
    fields(user_file)
        .iter()
        .rev()
        .filter(|(label, _)| is_zone(label))
        .find_map(|(_, value)| zone(&value.to_lowercase()))
}

/// Looks for a zone's name, then a city, then an informal name, then an offset in whole hours.
fn zone(value: &str) -> Option<Tz> {
    let words: Vec<&str> = value.split(|c: char| !c.is_ascii_alphanumeric() && !"/_+-:".contains(c)).collect();
    let regions = || TZ_VARIANTS.iter().copied().filter(|zone| zone.name().contains('/'));
    let phrase = format!("_{}_", words.join("_"));
    let is_city = |zone: &Tz| {
        let city = zone.name().rsplit('/').next().unwrap_or_default().to_lowercase();
        let is_place = ["Africa", "America", "Asia", "Australia", "Europe", "Pacific"]
            .iter()
            .any(|it| zone.name().starts_with(it));
        is_place && (phrase.contains(&format!("_{city}_")) || phrase.contains(&format!("/{city}_")))
    };
    let is_written = |name: &&str| if name.is_ascii() { words.contains(name) } else { value.contains(name) };
    (regions().find(|zone| words.iter().any(|word| zone.name().eq_ignore_ascii_case(word))))
        .or_else(|| regions().find(is_city))
        .or_else(|| INFORMAL_NAMES.iter().find(|(names, _)| names.iter().any(is_written)).map(|(_, zone)| *zone))
        .or_else(|| offset(&value.replace(' ', "")))
}

fn offset(value: &str) -> Option<Tz> {
    let signed = value.strip_prefix("utc").or(value.strip_prefix("gmt")).unwrap_or(value);
    let hours: i8 = if signed.is_empty() { 0 } else { signed.strip_suffix(":00").unwrap_or(signed).parse().ok()? };
    // The `Etc/GMT` names have the opposite sign.
    if hours == 0 { Some(Tz::UTC) } else { format!("Etc/GMT{:+}", hours.checked_neg()?).parse().ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zone_is_read_as_people_write_it() {
        let cases = [
            ("- **Timezone:** Europe/Berlin", Some("Europe/Berlin")),
            ("Time zone: asia/shanghai (UTC+8)", Some("Asia/Shanghai")),
            ("- Timezone: America/New York", Some("America/New_York")),
            ("- Timezone: Lisbon, mostly", Some("Europe/Lisbon")),
            ("- Timezone: Pacific/Auckland", Some("Pacific/Auckland")),
            ("- Timezone: PST", Some("America/Los_Angeles")),
            ("- **时区：** 北京时间", Some("Asia/Shanghai")),
            ("- Timezone: GMT +08:00", Some("Etc/GMT-8")),
            ("- Timezone: UTC", Some("UTC")),
            ("- Timezone: UTC+5:30", None),
            ("- Timezone: CST", None),
            ("- **Timezone:**\n- Notes: loves Berlin", None),
        ];
        for (text, expected) in cases {
            assert_eq!(owners_zone(text).map(Tz::name), expected, "{text}");
        }
    }
}
