use super::*;

/// Each sheet has a name and the XML of its rows. The cells' styles are the formats, counted from 1.
fn xlsx(sheets: &[(&str, &str)], formats: &[&str], other_parts: &[(&str, &str)]) -> Vec<u8> {
    let codes = (200..).zip(formats).map(|(id, code)| format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#));
    let uses = (200..).zip(formats).map(|(id, _)| format!(r#"<xf numFmtId="{id}"/>"#));
    let [codes, uses]: [String; 2] = [codes.collect(), uses.collect()];
    let styles =
        format!(r#"<styleSheet><numFmts>{codes}</numFmts><cellXfs><xf numFmtId="0"/>{uses}</cellXfs></styleSheet>"#);
    let listed: String = sheets.iter().map(|(name, _)| format!(r#"<sheet name="{name}" r:id="{name}"/>"#)).collect();
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |(name, _): &(_, _)| {
        format!(r#"<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>"#)
    };
    let mut parts = vec![
        ("_rels/.rels".to_owned(), links(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>"#)),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships>{}</Relationships>", sheets.iter().map(link).collect::<String>()),
        ),
        ("xl/styles.xml".into(), styles),
    ];
    for (name, rows) in sheets {
        parts.push((
            format!("xl/worksheets/{name}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let parts = parts.iter().map(|(name, xml)| (name.as_str(), xml.as_str()));
    zip(&parts.chain(other_parts.iter().copied()).collect::<Vec<_>>())
}

fn old_office_file(stream: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(bytes).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn dates_times_and_amounts_are_written_as_the_sheet_shows_them() {
    let cases = [
        ("dd/mm/yy", "46460", "2027-03-14"),
        ("d mmm h:mm", "46460.395833333333", "2027-03-14 09:30"),
        ("h:mm", "0.3958333333333333", "09:30"),
        ("[h]:mm:ss", "1.5521412037", "37:15:05"),
        ("General", "70.45999999999999", "70.46"),
        ("General", "4111111111111111", "4111111111111111"),
        ("0.0%", "0.155", "15.5%"),
        ("[$£-809]#,##0.00", "1234.5", "£1,234.50"),
        ("#,##0.00;(#,##0.00)", "-3", "(3.00)"),
        ("00000", "2134", "02134"),
    ];
    for (format, stored, expected) in cases {
        let file = xlsx(&[("A", &format!(r#"<row><c s="1"><v>{stored}</v></c></row>"#))], &[format], &[]);
        assert_eq!(decoded(&file), text(&format!("[sheet A]\n{expected}")), "{format}");
    }
}

#[test]
fn each_value_is_in_its_own_column_and_a_formula_stands_in_for_a_missing_result() {
    let rows = r#"<row><c r="A1" t="inlineStr"><is><t>Rent</t></is></c><c r="C1"><f>1+1</f><v>2</v></c></row>
        <row r="900000"><c r="B900000" t="b"><v>1</v></c><c r="C900000"><f>SUM(C1:C9)</f><v/></c></row>"#;
    let comments = [
        ("xl/worksheets/_rels/A.xml.rels", &*links(&[("comments", "../c.xml")])),
        ("xl/c.xml", r#"<comment ref="C1"><text><t>Paid</t></text></comment>"#),
    ];
    let expected = "[sheet A]\nRent\t\t2\n\tTRUE\t=SUM(C1:C9)\n[comment on C1] Paid";
    assert_eq!(decoded(&xlsx(&[("A", rows)], &[], &comments)), text(expected));
}

#[test]
fn a_long_sheet_is_cut_and_named_and_the_one_after_it_is_whole() {
    let row = format!(r#"<row><c t="inlineStr"><is><t>{}</t></is></c></row>"#, "x".repeat(999));
    let file = xlsx(&[("Log", &row.repeat(400)), ("Summary", "<row><c><v>42</v></c></row>")], &[], &[]);
    let Content { text, left_out, .. } = content(decoded(&file));
    assert!(text.starts_with("[sheets: Log, Summary]\n") && text.len() > excerpt::MAX_BYTES * 9 / 10);
    assert!(text.ends_with("x\n[truncated: the rest of this sheet was not read]\n\n[sheet Summary]\n42"));
    assert_eq!(left_out, [LeftOut::RestOfSheets(vec!["Log".into()])]);
}

#[test]
fn an_ods_file_is_read() {
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    let cells = r#"<table:table table:name="Bills"><table:table-row>
        <table:table-cell office:value-type="date" office:date-value="2027-03-14"/>
        <table:table-cell office:value-type="time" office:time-value="PT09H30M00S"/></table:table-row></table:table>"#;
    let manifest = format!(r#"<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>"#);
    let file = zip(&[("mimetype", kind), ("META-INF/manifest.xml", &manifest), ("content.xml", cells)]);
    let text = content(decoded(&file)).text;
    assert!(text.ends_with("[sheet Bills]\n2027-03-14\t09:30"), "{text}");
}

#[test]
fn an_xls_file_is_read() {
    let record = |kind: u16, body: &[u8]| [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat();
    let begin = |part: u8| record(0x809, &[&[0, 6, part][..], &[0; 13]].concat());
    let end = record(0x0A, &[]);
    let date_style = record(0xE0, &[&[0, 0, 14][..], &[0; 17]].concat());
    let book = |sheet_offset: usize| {
        let sheet = record(0x85, &[&(sheet_offset as u32).to_le_bytes()[..], b"\0\0\x05\0Bills"].concat());
        [begin(5), date_style.clone(), sheet, end.clone()].concat()
    };
    let first_cell = record(0x203, &[&[0; 6][..], &46460_f64.to_le_bytes()].concat());
    let file = old_office_file("Workbook", &[book(book(0).len()), begin(16), first_cell, end.clone()].concat());
    let text = content(decoded(&file)).text;
    assert!(text.ends_with("[sheet Bills]\n2027-03-14"), "{text}");
}

#[test]
fn a_workbook_that_cannot_be_read_is_refused_with_the_reason() {
    let cases = [
        (old_office_file("EncryptedPackage", b"x"), Err(Unreadable::Locked)),
        (old_office_file("WordDocument", b"x"), Ok(Decoded::Unknown)),
        (old_office_file("Workbook", b"x")[..600].to_vec(), Err(Unreadable::Damaged)),
        (xlsx(&[("A", "")], &[], &[]), Err(Unreadable::NoText)),
        (xlsx(&[("A", "<row><c r='?'/></row>")], &[], &[]), Err(Unreadable::Damaged)),
        (xlsx(&[("A", "")], &[], &[("padding", &" ".repeat(256 << 20))]), Err(Unreadable::TooLarge)),
    ];
    for (bytes, expected) in cases {
        assert_eq!(decoded(&bytes), expected);
    }
}
