use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};

use super::{moment::wall, *};

/// 10:00 in Berlin.
const FRIDAY: &str = "01-08 09:00";

fn berlin() -> Tz {
    zone("Europe/Berlin").unwrap()
}

/// A UTC time in 2027. Berlin's clocks change at 01:00 on 03-28 and 10-31.
pub fn utc(text: &str) -> DateTime<Utc> {
    let parse = |format| NaiveDateTime::parse_from_str(&format!("2027-{text}"), format);
    parse("%F %R").or(parse("%F %T%.f")).unwrap().and_utc()
}

/// Reads `every=1d;at=08:00`.
fn rule(fields: &str, zone: Tz, now: DateTime<Utc>) -> Result<Rule, ParseError> {
    let field = |name| fields.split(';').find_map(|it| it.strip_prefix(name));
    Rule::parse(&RuleInput { at: field("at="), every: field("every="), cron: field("cron=") }, zone, now)
}

fn runs(rule: &Rule, zone: Tz, created: DateTime<Utc>) -> impl Iterator<Item = DateTime<Utc>> {
    std::iter::successors(Some(created), move |last| rule.next_after(*last, zone)).skip(1)
}

fn assert_runs(zone: Tz, cases: &[(&str, &str, &[&str])]) {
    for &(fields, now, expected) in cases {
        let rule = rule(fields, zone, utc(now)).unwrap();
        let found: Vec<_> = runs(&rule, zone, utc(now)).take(expected.len()).collect();
        assert_eq!(found, expected.iter().copied().map(utc).collect::<Vec<_>>(), "{fields} from {now}");
    }
}

#[test]
fn a_reminder_fires_once_at_the_time_that_was_meant() {
    let cases = [
        ("2027-01-11T08:00:00Z", "01-11 08:00"),
        ("2027-01-11T08:00:00.250999-05:00", "01-11 13:00:00.250"),
        ("2027-01-11T08:00+09:00", "01-10 23:00"),
        ("2027-01-11T08:00:30", "01-11 07:00:30"),
        (" 2027-01-11 08:00 ", "01-11 07:00"),
        ("2027-03-28 02:30", "03-28 01:00"),
        ("2027-10-31T02:30", "10-31 00:30"),
        ("18:30", "01-08 17:30"),
        ("8:00", "01-09 07:00"),
        ("10:00", "01-09 09:00"),
        ("20m", "01-08 09:20"),
        ("+20m", "01-08 09:20"),
        ("In 20 minutes", "01-08 09:20"),
    ];
    for (at, expected) in cases {
        let rule = rule(&format!("at={at};every= ;cron="), berlin(), utc(FRIDAY)).unwrap();
        assert_eq!(runs(&rule, berlin(), utc(FRIDAY)).collect::<Vec<_>>(), [utc(expected)], "{at}");
    }
}

#[test]
fn an_interval_counts_from_its_start_and_whole_days_keep_their_time() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("every=2s", "01-08 09:00:00.700999", &["01-08 09:00:02.700", "01-08 09:00:04.700"]),
        ("every=2h;at=18:00", FRIDAY, &["01-08 17:00", "01-08 19:00"]),
        ("every=12h", "03-27 19:00", &["03-28 07:00", "03-28 19:00"]),
        ("every=1d", "03-27 07:00", &["03-28 06:00", "03-29 06:00"]),
        ("every=1w;at=2027-10-25T06:00Z", FRIDAY, &["10-25 06:00", "11-01 07:00"]),
        ("every=1d;at=02:30", "03-27 12:00", &["03-28 01:00", "03-29 00:30"]),
        ("every=1d;at=02:30", "10-30 12:00", &["10-31 00:30", "11-01 01:30"]),
        ("every=1d", "10-31 01:30", &["11-01 01:30"]),
    ];
    assert_runs(berlin(), cases);
}

#[test]
fn cron_fields_mean_what_they_do_in_a_crontab() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("cron=0 8 * * 1-5", FRIDAY, &["01-11 07:00", "01-12 07:00"]),
        ("cron=0 8 * * 0", FRIDAY, &["01-10 07:00", "01-17 07:00"]),
        ("cron=0 8 * * 7", FRIDAY, &["01-10 07:00", "01-17 07:00"]),
        ("cron=0 8 * jan sat-sun", FRIDAY, &["01-09 07:00", "01-10 07:00", "01-16 07:00"]),
        ("cron=0 8 13 * 1", FRIDAY, &["01-11 07:00", "01-13 07:00", "01-18 07:00"]),
        ("cron=0 8 L * *", FRIDAY, &["01-31 07:00", "02-28 07:00"]),
        ("cron=5/30 * * * *", FRIDAY, &["01-08 09:05", "01-08 09:35"]),
        ("cron=*/2 * * * * *", "01-08 09:00:01.999", &["01-08 09:00:02", "01-08 09:00:04"]),
        ("cron=@daily", FRIDAY, &["01-08 23:00", "01-09 23:00"]),
        ("cron=@hourly", FRIDAY, &["01-08 10:00", "01-08 11:00"]),
        ("cron=@weekly", FRIDAY, &["01-09 23:00", "01-16 23:00"]),
    ];
    assert_runs(berlin(), cases);
}

#[test]
fn when_the_clocks_change_a_fixed_time_runs_once_and_a_wildcard_keeps_its_cadence() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("cron=30 2 * * *", "03-27 12:00", &["03-28 01:00", "03-29 00:30"]),
        ("cron=30 2 * * *", "10-30 12:00", &["10-31 00:30", "11-01 01:30"]),
        ("cron=30 2 * * *", "10-31 00:45", &["11-01 01:30"]),
        ("cron=30 2 * * *", "10-31 01:10", &["11-01 01:30"]),
        ("cron=30 2,14 * * *", "03-28 00:00", &["03-28 01:00", "03-28 12:30"]),
        ("cron=30 2,14 * * *", "10-31 00:00", &["10-31 00:30", "10-31 13:30"]),
        ("cron=0,30 2-3 * * *", "03-28 00:00", &["03-28 01:00", "03-28 01:30", "03-29 00:00"]),
        ("cron=*/15 * * * *", "03-28 00:40", &["03-28 00:45", "03-28 01:00", "03-28 01:15"]),
        ("cron=*/15 * * * *", "10-31 00:40", &["10-31 00:45", "10-31 01:00", "10-31 01:15"]),
        ("cron=*/15 * * * *", "10-31 01:40", &["10-31 01:45", "10-31 02:00"]),
        ("cron=@hourly", "10-30 23:30", &["10-31 00:00", "10-31 01:00", "10-31 02:00"]),
    ];
    assert_runs(berlin(), cases);
    // Here Saturday's last hour is skipped, so the clocks land on Sunday.
    assert_runs(
        "America/Nuuk".parse::<Tz>().unwrap(),
        &[("cron=30 23 * * 6", "03-27 12:00", &["03-28 01:00", "04-04 00:30"])],
    );
}

#[test]
fn a_late_run_does_not_move_the_ones_after_it() {
    let cases = [
        ("cron=0 7 * * *", "01-09 06:10", "01-10 06:00"),
        ("every=1d;at=07:00", "01-09 06:10", "01-10 06:00"),
        ("every=3d;at=07:00", "07-09 12:00", "07-11 05:00"),
        ("every=1h", "01-08 13:59:59.999", "01-08 14:00"),
        ("every=1s", "12-31 12:00:00.300", "12-31 12:00:01"),
    ];
    for (fields, last, expected) in cases {
        let next = rule(fields, berlin(), utc(FRIDAY)).unwrap().next_after(utc(last), berlin());
        assert_eq!(next, Some(utc(expected)), "{fields}");
    }
}

#[test]
fn a_year_has_each_daily_run_once_whenever_the_next_is_asked_for() {
    let zones = "Europe/Berlin Europe/Dublin America/New_York America/Santiago America/Havana America/Nuuk \
                 Africa/Casablanca Australia/Lord_Howe Pacific/Chatham Antarctica/Troll";
    let mut random = fastrand::Rng::with_seed(1);
    for zone in zones.split(' ').map(|name| zone(name).unwrap()) {
        for (hour, minute) in [(0, 0), (1, 30), (2, 15), (2, 50), (23, 30)] {
            let created = utc(FRIDAY);
            let cron = rule(&format!("cron={minute} {hour} * * *"), zone, created).unwrap();
            let every = rule(&format!("every=1d;at={hour}:{minute:02}"), zone, created).unwrap();
            let year: Vec<_> = runs(&every, zone, created).take(366).collect();
            assert_eq!(wall(year[365], zone) - wall(year[0], zone), TimeDelta::days(365), "{zone} {hour}");
            for &[last, next] in year.array_windows() {
                assert!((22..=26).contains(&(next - last).num_hours()), "{zone} {last}");
                let late = last + TimeDelta::milliseconds(random.i64(0..3 * 3_600_000));
                let answers = [&cron, &every].map(|rule| rule.next_after(late, zone));
                assert_eq!(answers, [Some(next); 2], "{zone} {late}");
            }
        }
    }
}

#[test]
fn a_wrong_schedule_is_refused_with_the_reason_and_an_example() {
    let cases = [
        ("at= ", "give one of"),
        ("at=20m;cron=@daily", "give one of"),
        ("every=1h;cron=@daily", "give one of"),
        ("at=2027-01-08 09:59", "now Fri 2027-01-08 10:00 Europe/Berlin; for example `2027-01-09 10:00`"),
        ("at=0m", "in the past"),
        ("at=2026-01-01 08:00;every=1d", "in the past"),
        ("at=9999-01-01 08:00", "hundred years"),
        ("at=+262142-12-31 23:59", "hundred years"),
        ("at=2027-02-30 08:00", "`at` is"),
        ("at=2027-02-03", "`at` is"),
        ("at=0800", "`at` is"),
        ("at=明天", "`at` is"),
        ("every=0m", "zero"),
        ("every=often", "length of time"),
        ("cron=0 8 * *", "five fields"),
        ("cron=0 0 8 * * * 2028", "five fields"),
        ("cron=61 * * * *", "not a cron"),
        ("cron=*/0 * * * *", "not a cron"),
        ("cron=0 8 * * 周一", "not a cron"),
        ("cron=@reboot", "not a cron"),
        ("cron=0 0 30 2 *", "never"),
        ("cron=* * 31 4 *", "never"),
        (&format!("cron={}0 * * * *", "0,".repeat(200)), "too long"),
    ];
    for (fields, reason) in cases {
        let invalid = rule(fields, berlin(), utc(FRIDAY)).unwrap_err().to_string();
        assert!(invalid.contains(reason) && invalid.contains("for example"), "{fields}: {invalid}");
    }
}

#[test]
fn the_shortest_gap_is_found_wherever_it_hides() {
    let cases = [
        ("at=20m", None),
        ("every=90m", Some(5400)),
        ("cron=* * * * * *", Some(1)),
        ("cron=0 8 * * *", Some(86_400)),
        ("cron=0,1 8 1 6 *", Some(60)),
        ("cron=0,20,59 0,22,23 * * *", Some(60)),
        ("cron=0 0,23 1,31 * *", Some(3600)),
        ("cron=0 0 29 2 *", Some(1461 * 86_400)),
    ];
    for (fields, seconds) in cases {
        let gap = rule(fields, berlin(), utc(FRIDAY)).unwrap().shortest_gap(berlin(), utc(FRIDAY));
        assert_eq!(gap, seconds.map(TimeDelta::seconds), "{fields}");
    }
}

#[test]
fn stored_rules_keep_their_form() {
    let cases = [
        ("at=20m", "once", r#"{"at":"2027-01-08T09:20:00Z"}"#),
        ("every=120", "every 2h", r#"{"every":{"period":"2h","anchor":"2027-01-08T09:00:00Z"}}"#),
        ("every=24h", "every 1d at 10:00", r#"{"every":{"period":"1d","anchor":"2027-01-08T10:00:00"}}"#),
        ("cron=0  8 * * 1-5", "cron 0 8 * * 1-5", r#"{"cron":{"expr":"0 8 * * 1-5"}}"#),
    ];
    for (fields, described, stored) in cases {
        let rule = rule(fields, berlin(), utc(FRIDAY)).unwrap();
        assert_eq!(rule.describe(berlin()), described);
        assert_eq!(serde_json::to_string(&rule).unwrap(), stored);
        assert_eq!(serde_json::from_str::<Rule>(stored).unwrap(), rule);
    }
}

#[test]
fn a_time_is_shown_with_its_zones_proper_name() {
    assert_eq!(local(utc("01-11 07:00"), zone(" europe/BERLIN").unwrap()), "Mon 2027-01-11 08:00 Europe/Berlin");
    assert_eq!(local(utc("01-11 07:00:05"), zone("utc").unwrap()), "Mon 2027-01-11 07:00:05 UTC");
}

#[test]
fn an_unknown_zone_is_refused_with_an_example() {
    assert!(zone("Mars/Base").unwrap_err().to_string().contains("Europe/Berlin"));
}

#[test]
fn a_cron_job_follows_the_rules_of_2026() {
    // Vancouver now stays seven hours behind UTC in winter too.
    let cases: &[(&str, &str, &[&str])] =
        &[("cron=0 8 * * *", "01-04 00:00", &["01-04 15:00"]), ("cron=*/30 8 * * *", "01-04 00:00", &["01-04 15:00"])];
    assert_runs(zone("America/Vancouver").unwrap(), cases);
}
