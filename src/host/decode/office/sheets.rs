//! Writes a workbook's sheets, with a line for each row and each value in its own column.
//!
//! Every sheet is named at the top and gets its share of the text, so a long one does not crowd out those after it.

use std::{
    collections::{BTreeMap, HashMap},
    io::{Read, Seek},
};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xls, XlsError, Xlsx, XlsxError};
use cfb::CompoundFile;
use pinchbot_base::text::fair_share;

use super::{
    archive::{Archive, Node, attribute},
    cells::shown,
};
use crate::decode::{
    Content, Decoded, LeftOut, Unreadable,
    excerpt::{Excerpt, MAX_BYTES},
};

pub(super) const WORKBOOK: &str = "xl/workbook.xml";
/// Later sheets are only named. This bounds the memory, since each may be as long as the whole text until all are read.
const MAX_SHEETS: usize = 200;
/// What the names, headings and notices of one sheet may take.
const RESERVE_FOR_A_SHEET: usize = 256;
/// calamine gives the number formats of XLSX alone.
const UNFORMATTED: &str = "[numbers are shown without their formats, so 15% is 0.15]\n";

/// The comments of each sheet, as lines.
pub(super) type Comments = HashMap<String, String>;

/// The values of one sheet, by row and column from 0.
#[derive(Default)]
struct Cells {
    values: BTreeMap<(u32, u32), String>,
    bytes: usize,
}

impl Cells {
    fn add(&mut self, place: (u32, u32), text: String) {
        if !text.is_empty() {
            self.bytes += text.len() + 1;
            self.values.insert(place, text);
        }
    }

    fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    /// Stops once the text is longer than any that is kept.
    fn into_text(self) -> String {
        let mut text = String::new();
        let mut last = None;
        for ((row, column), value) in self.values {
            let reached = last.filter(|(last_row, _)| *last_row == row).map(|(_, column)| column);
            if reached.is_none() && last.is_some() {
                text.push('\n');
            }
            text += &"\t".repeat(MAX_BYTES.min((column - reached.unwrap_or(0)) as usize));
            text += &value;
            last = Some((row, column));
            if text.len() > MAX_BYTES {
                break;
            }
        }
        text
    }
}

pub(super) fn from_xlsx<R: Read + Seek>(mut source: R, comments: &Comments) -> Result<Content, Unreadable> {
    source.rewind()?;
    let workbook = Xlsx::new(source).map_err(|_| Unreadable::Damaged)?;
    write(workbook, "", |workbook, name| {
        let rows = xlsx_cells(workbook, name).ok()?.into_text();
        Some(rows + comments.get(name).map_or("", String::as_str))
    })
}

pub(super) fn from_ods(mut source: impl Read + Seek) -> Result<Content, Unreadable> {
    source.rewind()?;
    write(Ods::new(source).map_err(|_| Unreadable::Damaged)?, UNFORMATTED, unformatted_rows)
}

/// Reads the container of Office 97. It also holds DOC and PPT, and any newer file that has a password.
pub(in crate::decode) fn from_old_format(mut source: impl Read + Seek) -> Result<Decoded, Unreadable> {
    let container = CompoundFile::open(&mut source).map_err(|_| Unreadable::Damaged)?;
    if container.exists("EncryptedPackage") {
        return Err(Unreadable::Locked);
    }
    if !container.exists("Workbook") && !container.exists("Book") {
        return Ok(Decoded::Unknown);
    }
    drop(container);
    source.rewind()?;
    match Xls::new(source) {
        Ok(workbook) => write(workbook, UNFORMATTED, unformatted_rows).map(Decoded::Content),
        Err(XlsError::Password) => Err(Unreadable::Locked),
        Err(_) => Err(Unreadable::Damaged),
    }
}

/// Reads a cell at a time, so a huge sheet costs only as much as is kept of it.
fn xlsx_cells(workbook: &mut Xlsx<impl Read + Seek>, name: &str) -> Result<Cells, XlsxError> {
    let mut cells = Cells::default();
    let mut last_blank = None;
    let mut reader = workbook.worksheet_cells_reader(name)?;
    while !cells.is_full()
        && let Some((cell, style)) = reader.next_cell_with_style_id()?
    {
        let value = Data::from(cell.get_value().clone());
        if value == Data::Empty {
            last_blank = Some(cell.get_position());
        }
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        cells.add(cell.get_position(), shown(&value, format));
    }
    drop(reader);
    // A file that a script wrote has formulas without their results.
    let mut reader = workbook.worksheet_cells_reader(name)?;
    while last_blank.is_some()
        && let Some(cell) = reader.next_cell_with_formula()?.filter(|cell| Some(cell.pos) <= last_blank)
    {
        if let Some(formula) = cell.formula.filter(|_| Data::from(cell.value) == Data::Empty && !cells.is_full()) {
            cells.add(cell.pos, shown(&Data::String(format!("={formula}")), None));
        }
    }
    Ok(cells)
}

fn unformatted_rows<R: Read + Seek>(workbook: &mut impl Reader<R>, name: &str) -> Option<String> {
    let range = workbook.worksheet_range(name).ok()?;
    let (top, left) = range.start().unwrap_or_default();
    let mut cells = Cells::default();
    for (row, column, value) in range.used_cells() {
        cells.add((top + row as u32, left + column as u32), shown(value, None));
        if cells.is_full() {
            break;
        }
    }
    Some(cells.into_text())
}

/// `rows_of` gives `None` for a sheet that is damaged.
fn write<R: Read + Seek, W: Reader<R>>(
    mut workbook: W,
    remark: &str,
    mut rows_of: impl FnMut(&mut W, &str) -> Option<String>,
) -> Result<Content, Unreadable> {
    let sheets = workbook.sheets_metadata().to_vec();
    let read = |sheet: &calamine::Sheet| match sheet.typ {
        SheetType::WorkSheet => rows_of(&mut workbook, &sheet.name),
        _ => Some("[a chart or a macro, not shown]".to_owned()),
    };
    let texts: Vec<_> = sheets.iter().take(MAX_SHEETS).map(read).collect();
    if texts.iter().flatten().all(String::is_empty) {
        return Err(if texts.contains(&None) { Unreadable::Damaged } else { Unreadable::NoText });
    }
    let mut excerpt = Excerpt::default();
    if sheets.len() > 1 {
        let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
        excerpt.push(&format!("[sheets: {}]\n", names.join(", ")));
    }
    excerpt.push(remark);
    let total = MAX_BYTES - RESERVE_FOR_A_SHEET * texts.len();
    let share = fair_share(texts.iter().flatten().map(String::len).collect(), total);
    let mut cut = Vec::new();
    for (sheet, text) in sheets.iter().zip(&texts) {
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { ", hidden" };
        excerpt.end_with("\n\n");
        excerpt.push(&format!("[sheet {}{hidden}]\n", sheet.name));
        match text {
            Some(text) if text.len() <= share => excerpt.push(text),
            _ => {
                let kept = text.as_deref().map_or("", |text| text.split_at(text.floor_char_boundary(share)).0);
                excerpt.push(kept.rsplit_once('\n').map_or(kept, |(whole_rows, _)| whole_rows));
                excerpt.push("\n[truncated: the rest of this sheet was not read]");
                cut.push(sheet.name.clone());
            }
        }
    }
    excerpt.is_cut |= sheets.len() > MAX_SHEETS;
    let mut content = excerpt.finish();
    content.left_out.extend((!cut.is_empty()).then_some(LeftOut::RestOfSheets(cut)));
    Ok(content)
}

/// calamine does not read comments.
pub(super) fn comments(archive: &mut Archive<impl Read + Seek>) -> Result<Comments, Unreadable> {
    let mut comments = Comments::new();
    for (sheet, part) in archive.listed(WORKBOOK, "sheet")? {
        let lines = comments.entry(sheet).or_default();
        for link in archive.links(&part)?.iter().filter(|link| link.kind == "comments") {
            let mut is_text = false;
            archive.walk_if_present(&link.part, |node| match node {
                Node::Open("comment", tag) => {
                    *lines += &format!("\n[comment on {}] ", attribute(tag, "ref").unwrap_or_default());
                }
                Node::Open("t", _) | Node::Close("t") => is_text = matches!(node, Node::Open(..)),
                Node::Text(text) if is_text => *lines += &text.replace(['\r', '\n'], " "),
                _ => {}
            })?;
        }
    }
    Ok(comments)
}
