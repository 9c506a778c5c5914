//! Damages samples at random, to see that a parser neither panics nor hangs.
//!
//! `PINCHBOT_FUZZ_ROUNDS` and `PINCHBOT_FUZZ_SEED` make a run longer, or another one.

use std::{
    env,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::TEST_TIMEOUT;

const MAX_LENGTH: usize = 20_000;
/// Marks, and characters that are wide, invisible, end a line, or change their length with their case.
const ODD: &str =
    "\n\n\r\t  \0\\`*_~|<>[](){}#:,-+!&@\"'/.=019語：🦀İẞ\u{301}\u{85}\u{a0}\u{200b}\u{200d}\u{2028}\u{3000}\u{feff}";

/// A reply with all that Markdown has.
pub const MARKDOWN: &[&str] = &[
    "# Plan\n\n- **Bold _and_ slanted**, ~~gone~~, ||hidden|| and `code`\n  1. [x] done\n\n     > quoted\n\n---\nTitle\n===",
    "> ```rust\n> let 語 = \"<b>\" && 1;\n> ```\n\n    indented\n\n~~~\n```\n~~~\n\na  \nb\\\nc &amp; &#x1F980; \\* <i>d</i>",
    "| a | 語 |\n|:-|-:|\n| **b** | `c\\|d` 👨‍👩‍👧‍👦 |\n| [e](https://x.test) |\n\n<div>\nblock\n</div>\n\nNote[^1]\n\n[^1]: Here.",
    "[a *b*](https://x.test/_c_?d=(e) \"f\") ![g](h.png) <https://x.test> [i][j] @everyone <@1> <:k:2>\n\n[j]: tg://user?id=1",
    "**注意：**这很长。 e\u{301} 🇩🇪 https://x.test/a_b_c. -# small\n1) one\n2) two\n\n```\nnever closed",
];

pub fn rounds(usual: usize) -> usize {
    env::var("PINCHBOT_FUZZ_ROUNDS").map_or(usual, |number| number.parse().expect("a number"))
}

pub fn seeded() -> Rng {
    Rng::with_seed(env::var("PINCHBOT_FUZZ_SEED").map_or(1, |number| number.parse().expect("a number")))
}

pub fn texts(samples: &'static [&str], check: impl FnMut(&str, &mut Rng) + Send + 'static) {
    run(|rng| damaged(samples[rng.usize(..samples.len())], samples, rng), check);
}

/// Most stay JSON, and so get past the first step of reading.
pub fn documents(samples: Vec<Value>, check: impl FnMut(&str, &mut Rng) + Send + 'static) {
    let make = move |rng: &mut Rng| {
        let mut document = rng.choice(&samples).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let stray = somewhere(&mut rng.choice(&samples).unwrap().clone(), rng).take();
            let place = somewhere(&mut document, rng);
            *place = match (place.take(), rng.u8(..4)) {
                (Value::String(text), 0 | 1) => damaged(&text, MARKDOWN, rng).into(),
                (Value::Number(_), 0 | 1) => rng.i64(-2..40).into(),
                (Value::Object(mut fields), 0) if !fields.is_empty() => {
                    let name = rng.choice(fields.keys()).unwrap().clone();
                    fields.remove(&name);
                    fields.into()
                }
                (Value::Array(items), 0) => items.iter().cycle().take(rng.usize(..40)).cloned().collect(),
                (_, 2) => stray,
                _ => {
                    let odd = json!([null, true, 0, -1, 0.5, i64::MIN, i64::MAX, u64::MAX, "", "0", "1", [], {}]);
                    rng.choice(odd.as_array().unwrap().iter().chain([&u64::MAX.to_string().into()]).collect::<Vec<_>>())
                        .unwrap()
                        .clone()
                }
            };
        }
        if rng.u8(..10) == 0 { damaged(&document.to_string(), &["[{}]"], rng) } else { document.to_string() }
    };
    run(make, check);
}

fn somewhere<'a>(mut value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let has_parts =
        |it: &Value| it.as_object().is_some_and(|it| !it.is_empty()) || it.as_array().is_some_and(|it| !it.is_empty());
    while has_parts(value) && rng.u8(..8) > 0 {
        value = match value {
            Value::Object(fields) => rng.choice(fields.values_mut()).unwrap(),
            list => rng.choice(list.as_array_mut().unwrap()).unwrap(),
        };
    }
    value
}

fn damaged(sample: &str, others: &[&str], rng: &mut Rng) -> String {
    let span = |text: &[char], rng: &mut Rng| {
        let start = rng.usize(..=text.len());
        let max = rng.choice([1, 4, 16, 200]).unwrap();
        start..text.len().min(start + rng.usize(..=max))
    };
    let mut text = Vec::from_iter(sample.chars());
    let odd = Vec::from_iter(ODD.chars());
    for _ in 0..rng.usize(1..8) {
        let place = span(&text, rng);
        let instead = match rng.u8(..40) {
            0 => text[place.clone()].repeat(rng.usize(..MAX_LENGTH / (place.len() + 1) + 1)),
            1..8 => text[place.clone()].repeat(rng.usize(2..12)),
            8..16 => Vec::new(),
            16..28 => (0..rng.usize(1..4)).map(|_| odd[rng.usize(..odd.len())]).collect(),
            _ => {
                let other = Vec::from_iter(rng.choice(others).unwrap().chars());
                other[span(&other, rng)].to_vec()
            }
        };
        text.splice(place, instead);
        text.truncate(MAX_LENGTH);
    }
    String::from_iter(text)
}

/// The checks have a thread of their own, so that the input can be named whether they panic or never return.
fn run(mut make: impl FnMut(&mut Rng) -> String, mut check: impl FnMut(&str, &mut Rng) + Send + 'static) {
    let mut rng = seeded();
    let (inputs, taken) = mpsc::channel::<(String, Rng)>();
    let (report, done) = mpsc::channel();
    thread::spawn(move || {
        for (input, mut rng) in taken {
            check(&input, &mut rng);
            _ = report.send(());
        }
    });
    for round in 0..rounds(300) {
        let input = make(&mut rng);
        inputs.send((input.clone(), rng.fork())).unwrap();
        match done.recv_timeout(TEST_TIMEOUT) {
            Ok(()) => {}
            Err(RecvTimeoutError::Timeout) => panic!("round {round} hangs on {input:?}"),
            Err(RecvTimeoutError::Disconnected) => panic!("round {round} fails on {input:?}"),
        }
    }
}
