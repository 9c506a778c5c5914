use super::*;

#[tokio::test]
async fn a_note_is_found_in_any_script_and_spelling() {
    let cases = [
        ("周五去牙医诊所复查", "牙医 预约"),
        ("下周去北京出差", "北京"),
        ("喂了猫粮", "貓"),
        ("護照過期", "护照"),
        ("头发", "頭髮"),
        ("换了iPhone手机", "IPHONE"),
        ("Biopsy appointments moved", "appointment?"),
        ("Bought stamps", "buying"),
        ("Crème brûlée", "CREME"),
        ("Hauptstraße", "hauptstrasse"),
        ("ｗｉｆｉ", "wifi"),
        ("Ёлка во дворе", "елка"),
        ("あしたはラーメンをたべる", "ﾗｰﾒﾝ"),
        ("서울에서 만나요", "서울"),
        ("พรุ่งนี้ไปเชียงใหม่", "เชียงใหม่"),
        ("कल दिल्ली जाना है", "दिल्ली"),
        ("مَدْرَسَة", "مدرسة"),
        ("The Who", "the who"),
    ];
    let desk = Desk::new(&[]);
    let name = |index| format!("memory/{index}.md");
    cases.iter().enumerate().for_each(|(index, (note, _))| desk.write(&name(index), note));
    let memory = desk.memory();
    for (index, (_, query)) in cases.iter().enumerate() {
        assert_eq!(paths(&memory, query).await, [name(index)], "{query}");
    }
    assert_eq!(hits(&memory, "zeppelin").await, []);
}

#[tokio::test]
async fn a_date_finds_that_days_note() {
    let desk = Desk::new(&[
        ("memory/2026-03-04.md", "Quiet day."),
        ("memory/2026-04-03.md", "Busy day."),
        ("memory/2026-03-05.md", "Yesterday was 4 March 2026, or 2026-03-04, or 2026年3月4日."),
    ]);
    let memory = desk.memory();
    for query in ["2026-03-04", "2026/3/4", "the 4th of March", "Mar 4, 2026", "2026年3月4日", "3月4号"] {
        assert_eq!(paths(&memory, query).await[0], "memory/2026-03-04.md", "{query}");
    }
    assert_eq!(paths(&memory, "April 2026").await[0], "memory/2026-04-03.md");
}

#[tokio::test]
async fn no_query_is_a_syntax_error() {
    let bits = [
        "\"", "'", "*", "(", "NEAR", " OR ", "-", "^", ":", "\0", "\\", "½", "\u{345}", "ﷺ", "語", "🎈", "ﾞ", "\n", " ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |length| (0..length).map(|_| *random.choice(&bits).unwrap()).collect::<String>();
    let desk = Desk::new(&[("MEMORY.md", "kite"), ("memory/noise.md", &noise(2000))]);
    let memory = desk.memory();
    for length in 0..60 {
        let query = Arc::new(Query::new(&format!("kite {}", noise(length)), now()));
        let found = memory.search(Search {
            query: &query,
            scope: &Scope::Private,
            files: FilesToSearch::All,
            messages: Candidates::default(),
            is_in_a_room: false,
            min_score: Some(0.0),
        });
        assert!(found.await.unwrap().hits.iter().any(|hit| hit.text == "kite"));
    }
    assert_eq!(hits(&memory, "?!").await, []);
}

#[tokio::test]
async fn yesterday_is_taken_in_the_agents_zone() {
    let desk = Desk::new(&[("memory/2026-06-29.md", "Too early."), ("memory/2026-06-30.md", "Planted garlic.")]);
    assert_eq!(texts(&desk.memory(), "yesterday").await, ["Planted garlic."]);
}

#[tokio::test]
async fn a_hit_is_one_whole_line_with_its_true_number_and_comes_once() {
    let desk = Desk::new(&[]);
    let memory = desk.memory();
    let kite = format!("The kite is {}teal.", "very, ".repeat(100));
    for place in (1..=120).step_by(7) {
        let line = |number| if number == place { kite.clone() } else { format!("Entry {number} is dull.") };
        desk.write("MEMORY.md", format!("\u{feff}{}", (1..=120).map(line).collect::<Vec<_>>().join("\r\n")));
        let found = hits(&memory, "kite").await;
        assert!(found.iter().all(|hit| hit.text == line(file_of(hit).1)), "{found:?}");
        assert_eq!(found.iter().filter(|hit| hit.text == kite).count(), 1);
    }
}

#[tokio::test]
async fn of_a_very_long_line_the_part_that_matches_is_shown_and_marked() {
    let desk = Desk::new(&[("MEMORY.md", &format!("a{0}风筝{0}", "語".repeat(5000)))]);
    let part = texts(&desk.memory(), "风筝").await.remove(0);
    assert!(part.contains("风筝") && part.len() <= 810 && part.starts_with('…') && part.ends_with('…'), "{part}");
}
