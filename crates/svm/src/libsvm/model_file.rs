//! The model file: a header of keys and values, the line `SV`, then a coefficient and a row on each line.
//!
//! Its decision values are positive for the first of its labels, so signs flip where that is the lesser.

use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
    str::FromStr,
};

use betaturn_files::Lines;
use rayon::prelude::*;

use super::{Classifier, bad_line, data::read_rows, quoted, text::Batches};
use crate::{Model, Result, Sigmoid, params::check_gamma};

const KEYS: [&str; 13] = [
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "proba",
    "probb",
    "prob_density_marks",
    "nr_sv",
];
/// The values that a thread formats at once, and the threads' parts between two writes.
const PART_VALUES: usize = 8192;
const PARTS: usize = 16;

impl Classifier {
    /// Reads a two-class model with the RBF kernel, from C-SVC or ν-SVC.
    ///
    /// # Errors
    /// Names the line where the file is of another kind, malformed or cut short.
    pub fn read(mut reader: impl BufRead) -> Result<Self> {
        let header = Header::read(&mut reader)?;
        header.expect("svm_type", &["c_svc", "nu_svc"], "only classifiers are read")?;
        header.expect("kernel_type", &["rbf"], "only the RBF kernel is read; train with -t 2")?;
        header.expect("nr_class", &["2"], "only two-class models are read")?;
        let ([gamma], [rho], labels) = (header.numbers("gamma")?, header.finite("rho")?, header.numbers("label")?);
        check_gamma(gamma).map_err(|error| bad_line(header.line_of("gamma"), error.to_string()))?;
        if labels[0] == labels[1] {
            return Err(bad_line(header.line_of("label"), "the two labels are the same"));
        }
        let ([total], sign): ([usize; 1], _) = (header.numbers("total_sv")?, sign(labels));
        let sigmoid = match header.values.contains_key("proba") {
            true => Some(Sigmoid { a: header.finite("proba")?[0], b: sign * header.finite("probb")?[0] }),
            false => None,
        };
        let (mut batches, mut coefficients) = (Batches::new(reader, header.lines), Vec::new());
        let (support, first_index) = read_rows(&mut batches, |record| {
            coefficients.push(sign * record.leader);
            match record.leader.abs() < 1e30 {
                true => Ok(()),
                false => Err(bad_line(record.line, "the coefficient is too large; the file is damaged")),
            }
        })?;
        let problem = match coefficients.len() {
            found if found != total => format!("total_sv is {total}, but {found} support vectors follow"),
            _ if batches.ends_abruptly => "the last line has no ending".to_owned(),
            _ => {
                let model = Model { support, coefficients, bias: -sign * rho, gamma, sigmoid, summary: None };
                return Ok(Self { model, labels, first_index });
            }
        };
        Err(bad_line(batches.lines_read, format!("{problem}; the file is cut short or damaged")))
    }

    /// Writes a file that LIBSVM reads.
    ///
    /// # Errors
    /// If `writer` fails.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        let (Model { coefficients, gamma, sigmoid, support, .. }, sign) = (&self.model, sign(self.labels));
        let (mut order, second): (Vec<usize>, Vec<usize>) =
            (0..coefficients.len().min(support.len())).partition(|&row| sign * coefficients[row] > 0.0);
        let counts = [order.len(), second.len()];
        order.extend(second);
        writeln!(writer, "svm_type c_svc\nkernel_type rbf\ngamma {gamma}\nnr_class 2\ntotal_sv {}", order.len())?;
        writeln!(writer, "rho {}\nlabel {} {}", self.rho(), self.labels[0], self.labels[1])?;
        if let Some(Sigmoid { a, b }) = sigmoid {
            writeln!(writer, "probA {a}\nprobB {}", sign * b)?;
        }
        writeln!(writer, "nr_sv {} {}\nSV", counts[0], counts[1])?;
        let prefixes: Vec<_> = (self.first_index..).take(support.dimension()).map(Prefix::new).collect();
        let (part_rows, mut texts) = (PART_VALUES.div_ceil(support.dimension()), vec![Vec::new(); PARTS]);
        for rows in order.chunks(PARTS * part_rows) {
            texts.iter_mut().for_each(Vec::clear);
            let parts = texts.par_iter_mut().zip(rows.par_chunks(part_rows));
            parts.for_each(|(text, rows)| rows.iter().for_each(|&row| self.format_row(row, &prefixes, text)));
            texts.iter().try_for_each(|text| writer.write_all(text))?;
        }
        Ok(())
    }

    fn format_row(&self, row: usize, prefixes: &[Prefix], text: &mut Vec<u8>) {
        let (support, mut buffer) = (&self.model.support, zmij::Buffer::new());
        text.extend(buffer.format(sign(self.labels) * self.model.coefficients[row]).as_bytes());
        for ((&offset, &origin), prefix) in support.rows().get(row).iter().zip(&support.origin).zip(prefixes) {
            let digits = match origin + f64::from(offset) {
                0.0 => continue,
                _ if origin == 0.0 => buffer.format(offset),
                value => buffer.format(value),
            };
            // Copying a fixed length and cutting back is quicker than copying the right length.
            text.extend(prefix.bytes);
            text.truncate(text.len() - prefix.spare);
            text.extend(digits.as_bytes());
        }
        text.extend(b" \n");
    }
}

/// The text before a value, such as ` 12:`, padded.
struct Prefix {
    bytes: [u8; 24],
    spare: usize,
}

impl Prefix {
    fn new(index: usize) -> Self {
        let (text, mut bytes) = (format!(" {index}:"), [0; 24]);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self { bytes, spare: bytes.len() - text.len() }
    }
}

fn sign(labels: [i32; 2]) -> f64 {
    if labels[0] > labels[1] { 1.0 } else { -1.0 }
}

struct Header {
    /// Each key's line and the rest of that line, in lower case.
    values: HashMap<&'static str, (usize, String)>,
    lines: usize,
}

impl Header {
    fn read(reader: impl BufRead) -> Result<Self> {
        let (mut lines, mut header) = (Lines::new(reader), Self { values: HashMap::new(), lines: 1 });
        while let Some((number, original)) = lines.next_line()? {
            header.lines = number;
            let line = original.trim().to_ascii_lowercase();
            let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            match KEYS.iter().find(|&&key| key == word) {
                Some(key) => _ = header.values.insert(key, (number, rest.trim().to_owned())),
                None if word == "sv" => return Ok(header),
                None if word.is_empty() || word.starts_with('#') => {}
                None => {
                    let (found, hint) = (quoted(original.as_bytes()), "one starts with \"svm_type c_svc\"");
                    return Err(bad_line(number, format!("{found} is not a line of a LIBSVM model; {hint}")));
                }
            }
        }
        Err(bad_line(header.lines, "the file ends before the line \"SV\"; it is empty or cut short"))
    }

    fn line_of(&self, key: &str) -> usize {
        self.values.get(key).map_or(self.lines, |entry| entry.0)
    }

    fn text(&self, key: &str) -> Result<&str> {
        let missing = || bad_line(self.lines, format!("the header has no {key}; the file is damaged"));
        Ok(&self.values.get(key).ok_or_else(missing)?.1)
    }

    fn expect(&self, key: &str, allowed: &[&str], otherwise: &str) -> Result<()> {
        match self.text(key)? {
            text if allowed.contains(&text) => Ok(()),
            text => Err(bad_line(self.line_of(key), format!("{key} is {}, but {otherwise}", quoted(text.as_bytes())))),
        }
    }

    fn numbers<T: FromStr, const N: usize>(&self, key: &str) -> Result<[T; N]> {
        let text = self.text(key)?;
        let numbers: Option<Vec<T>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            bad_line(self.line_of(key), format!("{key} takes {N} number(s), and has {}", quoted(text.as_bytes())))
        })
    }

    fn finite(&self, key: &str) -> Result<[f64; 1]> {
        let numbers: [f64; 1] = self.numbers(key)?;
        numbers[0].is_finite().then_some(numbers).ok_or_else(|| bad_line(self.line_of(key), "the value is not finite"))
    }
}
