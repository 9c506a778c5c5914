//! Chinese, Japanese and Korean fonts that only name their encoding, which the PDF library cannot read.
//!
//! Each is replaced by a font that yields every byte as a mark and a character. [`decode_marked`] then reads those.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS, UTF_16BE};
use pdf_extract::{Document, Object, Stream, dictionary};

/// A part of the name that a font gives, the encoding that it means, and its mark. No text holds these noncharacters.
const ENCODINGS: [(&str, &Encoding, char); 7] = [
    ("UCS2", UTF_16BE, '\u{FDE0}'),
    ("UTF16", UTF_16BE, '\u{FDE0}'),
    ("GB", GB18030, '\u{FDE1}'),
    ("B5", BIG5, '\u{FDE2}'),
    ("RKSJ", SHIFT_JIS, '\u{FDE3}'),
    ("KSC", EUC_KR, '\u{FDE4}'),
    ("EUC", EUC_JP, '\u{FDE5}'),
];
/// The character that stands for the byte 0. From here on, none is a space or a control.
const FIRST_BYTE: u32 = 0x100;
/// In thousandths of the font's size. A character of two bytes is square.
const BYTE_WIDTH: i64 = 500;

pub(super) fn replace_unsupported(document: &mut Document) {
    let mark_of = |object: &Object| {
        let font = object.as_dict().ok().filter(|font| font.has(b"DescendantFonts"))?;
        let name = str::from_utf8(font.get(b"Encoding").ok()?.as_name().ok()?).ok()?;
        ENCODINGS.iter().find(|(part, ..)| name.contains(part)).map(|(.., mark)| *mark)
    };
    let fonts: Vec<_> = document.objects.iter().filter_map(|(id, object)| Some((*id, mark_of(object)?))).collect();
    for (id, mark) in fonts {
        let entry = |byte: u32| format!("<{byte:02X}> <{:04X}{:04X}>\n", u32::from(mark), FIRST_BYTE + byte);
        let map = format!("256 beginbfchar\n{}endbfchar\n", (0..256).map(entry).collect::<String>());
        let map = document.add_object(Stream::new(dictionary! {}, map.into_bytes()));
        let font = dictionary! {
            "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Bytes", "ToUnicode" => map,
            "FirstChar" => 0, "LastChar" => 255, "Widths" => vec![Object::from(BYTE_WIDTH); 256],
        };
        document.set_object(id, font);
    }
}

/// Turns the marked bytes in a text into the characters that they stand for.
pub(super) fn decode_marked(text: &str) -> String {
    let mut decoded = String::new();
    let mut characters = text.chars().peekable();
    while let Some(first) = characters.next() {
        let Some((_, encoding, _)) = ENCODINGS.iter().find(|(.., mark)| *mark == first) else {
            decoded.push(first);
            continue;
        };
        let mut bytes = Vec::new();
        loop {
            bytes.extend(characters.next().and_then(|c| u8::try_from(u32::from(c).checked_sub(FIRST_BYTE)?).ok()));
            if characters.next_if_eq(&first).is_none() {
                break;
            }
        }
        decoded.push_str(&encoding.decode_without_bom_handling(&bytes).0);
    }
    decoded
}
