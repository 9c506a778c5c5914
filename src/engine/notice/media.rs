//! What could not be read or sent.

use pinchbot_host::decode::Unreadable;

use super::{Language, SpeechFailure, plain};

/// Why an attachment could not be read.
#[derive(Debug)]
pub enum Unread {
    TooLarge(u64),
    /// By the platform, in these words.
    Refused(String),
    NotDownloaded,
    Unreadable(Unreadable),
    UnknownKind,
    Video,
    NoTranscriber,
    /// It was heard, and has no words.
    NotTranscribed,
    Speech(SpeechFailure),
}

notices! {
    area = "media";

    could_not_read(what: &str, why: &str);
    could_not_attach(what: &str, why: &str);
    cannot_see();
    canvas_full(pages: i64);
    not_delivered(what: &str, why: &str);

    could_not_read_that(why: &str);

    unread_too_large(megabytes: &str);
    unread_not_downloaded();
    unread_unknown_kind();
    unread_video();
    unread_no_transcriber();
    unread_not_transcribed();
    unread_damaged();
    unread_too_many_pixels();
    unread_too_large_unpacked();
    unread_locked();
    unread_no_text();
    unread_unextractable();
    unread_too_slow();
    unread_unavailable();
}

impl Language {
    /// As plain text.
    pub fn unread(self, why: &Unread) -> String {
        match why {
            Unread::TooLarge(max) => {
                let megabytes = format!("{:.1}", *max as f64 / f64::from(1 << 20));
                self.unread_too_large(megabytes.trim_end_matches(".0"))
            }
            Unread::Refused(words) => self.reason(words),
            Unread::Unreadable(why) => self.unreadable(why),
            Unread::NotDownloaded => self.unread_not_downloaded(),
            Unread::UnknownKind => self.unread_unknown_kind(),
            Unread::Video => self.unread_video(),
            Unread::NoTranscriber => self.unread_no_transcriber(),
            Unread::NotTranscribed => self.unread_not_transcribed(),
            Unread::Speech(failure) => self.why_not_transcribed(failure),
        }
    }

    fn unreadable(self, why: &Unreadable) -> String {
        match why {
            Unreadable::Damaged => self.unread_damaged(),
            Unreadable::TooManyPixels => self.unread_too_many_pixels(),
            Unreadable::TooLarge => self.unread_too_large_unpacked(),
            Unreadable::Locked => self.unread_locked(),
            Unreadable::NoText => self.unread_no_text(),
            Unreadable::Unextractable => self.unread_unextractable(),
            Unreadable::TooSlow => self.unread_too_slow(),
            Unreadable::Unavailable => self.unread_unavailable(),
        }
    }

    pub fn file_unread(self, name: Option<&str>, why: &Unread) -> String {
        let reason = plain(&self.unread(why));
        let sentence = match name {
            Some(name) => self.could_not_read(&plain(name), &reason),
            None => self.could_not_read_that(&reason),
        };
        self.remedy_for_file(why).into_iter().fold(sentence, |sentence, remedy| format!("{sentence} {remedy}"))
    }
}
