//! Reading named columns from a table as people and spreadsheets save it.

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

/// Cell separators, the likeliest first. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = *b",\t;| ";
/// The lines within which the header must stand.
const HEADER_LINES: usize = 100;
const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", ".", "-", "?"];

/// The wanted cells of a table.
pub struct Table {
    /// The wanted columns' names, as the header spells them.
    pub names: Vec<String>,
    /// Each row's line in the file, and its cells.
    rows: Vec<(usize, StringRecord)>,
    separator: u8,
}

impl Table {
    /// Finds the first line that names all of `wanted`, and reads those columns of the rows below it, then any of
    /// `optional` that it has.
    pub fn parse(text: &str, wanted: &[&str], optional: &[&str]) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let header = Header::find(&text, wanted)?;
        let body = text.splitn(header.line + 1, '\n').nth(header.line).unwrap_or_default();
        let mut places: Vec<usize> = wanted.iter().map(|name| header.place(name)).collect::<Result<_>>()?;
        places.extend(optional.iter().filter_map(|name| header.place(name).ok()));
        let mut rows = Vec::new();
        for (line, record) in records(body, header.separator) {
            let line = header.line + line;
            let is_comment = record.get(0).is_some_and(|cell| cell.starts_with("# "));
            if is_comment || record.iter().all(str::is_empty) || record == header.cells {
                continue;
            }
            // R's `write.table` gives its row names no heading.
            let offset = usize::from(header.separator == b' ' && record.len() == header.cells.len() + 1);
            let (found, expected) = (record.len() - offset, header.cells.len());
            ensure!(
                places.iter().all(|&place| place < found)
                    && record.iter().skip(offset + expected).all(str::is_empty)
                    && header.cells.iter().skip(found).all(str::is_empty),
                "line {line} has {found} cells, but the header has {expected}; \
                 remove it if it is a note, and quote any cell that holds the separator"
            );
            rows.push((line, places.iter().map(|&place| &record[offset + place]).collect()));
        }
        ensure!(!rows.is_empty(), "there are no rows below the header on line {}", header.line);
        let names = places.iter().map(|&place| header.cells[place].to_owned()).collect();
        Ok(Self { names, rows, separator: header.separator })
    }

    /// The number of the column `name`, if it was read.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| same_name(known, name))
    }

    /// Each row's line in the file.
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|row| row.0)
    }

    /// A column as it is written.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |(_, cells)| &cells[column])
    }

    /// Removes the rows that lack a value, and returns their number.
    pub fn drop_missing(&mut self) -> usize {
        let before = self.rows.len();
        self.rows.retain(|(_, cells)| !cells.iter().any(is_missing));
        before - self.rows.len()
    }

    /// Refuses the first cell that lacks a value.
    pub fn check_complete(&self) -> Result<()> {
        for (line, cells) in &self.rows {
            if let Some(column) = cells.iter().position(is_missing) {
                bail!("line {line}: `{}` has no value; --drop-missing leaves such rows out", self.names[column]);
            }
        }
        Ok(())
    }

    /// A column of numbers; yes and no, or true and false, are 1 and 0.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        // 1,234 could be a thousand or one. Only a cell such as 1,5 or 0,125 proves that commas are decimal.
        let decimal_comma = self.cells(column).any(|cell| cell.contains(',') && !could_be_grouped(cell, ','));
        let grouping_point = self.separator == b';' && self.has_decimal_commas();
        self.map(column, |cell| {
            let ambiguous =
                (!decimal_comma && could_be_grouped(cell, ',')) || grouping_point && could_be_grouped(cell, '.');
            ensure!(!ambiguous, "could be thousands or a decimal; save the table without thousands separators");
            let number = truth(cell).map(f64::from).or_else(|| number(cell));
            number.context("is no number; write plain numbers, and code categories as columns of 0 and 1")
        })
    }

    /// A column of two outcomes. Without `event`, they must be 1 and 0, yes and no, or true and false.
    pub fn outcomes(&self, column: usize, event: Option<&str>) -> Result<Vec<bool>> {
        let same = |a: &str, b: &str| a.eq_ignore_ascii_case(b) || number(a).is_some_and(|a| Some(a) == number(b));
        let mut other = None;
        self.map(column, |cell| match event {
            Some(event) if same(cell, event) => Ok(true),
            Some(event) => {
                let other = other.get_or_insert_with(|| cell.to_owned());
                ensure!(same(cell, other), "is neither `{event}` nor `{other}`; the response must have two values");
                Ok(false)
            }
            None => (truth(cell)
                .or(number(cell).filter(|&value| value == 0.0 || value == 1.0).map(|value| value == 1.0)))
            .context("is neither 0 nor 1; name the outcome to model with --event"),
        })
    }

    fn has_decimal_commas(&self) -> bool {
        self.rows.iter().flat_map(|(_, cells)| cells).any(|cell| cell.contains(','))
    }

    /// Reads each cell of a column. An error of `read` continues a sentence about the cell.
    pub fn map<T>(&self, column: usize, mut read: impl FnMut(&str) -> Result<T>) -> Result<Vec<T>> {
        let name = &self.names[column];
        let read = |(line, cells): &(usize, StringRecord)| {
            let cell = &cells[column];
            read(cell).map_err(|problem| anyhow!("line {line}: `{cell:.40}` in column `{name}` {problem}"))
        };
        self.rows.iter().map(read).collect()
    }
}

struct Header {
    line: usize,
    separator: u8,
    cells: StringRecord,
}

impl Header {
    /// The line and separator that show most of `wanted`; the first such.
    fn find(text: &str, wanted: &[&str]) -> Result<Self> {
        let lines = text.lines().zip(1..=HEADER_LINES);
        let readings = lines.flat_map(|(text, line)| {
            let read = move |separator| Some(Self { line, separator, cells: records(text, separator).next()?.1 });
            SEPARATORS.into_iter().filter_map(read)
        });
        // A title may name the columns too, so blanks separate cells only if nothing else does as well.
        let merit = |header: &Self| {
            let named = wanted.iter().filter(|name| header.cells.iter().any(|cell| same_name(cell, name))).count();
            (named, header.separator != b' ' && header.cells.len() > 1)
        };
        readings.min_by_key(|header| std::cmp::Reverse(merit(header))).context("the file is empty")
    }

    fn place(&self, name: &str) -> Result<usize> {
        let places = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.cells.len()).filter(|&place| same(&self.cells[place], name)).collect()
        };
        let exact = places(|a, b| a == b);
        match (if exact.is_empty() { places(same_name) } else { exact })[..] {
            [place] => Ok(place),
            [] => {
                let names = Vec::from_iter(self.cells.iter().take(30)).join(", ");
                bail!("no column is named `{name}`; line {}, taken for the header, has: {names:.400}", self.line)
            }
            _ => bail!("line {}: several columns are named `{name}`; rename them", self.line),
        }
    }
}

/// The trimmed records of `text`, each with the line, from 1, on which it starts.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let squeeze = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ") + "\n";
    let text: String = if separator == b' ' { text.lines().map(squeeze).collect() } else { text.to_owned() };
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    let mut reader = builder.from_reader(std::io::Cursor::new(text));
    std::iter::from_fn(move || {
        let mut record = StringRecord::new();
        // Flexible records from valid text in memory cannot fail.
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let start = record.position()?;
        let skipped = reader.get_ref().get_ref().bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n');
        Some((start.line() as usize + skipped.count(), record))
    })
}

/// Whether two names differ only in case, quotes, and the marks between words.
fn same_name(a: &str, b: &str) -> bool {
    let letters =
        |name| str::chars(name).filter(|c| !c.is_whitespace() && !"_-#\"'".contains(*c)).flat_map(char::to_lowercase);
    letters(a).eq(letters(b))
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn truth(cell: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    among(["true", "t", "yes", "y"]).then_some(true).or(among(["false", "f", "no", "n"]).then_some(false))
}

fn number(cell: &str) -> Option<f64> {
    let tidied = || cell.trim_matches(['"', '\'']).replace(',', ".").replace('−', "-").parse();
    cell.parse::<f64>().or_else(|_| tidied()).ok().filter(|value| value.abs() < 1e100)
}

/// Whether `cell` looks like 1,234 with `mark` for the comma.
fn could_be_grouped(cell: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['+', '-', '−']).split_once(mark).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3 && digits(head) && digits(tail)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Vec<f64>, Vec<bool>)> {
        let table = Table::parse(text, &["dose_mg", "y"], &[])?;
        table.check_complete()?;
        Ok((table.numbers(0)?, table.outcomes(1, None)?))
    }

    #[test]
    fn every_dialect_gives_the_same_table() {
        for text in [
            "dose_mg,y\n1.5,0\n-2,1\n",
            "y against dose_mg\r\n\r\nid;Dose mg;Y;\r\na;1,5;no;\r\n;;;\r\nb;−2;YES;\r\n",
            "\"dose_mg\" \"y\"\n\"1\"   1.5 FALSE\n\"2\" -2 TRUE\n",
            "note\tdose_mg\ty\r\"two\rlines\"\t 1.5\t0.0\r# checked\r\t-2e0\t1.0",
        ] {
            assert_eq!(read(text).unwrap(), (vec![1.5, -2.0], vec![false, true]), "{text}");
        }
    }

    #[test]
    fn doubts_are_refused_by_line() {
        for (text, message) in [
            ("dose_mg;y\n\n1,234;0\n", "line 3: `1,234` in column `dose_mg` could be thousands"),
            ("dose_mg,y\n1,5,0\n", "line 2 has 3 cells"),
            ("dose_mg,y\n1,0\nNA,1\n", "line 3: `dose_mg` has no value"),
            ("dose_mg,y\n1,2\n", "--event"),
            ("dose,y\n1,0\n", "no column is named `dose_mg`; line 1, taken for the header, has: dose, y"),
            ("dose_mg,y,y\n1,0,1\n", "several columns"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
