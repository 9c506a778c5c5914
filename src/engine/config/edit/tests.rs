use fastrand::Rng;
use pinchbot_base::mask::{MASK, masked, secrets_in_text};

use super::*;

fn key(typed: &str) -> Vec<String> {
    parse_key(typed).unwrap()
}

fn tree(text: &str) -> Value {
    source::parse(text).unwrap_or_else(|problem| panic!("{problem}\n{text}"))
}

#[test]
fn a_new_value_is_written_like_what_is_around_it() {
    let cases = [
        ("", "a.b", "1", "{\n  a: {\n    b: 1,\n  },\n}\n"),
        ("// mine", "a", "'x'", "// mine\n{\n  a: \"x\",\n}\n"),
        ("{ t: '${TOKEN}', n: 0x10 /* hex */ }", "t2", "'x'", "{ t: '${TOKEN}', n: 0x10, t2: 'x' /* hex */ }"),
        ("{ n: 0x10 }", "n", "16", "{ n: 0x10 }"),
        ("{\n\ta: 1 // one\n}", "b.c", "[1, 2]", "{\n\ta: 1, // one\n\tb: {\n\t\tc: [1, 2]\n\t}\n}"),
        ("\u{feff}{\r\n  a: 1,\r\n}\r\n", "b.c", "2", "\u{feff}{\r\n  a: 1,\r\n  b: {\r\n    c: 2,\r\n  },\r\n}\r\n"),
        ("{\n    \"a\": {}\n}", "a.b", "true", "{\n    \"a\": {\n        \"b\": true\n    }\n}"),
        ("{ g: {} }", "g.-100123.on", "true", "{ g: { \"-100123\": { on: true } } }"),
        ("{ a: null }", "a[0].id", "'x'", "{ a: [{ id: \"x\" }] }"),
        ("{ a: [1] }", "a[1]", "2", "{ a: [1, 2] }"),
        ("{ a: 1, a: 2 }", "a", "3", "{ a: 1, a: 3 }"),
        ("{ a: 'x' }", "a", "\"it's\\n\"", "{ a: \"it's\\n\" }"),
        ("{\n  a: [\n    1, // Sam\n  ],\n}", "a", "[0, 1]", "{\n  a: [\n    0,\n    1, // Sam\n  ],\n}"),
        ("{\n  a: [\n    0,\n    1, // Sam\n  ],\n}", "a", "[1]", "{\n  a: [\n    1, // Sam\n  ],\n}"),
        ("{\n  a: { /* why */ b: 1 },\n}", "a", "2", "{\n  /* why */\n  a: 2,\n}"),
        ("{ a: { z: 1 /* z */, b: 1 } }", "a", "{ b: 2, z: 1 }", "{ a: { z: 1 /* z */, b: 2 } }"),
    ];
    for (text, name, value, expected) in cases {
        assert_eq!(set(text, &key(name), &tree(value)).unwrap(), expected);
    }
}

#[test]
fn a_removed_key_leaves_no_trace_and_takes_nothing_else() {
    let cases = [
        ("{\n  // top\n  a: 1, // of a\n  b: 2, // of b\n}", "a", "{\n  // top\n  b: 2, // of b\n}"),
        ("{\r\n  \"a\": 1,\r\n  \"b\": 2\r\n}", "b", "{\r\n  \"a\": 1\r\n}"),
        ("{ a: 1, b: 2, c: 3 }", "b", "{ a: 1, c: 3 }"),
        ("{ a: 1, b: 2 }", "b", "{ a: 1 }"),
        ("{ a: [1, 2, 3] }", "a[0]", "{ a: [2, 3] }"),
        ("{ a: {\n  b: 1,\n} }", "a.b", "{ a: {} }"),
        ("{ a: 1, b: 2, a: 3 }", "a", "{ b: 2 }"),
        ("{ a: 1 }", "a.b.c", "{ a: 1 }"),
        ("", "a", ""),
    ];
    for (text, name, expected) in cases {
        assert_eq!(unset(text, &key(name)).unwrap(), expected);
    }
}

#[test]
fn what_would_lose_something_is_refused() {
    let deep = format!("{{ a: {} }}", "[".repeat(100_000));
    let cases = [
        ("{\n a: 1\n b: 2 }", "a", "1", "line 3: not valid JSON5"),
        ("/* cut o", "a", "1", "line 1: not valid JSON5"),
        (&deep, "b", "1", "line 1: nested more than 64 deep"),
        ("[]", "a", "1", "the config is not a block"),
        ("{ model: 'x' }", "model.fallbacks", "[]", "model is a single value"),
        ("{ a: [1] }", "a[2]", "1", "a is a list, so what follows must be an index from 0 to 1"),
        ("{ a: { token: 'x' } }", "a", "{ token: '[secret]' }", "[secret] stands for a hidden value"),
    ];
    for (text, name, value, expected) in cases {
        let error = set(text, &key(name), &tree(value)).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_key_is_read_in_each_spelling() {
    assert_eq!(key("channels.telegram.groups.-100123.requireMention")[3..], ["-100123", "requireMention"]);
    assert_eq!(key("a[0].b[*][1]"), ["a", "0", "b", "*", "1"]);
    assert_eq!(key(r#"a["x.y"]['p]\'q']."r.s".語"#), ["a", "x.y", "p]'q", "r.s", "語"]);
    for wrong in ["", ".", "a.", "a..b", "a[", "a[]", "a[0]b", "a]", "a[\"x]", "a[\"x\"y]"] {
        assert!(parse_key(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn secrets_are_hidden_and_references_are_not() {
    let config = "{ botToken: '~', token: '${BOT}', apiKey: '~${REST}', password: 7314, webhook_secret: '~', key: '',
        maxTokens: 9, dailyTokens: { guest: 5 }, sessionKey: 'main', authHeader: true, apiKeys: { a: ['~'] },
        env: { vars: { A: '~' }, B: '${B}' }, headers: { Authorization: 'Bearer ${T}', 'X-Id': '~' },
        proxy: 'socks5://me:~@a.test:1080', repo: 'https://~@a.test/x', db: 'postgres://me:${PW}@a.test/shop',
        url: 'https://a.test/s/~/mcp?key=~&x=${X}', baseUrl: 'http://127.0.0.1:8080/v1', prompt: 'Note: be brief',
        args: ['-y', '@scope/server', '--api-key', '~', '--token=~', 'GH_TOKEN=~', 'Authorization: ~', 'last'] }";
    let expected = config.replace('~', MASK).replace("7314", "'[secret]'");
    assert_eq!(masked(&tree(&config.replace('~', "hunter2-hunter2-hunter2"))), tree(&expected));
    assert_eq!(masked(&json!({"token": "$${NOT_ONE}"})), json!({"token": MASK}));
}

const NAMES: [(&str, &str); 7] =
    [("a", "a"), ("a", "\\u0061"), ("b", "'b'"), ("c", "\"c\""), ("語", "語"), ("-1", "'-1'"), ("x.y", "\"x\\x2ey\"")];
const SCALARS: [&str; 10] = [
    "1",
    "0x1F",
    "+.5",
    "-2.",
    "true",
    "null",
    "'${KEY}'",
    "\"// not one, }\"",
    "'it\\'s \\\n/* \\\\'",
    "\"\u{2028}\"",
];

struct Writer {
    rng: Rng,
    comments: usize,
}

impl Writer {
    fn gap(&mut self) -> String {
        let plain = ["", "", " ", " ", "\n", "\n  ", "\r\n\t", "\u{a0}", "\r"];
        let (open, close) = match self.rng.u8(..12) {
            0 => ("/* ", " ' , } */"),
            1 => (" // ", " \" /* ]\n"),
            2 => ("//", if self.rng.bool() { "\r\n " } else { "\u{2028}" }),
            _ => return plain[self.rng.usize(..plain.len())].into(),
        };
        self.comments += 1;
        format!("{open}<{}>{close}", self.comments)
    }

    fn value(&mut self, depth: u8) -> String {
        match self.rng.u8(..4) {
            0 if depth > 0 => self.block(false, depth),
            1 if depth > 0 => self.block(true, depth),
            _ => SCALARS[self.rng.usize(..SCALARS.len())].into(),
        }
    }

    fn block(&mut self, is_object: bool, depth: u8) -> String {
        let mut inside = self.gap();
        let count = self.rng.usize(..4);
        for index in 1..=count {
            if is_object {
                inside += &[NAMES[self.rng.usize(..NAMES.len())].1.into(), self.gap(), ":".into(), self.gap()].concat();
            }
            let comma = if index < count || self.rng.bool() { "," } else { "" };
            inside += &[self.value(depth - 1), self.gap(), comma.into(), self.gap()].concat();
        }
        if is_object { format!("{{{inside}}}") } else { format!("[{inside}]") }
    }

    fn document(&mut self) -> String {
        self.comments = 0;
        [self.gap(), self.block(true, 4), self.gap()].concat()
    }

    /// A key that can be set, and its place in the tree, which is made if it is missing.
    fn place<'a>(&mut self, mut value: &'a mut Value) -> (Vec<String>, &'a mut Value) {
        let mut key = Vec::new();
        while key.is_empty() || (self.rng.u8(..3) > 0 && (value.is_object() || value.is_array() || value.is_null())) {
            let name = NAMES[self.rng.usize(..NAMES.len())].0;
            value = match value {
                Value::Array(items) => {
                    let index = self.rng.usize(..=items.len());
                    items.resize(items.len().max(index + 1), Value::Null);
                    key.push(index.to_string());
                    &mut items[index]
                }
                other => {
                    key.push(name.into());
                    &mut other[name]
                }
            };
        }
        (key, value)
    }
}

#[test]
fn setting_changes_that_one_value_and_keeps_every_comment() {
    let mut writer = Writer { rng: Rng::with_seed(7), comments: 0 };
    for _ in 0..2000 {
        let value = tree(&writer.value(3));
        let text = writer.document();
        let mut expected = tree(&text);
        let (key, place) = writer.place(&mut expected);
        place.clone_from(&value);
        let case = format!("{key:?} = {value} in {text:?}");
        let changed = set(&text, &key, &value).unwrap_or_else(|error| panic!("{error}: {case}"));
        assert_eq!(tree(&changed), expected, "{case}");
        let comments = |text| {
            let mut all: Vec<_> = tokens(text).filter(|it| it.is_comment()).map(|it| it.text).collect();
            all.sort_unstable();
            all
        };
        assert_eq!((comments(&changed), comments(&text).len()), (comments(&text), writer.comments), "{case}");
    }
}

/// The algorithm of RFC 7386, on trees.
fn merged(target: &Value, patch: &Value) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let mut fields = target.as_object().cloned().unwrap_or_default();
    for (name, change) in changes {
        let old = fields.remove(name).unwrap_or_default();
        fields.extend((!change.is_null()).then(|| (name.clone(), merged(&old, change))));
    }
    fields.into()
}

#[test]
fn a_merge_patch_or_a_whole_new_config_does_to_the_text_what_it_does_to_the_tree() {
    let mut writer = Writer { rng: Rng::with_seed(8), comments: 0 };
    for _ in 0..600 {
        let patch = tree(&writer.document());
        let text = writer.document();
        let outcome =
            |changed: Result<String>| tree(&changed.unwrap_or_else(|error| panic!("{error}: {patch} {text:?}")));
        assert_eq!(outcome(merge_patch(&text, &patch)), merged(&tree(&text), &patch), "{patch} on {text:?}");
        assert_eq!(outcome(set(&text, &[], &patch)), patch, "{patch} for {text:?}");
    }
}

#[test]
fn a_damaged_config_is_changed_rightly_or_refused() {
    let samples = &[
        "\u{feff}// top\r\n{\r\n  a: { b: [1, /* 語 */ 0x10, 'x\\'',], }, // end\r\n  \"c\": null,\r\n}\r\n",
        "{ a: [{ b: '${KEY}' }, [], -.5e3], 'c': \"\\u0041\\\n\", a: { token: 'sk-1', \\u0062: +1 } }",
        "{\n\ta: {\n\t\t/* only */\n\t},\n\tc: [\n\t\t1, // one\n\t\ttrue\n\t]\n}",
    ];
    pinchbot_fakes::mutate::texts(samples, |text, rng| {
        let key = key(rng.choice(["a", "c", "a.b", "a[0].b", "a.b[1]", "c[2]", "d.e"]).unwrap());
        let value = rng.choice([json!(1), json!("語'\n"), json!([true, 1]), json!({"b": [2]})]).unwrap();
        if let Ok(changed) = set(text, &key, &value) {
            assert_eq!(tree(&changed).pointer(&format!("/{}", key.join("/"))), Some(&value), "{key:?}");
        }
        let patch = json!({"a": value, "c": null});
        if let (Ok(changed), Ok(before)) = (merge_patch(text, &patch), source::parse(text)) {
            assert_eq!(tree(&changed), merged(&before, &patch), "{patch}");
        }
        _ = (unset(text, &key), parse_key(text), secrets_in_text(text));
    });
}
