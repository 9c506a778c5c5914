//! Every command, config example and link in the README and the manual.
//!
//! A `json5` block is a whole config. A command may use `[optional]` parts, `one|other` and PLACEHOLDERS, and in running
//! text it may stop short of what it requires.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::{Parser as _, error::ErrorKind};
use pinchbot::cli::Cli;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::json;

use crate::{harness::Bot, support::json_of};

#[derive(Default)]
struct Page {
    path: PathBuf,
    spans: Vec<String>,
    /// Each code block's language and text.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

fn page(path: &Path) -> Page {
    let text = fs::read_to_string(path).unwrap();
    let mut page = Page { path: path.into(), ..Page::default() };
    let mut words = String::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                words.clear();
                let language = if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() };
                page.blocks.push((language, String::new()));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string())
            }
            Event::Text(text) => words.push_str(&text),
            Event::Code(code) => {
                words.push_str(&code);
                page.spans.push(code.to_string());
            }
            Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().1.clone_from(&words),
            Event::End(TagEnd::Heading(_)) => {
                let slug = words
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
                let numbered = [slug.clone()].into_iter().chain((1..).map(|number| format!("{slug}-{number}")));
                let anchor = numbered.into_iter().find(|anchor| !page.anchors.contains(anchor));
                page.anchors.extend(anchor);
            }
            _ => {}
        }
    }
    page
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]);
    paths.map(|path| page(&path)).collect()
}

#[track_caller]
fn assert_none(faults: &[String], checked: usize) {
    assert!(checked > 0, "nothing was found to check");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The arguments of each use of the program in a line for a shell.
fn uses(line: &str) -> Vec<Vec<String>> {
    let words = shell_words::split(line).unwrap_or_else(|_| line.split(' ').map(str::to_owned).collect());
    let arguments = |command: &[String]| {
        let is_prefix = |word: &String| word.contains('=') || ["$", "sudo", "env", "exec"].contains(&word.as_str());
        let words: Vec<_> = command.iter().skip_while(|word| is_prefix(word)).map(String::as_str).collect();
        let start = match words[..] {
            [first, ..] if first.trim_end_matches(')').rsplit(['/', ' ']).next() == Some("pinchbot") => 0,
            ["cargo", "run", ..] => words.iter().position(|word| *word == "--")?,
            // `docker compose exec SERVICE pinchbot …`, `kubectl exec POD -- pinchbot …`, `sudo -u USER pinchbot …`
            _ => 1 + words.windows(2).rposition(|pair| matches!(pair, ["pinchbot" | "--", "pinchbot"]))?,
        };
        Some(words[start + 1..].iter().map(|word| (*word).to_owned()).collect())
    };
    words
        .split(|word| word.starts_with(['|', '&', ';', '>']) || word == "<" || word.starts_with("2>"))
        .filter_map(arguments)
        .collect()
}

/// Every command that a synopsis stands for.
fn spelled_out(words: &[String]) -> Vec<Vec<String>> {
    let Some((first, rest)) = words.split_first() else { return vec![Vec::new()] };
    let (choices, rest): (Vec<Vec<String>>, _) = match words.iter().position(|word| word.ends_with(']')) {
        Some(end) if first.starts_with('[') => {
            let inside = words[..=end].join(" ").replace(['[', ']'], "");
            let choices = inside.split('|').chain([""]);
            (choices.map(|choice| choice.split_whitespace().map(str::to_owned).collect()).collect(), &words[end + 1..])
        }
        _ if ["…", "..."].contains(&first.as_str()) => (vec![Vec::new()], rest),
        _ if first.contains(' ') => (vec![vec![first.clone()]], rest),
        _ => (first.split('|').map(|choice| vec![choice.to_owned()]).collect(), rest),
    };
    let endings = spelled_out(rest);
    choices.iter().flat_map(|choice| endings.iter().map(move |ending| [&choice[..], ending].concat())).collect()
}

fn objection(words: &[String], may_stop_short: bool) -> Option<String> {
    const ANY: &str = "31337";
    let is_placeholder = |word: &str| word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let words = words.iter().map(|word| if is_placeholder(word) { ANY } else { word });
    let error = Cli::try_parse_from(["pinchbot"].into_iter().chain(words)).err()?;
    let message = error.to_string().lines().next().unwrap_or_default().to_owned();
    let is_fine = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
        ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::InvalidSubcommand
            if message.contains(ANY) =>
        {
            true
        }
        ErrorKind::InvalidValue => may_stop_short && message.contains("a value is required"),
        ErrorKind::MissingRequiredArgument
        | ErrorKind::MissingSubcommand
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => may_stop_short,
        _ => false,
    };
    (!is_fine).then_some(message)
}

/// For each command in the line, returns why the parser refuses it, if it does.
fn objections(line: &str, may_stop_short: bool) -> Vec<Option<String>> {
    uses(line).iter().flat_map(|words| spelled_out(words)).map(|words| objection(&words, may_stop_short)).collect()
}

#[test]
fn every_command_in_the_docs_is_accepted() {
    let wrong =
        ["pinchbot wyh", "df | A=1 pinchbot why --al", "pinchbot cron [list|purge]", "pinchbot prompt --as owner|king"];
    wrong.iter().for_each(|line| assert!(objections(line, true).iter().any(Option::is_some), "{line}"));

    let mut faults = Vec::new();
    let mut checked = 0;
    for Page { path, spans, blocks, .. } in pages() {
        let scripts =
            blocks.iter().filter(|(language, _)| ["", "sh", "bash", "shell", "console"].contains(&&**language));
        let scripts: String = scripts.map(|(_, script)| script.replace("\\\n", " ")).collect();
        for (line, is_a_span) in
            spans.iter().map(|span| (&**span, true)).chain(scripts.lines().map(|line| (line, false)))
        {
            let objections = objections(line, is_a_span);
            checked += objections.len();
            faults.extend(objections.iter().flatten().map(|why| format!("{}: `{line}`: {why}", path.display())));
        }
    }
    assert_none(&faults, checked);
}

#[tokio::test]
async fn every_config_in_the_docs_loads_with_no_warning() {
    let bot = Bot::builder().on_sqlite().build().await;
    let reference = Regex::new(r"\$\{([A-Z0-9_]+)\}").unwrap();
    // A config's `executablePath` must exist on this machine, so it is replaced.
    let program = Regex::new(r#"(executablePath: *)"[^"]*""#).unwrap();
    let mut faults = Vec::new();
    let mut checked = 0;
    for Page { path, blocks, .. } in pages() {
        for (_, config) in blocks.iter().filter(|(language, _)| language == "json5") {
            let variables =
                reference.captures_iter(config).zip(1..).map(|(name, value)| format!("{}={value}\n", &name[1]));
            bot.write(".env", variables.collect::<String>());
            bot.write("pinchbot.json", &*program.replace(config, r#"$1"/bin/sh""#));
            let report = json_of(&bot.cli(&["config", "check", "--json"]).await.stdout);
            checked += 1;
            if !report["error"].is_null() || report["warnings"] != json!([]) {
                faults.push(format!("{}: {config}{report}", path.display()));
            }
        }
    }
    assert_none(&faults, checked);
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let mut faults = Vec::new();
    let mut checked = 0;
    for Page { path, links, .. } in pages() {
        for link in links.iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            checked += 1;
            if !target.exists() || !(anchor.is_empty() || page(&target).anchors.iter().any(|it| it == anchor)) {
                faults.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_none(&faults, checked);
}
