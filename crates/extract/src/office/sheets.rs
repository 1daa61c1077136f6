//! A workbook's rows, with each value as the sheet shows it.

use office_oxide::xlsx::XlsxDocument;

use crate::Place;
use crate::builder::Builder;

/// A wider gap between two values is shortened to this many empty cells.
const MAX_EMPTY_CELLS: u32 = 8;

pub(super) fn write(workbook: &XlsxDocument, builder: &mut Builder) {
    let date_styles = workbook.date_style_indices();
    for sheet in &workbook.worksheets {
        builder.enter(0, &sheet.name);
        for row in &sheet.rows {
            let mut cells = Vec::new();
            let mut next_column = None;
            for cell in &row.cells {
                let mut value = String::new();
                workbook.write_cell_value_fast(cell, &mut value, &date_styles);
                if !value.is_empty() {
                    let gap = next_column.map_or(0, |next| cell.reference.col.saturating_sub(next));
                    cells.extend((0..gap.min(MAX_EMPTY_CELLS)).map(|_| String::new()));
                    cells.push(value);
                    next_column = Some(cell.reference.col.saturating_add(1));
                }
            }
            builder.place = Place::Row(row.index);
            builder.document.units += usize::from(builder.push_row(&cells));
        }
        if let Some(damage) = &sheet.damage {
            builder.document.warnings.push(format!("sheet {} was read in part: {damage}", sheet.name));
        }
    }
    for (name, cause) in workbook.unreadable_sheets.iter().chain(&workbook.unreadable_parts) {
        builder.document.warnings.push(format!("{name} cannot be read: {cause}"));
    }
}
