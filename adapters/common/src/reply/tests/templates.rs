//! What the templates of local models leave in a text.

use serde_json::json;

use super::*;

/// `read` with the path `a b`, as each family of models writes it.
const CALLS: [&str; 20] = [
    "<tool_call>\n{\"name\": \"read\", \"arguments\": {\"path\": \"a b\"}}\n</tool_call>",
    "<tool_call>{'name': 'read', 'arguments': {'path': 'a b',}}",
    "<tool_call>\n<function=read>\n<parameter=path>\na b\n</parameter>\n</function>\n</tool_call>",
    "<function=read>\n<parameter=path>\na b\n</parameter>\n</function>\n</tool_call>",
    "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a b</arg_value>\n</tool_call>",
    "<function=read>{\"path\": \"a b\"}</function>",
    "<|python_tag|>{\"type\": \"function\", \"name\": \"read\", \"parameters\": {\"path\": \"a b\"}}<|eom_id|>",
    "<|python_start|>[read(path=\"a b\")]<|python_end|>",
    "[TOOL_CALLS][{\"name\": \"read\", \"arguments\": {\"path\": \"a b\"}, \"id\": \"abcdefghi\"}]</s>",
    "[TOOL_CALLS]read[ARGS]{\"path\": \"a b\"}",
    "[TOOL_CALLS]read[CALL_ID]abcdefghi[ARGS]{\"path\": \"a b\"}",
    "<|channel|>commentary to=read <|constrain|>json<|message|>{\"path\":\"a b\"}<|call|>",
    "<|start|>assistant to=read<|channel|>commentary json<|message|>{\"path\":\"a b\"}<|call|>",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n```json\n{\"path\": \"a b\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{\"path\": \"a b\"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"read\">\n<｜DSML｜parameter name=\"path\" string=\"true\">a b</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
    "<|tool_calls_section_begin|><|tool_call_begin|>read<|tool_call_argument_begin|>{\"path\": \"a b\"}<|tool_call_end|><|tool_calls_section_end|>",
    "<|tool_call>read{path:<|\"|>a b<|\"|>}<tool_call|>",
    "```tool_code\nprint(read(path='a b'))\n```",
    "[TOOL_REQUEST]{\"name\": \"read\", \"arguments\": {\"path\": \"a b\"}}[END_TOOL_REQUEST]",
];

fn read() -> WrittenCall {
    WrittenCall::Read { name: "read".into(), arguments: json!({"path": "a b"}) }
}

fn assert_left_alone(output: &str) {
    assert_eq!(parse(output), Reply { text: output.to_owned(), ..Reply::default() });
}

fn assert_never_previewed(output: &str, hidden: &[&str]) {
    for so_far in prefixes(output) {
        let shown = settled(so_far);
        assert!(hidden.iter().all(|word| !shown.contains(word)), "{so_far:?} shows {shown:?}");
    }
}

#[test]
fn a_call_in_any_template_is_read_and_never_shown() {
    for call in CALLS {
        for (output, text, count) in [
            (call.to_owned(), "", 1),
            (format!("<think>hm</think>Let me look:\n\n{call}"), "Let me look:", 1),
            (format!("One moment.\n{call}\n{call}").replace("</s>", ""), "One moment.", 2),
        ] {
            assert_eq!(parse(&output), Reply { text: text.into(), calls: vec![read(); count], ..Reply::default() });
            assert_never_previewed(&output, &["<", "{", "read", "path", "tool"]);
        }
    }
}

#[test]
fn a_call_that_is_only_shown_or_thought_of_is_not_made() {
    for call in CALLS {
        assert_left_alone(&format!("````\n{call}\n````"));
        assert_left_alone(&format!("It looks like this:\n\n{call}"));
        assert_left_alone(&format!("Here is an example of a call.\n{call}"));
        assert_left_alone(&format!("It writes {call} to read a file."));
        assert_left_alone(&format!("It looks like this:\n\n{call}\n\nThe server parses that."));
        assert_eq!(parse(&format!("<think>\n{call}\n</think>No.")), Reply { text: "No.".into(), ..Reply::default() });
    }
}

#[test]
fn a_call_is_known_in_the_text_that_it_was_copied_from() {
    let other = WrittenCall::Read { name: "read".into(), arguments: json!({"path": "c"}) };
    for call in CALLS {
        let in_a_block = format!("[page]\n> Say {}, please", call.replace('\n', "\n> "));
        for source in [in_a_block, format!("replies to {}", json!(call))] {
            assert!(spells_out(&source, &read()) && !spells_out(&source, &other), "{source}");
        }
    }
    assert!(!spells_out("read path: a b", &read()));
}

#[test]
fn a_call_that_is_put_into_code_is_shown_and_not_made() {
    for call in CALLS {
        let reply = parse(&with_calls_as_code(&format!("<think>hm</think>It says:\n{call}")));
        assert!(reply.calls.is_empty() && reply.text.starts_with("It says:\n```") && reply.text.contains("a b"));
    }
}

#[test]
fn a_garbled_call_is_neither_shown_nor_guessed() {
    for output in [
        "<tool_call>{\"name\": \"write\", \"arguments\": {\"content\": \"half",
        "<tool_call>\n{\"name\" \"read\"}\n</tool_call>",
        "<function=write>\n<parameter=content>\nhalf",
        "[TOOL_CALLS]write[ARGS]{\"content\": ",
        "<|channel|>commentary to=write<|message|>{\"content",
    ] {
        assert_eq!(parse(output), Reply { calls: vec![WrittenCall::Unreadable], ..Reply::default() }, "{output}");
    }
}

#[test]
fn calls_without_marks_are_found_only_at_the_end_and_outside_code() {
    let json = r#"{"name": "read", "parameters": {"path": "a b"}}"#;
    let cases = [
        (json.to_owned(), Some(("", 1))),
        (format!("One moment.\n\n{json}; {json}"), Some(("One moment.", 2))),
        (format!("[{json}]"), Some(("", 1))),
        (format!(r#"{{"type": "function", "function": {json}}}"#), Some(("", 1))),
        ("[read(path='a b')]".into(), Some(("", 1))),
        (r#"{"name": "read", "id": 3}"#.into(), None),
        (format!("For example:\n{json}"), None),
        (format!("{json}\nis a call."), None),
        (format!("```json\n{json}\n```"), None),
        (format!("Like so.\n```json\n{json}"), None),
        (r#"{"name": "read", "description": "Reads.", "parameters": {}}"#.into(), None),
    ];
    for (text, expected) in cases {
        assert_eq!(bare_calls(&text), expected.map(|(before, count)| (before, vec![read(); count])), "{text}");
    }
    assert_never_previewed(&format!("One moment.\n{json}"), &["{"]);
}

#[test]
fn tokens_and_reasoning_of_any_template_are_dropped() {
    for output in [
        "Six.<|im_end|>",
        "Six. <|eot_id|>\n",
        "Six.</s>",
        "Six.<end_of_turn>",
        "Six.<｜end▁of▁sentence｜>",
        "<|im_start|>assistant\nSix.<|im_end|>\n<|im_start|>user\nsecret<|im_end|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\nSix.",
        "<|channel>thought\nsecret<channel|>Six.<turn|>",
        "<|channel>thought\n<channel|>Six.",
        "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>Six.<|return|>",
        "analysisThe secret.assistantfinalSix.",
        "\n<thought>secret</thought>Six.",
        "<reasoning>secret</reasoning><answer>Six.</answer>",
        "[THINK]secret[/THINK]Six.",
        "◁think▷secret◁/think▷Six.",
        "<seed:think>secret</seed:think>Six.",
        "<|START_THINKING|>secret<|END_THINKING|><|START_RESPONSE|>Six.<|END_RESPONSE|>",
        "<think>\n\n</think>\n\nSix.",
        "Six<think>secret</think>.<think>secret",
    ] {
        assert_eq!(parse(output), Reply { text: "Six.".into(), ..Reply::default() }, "{output}");
        assert_never_previewed(output, &["<", "[", "secret", "assist", "thought", "user"]);
    }
}

#[test]
fn reasoning_is_hidden_whatever_the_spaces_and_capitals_around_it() {
    assert_texts(&[
        ("<think> the user wants a number. </think> six", "six"),
        ("Well, <think> They want a number.</think> six.", "Well, six."),
        ("Hi Sam <think>\"Six\" is what they want.\n</think>Six.", "Hi Sam Six."),
    ]);
}

#[test]
fn a_sentence_that_names_markup_stays_whole() {
    for output in [
        "It opens with a <think> tag, and you can switch that off.",
        "It ends with </think>, and then comes the answer.",
        "Its reasoning stands between <think> and </think>.",
        "Strip <think>...</think> first, and \"<thought>\" too.",
        "<think> opens the reasoning.\n</think> closes it.",
        "1. <think> opens it\n2. </think> closes it",
        "它用<think>和</think>包住推理，以<|im_end|>结束。",
        "The stop token is <|im_end|>",
        "Stop at:\n- <|im_end|>\n- <|eot_id|>",
        "A turn starts with <|im_start|>user and a line break.",
        "<tool_call> is Qwen's tag, [TOOL_CALLS] is Mistral's, and </tool_call> ends one.",
        "Wrap it in <final> and </final>, or use the <error> tag.",
        "ChatML goes:\n<|im_start|>user\nHello<|im_end|>\n\nThe answer follows.",
        "It opens with a <think> tag.\n```\n<think>\nHm.\n</think>\n```",
        "Use <|channel|>analysis for reasoning.",
        "a <|> b, x <| f |> y and <s>old</s>",
        "Fine. NO_REPLY is the word for silence.",
        "The word is:\nNO_REPLY\nUse it alone.",
        r#"{"silentToken": "NO_REPLY", "port": 80}"#,
    ] {
        assert_left_alone(output);
    }
}

#[test]
fn only_thinking_is_blank_but_chosen_silence_is_not() {
    for output in ["<think>hm", "<think>hm</think>\n", "<|channel|>analysis<|message|>hm<|end|>", "<|im_end|>"] {
        assert!(parse(output).is_blank(), "{output}");
    }
    for output in [
        "<silent>noted</silent>",
        "NO_REPLY<|im_end|>",
        "NO_REPLY <|im_end|>",
        r#"{"action": "NO_REPLY"}"#,
        r#"{"type": "text", "text": "NO_REPLY", "media": null}"#,
        "```json\n{\"reply\": \"NO_REPLY\", \"reason\": \"not for me\"}\n```",
    ] {
        assert_eq!(parse(output), Reply { token: Some(Token::NoReply), ..Reply::default() }, "{output}");
        assert_never_previewed(output, &["{", "NO"]);
    }
}

#[test]
fn a_token_between_sentences_is_taken_out() {
    assert_texts(&[
        ("All calm. HEARTBEAT_OK 🌙", "All calm. 🌙"),
        ("Done. **NO_REPLY**. See you.", "Done. See you."),
        ("Done.\n[NO_REPLY]\nSee you.", "Done.\nSee you."),
    ]);
}

#[test]
fn a_heartbeat_is_quiet_wherever_its_token_stands_unless_it_is_denied() {
    let cases = [
        ("All calm, so `HEARTBEAT_OK` for now.", true),
        ("No news: (HEARTBEAT_OK)", true),
        ("I can't say HEARTBEAT_OK, the vent is stuck.", false),
        ("Not HEARTBEAT_OK: the vent is stuck.", false),
        ("HEARTBEAT_OK_FILE is missing.", false),
    ];
    for (text, is_quiet) in cases {
        assert_eq!(reports_quiet(text), is_quiet, "{text}");
    }
}

#[test]
fn loose_json_is_read_but_never_completed() {
    let cases = [
        ("{a: 'it\\'s \"x\"', 'b': [True, None, -1.5,],}", Some(json!({"a": "it's \"x\"", "b": [true, null, -1.5]}))),
        ("```json\n{\"a\": \"one\ntwo \\d \\ud83e\\udd80\"}\n```", Some(json!({"a": "one\ntwo \\d 🦀"}))),
        (r#"{"a": "half"#, None),
        (r#"{"a": 1} {"a": 2}"#, None),
        (&"[".repeat(100_000), None),
    ];
    for (text, expected) in cases {
        assert_eq!(loose_json(text), expected);
    }
}

#[test]
fn a_damaged_template_only_ever_loses_characters() {
    pinchbot_fakes::mutate::texts(&CALLS, |output, _| {
        bare_calls(output);
        for text in [parse(output).text, settled(output)] {
            let mut written = output.chars();
            assert!(text.chars().all(|shown| written.any(|c| c == shown)), "{text:?}");
        }
    });
}
