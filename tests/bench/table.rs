//! The table, printed row by row as it is measured.

/// An unoptimised build only shows that the rows work, so it runs them small.
const SHRINK: usize = if cfg!(debug_assertions) { 10 } else { 1 };

pub struct Table {
    filters: Vec<String>,
}

impl Table {
    pub fn begin(filters: impl Iterator<Item = String>) -> Self {
        println!("| Work | Size | Result |\n|---|---|---|");
        Self { filters: filters.map(|filter| filter.to_lowercase()).collect() }
    }

    pub async fn row(&self, name: &str, measure: impl AsyncFn() -> String) {
        if self.wants(name) {
            println!("| {name} | | {} |", measure().await);
        }
    }

    /// At a tenth of the size and at all of it, to show how the cost grows.
    pub async fn sized(&self, name: &str, full: usize, unit: &str, measure: impl AsyncFn(usize) -> String) {
        if self.wants(name) {
            for size in [full / 10, full].map(|size| (size / SHRINK).max(1)) {
                println!("| {name} | {} {unit} | {} |", with_commas(size), measure(size).await);
            }
        }
    }

    fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.to_lowercase().contains(filter))
    }
}

fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
