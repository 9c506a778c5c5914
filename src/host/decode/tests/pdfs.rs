use image::{Rgb, RgbImage};
use pdf_extract::{
    Dictionary, Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary, text_string,
};

use super::{
    pictures::{pixels, saved},
    *,
};

pub(super) const HELLO: &str = "BT /F 12 Tf 10 50 Td (Hello) Tj ET";
const MISSING_FONT: &str = "BT /G 12 Tf (x) Tj ET";
const SCAN: &str = "/I Do";

/// What a test file has besides its pages' drawings.
#[derive(Default)]
struct Extras {
    password: Option<&'static str>,
    /// A drawing calls it `I`.
    image: Option<Stream>,
    annotations: Vec<Dictionary>,
    degrees: i64,
}

pub(super) fn pdf(drawings: &[&str]) -> Vec<u8> {
    pdf_with(drawings, Extras::default())
}

/// The font `F` is Helvetica, and `C` and `U` are Chinese fonts that are not embedded.
fn pdf_with(drawings: &[&str], extras: Extras) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let tree = document.new_object_id();
    let annotations: Vec<Object> = extras.annotations.into_iter().map(|it| document.add_object(it).into()).collect();
    let mut pages = Vec::<Object>::new();
    for drawing in drawings {
        let drawing = document.add_object(Stream::new(dictionary! {}, drawing.as_bytes().to_vec()));
        let page =
            dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => drawing, "Annots" => annotations.clone() };
        pages.push(document.add_object(page).into());
    }
    let mut fonts =
        dictionary! { "F" => dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" } };
    for (name, encoding) in [("C", "GBK-EUC-H"), ("U", "UniGB-UCS2-H")] {
        let font =
            dictionary! { "Subtype" => "Type0", "Encoding" => encoding, "DescendantFonts" => Vec::<Object>::new() };
        fonts.set(name, document.add_object(font));
    }
    let images = extras.image.map(|image| dictionary! { "I" => document.add_object(image) }).unwrap_or_default();
    let root = dictionary! {
        "Type" => "Pages", "Count" => pages.len() as u32, "Kids" => pages, "Rotate" => extras.degrees,
        "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => fonts, "XObject" => images },
    };
    document.set_object(tree, root);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    if let Some(user_password) = extras.password {
        let permissions = Permissions::all();
        let version =
            EncryptionVersion::V1 { document: &document, owner_password: "owner", user_password, permissions };
        document.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
    }
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// Draws each text at its distance from the left and from the bottom.
fn drawing(texts: &[(u32, u32, &str)]) -> String {
    texts.iter().map(|(x, y, text)| format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")).collect()
}

/// A picture of 16 by 8 pixels.
fn with_image(mut entries: Dictionary, bytes: Vec<u8>) -> Extras {
    entries.extend(&dictionary! { "Subtype" => "Image", "Width" => 16, "Height" => 8 });
    Extras { image: Some(Stream::new(entries, bytes)), ..Extras::default() }
}

/// Its left half is white and its right half black.
fn half_white() -> RgbImage {
    RgbImage::from_fn(16, 8, |x, _| Rgb([if x < 8 { 255 } else { 0 }; 3]))
}

fn with_jpeg() -> Extras {
    with_image(dictionary! { "Filter" => "DCTDecode" }, saved(half_white(), ImageFormat::Jpeg))
}

#[test]
fn a_pdf_is_read_page_by_page_and_an_unreadable_page_is_named() {
    let Content { text, left_out, .. } = content(decoded(&pdf(&[MISSING_FONT, HELLO, ""])));
    assert_eq!(text, "[page 1 of 3, unreadable]\n\n[page 2 of 3]\nHello\n\n[page 3 of 3, no text]");
    assert_eq!(left_out, [LeftOut::UnreadablePages(vec![1])]);
}

#[test]
fn a_pdf_is_refused_only_with_the_reason() {
    let locked_with = |password| pdf_with(&[HELLO], Extras { password: Some(password), ..Extras::default() });
    let cases = [
        (locked_with(""), text("[page 1 of 1]\nHello")),
        (locked_with("secret"), Err(Unreadable::Locked)),
        (pdf(&[""]), Err(Unreadable::NoText)),
        (pdf(&[MISSING_FONT]), Err(Unreadable::Unextractable)),
        (
            pdf_with(&[SCAN], with_image(dictionary! { "Filter" => "JBIG2Decode" }, vec![0; 16])),
            Err(Unreadable::Unextractable),
        ),
        (pdf(&[HELLO])[..60].to_vec(), Err(Unreadable::Damaged)),
    ];
    for (bytes, expected) in cases {
        assert_eq!(decoded(&bytes), expected);
    }
}

#[test]
fn an_empty_cell_keeps_a_debit_apart_from_a_credit() {
    let heading = [(10, 700, "Item"), (200, 700, "Debit"), (300, 700, "Credit")];
    let rows = [(10, 688, "Rent for May"), (260, 688, "800"), (10, 676, "Wages"), (310, 676, "2000")];
    let page = drawing(&heading) + &drawing(&rows);
    assert_eq!(decoded(&pdf(&[&page])), text("[page 1 of 1]\nItem\tDebit\tCredit\nRent for May\t800\nWages\t\t2000"));
}

#[test]
fn chinese_in_a_font_that_is_not_embedded_is_read() {
    let page = "BT /C 12 Tf 10 50 Td <B7BFD7E22031> Tj /U 12 Tf 0 -20 Td <4E2D6587> Tj ET";
    assert_eq!(decoded(&pdf(&[page])), text("[page 1 of 1]\n房租 1\n中文"));
}

#[test]
fn a_forms_values_and_notes_stand_beside_their_labels() {
    let at = |y: i64, kind: &str, name: &str, mut entries: Dictionary| {
        let place = [100, y - 4, 200, y + 10].map(Object::from).to_vec();
        entries.extend(&dictionary! { "Subtype" => kind, "T" => text_string(name), "Rect" => place });
        entries
    };
    let annotations = vec![
        at(700, "Widget", "f1", dictionary! { "FT" => "Tx", "V" => text_string("Zoë 语") }),
        at(650, "Widget", "pets", dictionary! { "V" => "Yes", "AS" => "Yes" }),
        at(650, "Widget", "cars", dictionary! { "V" => "Off" }),
        at(620, "Text", "Kim", dictionary! { "Contents" => Object::string_literal("Two\rcats") }),
    ];
    let page = drawing(&[(10, 700, "Name"), (10, 650, "Pets")]);
    let expected = "[page 1 of 1]\nName\t[field f1: Zoë 语]\nPets\t[field pets: ticked (Yes)]\n[note by Kim: Two cats]";
    assert_eq!(decoded(&pdf_with(&[&page], Extras { annotations, ..Extras::default() })), text(expected));
}

#[test]
fn a_scan_is_shown_however_its_pixels_are_stored() {
    let palette = vec!["Indexed".into(), "DeviceRGB".into(), 1.into(), Object::string_literal(*b"\xFF\xFF\xFF\0\0\0")];
    // The first row is a run of eight white and eight black pixels. Each later one repeats it.
    let fax = vec![0b0011_0011, 0b0001_0111, 0xFF, 0b1111_0000];
    let scans = [
        with_jpeg(),
        with_image(dictionary! { "BitsPerComponent" => 8 }, half_white().into_raw()),
        with_image(dictionary! { "BitsPerComponent" => 1 }, [0xFF, 0].repeat(8)),
        with_image(dictionary! { "Decode" => vec![1.into(), 0.into()] }, [0, 0xFF].repeat(8)),
        with_image(dictionary! { "ColorSpace" => palette }, [0, 0xFF].repeat(8)),
        with_image(dictionary! { "Filter" => "CCITTFaxDecode", "DecodeParms" => dictionary! { "K" => -1 } }, fax),
    ];
    for (index, scan) in scans.into_iter().enumerate() {
        let seen = pixels(&content(decoded(&pdf_with(&[SCAN], scan))).pictures[0]);
        assert!(seen[(3, 6)][0] > 240 && seen[(12, 6)][0] < 15, "scan {index}");
    }
}

#[test]
fn a_scan_on_its_side_is_turned_upright() {
    let seen = pixels(&content(decoded(&pdf_with(&[SCAN], Extras { degrees: 90, ..with_jpeg() }))).pictures[0]);
    assert!(seen[(4, 3)][0] > 240 && seen[(4, 12)][0] < 15);
}

#[test]
fn a_large_picture_beside_text_is_marked() {
    let image = Stream::new(dictionary! { "Subtype" => "Image", "Width" => 900, "Height" => 900 }, Vec::new());
    let file = pdf_with(&[&format!("{HELLO} {SCAN} ").repeat(20)], Extras { image: Some(image), ..Extras::default() });
    assert!(content(decoded(&file)).text.starts_with("[page 1 of 1, with a picture that is not shown]\nHello"));
}

#[test]
fn only_pages_without_words_are_shown_and_those_over_the_limit_are_named() {
    let with_a_logo = format!("{HELLO} {SCAN}");
    let file = pdf_with(&[&with_a_logo, "", SCAN, SCAN, SCAN, SCAN], with_jpeg());
    let Content { pictures, left_out, .. } = content(decoded(&file));
    assert_eq!(pictures.iter().map(|picture| picture.page).collect::<Vec<_>>(), [3, 4, 5].map(Some));
    assert_eq!(left_out, [LeftOut::ScannedPages(vec![6])]);
}
