use pinchbot_model::{Assistant, Picture};

use super::*;

/// A question, and an answer that calls a tool once for each of `calls`, of which `results` are in.
fn turn(history: &mut History, calls: usize, results: &[&str]) {
    let call =
        |number| ToolCall { id: format!("{}-{number}", history.end()), name: "read".into(), arguments: "{}".into() };
    let assistant = Assistant { calls: (0..calls).map(call).collect(), ..Assistant::default() };
    history.push(Message::User { text: "question".into() });
    history.push(Message::Assistant(assistant));
    results.iter().for_each(|result| history.answer_open_call(Ok((*result).into()), Provenance::default()));
    history.saved = history.messages.len();
}

#[test]
fn calls_left_without_results_are_marked_as_interrupted() {
    let mut history = History::default();
    turn(&mut history, 3, &["read"]);
    history.interrupt_open_calls();
    let results = history.messages.iter().filter_map(|message| match message {
        Message::ToolResult { call_id, text, .. } => Some((call_id.as_str(), text.contains("interrupted"))),
        _ => None,
    });
    assert_eq!(results.collect::<Vec<_>>(), [("0-0", false), ("0-1", true), ("0-2", true)]);
}

#[test]
fn calls_and_their_results_are_kept_or_dropped_together() {
    let result = "word ".repeat(200);
    for max_tokens in (700..6000).step_by(50) {
        let mut history = History::default();
        (0..10).for_each(|_| turn(&mut history, 2, &[&result, &result]));
        let shown = fit(&history.messages, max_tokens, 36);
        let notes = usize::from(shown.len() < history.messages.len());
        assert!(size(&shown) <= max_tokens && shown.last() == history.messages.last(), "{max_tokens}");
        assert!((shown.len() - notes).is_multiple_of(4), "{max_tokens}");
        assert!(notes == 0 || shown[0] == left_out(history.messages.len() + 1 - shown.len()), "{max_tokens}");
        assert!(matches!(shown[0], Message::User { .. }), "{max_tokens}");
    }
}

#[test]
fn one_turn_that_is_too_large_has_its_results_shortened() {
    let mut history = History::default();
    let result = format!("a{}", "語".repeat(10_000));
    turn(&mut history, 10, &[result.as_str(); 10]);
    let shown = fit(&history.messages, 3000, 0);
    assert!((1000..=3000).contains(&size(&shown)));
    assert!(matches!(&shown[11], Message::ToolResult { text, .. } if text.contains("truncated")));
}

#[test]
fn the_oldest_pictures_that_tools_brought_give_way_before_the_question_is_cut() {
    let picture =
        |name: &str| Message::Picture(Picture { path: name.into(), media_type: "image/png".into(), tokens: 1000 });
    let question = Message::User { text: "word ".repeat(200) };
    let mut messages = vec![question.clone(), picture("photo")];
    for name in ["first", "second", "third", "fourth"] {
        messages.extend([Message::Assistant(Assistant::default()), picture(name)]);
    }
    let shown = fit(&messages, 3500, 0);
    let pictures: Vec<_> = shown.iter().filter(|it| matches!(it, Message::Picture(_))).cloned().collect();
    assert_eq!(pictures, ["photo", "third", "fourth"].map(picture));
    assert_eq!(shown[0], question);
}
