//! How often the very line that answers a question is among the first hits. The manual quotes these figures.

use chrono::NaiveDate;

use super::*;

/// A day, the line that answers any question about it, and then its other lines.
const NOTES: &str = include_str!("../../../../tests/search_quality/notes.txt");
/// A day and a question.
const QUESTIONS: &str = include_str!("../../../../tests/search_quality/questions.txt");
/// A day, an author, a message, and any question that it answers.
const CHATTER: &str = include_str!("../../../../tests/search_quality/chatter.txt");

fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split('|').collect()).collect()
}

/// Prints the figures. Returns how many answers in a hundred were among the first ten hits.
fn report(name: &str, places: &[Option<usize>]) -> usize {
    let [one, five, ten] = [1, 5, 10].map(|hits| places.iter().flatten().filter(|place| **place < hits).count());
    println!("{name}: of {} answers, {one} came first, {five} in five lines and {ten} in ten", places.len());
    ten * 100 / places.len()
}

#[tokio::test]
async fn most_questions_find_their_line_of_a_note() {
    let desk = Desk::new(&[]);
    let notes = rows(NOTES);
    for note in &notes {
        // The answer comes last, so that it wins no tie.
        let lines: String = note[1..].iter().rev().map(|line| format!("- {line}\n")).collect();
        desk.write(&format!("memory/{}.md", note[0]), format!("# {}\n\n{lines}", note[0]));
    }
    let memory = desk.memory();
    let mut places = Vec::new();
    for question in rows(QUESTIONS) {
        let answer = notes.iter().find(|note| note[0] == question[0]).unwrap()[1];
        places.push(hits(&memory, question[1]).await.iter().position(|hit| hit.text.ends_with(answer)));
    }
    assert!(report("notes", &places) >= 85);
}

#[tokio::test]
async fn most_questions_find_their_message_in_a_groups_chatter() {
    let rows = rows(CHATTER);
    let message = |(row, id): (&Vec<&'static str>, i64)| {
        let said_at = row[0].parse::<NaiveDate>().unwrap().and_hms_opt(12, 0, 0).unwrap().and_utc();
        Message { id, said_at, author: row[1], text: row[2] }
    };
    let messages: Vec<_> = rows.iter().zip(0..).map(message).collect();
    let memory = Desk::new(&[]).memory();
    let mut places = Vec::new();
    for (row, id) in rows.iter().zip(0..).filter(|(row, _)| !row[3].is_empty()) {
        let found = search_with(&memory, &room("1"), row[3], &messages).await;
        places.push(found.hits.iter().position(|hit| hit.place == Place::Message(id)));
    }
    assert!(report("chatter", &places) >= 80);
}
