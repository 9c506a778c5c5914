//! Tells from a file's first bytes how to send it. What a chat may not play or show goes as a document.

use std::{fs::File, io, path::Path};

use super::{Format, read_up_to};

const TELLING_BYTES: usize = 64;

/// What a file is, by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Picture,
    /// What voice notes are made of.
    OggOpus,
    Audio,
    Video,
    /// A PDF or an office file, whose text has to be extracted.
    Document,
    Other,
}

pub fn kind_of_file(path: &Path) -> io::Result<Kind> {
    Ok(kind_of(&read_up_to(File::open(path)?, TELLING_BYTES)?))
}

pub(super) fn kind_of(head: &[u8]) -> Kind {
    let has = |at: usize, mark: &str| head.get(at..).is_some_and(|rest| rest.starts_with(mark.as_bytes()));
    let has_any = |at, marks: &[&str]| marks.iter().any(|mark| has(at, mark));
    // The first packet of an Ogg stream follows a table of segments, and names the codec.
    let packet = 27 + usize::from(head.get(26).copied().unwrap_or(0));
    match head {
        _ if matches!(Format::of(head), Format::Picture(_)) => Kind::Picture,
        _ if matches!(Format::of(head), Format::Pdf | Format::Zip) => Kind::Document,
        _ if has(0, "OggS") && has(packet, "OpusHead") => Kind::OggOpus,
        _ if has(0, "OggS") && has_any(packet + 1, &["vorbis", "FLAC"]) => Kind::Audio,
        _ if has(4, "ftyp") && has_any(8, &["M4A", "M4B"]) => Kind::Audio,
        _ if has(4, "ftyp") && has_any(8, &["iso", "mp4", "avc1", "M4V", "qt", "3gp", "dash"]) => Kind::Video,
        _ if has(0, "fLaC") || has(0, "RIFF") && has(8, "WAVE") => Kind::Audio,
        // A tag, or else a frame of MP3 or AAC.
        [b'I', b'D', b'3', 2..=4, ..] | [0xFF, 0xE2 | 0xE3 | 0xF0..=0xF3 | 0xF8..=0xFB, ..] => Kind::Audio,
        // WebM and Matroska.
        [0x1A, 0x45, 0xDF, 0xA3, ..] => Kind::Video,
        _ => Kind::Other,
    }
}
