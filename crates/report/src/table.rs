//! Tables whose cells are already text.

use std::fmt;

use serde::Serialize;

/// Rows under a header. It displays as aligned columns, with figures to the right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    cells: Vec<String>,
    stressed: bool,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item: ToString>) -> Self {
        Self { header: header.into_iter().map(|title| title.to_string()).collect(), rows: Vec::new() }
    }

    /// Adds a row; missing cells are left blank.
    pub fn push(&mut self, cells: impl IntoIterator<Item: ToString>) {
        self.push_stressed(cells, false);
    }

    /// Adds a row, which a page sets in bold if it is `stressed`.
    pub fn push_stressed(&mut self, cells: impl IntoIterator<Item: ToString>, stressed: bool) {
        let mut cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        cells.resize(self.header.len(), String::new());
        self.rows.push(Row { cells, stressed });
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// For each column, whether it holds figures and not words.
    fn numeric(&self) -> Vec<bool> {
        let is_word = |cell: &str| cell.starts_with(char::is_alphabetic);
        (0..self.header.len()).map(|column| !self.rows.iter().any(|row| is_word(&row.cells[column]))).collect()
    }

    pub(crate) fn context(&self) -> minijinja::Value {
        minijinja::context! { header => self.header, rows => self.rows, numeric => self.numeric() }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || std::iter::once(&self.header).chain(self.rows.iter().map(|row| &row.cells));
        let width = |column: usize| lines().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
        let columns: Vec<(usize, bool)> = (0..self.header.len()).map(width).zip(self.numeric()).collect();
        for cells in lines() {
            let padded = cells.iter().zip(&columns).map(|(cell, &(width, numeric))| match numeric {
                true => format!("{cell:>width$}"),
                false => format!("{cell:<width$}"),
            });
            writeln!(formatter, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_align_left_and_figures_right() {
        let mut table = Table::new(["fold", "MCC"]);
        table.push(["β", "-0.125"]);
        table.push(["published"]);
        assert_eq!(table.to_string(), "fold          MCC\nβ          -0.125\npublished\n");
    }
}
