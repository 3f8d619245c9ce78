//! Reading text, within limits.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// The longest line that is read, and the longest record of several lines.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The largest file, once decompressed, that is read into memory whole.
pub const MAX_FILE_BYTES: usize = 512 << 20;

const BUFFER_BYTES: usize = 64 << 10;

/// Opens a text file, or standard input for `-`, undoing gzip and a byte-order mark.
pub fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let source: Box<dyn Read + Send> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
    let bytes: Box<dyn Read + Send> = match source.fill_buf()? {
        [0x1f, ..] => Box::new(MultiGzDecoder::new(source)),
        _ => Box::new(source),
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// Reads a whole file as [`open`] does. Bytes that are not UTF-8 become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    read_rest(open(path)?)
}

/// As [`read_text`], for a file that is already open.
pub fn read_rest(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(past_limit("the file", MAX_FILE_BYTES));
    }
    Ok(into_text(bytes))
}

/// A name for what a file holds: the file's own, without its extensions or spaces. Standard input is `stdin`.
pub fn name_of(path: &Path) -> String {
    let name = path.file_name().filter(|&name| name != "-").map_or("stdin".into(), |name| name.to_string_lossy());
    let name = Path::new(name.strip_suffix(".gz").unwrap_or(&name));
    name.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_whitespace, "_")
}

/// Numbered lines, without their endings, of a file that may be of any size.
///
/// Each record, with its blank lines and comments, has at most [`MAX_LINE_BYTES`]; see [`Self::start_record`].
pub struct Lines<R> {
    reader: R,
    line: String,
    number: usize,
    record_bytes: usize,
}

impl<R: BufRead> Lines<R> {
    /// Starts at line 1.
    pub fn new(reader: R) -> Self {
        Self { reader, line: String::new(), number: 0, record_bytes: 0 }
    }

    /// Counts the lines from here on towards a new record.
    pub fn start_record(&mut self) {
        self.record_bytes = 0;
    }

    /// The next line and its number, or `None` at the end.
    pub fn next_line(&mut self) -> io::Result<Option<(usize, &str)>> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        let length = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)?;
        self.number += 1;
        self.record_bytes += length;
        if self.record_bytes > MAX_LINE_BYTES {
            return Err(past_limit(&format!("the record at line {}", self.number), MAX_LINE_BYTES));
        }
        self.line = into_text(bytes);
        Ok((length > 0).then(|| (self.number, self.line.trim_end_matches(['\n', '\r']))))
    }
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn past_limit(what: &str, bytes: usize) -> io::Error {
    let message = format!("{what} is longer than the limit of {} MiB; split it", bytes >> 20);
    io::Error::new(io::ErrorKind::InvalidData, message)
}
