//! What was left out of a file, what to do about one that was not read, and a time zone that was not understood.

use pinchbot_base::text::clip;
use pinchbot_host::decode::{LeftOut, Unreadable};

use super::{Language, Unread, plain};

const MAX_LIST_LENGTH: usize = 200;

notices! {
    area = "documents";

    read_in_part(name: &str, why: &str);
    read_that_in_part(why: &str);

    left_out_rest_of_text();
    left_out_sheets(names: &str);
    left_out_unreadable_pages(pages: &str);
    left_out_scanned_pages(pages: &str);
    left_out_lower_part();

    remedy_other_format();
    remedy_smaller_file();
    remedy_fewer_pixels();
    remedy_no_password();
    remedy_screenshots();
    remedy_send_again();

    zone_not_understood(written: &str, used: &str);
}

impl Language {
    /// What the sender can do, as plain text.
    pub fn remedy_for_file(self, why: &Unread) -> Option<String> {
        use Unreadable::{Damaged, Locked, NoText, TooLarge, TooManyPixels, TooSlow, Unavailable, Unextractable};
        match why {
            Unread::UnknownKind => Some(self.remedy_other_format()),
            Unread::TooLarge(_) | Unread::Unreadable(TooLarge | TooSlow) => Some(self.remedy_smaller_file()),
            Unread::Unreadable(TooManyPixels) => Some(self.remedy_fewer_pixels()),
            Unread::Unreadable(Locked) => Some(self.remedy_no_password()),
            Unread::Unreadable(NoText | Unextractable) => Some(self.remedy_screenshots()),
            Unread::NotDownloaded | Unread::Unreadable(Damaged | Unavailable) => Some(self.remedy_send_again()),
            _ => None,
        }
    }

    /// Says what was left out of a file, and what the sender can do. `escape` is applied to the names in it.
    pub fn file_read_in_part(self, name: Option<&str>, part: &LeftOut, escape: fn(&str) -> String) -> String {
        let listed = |list: String| escape(&clip(&list, MAX_LIST_LENGTH));
        let (why, remedy) = match part {
            LeftOut::RestOfText => (self.left_out_rest_of_text(), self.remedy_smaller_file()),
            LeftOut::RestOfSheets(names) => {
                (self.left_out_sheets(&listed(names.join(", "))), self.remedy_smaller_file())
            }
            LeftOut::UnreadablePages(pages) => {
                (self.left_out_unreadable_pages(&listed(ranges(pages))), self.remedy_screenshots())
            }
            LeftOut::ScannedPages(pages) => {
                (self.left_out_scanned_pages(&listed(ranges(pages))), self.remedy_smaller_file())
            }
            LeftOut::LowerPart => (self.left_out_lower_part(), self.remedy_smaller_file()),
        };
        let sentence = name.map_or_else(|| self.read_that_in_part(&why), |name| self.read_in_part(&escape(name), &why));
        format!("{sentence} {remedy}")
    }

    pub fn zone_trouble(self, written: &str, used: &str) -> String {
        self.zone_not_understood(&plain(&clip(written, MAX_LIST_LENGTH)), &plain(used))
    }
}

/// Such as `2, 9–40`.
fn ranges(pages: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}–{last}"),
        only => only.iter().map(u32::to_string).collect(),
    };
    pages.chunk_by(|page, next| page + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}
