use std::io::Write;

use pdf_extract::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

pub(super) const HELLO: &str = "BT /F 12 Tf 10 50 Td (Hello) Tj ET";
const MISSING_FONT: &str = "BT /G 12 Tf (x) Tj ET";

pub(super) fn pdf(contents: &[&str], password: Option<&str>) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let tree = document.new_object_id();
    let mut pages = Vec::<Object>::new();
    for content in contents {
        let content = document.add_object(Stream::new(dictionary! {}, content.as_bytes().to_vec()));
        pages.push(
            document.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content }).into(),
        );
    }
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let root = dictionary! {
        "Type" => "Pages", "Count" => pages.len() as u32, "Kids" => pages,
        "MediaBox" => [0, 0, 99, 99].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    document.set_object(tree, root);
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    if let Some(user_password) = password {
        let permissions = Permissions::all();
        let version =
            EncryptionVersion::V1 { document: &document, owner_password: "owner", user_password, permissions };
        document.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
    }
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_pdf_is_read_page_by_page_or_refused_with_the_reason() {
    let pages = "[page 1 of 3, unreadable]\n\n[page 2 of 3]\nHello\n\n[page 3 of 3, no text]";
    let cases = [
        (pdf(&[MISSING_FONT, HELLO, ""], None), text(pages)),
        (pdf(&[HELLO], Some("")), text("[page 1 of 1]\nHello")),
        (pdf(&[HELLO], Some("secret")), Err(Unreadable::Locked)),
        (pdf(&[""], None), Err(Unreadable::NoText)),
        (pdf(&[MISSING_FONT], None), Err(Unreadable::Unextractable)),
        (pdf(&[HELLO], None)[..60].to_vec(), Err(Unreadable::Damaged)),
    ];
    for (bytes, expected) in cases {
        assert_eq!(decoded(&bytes), expected);
    }
}

#[test]
fn office_files_give_their_text_in_reading_order() {
    let links = r#"<Relationship Id="a" Target="1.xml"/><Relationship Id="b" Target="/2.xml"/>"#;
    let docx = "<w:p><w:pPr><w:tab/></w:pPr><w:t>Tom &amp; </w:t><w:delText>no</w:delText><w:t>&#35486;</w:t></w:p>\
        <w:tr><w:tc><w:p><w:t>a</w:t></w:p></w:tc><w:tc><w:p><w:t>b</w:t></w:p></w:tc></w:tr>";
    let sheet = r#"<row><c r="A1" t="s"><v>1</v></c><c r="C1"><f>1+1</f><v>2</v></c></row>
        <row><c/><c t="inlineStr"><is><t>in</t></is></c><c t="b"><v>1</v></c></row>"#;
    let manifest = r#"<m:file-entry m:full-path="/" m:media-type="application/vnd.oasis.opendocument.text"/>"#;
    let cases: [(&[_], _); 8] = [
        (&[("word/document.xml", docx)], text("Tom & 語\na \tb")),
        (
            &[
                ("ppt/presentation.xml", r#"<p:sldId id="9" r:id="b"/><p:sldId id="8" r:id="a"/>"#),
                ("ppt/_rels/presentation.xml.rels", links),
                ("ppt/1.xml", "<a:p><a:t>last</a:t></a:p>"),
                ("2.xml", "<a:p><a:t>first</a:t></a:p>"),
            ],
            text("[slide 1]\nfirst\n\n[slide 2]\nlast"),
        ),
        (
            &[
                ("xl/workbook.xml", r#"<sheet name="Costs" r:id="a"/>"#),
                ("xl/_rels/workbook.xml.rels", links),
                ("xl/sharedStrings.xml", "<si><t/></si><si><t>Rent</t><rPh><t>no</t></rPh></si>"),
                ("xl/1.xml", sheet),
            ],
            text("[sheet Costs]\nRent\t\t2\n\tin\tTRUE"),
        ),
        (
            &[
                ("META-INF/manifest.xml", manifest),
                ("content.xml", "<t:h>Title</t:h><t:p>a<t:s/><t:span>b</t:span></t:p>"),
            ],
            text("Title\na b"),
        ),
        (&[("META-INF/manifest.xml", "<m:encryption-data/>")], Err(Unreadable::Locked)),
        (&[("word/document.xml", "<w:p/>")], Err(Unreadable::NoText)),
        (&[("word/document.xml", "<w:p></w:t>")], Err(Unreadable::Damaged)),
        (&[("notes.txt", "hello")], Ok(Decoded::Unknown)),
    ];
    for (parts, expected) in cases {
        assert_eq!(decoded(&zip(parts)), expected);
    }
}

#[test]
fn a_document_that_unpacks_to_too_much_is_refused() {
    let endless = format!("<!--{}", " ".repeat(64 << 20));
    assert_eq!(decoded(&zip(&[("word/document.xml", &endless)])), Err(Unreadable::TooLarge));
}
