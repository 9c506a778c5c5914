use super::fold::{fold, fold_common, fold_fully};
use super::*;

/// What the bot is called, messages that wake it, and messages that do not.
type Case<'a> = (&'a str, &'a [&'a str], &'a [&'a str]);

fn assert_wakes(cases: &[Case], wakes: impl Fn(&str, &str) -> bool) {
    for &(called, hits, misses) in cases {
        hits.iter().for_each(|text| assert!(wakes(called, text), "{called} missed {text:?}"));
        misses.iter().for_each(|text| assert!(!wakes(called, text), "{called} woke on {text:?}"));
    }
}

fn by_name(name: &str, text: &str) -> bool {
    Patterns::for_identity(Some(name), None).has_name(text)
}

#[test]
fn a_name_is_whole_words_in_the_way_of_its_script() {
    let cases: &[Case] = &[
        ("Nora", &["nora, hi", "hi NORA", "Nora's turn", "_Nora_", "Sam/Nora", "🦄nora"], &["panorama", "nora2", ""]),
        (
            "Nora",
            &["请问Nora今天", "Noraさん", "Nora야", "Ｎｏｒａ？", "Honora and Nora"],
            &["Nora\u{301}", "big_nora"],
        ),
        ("Éva", &["éva, lunch?", "E\u{301}VA"], &["Maéva called", "eva"]),
        ("Нора", &["НОРА, привет"], &["панорама"]),
        ("Άρης", &["ΆΡΗΣ!"], &[]),
        ("İpek", &["ipek", "İPEK'e sor"], &[]),
        ("Don", &["Don's"], &["I don't", "I don’t"]),
        ("राम", &["राम जी"], &["रामायण", "आराम"]),
        ("墨", &["@墨 几点了", "问墨吧"], &["黑"]),
        ("ノラ", &["ねえノラちゃん", "ﾉﾗ"], &[]),
        ("มะลิ", &["สวัสดีมะลิครับ"], &[]),
        ("미나", &["미나야 안녕", "미나에게", "안녕 미나"], &["세미나", "미나리", "미난"]),
    ];
    assert_wakes(cases, by_name);
}

#[test]
fn decoration_is_no_part_of_a_name() {
    let cases: &[Case] = &[
        ("✨Nora☀️", &["nora?", "✨Nora☀️"], &["✨"]),
        ("C-3PO", &["hey c-3po", "C3PO", "@C-3PO"], &["c", "abc-3po"]),
        ("Dr. Who", &["dr. who?", "Dr Who", "Dr.Who"], &["who", "the dr, who said", "dr whom"]),
        ("Al Ice", &["al  ice", "@Al Ice"], &["alice", "al `x` ice"]),
        ("C++", &["c++, hi"], &["plan c"]),
        ("Nora.ai", &["hi nora.ai"], &["nora", "https://nora.ai/x"]),
        ("🦄", &["hi 🦄"], &["hi"]),
        (" ", &[], &["a b"]),
    ];
    assert_wakes(cases, by_name);
}

#[test]
fn links_code_and_other_handles_call_nobody() {
    let hits = [
        "@Nora hi",
        "hi @nora.",
        "so...nora?",
        "Thanks.Nora",
        "Nora: hi",
        "[Nora](https://x.org)",
        "`a` nora `b`",
        "a ` nora",
        "```\na``` \nnora",
        "https://x.org nora",
        "看https://x.org/a，Nora",
        "~~nora~~",
    ];
    let misses = [
        "@nora_fan",
        "@nora-fan",
        "@the.Nora",
        "https://example.org/nora/photos",
        "https://x.org/?q=a,nora",
        "nora.example.org/x",
        "example.org/nora",
        "localhost:80/nora",
        "nora@example.org",
        "me+nora@example.org",
        "[a](/nora)",
        "`nora`",
        "``a ` nora``",
        "```\na\n\nnora\n```",
        "see ```nora```",
        "<:nora:12>",
    ];
    assert_wakes(&[("Nora", &hits, &misses), ("小雪", &["x.org 小雪"], &["https://x.org/wiki/小雪"])], by_name);
}

#[test]
fn an_emoji_is_whole_graphemes() {
    let cases: &[Case] = &[
        ("🐈", &["my 🐈!", "🐈🐈", "https://x.org🐈"], &["my 🐈‍⬛ sleeps", "`🐈`"]),
        ("🐈‍⬛", &["🐈‍⬛"], &["🐈", "🐈⬛"]),
        ("☀", &["☀️ hello"], &[]),
        ("❤️", &["❤"], &["❤️‍🔥"]),
        ("👋", &["👋🏽"], &[]),
        ("👩🏽‍💻", &["👩‍💻"], &["👩🏽"]),
        ("🇪🇸", &["🇩🇪🇪🇸"], &["🇩🇪🇸🇪"]),
        ("1️⃣", &["1⃣"], &["1"]),
        ("🦄✨", &["a🦄✨"], &["🦄"]),
        ("<:wren:12>", &["hi <:wren:12>", "<a:renamed:12>"], &["<:wren:123>", "wren"]),
        ("none", &[], &["none"]),
        ("", &[], &["a"]),
    ];
    assert_wakes(cases, |emoji, text| Patterns::for_identity(None, Some(emoji)).has_emoji(text));
}

#[test]
fn custom_patterns_mean_what_they_do_in_javascript() {
    let cases: &[Case] = &[
        (r"\bnora\b", &["请问Nora今天", "NORA"], &["panorama", "`nora`", "https://x.org/nora"]),
        (r"@my-bot", &["hi @My-Bot"], &["my-bot"]),
        (r"^bot\d[\w[]$", &["bot1a", "bot1["], &["bot١a", "bot1é", "a bot1a"]),
        (r"\<a\/b\>|\u00e9|\\b", &["<a/b>", "É", r"\b"], &["a/b"]),
        (r"a\Bb", &["ab"], &["a b"]),
        ("", &[], &["anything"]),
    ];
    assert_wakes(cases, |pattern, text| Patterns::custom(&[pattern.to_owned()]).unwrap().has_name(text));
    assert!(Patterns::custom(&["(".to_owned()]).is_err());
}

#[test]
fn the_quick_fold_agrees_with_the_full_one() {
    let common = ('\0'..='\u{1FFFF}').filter(|&c| fold_common(c).is_some()).map(|c| format!("é{c}"));
    for text in common.chain(["E\u{301}ß ｶﾞか\u{3099}İx".to_owned()]) {
        let mut full = String::new();
        fold_fully(text.chars(), &mut full);
        assert_eq!(fold(&text), full);
    }
}

#[test]
fn a_name_at_the_start_wakes_whatever_follows() {
    let pieces: Vec<_> = "a|語|é|\u{301}|🦄|@|.|-|_|/|://|<:|:1>|](|`|```|~|\n| ".split('|').collect();
    let patterns = Patterns::for_identity(Some("Nora"), Some("🦄"));
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let tail: String = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = format!("🦄 Nora {tail}");
        assert!(patterns.has_name(&text) && patterns.has_emoji(&text) && !patterns.has_name(&tail), "{tail:?}");
    }
}

#[test]
fn a_question_mark_in_code_or_a_link_asks_nothing() {
    for text in ["At what time?", "**Which day?**\n- Friday\n- Sunday", "几点？", "Do you mean `a`?", "Is it notes.md?"]
    {
        assert!(super::asks_a_question(text), "{text}");
    }
    for text in ["Done.", "Use `a?.b`.", "See https://example.com/?q=1", "See [this](https://example.com/?q=1)."] {
        assert!(!super::asks_a_question(text), "{text}");
    }
}
