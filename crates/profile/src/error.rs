//! What can go wrong, and where.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use crate::MAX_RESIDUES;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A problem, with its file and line where they are known.
#[derive(Debug)]
pub struct Error {
    /// The file or folder.
    pub path: Option<PathBuf>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub problem: Problem,
}

/// A reason to refuse an input.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("expected {expected}, but found `{found}`")]
    Syntax { expected: &'static str, found: String },
    #[error("found no {what}; the formats that are read are {formats}")]
    Unrecognised { what: &'static str, formats: &'static str },

    #[error("`{0}` has no residues; add its sequence or remove its header")]
    EmptyRecord(String),
    #[error("the id `{0}` is used twice; the first word of each header must be unique")]
    DuplicateId(String),
    #[error("`{0}` looks like DNA or RNA; translate the nucleotides to protein first")]
    Nucleotides(String),
    #[error("a sequence is longer than the limit of {MAX_RESIDUES} residues; split it")]
    TooLong,
    #[error("{0:?} is not an amino acid; write one letter a residue, under a `>name` line")]
    Residue(char),
    #[error("the sequence has gaps; remove them, or give the alignment as the profile of its sequence")]
    Gap,
    #[error("the sequence goes on after the stop `*`; cut it there, or write X for the stop")]
    InnerStop,
    #[error("there is text above the first `>` header; remove it, or give it a header of its own")]
    TextAboveHeader,
    #[error("this line is longer than the first, so they look like separate sequences; give each a `>name` line")]
    RaggedLines,
    #[error("lines end in a bare carriage return; save the file with Unix or Windows line endings")]
    CarriageReturns,

    #[error("this is a single sequence, not a profile; give an alignment with its relatives, or a PSSM")]
    LoneSequence,
    #[error("this sequence has {found} aligned columns and the first has {expected}; align the sequences first")]
    Unaligned { expected: usize, found: usize },
    #[error("this profile does not spell out its sequence; give the sequence as the input, and this as its PSSM")]
    NoSequence,
    #[error("there are {states} states for {residues} residues; give one a residue")]
    StateCount { states: usize, residues: usize },

    #[error("position {position} is {found} here but {expected} in the sequence; give the file made for this sequence")]
    Mismatch { position: usize, expected: char, found: char },
    #[error(
        "this has {found} residues and the sequence has {expected}, so they first differ at position {}; \
         give the file made for this sequence",
        found.min(expected) + 1
    )]
    Length { expected: usize, found: usize },
    #[error("the sequence scores no better than chance under this profile; give the file made for this sequence")]
    Unrelated,
    #[error("no record is named `{0}` or singles out its sequence; name the records, or give a folder of files")]
    NoRecord(String),
    #[error("there is no {what} for `{id}`; add a file such as `{file}`")]
    NoFile { what: &'static str, id: String, file: String },

    #[error("`{0}` is not on the PATH; install NCBI BLAST+ (Debian's and Ubuntu's package is ncbi-blast+)")]
    NoProgram(&'static str),
    #[error("this is no protein BLAST database; make one with `makeblastdb -dbtype prot -in FASTA` ({0})")]
    NoDatabase(String),
    #[error("{program} failed: {message}")]
    Failed { program: &'static str, message: String },
}

impl Problem {
    /// Places the problem on a line.
    pub(crate) fn at(self, line: usize) -> Error {
        Error { path: None, line: Some(line), problem: self }
    }
}

impl Error {
    /// An unexpected piece of a line, quoted briefly and without control characters.
    pub(crate) fn syntax(line: usize, expected: &'static str, found: &str) -> Self {
        let found = found.trim().chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Problem::Syntax { expected, found }.at(line)
    }

    /// Names the file that the error is in.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { path: None, line: None, problem }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Problem::Io(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(formatter, "{}, line {line}: ", path.display())?,
            (Some(path), None) => write!(formatter, "{}: ", path.display())?,
            (None, Some(line)) => write!(formatter, "line {line}: ")?,
            (None, None) => {}
        }
        self.problem.fmt(formatter)
    }
}

impl std::error::Error for Error {}
