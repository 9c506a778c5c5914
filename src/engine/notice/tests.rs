use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use fluent_bundle::FluentResource;
use regex::Regex;

use super::{area::Area, language::Language};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn source_in(folder: &Path) -> String {
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => source_in(&path),
        Some(extension) if extension == "rs" => fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    entries(folder).map(read).collect()
}

/// The first group of each match.
fn found(pattern: &Regex, text: &str) -> BTreeSet<String> {
    pattern.captures_iter(text).map(|captures| captures[1].to_owned()).collect()
}

/// Each message's name and source. Its further lines are indented.
fn messages(file: &str) -> BTreeMap<&str, &str> {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^(\S+) =(.*(?:\n+ .*)*)").unwrap());
    let all: Vec<_> = MESSAGE.captures_iter(file).map(|it| it.extract().1).map(|[name, text]| (name, text)).collect();
    let by_name: BTreeMap<_, _> = all.iter().copied().collect();
    assert_eq!(by_name.len(), all.len(), "a message is there twice");
    by_name
}

/// A reason or a menu's word is not called, but recognised by its English, so the code must have those words.
fn is_used(notice: &str, english: &str) -> bool {
    static SOURCE: LazyLock<String> = LazyLock::new(|| {
        let source = source_in(&root().join("src")) + &source_in(&root().join("adapters"));
        source.split("\\\n").map(str::trim_start).collect()
    });
    if notice.starts_with("reason_") || notice.starts_with("menu_") {
        return english.trim().split(['{', '}']).step_by(2).all(|words| SOURCE.contains(words));
    }
    [format!(".{notice}("), format!("::{notice}"), format!(" {notice};")].iter().any(|it| SOURCE.contains(it))
}

/// The body of the test that `notices!` makes for each area.
pub(super) fn assert_complete(name: &str, area: &Area, declared: &[(&str, &[&str])]) {
    let variable = Regex::new(r"\{ *\$(\w+)").unwrap();
    // What people must type. A placeholder in capitals or an example may be translated, so only the first word counts.
    let code = Regex::new(r"`([a-z/][\w./]*)[^`]*`").unwrap();

    let english = messages(area.files[0]);
    for (notice, text) in &english {
        assert!(is_used(notice, text), "nothing uses the notice {notice}");
    }
    for (language, file) in Language::ALL.into_iter().zip(area.files) {
        let path = format!("config/translations/{}/{name}.ftl", language.code());
        assert_eq!(file, fs::read_to_string(root().join(&path)).unwrap(), "{language:?} is not read from {path}");
        if let Err((_, errors)) = FluentResource::try_new(file.to_owned()) {
            panic!("{path} does not parse: {errors:?}");
        }
        assert!(language == Language::English || file.starts_with("### "), "{path} does not say who translated it");
        let mut messages = messages(file);
        for (notice, arguments) in declared {
            let text = messages.remove(notice).unwrap_or_else(|| panic!("{path} lacks {notice}"));
            let arguments: BTreeSet<_> = arguments.iter().map(ToString::to_string).collect();
            assert_eq!(found(&variable, text), arguments, "the variables of {notice} in {path}");
            assert_eq!(found(&code, text), found(&code, english[notice]), "the code in {notice} in {path}");
        }
        assert!(messages.is_empty(), "{path} has messages that are not declared: {:?}", messages.keys());
    }
}

#[test]
fn every_file_of_translations_belongs_to_an_area() {
    let source = source_in(&root().join("src/engine/notice"));
    for path in entries(&root().join("config/translations")).flat_map(|folder| entries(&folder)) {
        let area = path.file_stem().unwrap().to_string_lossy();
        assert!(source.contains(&format!("area = {area:?};")), "nothing reads {}", path.display());
    }
}

#[test]
fn a_number_takes_the_plural_form_of_its_language() {
    let cases = [
        (Language::English, 1, "1 call"),
        (Language::English, 0, "0 calls"),
        (Language::French, 0, "0 appel"),
        (Language::Russian, 21, "21 вызов"),
        (Language::Russian, 3, "3 вызова"),
        (Language::Russian, 11, "11 вызовов"),
        (Language::Chinese, 1, "1 次调用"),
    ];
    for (language, calls, expected) in cases {
        assert_eq!(language.usage_calls(calls), expected);
    }
}

#[test]
fn an_argument_is_put_in_as_it_is() {
    assert_eq!(Language::English.allowed("{ $what } א"), "Allowed: { $what } א.");
}

#[test]
fn a_locale_is_known_by_its_language() {
    let cases = [
        ("zh-hans", Some(Language::Chinese)),
        ("pt-BR", Some(Language::Portuguese)),
        ("es-419", Some(Language::Spanish)),
        ("de", Some(Language::German)),
        ("JA", Some(Language::Japanese)),
        ("it", None),
        ("fry", None),
        ("", None),
    ];
    for (locale, expected) in cases {
        assert_eq!(Language::of_locale(locale), expected, "{locale}");
    }
}
