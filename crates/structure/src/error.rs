//! Why a structure is refused.

/// The most atoms in a file's first model. A ribosome has 300,000, and the HIV capsid 2.4 million.
pub const MAX_ATOMS: usize = 5_000_000;

/// A refused structure. The caller knows the file's name, and adds it.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    #[error("found no atoms; give a PDB, mmCIF or classic DSSP file")]
    NoAtoms,
    #[error("found no amino acid with the atoms N, CA, C and O{0}")]
    NoProtein(String),
    #[error("the first model has more than the limit of {MAX_ATOMS} atoms; split it by chain")]
    TooManyAtoms,
    #[error("hundreds of residues lie on one spot; give coordinates in ångströms, and each model its own MODEL record")]
    Crowded,
    #[error("the file has no B-factor column; give a PDB or mmCIF file that does")]
    NoBFactors,
}

impl Error {
    /// A problem with the line of `text` that holds the byte at `offset`.
    pub(crate) fn at(text: &str, offset: usize, problem: impl Into<String>) -> Self {
        let before = &text.as_bytes()[..offset];
        let endings = b"\n\r".map(|ending| memchr::memchr_iter(ending, before).count());
        Self::Line { line: 1 + endings[0].max(endings[1]), problem: problem.into() }
    }
}
