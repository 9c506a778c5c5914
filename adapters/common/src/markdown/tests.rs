use unicode_segmentation::UnicodeSegmentation;

use super::*;

/// Shows each style as `{X…}` at no cost, so that a row reads as what was fitted and where it was cut.
#[derive(Default)]
struct Braces;

impl Dialect for Braces {
    const LIMITS: Limits = Limits { units: 4000, markup_counts: false, bytes: usize::MAX, entities: usize::MAX };
    const BULLET: &str = "• ";
    const STYLES_CODE: bool = true;

    fn open(&mut self, style: &Style, out: &mut String) {
        out.push_str(&match style {
            Style::Link(url) => format!("{{{url} "),
            _ => format!("{{{style:?} "),
        });
    }

    fn close(&mut self, _: &Style, out: &mut String) {
        out.push('}');
    }

    fn write(&mut self, leaf: &Leaf, text: &str, out: &mut String) {
        match leaf {
            Leaf::Text | Leaf::Marker => out.push_str(text),
            Leaf::Code => out.extend(["{Code ", text, "}"]),
            Leaf::Block { language } => out.extend(["{Block:", language, " ", text, "}"]),
        }
    }
}

fn parts(markdown: &str, units: usize) -> Vec<String> {
    let limits = Limits { units, ..Braces::LIMITS };
    let parts = split::split::<Braces>(&fit::fit::<Braces>(markdown, limits), limits);
    parts.into_iter().map(|part| part.markup).collect()
}

fn assert_shown(cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(parts(markdown, 4000), [*expected], "{markdown:?}");
    }
}

#[test]
fn blocks_become_lines_that_a_chat_can_show() {
    assert_shown(&[
        ("a\nb\n\n\n\nc", "a\nb\n\nc"),
        ("## A **b**\ntext", "{Heading(2) A b}\n\ntext"),
        ("* a\n  * b\n    c\n* d\n\nend", "• a\n  • b\n    c\n• d\n\nend"),
        ("9. a\n10. b\n    - c", "9. a\n10. b\n    • c"),
        ("1. a\n\n   more\n2. b", "1. a\n\n   more\n\n2. b"),
        ("- [ ] a\n- [x] b", "☐ a\n☑ b"),
        ("- [ ] a\n\n- [x] b", "☐ a\n\n☑ b"),
        ("1. run\n   ```sh\n   ls\n   ```\n2. look", "1. run\n{Block:sh ls}\n2. look"),
        ("> a\n> > b\n>\n> - c\n\n> d", "{Quote a\n\nb\n\n• c}\n\n{Quote d}"),
        ("a\n\n---\n\nb", "a\n\n──────────\n\nb"),
        ("```rust,ignore\n  a\n\n  b\n```", "{Block:rust   a\n\n  b}"),
        ("```你好\na\n```", "{Block: 你好\na}"),
        ("```\nnever closed", "{Block: never closed}"),
        ("a\r\nb\r\n\r\n```\r\nc\r\nd\r\n```", "a\nb\n\n{Block: c\nd}"),
    ]);
}

#[test]
fn emphasis_works_in_scripts_without_spaces() {
    assert_shown(&[
        ("**注意：**这里", "{Bold 注意：}这里"),
        ("这是**“引用”**的，**好**。", "这是{Bold “引用”}的，{Bold 好}。"),
        ("用**`x`**来", "用{Bold {Code x}}来"),
        ("~~旧。~~新", "{Strike 旧。}新"),
        ("`注：**这` 和 2：*x", "{Code 注：**这} 和 2：*x"),
        ("a ||b|| *c **d** e*", "a {Spoiler b} {Italic c {Bold d} e}"),
    ]);
}

#[test]
fn what_only_looks_like_markup_is_shown_as_written() {
    let cases = [
        "2*3*4 and 2**3 + 4**5",
        "snake_case_name in __init__.py",
        "about ~5~ or a || b || c or a||b||c",
        "Vec<String> in a <div>, <std::io> and <me@example.org>",
        "<div>\n  text\n</div>",
        "[[Shopping list]] at https://example.org/_a_/b",
        "see below\n\n[1]: https://example.org\n\nthe end",
        "#",
    ];
    assert_shown(&cases.map(|text| (text, text)));
}

#[test]
fn only_web_addresses_hide_behind_a_label() {
    assert_shown(&[
        ("[a](https://x.org/a)", "{https://x.org/a a}"),
        ("[a](<https://x.org/a \"b>)", "{https://x.org/a%20%22b a}"),
        ("![cat](https://x.org/c.png)", "{https://x.org/c.png cat}"),
        ("![](https://x.org/c.png)", "https://x.org/c.png"),
        ("[![badge](https://x.org/b.svg)](https://x.org)", "{https://x.org badge}"),
        ("[a](javascript:go) [b](tg://user?id=1) [c](notes.md)", "a (javascript:go) b (tg://user?id=1) c (notes.md)"),
        ("[https://bank.org](https://x.org)", "https://bank.org (https://x.org)"),
        ("<https://x.org> [https://y.org](https://y.org)", "https://x.org https://y.org"),
    ]);
}

#[test]
fn a_table_is_a_grid_unless_it_is_wide_or_has_links() {
    let long = "word ".repeat(15) + "end";
    assert_shown(&[
        ("|名前|n|\n|-|-:|\n|**a**|10|", "{Block: 名前 |  n\n-----+---\na    | 10}"),
        ("|a|b|\n|-|-|\n|[c](https://x.org)|d<br>e|", "{Bold a:} {https://x.org c}\n{Bold b:} d e"),
        (&format!("|a|b|\n|-|-|\n|1|{long}|\n|2||"), &format!("{{Bold a:}} 1\n{{Bold b:}} {long}\n\n{{Bold a:}} 2")),
    ]);
}

#[test]
fn numbers_signs_and_backslashes_stay_as_written() {
    let cases = [
        "2. a\n5. b\n9. c",
        "1987. a\n1990. b",
        "1) a\n1) b",
        "007. a",
        "+ 20 pay\n- 5 rent",
        "+ 1\n+ 2",
        ">5 kg\n>= 3",
        r"C:\Users\sam\.cache, C:\_a, .\.venv and \\nas\share\#1",
        r"\d+\.\d+ or ^a\.b\(.*\) ¯\_(ツ)_/¯",
        "C:\\tmp\\\nls \\\n-l",
    ];
    assert_shown(&cases.map(|text| (text, text)));
    assert_shown(&[(r"\*a\* snake\_case 1\. \$5 \\", r"*a* snake_case 1. $5 \")]);
}

#[test]
fn what_commonmark_would_swallow_is_shown() {
    assert_shown(&[
        ("|a|b|\n|-|-|\n|`c | d`|e|", "{Block: a     | b\n------+--\nc | d | e}"),
        ("|a|b|\n|-|-|\n|c|d|e|f|", "{Block: a | b\n--+--------\nc | d | e|f}"),
        ("|a|b|\n|-|-|\n|[c](https://x.org)||", "a\nb\n\n{https://x.org c}"),
        ("[1]: https://a.org\n[1]: https://b.org", "[1]: https://a.org\n[1]: https://b.org"),
        ("[a](https://x.org \"b\")", "{https://x.org a} (b)"),
        ("```ls -l\npwd\n```", "{Block: ls -l\npwd}"),
        ("```pwd\n```", "{Block: pwd}"),
        ("[a](http://localhost:3000/b) [c](http://x.org:99999)", "a (http://localhost:3000/b) c (http://x.org:99999)"),
    ]);
}

#[test]
fn simple_latex_becomes_text_and_the_rest_code() {
    assert_shown(&[
        (r"a $\rightarrow$ b in $\approx 9$ days, for $5", "a → b in ≈ 9 days, for $5"),
        (r"**$E = mc^2$** and $x_1 * y_{ab} * z$", "{Bold E = mc²} and x₁ * y_(ab) * z"),
        (r"\( 2\frac{1}{2} \times \sqrt{a+b} \) at $20^\circ\text{C}$", "2(1/2) × √(a+b) at 20°C"),
        ("$$\n\\frac{a+b}{2}\n= 5\\%\n$$\n\\[\nx = 1\n\\]", "(a+b)/2 = 5%\nx = 1"),
        (r"$\begin{matrix}a\\b\end{matrix}$", r"{Code \begin{matrix}a\\b\end{matrix}}"),
        ("`$\\pi$`\n\n    $\\pi$", "{Code $\\pi$}\n\n{Block: $\\pi$}"),
    ]);
}

#[test]
fn prices_and_variables_keep_their_dollar_signs() {
    let cases = [
        "$5 and $10, $5-$10, $5/$",
        "5$ or 6$, $5 (US$)",
        "$$ or $$$",
        "$ = cheap, $$ = fair, $$$ = dear",
        "$HOME/$USER, $a_b $c",
        r"$env:A\b\$",
    ];
    assert_shown(&cases.map(|text| (text, text)));
}

#[test]
fn a_long_reply_is_cut_at_the_most_natural_break() {
    let cases: &[(&str, &str, usize, &[&str])] = &[
        ("nothing", " \n\u{200B}", 9, &[]),
        ("exactly at the limit", "one two", 7, &["one two"]),
        ("one over the limit", "one two", 6, &["one", "two"]),
        ("a block beats a line", "a\n\nb\nc d", 7, &["a", "b\nc d"]),
        ("a line beats a sentence", "aaa\nb. c d", 8, &["aaa", "b. c d"]),
        ("a sentence beats a space", "Go on. Do it", 10, &["Go on.", "Do it"]),
        ("a sentence without spaces", "你好吗。我很好啊", 6, &["你好吗。", "我很好啊"]),
        ("an early break that saves nothing", "a\n\nbb cc dd ee ff", 11, &["a\n\nbb cc dd", "ee ff"]),
        ("a heading stays with its text", "aaaa\n\n# b\n\nccc", 10, &["aaaa", "{Heading(1) b}\n\nccc"]),
        ("nowhere to break", "abcdef", 4, &["abcd", "ef"]),
        ("an emoji is two units", "🦀🦀", 3, &["🦀", "🦀"]),
        ("flags stay whole", "🇩🇪🇫🇷", 7, &["🇩🇪", "🇫🇷"]),
        ("a grapheme over the limit", "e\u{301}\u{302}\u{303}", 3, &["e\u{301}\u{302}", "\u{303}"]),
        ("styles go on", "> **aa bb**", 3, &["{Quote {Bold aa}}", "{Quote {Bold bb}}"]),
        ("code keeps its indentation", "```c\nif (a)\n  b;\n```", 8, &["{Block:c if (a)}", "{Block:c   b;}"]),
    ];
    for &(name, markdown, limit, expected) in cases {
        assert_eq!(parts(markdown, limit), expected, "{name}");
    }
}

#[test]
fn graphemes_survive_any_cut_and_parts_are_well_filled() {
    let pieces = ["a", "語", "。", "👨‍👩‍👧‍👦", "🇩🇪", "e\u{301}", "👍🏽", "กำ", "x y", "x\ny", "x\n\ny"];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let kinds = rng.usize(1..=pieces.len());
        let text: String = (0..rng.usize(1..200)).map(|_| pieces[rng.usize(..kinds)]).collect();
        let limit = rng.usize(MIN_LIMIT..100);
        let parts = parts(&text, limit);
        let visible = |grapheme: &&str| !grapheme.trim().is_empty();
        let graphemes = parts.iter().flat_map(|part| part.graphemes(true));
        assert!(graphemes.filter(visible).eq(text.graphemes(true).filter(visible)), "{text:?} at {limit}");
        assert!(parts.iter().all(|part| part.encode_utf16().count() <= limit), "{text:?} at {limit}");
        assert!(parts.len() <= 1 + 2 * text.encode_utf16().count() / limit, "{text:?} at {limit}");
    }
}

#[test]
fn deep_nesting_loses_no_text() {
    for (open, close) in [(">", ""), ("- ", ""), ("> 1. ", ""), ("*a ", " a*"), ("![", "](u)"), ("[", "]")] {
        let markdown = format!("{}core{}", open.repeat(5000), close.repeat(5000));
        let shown = parts(&markdown, 4000).concat();
        assert!(shown.contains("core") && shown.len() < 20 * markdown.len(), "{open}");
    }
}

#[test]
fn escaped_and_fenced_text_is_shown_literally() {
    let pieces =
        ["a", "1", "注", "：", " ", "**", "||", "```", "~~", "$x$", "&amp;", "<b>", "[a](b)", "https://x.org/_a_"];
    let mut rng = fastrand::Rng::with_seed(2);
    let marks: Vec<String> = ('!'..='~').filter(char::is_ascii_punctuation).map(String::from).collect();
    let pieces: Vec<&str> = marks.iter().map(String::as_str).chain(pieces.repeat(3)).collect();
    for _ in 0..2000 {
        let text: String = (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = text.trim();
        if !text.is_empty() {
            assert_shown(&[(&escape(text), text), (&code_block("sh", text), &format!("{{Block:sh {text}}}"))]);
        }
    }
    assert_eq!(escape("a\n# b"), r"a \# b");
    assert_eq!(code_block("x`\ny", "```\n"), "````x\n```\n````");
}

#[test]
fn damaged_markdown_is_cut_into_parts_that_each_show_something() {
    pinchbot_fakes::mutate::texts(pinchbot_fakes::mutate::MARKDOWN, |markdown, rng| {
        let parts = parts(markdown, rng.usize(MIN_LIMIT..300));
        assert!(parts.iter().all(|part| !part.trim().is_empty()), "{parts:?}");
    });
}
