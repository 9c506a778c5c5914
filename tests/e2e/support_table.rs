//! Keeps the manual's table of what works on each platform tied to the tests that show it.

use std::{fs, path::Path};

#[test]
fn each_row_of_the_platform_table_cites_tests_that_exist() {
    let manual = include_str!("../../docs/platforms.md");
    let table = manual.split_once("## What works").unwrap().1.split("\n## ").next().unwrap();
    let rows: Vec<_> = table.lines().filter(|line| line.starts_with('|')).skip(2).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (_, cited) = row.split_once("<!--").unwrap_or_else(|| panic!("no test is cited in {row}"));
        for test in cited.split_once("-->").unwrap().0.split_whitespace() {
            let (file, start) = test.split_once("::").unwrap();
            let source = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/e2e/{file}.rs")));
            assert!(source.unwrap().contains(&format!("test]\nasync fn {start}")), "there is no test {test}");
        }
    }
}
