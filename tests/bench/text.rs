//! Work on text that is too quick to show in a turn, timed inside this process.

use std::{hint::black_box, time::Instant};

use pinchbot_common::{Settings, mention::Patterns, reply};

use crate::{measure, scene};

/// Dense with markup, and so dearer than a usual answer.
pub fn markdown(bytes: usize) -> String {
    const SECTION: &str = "## Crossing\n\nThe **ferry** leaves at *nine*; see [the times](https://example.com/times) \
        or run `ferry --next`.\n\n- Bring a coat\n- Pay on board\n\n> No bicycles after six.\n\n\
        ```sh\nferry --book 2\n```\n\n| Day | Last |\n|---|---|\n| Monday | 21:00 |\n\n";
    SECTION.repeat(bytes.div_ceil(SECTION.len()))
}

/// A message that does not wake the bot is read to its end, for the name and for the emoji.
pub async fn waking(characters: usize) -> String {
    const ROUNDS: u32 = 100_000;
    let cases = [
        ("English", "Wren", scene::prose(characters)),
        ("Russian", "Нора", "Паром уходит в девять, возьми пальто. ".chars().cycle().take(characters).collect()),
        ("Chinese", "小蟹", "渡轮九点出发，记得带外套。".chars().cycle().take(characters).collect()),
    ];
    let times = cases.map(|(language, name, text)| {
        let patterns = Patterns::for_identity(Some(name), Some("🦀"));
        let wakes = |text: &str| patterns.has_name(black_box(text)) || patterns.has_emoji(black_box(text));
        assert!(wakes(&format!("{text} {name}")));
        let start = Instant::now();
        assert!((0..ROUNDS).all(|_| !wakes(&text)));
        format!("{language} {:.2} µs", start.elapsed().as_secs_f64() * 1e6 / f64::from(ROUNDS))
    });
    times.join(", ")
}

pub async fn rendering(bytes: usize) -> String {
    let output = markdown(bytes);
    let times = [pinchbot_telegram::CONNECTOR, pinchbot_discord::CONNECTOR].map(|connector| {
        let platform = (connector.build)(Settings {
            token: "1:unused".into(),
            api_root: "http://127.0.0.1:1".parse().ok(),
            link_preview: false,
            text_limit: None,
            webhook: None,
            http: reqwest::Client::new(),
        });
        let platform = platform.unwrap();
        let time = |_| {
            let start = Instant::now();
            assert!(platform.render(&reply::parse(&output).text).len() > bytes / 10_000);
            start.elapsed()
        };
        format!("{} {}", connector.title, measure::percentiles((0..measure::SAMPLES).map(time).collect()))
    });
    times.join("; ")
}
