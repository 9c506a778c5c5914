use super::*;

const NOTES: &str = include_str!("../../../../tests/search_quality/notes.txt");
const QUESTIONS: &str = include_str!("../../../../tests/search_quality/questions.txt");

#[tokio::test]
async fn nine_questions_in_ten_find_their_note_in_the_top_five() {
    let rows = |text: &'static str| text.lines().map(|line| line.split_once('|').unwrap());
    let desk = Desk::new(&[]);
    for (day, entries) in rows(NOTES) {
        desk.write(&format!("memory/{day}.md"), format!("# {day}\n\n- {}\n", entries.replace('|', "\n- ")));
    }
    let memory = desk.memory();
    let mut first = 0;
    let mut missed = Vec::new();
    for (day, question) in rows(QUESTIONS) {
        match paths(&memory, question).await.iter().take(5).position(|path| path.contains(day)) {
            Some(place) => first += usize::from(place == 0),
            None => missed.push(question),
        }
    }
    let asked = rows(QUESTIONS).count();
    println!("of {asked}: {first} first, {} in the top five; missed {missed:?}", asked - missed.len());
    assert!(asked >= 100 && missed.len() * 10 <= asked, "{missed:?}");
}

#[tokio::test]
async fn a_note_is_found_in_any_script_and_spelling() {
    let cases = [
        ("周五去牙医诊所复查", "牙医 预约"),
        ("下周去北京出差", "北京"),
        ("喂了猫粮", "猫"),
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
        let found =
            memory.search(&Scope::Private, &format!("kite {}", noise(length)), Some(usize::MAX), Some(0.0)).await;
        assert!(found.unwrap().iter().any(|hit| hit.path == "MEMORY.md"));
    }
    assert_eq!(hits(&memory, "?!").await, []);
}

#[tokio::test]
async fn a_hit_is_one_short_passage_with_its_true_lines() {
    let desk = Desk::new(&[]);
    let memory = desk.memory();
    for place in (1..=120).step_by(7) {
        let line =
            |number| if number == place { "The kite is teal.".into() } else { format!("Entry {number} is dull.") };
        let lines: Vec<String> = (1..=120).map(line).collect();
        desk.write("MEMORY.md", format!("\u{feff}{}", lines.join("\r\n")));
        let [hit] = &hits(&memory, "kite").await[..] else { panic!("not one hit for line {place}") };
        assert_eq!(hit.snippet, lines[hit.first_line - 1..hit.last_line].join("\n"));
        assert!(hit.snippet.contains("kite") && hit.snippet.len() < 400);
    }
    desk.write("MEMORY.md", format!("a{0}风筝{0}", "語".repeat(5000)));
    let [hit] = &hits(&memory, "风筝").await[..] else { panic!("not one hit in a long line") };
    assert!(hit.snippet.contains("风筝") && hit.snippet.len() <= 720 && hit.last_line == 1);
}

#[tokio::test]
async fn asking_for_no_hits_gives_the_usual_number() {
    let desk = Desk::new(&[("MEMORY.md", "The kite is teal.")]);
    assert_eq!(desk.memory().search(&Scope::Private, "kite", Some(0), None).await.unwrap().len(), 1);
}
