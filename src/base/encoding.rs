//! The encoding of a text that does not name it, and writing a changed text back in it.

use std::{
    borrow::Cow,
    io::{self, Read},
    sync::{Mutex, PoisonError},
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const CHUNK_BYTES: u64 = 2 << 10;
/// The detector is slow, so it is given only this many chunks once the text is no longer plain ASCII.
const SAMPLED_CHUNKS: usize = 8;
/// With no country, the detector takes a lone `£` for a Polish `Ł`.
const DEFAULT_COUNTRY: &str = "uk";

static COUNTRY: Mutex<Option<String>> = Mutex::new(None);

/// Names the owner's country by its two-letter code. Where the bytes leave a doubt, its usual encoding is preferred.
pub fn expect_country(code: Option<String>) {
    *COUNTRY.lock().unwrap_or_else(PoisonError::into_inner) = code.map(|code| code.to_ascii_lowercase());
}

/// Guesses a text's encoding from its bytes. When the text is decoded, a byte order mark overrules the guess.
pub fn guess(mut source: impl Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut chunk = Vec::new();
    let mut sampled = 0;
    let mut is_last = false;
    while sampled < SAMPLED_CHUNKS && !is_last {
        chunk.clear();
        is_last = source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0;
        if detector.feed(&chunk, is_last) {
            sampled += 1;
        }
    }
    let country = COUNTRY.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(detector.guess(Some(country.as_deref().unwrap_or(DEFAULT_COUNTRY).as_bytes()), Utf8Detection::Allow))
}

/// Encodes a file's new text as its old bytes were, with their byte order mark.
///
/// It never converts the file: after a wrong guess, that would spoil the lines that were not changed.
pub fn encode_like<'a>(old: &[u8], text: &'a str) -> io::Result<Cow<'a, [u8]>> {
    let (encoding, mark_length) = Encoding::for_bom(old).unwrap_or((guess(old)?, 0));
    if encoding == UTF_8 && mark_length == 0 {
        return Ok(text.as_bytes().into());
    }
    let mut bytes = old[..mark_length].to_vec();
    // The library reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else if encoding != UTF_8 && *encoding.encode(&encoding.decode(old).0).0 != *old {
        // Some encodings have two ways to write a character, and only one of them can be written.
        let why = format!(
            "it seems to be saved as {}, and an edit would change other lines; save it as UTF-8",
            encoding.name()
        );
        return Err(io::Error::new(io::ErrorKind::InvalidData, why));
    } else if let (encoded, _, false) = encoding.encode(text) {
        bytes.extend(encoded.iter());
    } else {
        let lacking: String = text.chars().filter(|c| encoding.encode(&c.to_string()).2).take(1).collect();
        let name = encoding.name();
        let why = format!("it is saved as {name}, which has no \"{lacking}\"; do without that, or save it as UTF-8");
        return Err(io::Error::new(io::ErrorKind::InvalidData, why));
    }
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

    use super::*;
    use crate::text::decode;

    const SAMPLES: [(&Encoding, &str); 8] = [
        (UTF_8, "Zoë 語\n"),
        (WINDOWS_1252, "tea,£3\n"),
        (WINDOWS_1252, "Gärtnerei Müller;19,80 €\n"),
        (WINDOWS_1251, "Имя;Сумма\nИван Петров;120\n"),
        (GBK, "日期,金额\n房租,1200\n"),
        (BIG5, "姓名,城市\n張三,台北\n李四,高雄\n"),
        (SHIFT_JIS, "名前,金額\n田中さん,1200\n"),
        (EUC_KR, "이름,금액\n홍길동,1200\n"),
    ];

    #[test]
    fn text_is_read_in_any_common_encoding_however_late_that_shows() {
        for (encoding, sample) in SAMPLES {
            for text in [sample.to_owned(), "plain,1\n".repeat(20_000) + sample] {
                assert!(decode(&encoding.encode(&text).0).unwrap() == text, "{sample}");
            }
        }
    }

    #[test]
    fn a_change_leaves_the_other_bytes_as_they_were() {
        let marked = [&b"\xEF\xBB\xBFa"[..], b"\xFF\xFEa\0", b"\xFE\xFF\0a"].map(<[u8]>::to_vec);
        let with_a_stray_byte = ["Zoë ".as_bytes(), b"\xE9 "].concat();
        let plain = SAMPLES.map(|(encoding, sample)| encoding.encode(sample).0.into_owned());
        for old in marked.into_iter().chain([with_a_stray_byte]).chain(plain) {
            let text = decode(&old).unwrap() + "more";
            let new = encode_like(&old, &text).unwrap();
            assert!(new.starts_with(&old) && decode(&new).unwrap() == text, "{text}");
        }
    }

    #[test]
    fn a_file_whose_bytes_cannot_be_written_again_is_not_changed() {
        // This is `≒`, which is written as 81 E0.
        let old = [&SHIFT_JIS.encode("名前,金額\n田中さんのりんごとみかん,1200\n").0[..], b"\x87\x90"].concat();
        let error = encode_like(&old, &decode(&old).unwrap()).unwrap_err().to_string();
        assert!(error.contains("would change other lines"), "{error}");
    }

    #[test]
    fn a_character_that_the_encoding_lacks_is_named() {
        let error = encode_like(b"Caf\xE9 au lait", "Café ☕").unwrap_err().to_string();
        assert!(error.contains("windows-1252") && error.contains('☕'), "{error}");
    }
}
