//! Which lines come first.

use chrono::TimeDelta;

use super::*;

/// Each message is its author, its text and how many days ago it was said.
async fn ranked(query: &str, said: &[(&str, &str, i64)]) -> Vec<String> {
    let message =
        |(&(author, text, days), id)| Message { id, said_at: now().to_utc() - TimeDelta::days(days), author, text };
    let messages: Vec<_> = said.iter().zip(0..).map(message).collect();
    let found = search_with(&Desk::new(&[]).memory(), &room("1"), query, &messages).await;
    found.hits.into_iter().map(|hit| hit.text).collect()
}

const DULL: (&str, &str, i64) = ("Ben", "Lovely weather.", 30);

#[tokio::test]
async fn every_line_of_a_note_that_answers_comes_before_the_others() {
    let note = format!("- Ilka is allergic to walnuts.\n{}- Ilka is allergic to penicillin.\n", "- Swept.\n".repeat(7));
    let desk = Desk::new(&[("memory/a.md", &note)]);
    let found = texts(&desk.memory(), "Ilka allergic").await;
    assert_eq!(found[..2], ["- Ilka is allergic to walnuts.", "- Ilka is allergic to penicillin."]);
}

#[tokio::test]
async fn an_answer_is_found_by_its_question() {
    let said = [DULL, DULL, DULL, ("Ben", "What is the padlock code?", 30), ("Ilka", "4471", 30), DULL, DULL, DULL];
    assert!(ranked("padlock code", &said).await[..2].contains(&"4471".into()));
}

#[tokio::test]
async fn an_author_who_is_named_comes_first() {
    let said = [("Ben", "I grow leeks.", 9), DULL, DULL, ("Ilka", "I grow beans.", 5), DULL, DULL];
    assert_eq!(ranked("what does Ben grow", &said).await[0], "I grow leeks.");
    assert_eq!(ranked("what does Ilka grow", &said).await[0], "I grow beans.");
}

#[tokio::test]
async fn a_day_that_is_named_comes_first() {
    let said = [("Ben", "Sowed leeks.", 20), DULL, DULL, ("Ben", "Sowed beans.", 1), DULL, DULL];
    assert_eq!(ranked("sowed 20 days ago", &said).await[0], "Sowed leeks.");
    assert_eq!(ranked("sowed yesterday", &said).await[0], "Sowed beans.");
}

#[tokio::test]
async fn a_date_alone_gives_that_day_in_order_and_then_what_mentions_it() {
    let said =
        [("Ben", "It rained yesterday.", 9), ("Ben", "Earlier.", 2), ("Ben", "One.", 1), ("Ilka", "And two.", 1)];
    for query in ["yesterday", "what did we talk about yesterday?"] {
        assert_eq!(ranked(query, &said).await, ["One.", "And two.", "It rained yesterday."], "{query}");
    }
    assert_eq!(ranked("昨天聊了什么", &said).await, ["One.", "And two."]);
}

#[tokio::test]
async fn a_heading_leads_to_all_that_stands_under_it() {
    let note = "# Home\n\n## Wifi\n\n- Burrow5G\n- teal-kite-9\n- Router in the hall\n- Reset monthly\n\n## Bins\n\n- Friday\n";
    let desk = Desk::new(&[("MEMORY.md", note)]);
    let found = hits(&desk.memory(), "wifi").await;
    let mut under_wifi: Vec<_> = found[..4].iter().map(|hit| file_of(hit).1).collect();
    under_wifi.sort_unstable();
    assert_eq!(under_wifi, [5, 6, 7, 8]);
    assert!(matches!(&found[0].place, Place::File { headings, .. } if *headings == ["Home", "Wifi"]));
}

#[tokio::test]
async fn a_heading_with_nothing_under_it_is_found_itself() {
    let desk = Desk::new(&[("MEMORY.md", "## Buy a kite\n## Sell the drum\n")]);
    assert_eq!(texts(&desk.memory(), "kite").await[0], "## Buy a kite");
}

#[tokio::test]
async fn a_higher_least_score_leaves_out_the_neighbours() {
    let desk = Desk::new(&[("MEMORY.md", "Before.\nThe kite is teal.\nAfter.")]);
    assert_eq!(texts(&desk.memory(), "kite").await.len(), 3);
    let strict = desk.memory_with(json!({"query": {"minScore": 0.9}}), json!({}));
    assert_eq!(texts(&strict, "kite").await, ["The kite is teal."]);
}
