use super::*;

#[test]
fn office_files_give_their_text_in_reading_order() {
    let links = r#"<Relationship Id="a" Target="1.xml"/><Relationship Id="b" Target="/2.xml"/>"#;
    let docx = "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:t>Tom &amp; </w:t><w:delText>no</w:delText><w:t>&#35486;</w:t></w:p>\
        <w:tr><w:tc><w:p><w:t>a</w:t></w:p></w:tc><w:tc><w:p><w:t>b</w:t></w:p></w:tc></w:tr>";
    let manifest = r#"<m:file-entry m:full-path="/" m:media-type="application/vnd.oasis.opendocument.text"/>"#;
    let cases: [(&[_], _); 7] = [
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
fn a_merged_cell_leaves_the_next_ones_in_their_columns() {
    let row =
        r#"<w:tc><w:gridSpan w:val="2"/><w:t>Total</w:t></w:tc><w:tc><w:t>5</w:t></w:tc><w:tc><w:t>6</w:t></w:tc>"#;
    assert_eq!(decoded(&zip(&[("word/document.xml", row)])), text("Total\t\t5\t6"));
}

#[test]
fn a_word_document_gives_its_notes_comments_and_headers_and_marks_its_pictures() {
    let body = r#"<w:p><w:t>Rent</w:t><w:footnoteReference w:id="2"/><w:commentReference w:id="0"/><a:blip/></w:p>"#;
    let footnotes =
        r#"<w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="2"><w:p><w:t>Net</w:t></w:p></w:footnote>"#;
    let linked = [
        ("header", "h.xml"),
        ("footer", "f.xml"),
        ("comments", "c.xml"),
        ("footnotes", "n.xml"),
        ("endnotes", "gone.xml"),
    ];
    let file = zip(&[
        ("word/document.xml", body),
        ("word/_rels/document.xml.rels", &links(&linked)),
        ("word/n.xml", footnotes),
        ("word/c.xml", r#"<w:comment w:id="0" w:author="Kim"><w:p><w:t>Too high</w:t></w:p></w:comment>"#),
        ("word/h.xml", "<w:p><w:t>Draft</w:t></w:p>"),
        ("word/f.xml", "<w:p/>"),
    ]);
    let expected = "Rent[footnote 1][comment 1][picture, not shown]\n[footnote 1]\nNet\n[comment 1 by Kim]\nToo high\n[header]\nDraft";
    assert_eq!(decoded(&file), text(expected));
}

#[test]
fn list_items_and_headings_have_the_numbers_that_word_shows() {
    let level = |index: u8, format: &str, pattern: &str| {
        format!(
            r#"<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{pattern}"/></w:lvl>"#
        )
    };
    let levels = [
        level(0, "decimal", "%1."),
        level(1, "upperLetter", "%1.%2"),
        level(2, "lowerRoman", "(%3)"),
        level(3, "bullet", "o"),
    ];
    let numbering = format!(
        r#"<w:abstractNum w:abstractNumId="7">{}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="7"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>"#,
        levels.concat()
    );
    let item = |(list, level): (u8, u8)| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list}"/></w:numPr></w:pPr><w:t>x</w:t></w:p>"#
        )
    };
    let items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 3), (0, 0), (1, 0), (1, 1), (2, 0)].map(item).concat();
    let file = zip(&[
        ("word/document.xml", &(items + r#"<w:p><w:pPr><w:pStyle w:val="Clause"/></w:pPr><w:t>x</w:t></w:p>"#)),
        ("word/numbering.xml", &numbering),
        ("word/styles.xml", r#"<w:style w:styleId="Clause"><w:numId w:val="2"/></w:style>"#),
    ]);
    assert_eq!(decoded(&file), text("1. x\n1.A x\n1.B x\n(i) x\n- x\nx\n2. x\n2.A x\n9. x\n10. x"));
}

#[test]
fn a_slide_gives_its_list_numbers_notes_and_comments() {
    let item = r#"<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr><a:t>Sow</a:t></a:p>"#;
    let file = zip(&[
        ("ppt/presentation.xml", r#"<p:sldId r:id="slide"/>"#),
        ("ppt/_rels/presentation.xml.rels", &links(&[("slide", "slides/1.xml")])),
        ("ppt/slides/1.xml", &item.repeat(2)),
        ("ppt/slides/_rels/1.xml.rels", &links(&[("notesSlide", "../n.xml"), ("comments", "../c.xml")])),
        ("ppt/n.xml", "<p:notes><a:p><a:t>Smile</a:t><a:fld type='slidenum'><a:t>1</a:t></a:fld></a:p></p:notes>"),
        ("ppt/c.xml", "<p:cm><p:text>Shorter</p:text></p:cm>"),
    ]);
    assert_eq!(decoded(&file), text("[slide 1]\nb) Sow\nc) Sow\n[speaker's notes]\nSmile\n[comment]\nShorter"));
}

#[test]
fn a_document_that_unpacks_to_too_much_is_refused() {
    let endless = format!("<!--{}", " ".repeat(64 << 20));
    assert_eq!(decoded(&zip(&[("word/document.xml", &endless)])), Err(Unreadable::TooLarge));
}
