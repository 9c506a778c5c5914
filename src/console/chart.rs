//! Bars and figures. They are SVG, since the page allows no inline style.

use maud::{Markup, html};

fn percent(part: u64, whole: u64) -> String {
    format!("{:.2}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// Returns each piece's class and size, and the sum of the sizes before it.
fn stacked<'a>(pieces: &[(&'a str, u64)]) -> impl Iterator<Item = (&'a str, u64, u64)> {
    pieces.iter().filter(|(_, size)| *size > 0).scan(0, |sum, &(class, size)| {
        *sum += size;
        Some((class, size, *sum - size))
    })
}

/// A horizontal stacked bar, in which a size of `whole` fills the width.
pub fn bar(pieces: &[(&str, u64)], whole: u64) -> Markup {
    html! {
        svg.bar aria-hidden="true" {
            @for (class, size, before) in stacked(pieces) {
                rect class=(class) x=(percent(before, whole)) width=(percent(size, whole)) height="100%" {}
            }
        }
    }
}

/// A vertical stacked bar, in which a size of `whole` fills the height.
pub fn column(title: &str, pieces: &[(&str, u64)], whole: u64) -> Markup {
    html! {
        svg.column role="img" {
            title { (title) }
            @for (class, size, before) in stacked(pieces) {
                @let top = whole.saturating_sub(before + size);
                rect class=(class) y=(percent(top, whole)) height=(percent(size, whole)) width="100%" {}
            }
        }
    }
}

pub fn legend(entries: &[(&str, String)]) -> Markup {
    html! { ul.legend { @for (class, name) in entries { li { i class=(class) {} (name) } } } }
}

pub fn tile(name: &str, figure: &str) -> Markup {
    html! { .card.tile { span.soft { (name) } b { (figure) } } }
}

/// Groups a number's digits with narrow spaces, which no language takes for a decimal mark.
pub fn exact(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{}\u{202f}{:03}", exact(number / 1000), number % 1000) }
}

/// Formats a number briefly, such as 1 234 or 56.7k or 1.23M.
pub fn count(number: u64) -> String {
    match number {
        0..10_000 => exact(number),
        10_000..100_000 => format!("{:.1}k", number as f64 / 1e3),
        100_000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{:.2}M", number as f64 / 1e6),
    }
}
