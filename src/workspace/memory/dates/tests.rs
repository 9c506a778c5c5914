use super::*;

/// A Wednesday.
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 3, 4).unwrap();

fn named(text: &str) -> String {
    let periods = dates_in(&words(text), TODAY).into_iter().flat_map(|date| date.periods);
    let written = periods.map(|period| match period {
        Period::Days(first, last) if first == last => first.to_string(),
        Period::Days(first, last) => format!("{first} to {last}"),
        Period::Yearly { month, day } => format!("each {month}/{}", day.unwrap_or_default()),
    });
    written.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_relative_date_counts_from_today() {
    let cases: [(&[&str], &str); 10] = [
        (&["what about yesterday?", "last night", "last Tuesday", "昨天说了什么", "这周二"], "2026-03-03"),
        (&["the day before yesterday", "two days ago", "前天", "两天前"], "2026-03-02"),
        (&["3 days ago", "3天前", "三天以前", "上周日"], "2026-03-01"),
        (&["last Wednesday", "上週三", "上个星期三"], "2026-02-25"),
        (&["21 days ago", "二十一天前"], "2026-02-11"),
        (&["last week", "a week ago", "上周", "上個禮拜"], "2026-02-23 to 2026-03-01"),
        (&["last weekend", "上周末"], "2026-02-28 to 2026-03-01"),
        (&["last month", "上个月"], "2026-02-01 to 2026-02-28"),
        (&["last year", "去年", "in 2025"], "2025-01-01 to 2025-12-31"),
        (&["the past week", "last 7 days", "最近一周"], "2026-02-25 to 2026-03-04"),
    ];
    for (texts, expected) in cases {
        texts.iter().for_each(|text| assert_eq!(named(text), expected, "{text}"));
    }
}

#[test]
fn a_date_without_a_year_is_of_any_year() {
    assert_eq!(
        ["the 4th of July", "7月4号", "in July", "7月"].map(named),
        ["each 7/4", "each 7/4", "each 7/0", "each 7/0"]
    );
}

#[test]
fn ordinary_words_name_no_date() {
    for text in ["may I", "the last one", "the last day of school", "this time", "上班", "这个", "3 days", "2026-13-40"]
    {
        assert_eq!(named(text), "", "{text}");
    }
}
