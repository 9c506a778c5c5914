//! Finds the columns of a page's tables, so that an empty cell shows as one more tab and a debit differs from a credit.

use std::{cmp::Reverse, ops::Range};

/// This many lines of one cell may stand between two rows of a table, as where a description is wrapped.
const MAX_LINES_BETWEEN_ROWS: usize = 2;

/// A piece of a line, with where it begins and ends.
pub(super) struct Cell {
    pub span: Range<f64>,
    pub text: String,
}

pub(super) fn with_tabs(lines: &[Vec<Cell>]) -> String {
    let mut text = String::new();
    let mut rest = lines;
    while !rest.is_empty() {
        let (table, after) = rest.split_at(length_of_table(rest));
        let columns = columns_of(table);
        for row in table {
            let mut next = 0;
            for cell in row {
                let column = column_of(cell, &columns, next).unwrap_or(next);
                text += &"\t".repeat(column - next.saturating_sub(1));
                text += &cell.text;
                next = column + 1;
            }
            text.push('\n');
        }
        rest = after;
    }
    text
}

/// How many of these lines belong with the first.
fn length_of_table(lines: &[Vec<Cell>]) -> usize {
    let is_row = |line: &Vec<Cell>| line.len() > 1;
    let mut length = 1;
    while is_row(&lines[0])
        && let Some(between) = lines[length..].iter().take(MAX_LINES_BETWEEN_ROWS + 1).position(is_row)
    {
        length += between + 1;
    }
    length
}

/// The fullest row, which is mostly the heading, sets the columns. A cell that fits none of them adds one.
fn columns_of(table: &[Vec<Cell>]) -> Vec<Range<f64>> {
    let mut rows: Vec<_> = table.iter().collect();
    rows.sort_by_key(|row| Reverse(row.len()));
    let mut columns = Vec::new();
    for row in rows {
        let mut next = 0;
        for cell in row {
            let column = column_of(cell, &columns, next).unwrap_or_else(|| {
                columns.insert(next, cell.span.clone());
                next
            });
            next = column + 1;
        }
    }
    columns
}

/// The first column from `next` on that the cell overlaps. Failing that it is the last to its left, since a number at
/// the right edge of a column may miss a heading at the left edge.
fn column_of(cell: &Cell, columns: &[Range<f64>], next: usize) -> Option<usize> {
    let begun = || (next..columns.len()).take_while(|&index| columns[index].start < cell.span.end);
    begun().find(|&index| columns[index].end > cell.span.start).or_else(|| begun().last())
}
