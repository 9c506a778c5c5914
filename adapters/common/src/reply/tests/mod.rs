mod templates;

use super::*;

fn assert_texts(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        assert_eq!(parse(output).text, *expected, "{output:?}");
    }
}

fn prefixes(output: &str) -> impl Iterator<Item = &str> {
    output.char_indices().map(|(at, c)| output.split_at(at + c.len_utf8()).0)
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
            assert_eq!(parse(&output), Reply { token: Some(token), ..Reply::default() }, "{output:?}");
            for so_far in prefixes(&output) {
                assert_eq!(settled(so_far), "", "{so_far:?}");
            }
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
        assert_eq!(parse(output), Reply { text: output.to_owned(), ..Reply::default() });
    }
}

#[test]
fn in_any_mix_hidden_text_goes_and_ordinary_text_stays() {
    let ordinary =
        ["word", "語", "🦀", "a < b", "[[wiki]]", "`<think>`", "<div>", "x\n    y", "\n```\n</think>\n```\nz"];
    let hidden = ["[[reply_to_current]]", "[[REPLY_TO: 7]]", "<think>secret `</think>", "<silent>\nsecret\n</silent>"];
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let mut output = "start".to_owned();
        let mut expected = "start".to_owned();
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
        for text in [parse(&output).text, settled(&output)] {
            let mut written = output.chars();
            assert!(text.chars().all(|shown| written.any(|c| c == shown)), "{output:?}");
        }
    }
}

#[test]
fn media_lines_become_attachments() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("Here.\n\nMEDIA:a.png\n\nAnd\n  MEDIA: /tmp/b\r\nMEDIA:a.png", "Here.\n\nAnd", &["a.png", "/tmp/b"]),
        ("MEDIA: \"a b c d.pdf\"\nMEDIA:`图.png`\nMEDIA: 'c.ogg'.", "", &["a b c d.pdf", "图.png", "c.ogg"]),
        ("MEDIA:file:///tmp/a%20b.png\nMEDIA:file://out/c.png", "", &["/tmp/a b.png", "out/c.png"]),
        ("MEDIA: https://example.org/a?b=1\nMEDIA: tax 2026.pdf", "", &["https://example.org/a?b=1", "tax 2026.pdf"]),
        ("<final>[[reply_to_current]] MEDIA:a.png</final>", "", &["a.png"]),
        ("<think>\nMEDIA:a.png\n</think>b", "b", &[]),
        ("MEDIA:a.png\n</think>b", "b", &[]),
        ("```\nNO_REPLY a\n```\nMEDIA:`a.png`\nNO_REPLY", "```\nNO_REPLY a\n```", &["a.png"]),
    ];
    for &(output, text, media) in cases {
        let reply = parse(output);
        assert_eq!(reply.text, text, "{output:?}");
        assert_eq!(reply.media, media, "{output:?}");
    }
}

#[test]
fn silence_beside_media_leaves_the_media() {
    let expected = Reply { token: Some(Token::NoReply), media: vec!["a.png".into()], ..Reply::default() };
    for output in ["NO_REPLY\nMEDIA:a.png", "MEDIA:`a.png`\n`NO_REPLY`", "MEDIA:a.png NO_REPLY", "NO_REPLY MEDIA:a.png"]
    {
        assert_eq!(parse(output), expected, "{output:?}");
    }
}

#[test]
fn voice_tags_are_obeyed_outside_code_and_reasoning() {
    let cases = [
        ("MEDIA:a.ogg [[audio_as_voice]]", "", true, false),
        ("[[ TTS ]] Hello.", "Hello.", false, true),
        ("`[[tts]]` <think>[[audio_as_voice]]</think>", "`[[tts]]`", false, false),
    ];
    for (output, text, as_voice, speak) in cases {
        let reply = parse(output);
        assert_eq!((reply.text.as_str(), reply.as_voice, reply.speak), (text, as_voice, speak), "{output:?}");
    }
}

#[test]
fn copied_headers_are_dropped() {
    assert_texts(&[
        ("[#1002 Fri 2027-01-01 11:53, telegram]\nHello.", "Hello."),
        ("a\n[#12 09:00, \"S]am\" id 7, to you] \nb", "a\nb"),
        ("[#12 09:00, telegram]\nNO_REPLY", ""),
    ]);
}

#[test]
fn lines_that_only_resemble_media_or_headers_stay() {
    let cases = [
        "MEDIA: the papers have not heard of it yet.",
        "MEDIA: most of them get it from example.org",
        "MEDIA: TV/radio\nMEDIA: 3.5\nMEDIA:\nMEDIA: \"no comment\"",
        "Write MEDIA:a.png",
        "`MEDIA:a.png`",
        "```\nMEDIA:a.png\n[#12 09:00, telegram]\n```",
        "[#12]\n[#12 open, urgent]\n[09:00, lunch]\n[#12 09:00, lunch](https://example.org)",
    ];
    for output in cases {
        assert_eq!(parse(output), Reply { text: output.to_owned(), ..Reply::default() });
    }
}

#[test]
fn a_stream_holds_back_only_what_is_undecided() {
    let cases = [
        ("NO", ""),
        ("NOTE: bins go out", "NOTE: bins go out"),
        ("No, it is **off**", "No, it is **off**"),
        ("The oven is off.\n\n**NO_RE", "The oven is off."),
        ("写 NO_REPLY 就", "写 NO_REPLY 就"),
        ("Six <thi", "Six"),
        ("a < b\nc", "a < b\nc"),
        ("Here\nMEDIA: the papers", "Here"),
        ("Here\nMEDIA: the papers\nsay", "Here\nMEDIA: the papers\nsay"),
        ("Run\n```\nif a < b", "Run\n```\nif a < b"),
        ("a ` <think>secret `", "a `"),
        ("a\n``` <think>secret", "a"),
    ];
    for (so_far, expected) in cases {
        assert_eq!(settled(so_far), expected, "{so_far:?}");
    }
}

#[test]
fn no_prefix_of_an_answer_shows_what_the_whole_would_hide() {
    let ordinary =
        ["word", "語", "NOTE", "MEDIUM", "a < b;", "[[wiki]]", "`<think>`", "\n\n", "\n```\nMEDIA:a.b\n```\nz"];
    let hidden = [
        "[[reply_to_current]]",
        "[[ reply_to: 7 ]]",
        "[[tts]]",
        "[[audio_as_voice]",
        "<think>secret `</think>",
        "<think>secret <final>secret</final></think>",
        "<silent why=\"secret\">\nsecret\n</silent>",
        "<final>",
        "</error>",
        "\nMEDIA: `secret.png`\n",
        "\n[#12 Fri 2027-01-01 09:00, \"secret\" id 7]\n",
    ];
    let edges = ["", "", "NO_REPLY", "**NO_REPLY**", "HEARTBEAT_OK.", "<b>NO\\_REPLY</b>", "_NO_REPLY_ HEARTBEAT_OK"];
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..400 {
        let mut pieces = vec![edges[rng.usize(..edges.len())]];
        for _ in 0..rng.usize(..7) {
            pieces.extend(if rng.bool() { rng.choice(ordinary) } else { rng.choice(hidden) });
        }
        pieces.extend(rng.choice(edges));
        let output = pieces.join(" ");
        let whole = parse(&output).text;
        assert!(["secret", "REPLY", "HEARTBEAT", "reply_to", "tts", "voice"].iter().all(|it| !whole.contains(it)));
        for so_far in prefixes(&output) {
            let shown = settled(so_far);
            assert!(whole.starts_with(&shown), "{so_far:?} shows {shown:?}, and the whole is {whole:?}");
        }
    }
}

#[test]
fn a_damaged_reply_only_ever_loses_characters() {
    let samples = &[
        "[[reply_to_current]] <think>a `</think>` b</think><final>語 [[reply_to: 12]] [[tts]]</final> NO_REPLY",
        "**HEARTBEAT_OK.** <silent why=\"a\">\nb\n</silent> <error>c</error> [[audio_as_voice]] <b>NO\\_REPLY</b>",
        "Here.\r\nMEDIA: \"a b.png\"\nMEDIA:file:///a%20b\n[#12 Fri 2027-01-01 09:00, \"Ann\" id 7]\n```\nMEDIA:c\n```",
        "{\"action\": \"NO_REPLY\"}\n> ~~~\n> <think>\n> ~~~\n``a ` b`` [[wiki]]",
    ];
    pinchbot_fakes::mutate::texts(samples, |output, _| {
        for text in [parse(output).text, settled(output)] {
            let mut written = output.chars();
            assert!(text.chars().all(|shown| written.any(|c| c == shown)), "{text:?}");
        }
    });
}
