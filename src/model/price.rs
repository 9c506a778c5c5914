//! What an answer cost, in dollars. A model with no price has no cost, which is not the same as being free.

use serde::Deserialize;

use crate::message::Usage;

/// A model entry's `cost`, for a million tokens. A cache price that is left out is the input price.
#[derive(Clone, Copy, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Price {
    /// Dollars for a million tokens of input.
    input: f64,
    /// Dollars for a million tokens of output.
    output: f64,
    /// For input read from the cache; by default the input price.
    cache_read: Option<f64>,
    /// For input written to the cache; by default the input price.
    cache_write: Option<f64>,
}

/// How the cost of a model's answers is found.
#[derive(Clone, Copy, Default)]
pub(super) struct Pricing {
    pub listed: Price,
    /// The provider states each answer's cost in dollars. Another's figure could be in any currency.
    pub reported: bool,
}

impl Price {
    pub(super) const fn listed(input: f64, output: f64, cache_read: f64) -> Self {
        Self { input, output, cache_read: Some(cache_read), cache_write: None }
    }

    pub(super) const fn with_cache_write(self, cache_write: f64) -> Self {
        Self { cache_write: Some(cache_write), ..self }
    }

    pub(super) fn is_known(self) -> bool {
        self.rates().is_some()
    }

    /// Returns the rates for uncached input, cache reads, cache writes, writes for an hour, and output. Imported lists
    /// mark an unknown price as negative.
    fn rates(self) -> Option<[f64; 5]> {
        let Self { input, output, cache_read, cache_write } = self;
        let rates = [input, cache_read.unwrap_or(input), cache_write.unwrap_or(input), 2.0 * input, output];
        rates.iter().any(|rate| *rate > 0.0).then(|| rates.map(|rate| rate.max(0.0)))
    }
}

impl Pricing {
    pub fn is_known(self) -> bool {
        self.reported || self.listed.is_known()
    }

    pub fn cost(self, usage: Usage, reported: Option<f64>) -> Option<f64> {
        let Usage { input, cached, written, written_long, output } = usage;
        let uncached = input.saturating_sub(cached).saturating_sub(written);
        let tokens = [uncached, cached, written.saturating_sub(written_long), written_long, output];
        let total = |rates: [f64; 5]| rates.iter().zip(tokens).map(|(rate, count)| rate * count as f64).sum::<f64>();
        reported
            .filter(|dollars| self.reported && *dollars >= 0.0)
            .or(self.listed.rates().map(|rates| total(rates) / 1e6))
    }
}
