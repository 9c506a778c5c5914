//! Turns a Fluent message into text. A file is parsed when it is first needed, so an unused language costs no memory.

use std::sync::OnceLock;

use fluent_bundle::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};
use tracing::warn;

use super::language::Language;

const LANGUAGES: usize = Language::ALL.len();

/// The notices on one subject, with a file for each language in the order of [`Language::ALL`].
pub(super) struct Area {
    pub(super) files: [&'static str; LANGUAGES],
    bundles: [OnceLock<FluentBundle<FluentResource>>; LANGUAGES],
}

impl Area {
    pub(super) const fn new(files: [&'static str; LANGUAGES]) -> Self {
        Self { files, bundles: [const { OnceLock::new() }; LANGUAGES] }
    }

    pub(super) fn format(&self, language: Language, name: &str, arguments: &[(&str, FluentValue)]) -> String {
        let bundle = self.bundles[language as usize].get_or_init(|| parse(language, self.files[language as usize]));
        format_in(bundle, language, name, arguments)
    }

    /// For messages with no variables. The file is parsed for this call alone, and does not stay in memory.
    pub(super) fn format_once<'a>(&self, language: Language, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let bundle = parse(language, self.files[language as usize]);
        names.map(|name| format_in(&bundle, language, name, &[])).collect()
    }
}

/// Tests keep the files complete. Should one be faulty all the same, the fault is logged and the bot goes on.
fn format_in(
    bundle: &FluentBundle<FluentResource>,
    language: Language,
    name: &str,
    arguments: &[(&str, FluentValue)],
) -> String {
    let Some(pattern) = bundle.get_message(name).and_then(|message| message.value()) else {
        warn!("the notice {name} is missing in {language:?}");
        return name.to_owned();
    };
    let arguments: FluentArgs = arguments.iter().cloned().collect();
    let mut errors = Vec::new();
    let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors).into_owned();
    if !errors.is_empty() {
        warn!("the notice {name} is faulty in {language:?}: {errors:?}");
    }
    text
}

fn parse(language: Language, file: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(language.code().parse().into_iter().collect());
    // Isolation marks around an argument would be copied along with a code or a command.
    bundle.set_use_isolating(false);
    bundle
        .add_resource_overriding(FluentResource::try_new(file.to_owned()).unwrap_or_else(|(sound_part, _)| sound_part));
    bundle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_needed_once_does_not_stay_in_memory() {
        let area = Area::new(["first = One\nsecond = Two\n"; LANGUAGES]);
        assert_eq!(area.format_once(Language::German, ["second", "first"].into_iter()), ["Two", "One"]);
        assert!(area.bundles.iter().all(|bundle| bundle.get().is_none()));
    }
}
