//! All that Pinchbot says in a chat in its own voice, as Markdown. The sentences are in `config/translations`.
//! What people typed is escaped on the way in.

/// Declares the messages of `config/translations/*/AREA.ftl` as methods of [`Language`], and a test that they are complete.
macro_rules! notices {
    (area = $area:literal; $($name:ident($($argument:ident: $type:ty),*);)*) => {
        static AREA: $crate::notice::area::Area =
            $crate::notice::area::Area::new(notices!(@files $area: "en" "zh" "es" "pt" "ru" "de" "fr" "ja"));

        /// Each notice's name, and those of its variables.
        #[allow(dead_code, reason = "most areas need it only for their test")]
        const DECLARED: &[(&str, &[&str])] = &[$((stringify!($name), &[$(stringify!($argument)),*])),*];

        impl $crate::notice::Language {$(
            pub fn $name(self, $($argument: $type),*) -> String {
                AREA.format(self, stringify!($name), &[$((stringify!($argument), $argument.into())),*])
            }
        )*}

        #[test]
        fn every_language_has_every_notice() {
            $crate::notice::tests::assert_complete($area, &AREA, DECLARED);
        }
    };
    (@files $area:literal: $($code:literal)*) => {
        [$(include_str!(concat!("../../../config/translations/", $code, "/", $area, ".ftl"))),*]
    };
}

mod area;
mod language;
#[cfg(test)]
mod tests;

mod access;
mod actions;
mod admins;
mod calls;
mod catch_up;
mod commands;
mod console;
mod dates;
mod documents;
mod marks;
mod mcp;
mod media;
mod names;
mod outages;
mod pictures;
mod privacy;
mod providers;
mod purposes;
mod reasons;
mod speech;
mod spending;
mod tasks;
mod trouble;
mod turn;
mod unasked;
mod upkeep;
mod watches;
mod webhooks;
mod why;

use pinchbot_base::secrets;
use pinchbot_common::markdown::escape;

pub use self::{
    actions::visible,
    admins::{as_name, without_links},
    language::Language,
    marks::Marked,
    media::Unread,
    names::{Name, Title},
    speech::{Remedy, SpeechFailure},
};

/// A sentence from an adapter or the system. Scrubbed first, since a secret with escapes in it would go unrecognised.
pub fn plain(sentence: &str) -> String {
    escape(&secrets::scrub(sentence))
}
