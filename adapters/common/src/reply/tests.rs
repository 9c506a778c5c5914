use super::*;

fn assert_texts(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        assert_eq!(parse(output).text, *expected, "{output:?}");
    }
}

#[test]
fn reply_tags_name_a_target_and_leave_no_trace() {
    let message = |id| Some(Target::Message(MessageId::new(id)));
    let cases = [
        ("[[reply_to_current]] Yes.", "Yes.", Some(Target::Current)),
        ("[[ Reply_To_Current ]]\n    code", "    code", Some(Target::Current)),
        ("[[reply_to_current] Tuesday works.", "Tuesday works.", Some(Target::Current)),
        ("a [[ reply_to : 12 ]] b", "a b", message("12")),
        ("a\n[[reply_to:1]]\n  - b [[reply_to:2]][[reply_to_current]]", "a\n  - b", message("2")),
        ("[[reply_to:]] a", "a", None),
        ("<think>[[reply_to:1]]</think>a", "a", None),
        ("[[reply_to_current]] NO_REPLY", "", Some(Target::Current)),
    ];
    for (output, text, target) in cases {
        let reply = parse(output);
        assert_eq!((reply.text.as_str(), reply.reply_to), (text, target), "{output:?}");
    }
}

#[test]
fn reasoning_is_never_shown() {
    assert_texts(&[
        ("<think>hmm</think><silent>noted</silent>Six.", "Six."),
        ("<THINKING>\nhmm\n</think>\n\nSix.", "Six."),
        ("a <silent reason=\"x\">b</silent> c", "a c"),
        ("Six. <think>never closed", "Six."),
        ("<think>never closed <final>Six.</final>", "Six."),
        ("Let me see.\n</think>\n\nSix.", "Six."),
        ("<think>a </think> b</think>Six.", "Six."),
        ("<think>a</think>Six.</think>", "Six."),
        ("<think>a stray ` mark</think>Use `ls`.", "Use `ls`."),
        ("A stray ` mark.\n\n<think>a</think>Use `ls`.", "A stray ` mark.\n\nUse `ls`."),
        ("<think>a</think>```\n<think>\n\nb\n```", "```\n<think>\n\nb\n```"),
        ("<think/>Six.", "Six."),
        ("<final>Six.</final> <error>No disk.</error>", "Six. No disk."),
    ]);
}

#[test]
fn a_token_alone_sends_nothing_however_it_is_dressed() {
    let dresses = [
        "X",
        " X\n",
        "**X**",
        "`X`",
        "\"X\"",
        "“X”",
        "X.",
        "X。",
        "[X]",
        "[[X]]",
        "<X>",
        "_X_",
        "> X",
        "<b>X</b>",
        "```\nX\n```",
        "```text\nX\n```",
        "```X```",
        "<final>X</final>",
        "<think>a</think>\nX",
        "X X",
    ];
    for (word, token) in [("NO_REPLY", Token::NoReply), ("HEARTBEAT_OK", Token::HeartbeatOk)] {
        let others = [word.to_lowercase(), word.replace('_', "\\_")];
        for output in dresses.map(|dress| dress.replace('X', word)).into_iter().chain(others) {
            assert_eq!(parse(&output), Reply { text: String::new(), reply_to: None, token: Some(token) }, "{output:?}");
        }
    }
}

#[test]
fn text_with_a_token_at_its_edge_is_sent_without_it() {
    let cases = [
        ("The oven is off.\n\nNO_REPLY", "The oven is off.", Token::NoReply),
        ("Done. **NO_REPLY**.", "Done.", Token::NoReply),
        ("好的NO_REPLY", "好的", Token::NoReply),
        ("👍 NO_REPLY", "👍", Token::NoReply),
        ("```\na\n```\nNO_REPLY", "```\na\n```", Token::NoReply),
        ("HEARTBEAT_OK - all quiet", "all quiet", Token::HeartbeatOk),
        ("HEARTBEAT_OK.\n- disk is fine", "- disk is fine", Token::HeartbeatOk),
    ];
    for (output, text, token) in cases {
        let reply = parse(output);
        assert_eq!((reply.text.as_str(), reply.token), (text, Some(token)), "{output:?}");
    }
}

#[test]
fn talk_about_tags_and_tokens_is_left_alone() {
    let cases = [
        "写 NO_REPLY 就表示不回复。",
        "Print `NO_REPLY` to stay quiet.",
        "The token is `NO_REPLY`",
        "The token is \"NO_REPLY\"",
        "NO_REPLY_TIMEOUT is set by MODE=NO_REPLY",
        "NO_REPLY@example.org wrote",
        "No reply",
        "Send this:\n```\nNO_REPLY",
        "Write `[[reply_to_current]]` in [[Shopping list]].",
        "``a ` <think>`` and\n~~~\n</think>\n\n[[reply_to:1]]\n~~~",
        "1. ```xml\n   <error>a</error>\n\n   <final>\n   ```",
        "Promise<Error>, <thinker>, and a <final answer>",
    ];
    for output in cases {
        assert_eq!(parse(output), Reply { text: output.to_owned(), reply_to: None, token: None });
    }
}

#[test]
fn in_any_mix_hidden_text_goes_and_ordinary_text_stays() {
    let ordinary =
        ["word", "語", "🦀", "a < b", "[[wiki]]", "`<think>`", "<div>", "x\n    y", "\n```\n</think>\n```\nz"];
    let hidden = ["[[reply_to_current]]", "[[REPLY_TO: 7]]", "<think>secret `</think>", "<silent>\nsecret\n</silent>"];
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let (mut output, mut expected) = ("start".to_owned(), "start".to_owned());
        for _ in 0..rng.usize(..10) {
            let piece = ordinary[rng.usize(..ordinary.len())];
            output.extend([" ", if rng.bool() { hidden[rng.usize(..hidden.len())] } else { "" }, piece]);
            expected.extend([" ", piece]);
        }
        assert_texts(&[(&output, &expected), (&expected, &expected)]);
    }
}

#[test]
fn broken_markup_only_ever_loses_characters() {
    let pieces: Vec<_> = "<|>|</|think|<think>|</think>|<final>|[[|]|reply_to:|`|```|~~~|\\|\n| |語|🦀|*|.|NO_REPLY"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let output: String = (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let mut written = output.chars();
        assert!(parse(&output).text.chars().all(|shown| written.any(|c| c == shown)), "{output:?}");
    }
}
