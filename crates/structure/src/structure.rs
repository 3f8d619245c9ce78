//! A file's chains, with everything that is assigned to them.

use std::{fmt, path::Path};

use betaturn_chain::{Annotation, Secondary, Shape};

use crate::{
    Error, backbone,
    bonds::Bonds,
    formats::{Format, Label, dssp},
    geometry::{Point, dihedral},
    secondary, shape_of,
    turns::turns,
};

/// The protein chains of a file's first model.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    /// The chains, in the order of the file; never none.
    pub chains: Vec<Chain>,
    /// The amino acids that could not be used, of which the user should be told.
    pub omissions: Vec<Omission>,
}

/// The amino acids with one author's chain id that have N, CA, C and O.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The sequence and its labels.
    pub annotation: Annotation,
    /// One for each letter of the sequence.
    pub residues: Vec<Residue>,
}

/// What the file calls a residue, and its torsions in degrees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Residue {
    /// The author's number, as written: past 9,999 a PDB file may use letters.
    pub number: String,
    /// The insertion code; mostly empty.
    pub insertion: String,
    /// φ; `None` after a break.
    pub phi: Option<f32>,
    /// ψ; `None` before a break.
    pub psi: Option<f32>,
    /// ω of the peptide bond before the residue; `None` after a break, and in a DSSP file.
    pub omega: Option<f32>,
    /// The confidence of a predicted structure, on the file's own scale.
    pub plddt: Option<f32>,
}

/// Amino acids that lack a backbone atom.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Omission {
    /// The author's chain id.
    pub chain: String,
    /// How many.
    pub residues: usize,
    /// Whether nothing is left of the chain, as of a Cα trace.
    pub is_whole_chain: bool,
}

impl fmt::Display for Omission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { chain, residues, is_whole_chain } = self;
        if *is_whole_chain {
            write!(
                formatter,
                "chain `{chain}` is left out: its {residues} residues have only CA atoms, or part of a backbone"
            )
        } else {
            write!(formatter, "chain `{chain}` is read without {residues} of its residues, for lack of N, CA, C or O")
        }
    }
}

/// A residue with all that the turn rule asks about it.
pub(crate) struct Site<'a> {
    pub chain: &'a str,
    pub letter: u8,
    pub alpha: Point,
    /// Whether a peptide bond joins it to the residue before, and whether that bond is cis.
    pub is_linked: bool,
    pub is_cis: bool,
    /// DSSP's letter.
    pub state: u8,
    pub residue: Residue,
}

impl Site<'_> {
    pub fn secondary(&self) -> Secondary {
        match self.state {
            b'H' | b'G' | b'I' => Secondary::Helix,
            b'E' | b'B' => Secondary::Strand,
            _ => Secondary::Coil,
        }
    }

    fn shape(&self) -> Shape {
        self.residue.phi.zip(self.residue.psi).map_or(Shape::N, |(phi, psi)| shape_of(self.letter, phi, psi))
    }
}

impl Residue {
    pub(crate) fn labelled(label: Label<'_>) -> Self {
        Self { number: label.number.into(), insertion: label.insertion.into(), ..Self::default() }
    }
}

impl Structure {
    /// Reads a file, gzipped or not. Each chain's id is the file's name, without extensions, and the author's id.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&betaturn_files::read_text(path)?, &betaturn_files::name_of(path))
    }

    /// Reads the text of a file. Each chain's id is `name` and the author's id.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        let (sites, omissions) = match Format::of(text).ok_or(Error::NoAtoms)? {
            Format::Dssp => (dssp::read(text)?, Vec::new()),
            format => {
                let (units, omissions) = backbone::read(text, format)?;
                (measure(&units)?, omissions)
            }
        };
        if sites.is_empty() {
            return Err(Error::NoProtein(omissions.iter().take(10).map(|omission| format!("; {omission}")).collect()));
        }
        let mut chains = Vec::<Vec<Site<'_>>>::new();
        let mut places = std::collections::HashMap::new();
        for site in sites {
            let place = *places.entry(site.chain).or_insert(chains.len());
            chains.resize_with(chains.len().max(place + 1), Vec::new);
            chains[place].push(site);
        }
        Ok(Self { chains: chains.into_iter().map(|sites| Chain::new(name, sites)).collect(), omissions })
    }
}

fn measure<'a>(units: &[backbone::Unit<'a>]) -> Result<Vec<Site<'a>>, Error> {
    let states = secondary::states(units, &Bonds::find(units)?);
    let site = |(index, unit): (usize, &backbone::Unit<'a>)| {
        let previous = unit.is_linked.then(|| &units[index - 1]);
        let next = units.get(index + 1).filter(|next| next.is_linked);
        let residue = Residue {
            phi: previous.and_then(|previous| dihedral(previous.c, unit.n, unit.alpha, unit.c)),
            psi: next.and_then(|next| dihedral(unit.n, unit.alpha, unit.c, next.n)),
            omega: previous.and_then(|previous| dihedral(previous.alpha, previous.c, unit.n, unit.alpha)),
            plddt: unit.plddt.filter(|value| value.is_finite()),
            ..Residue::labelled(unit.label)
        };
        let (chain, is_cis) = (unit.label.chain, residue.omega.is_some_and(|omega| omega.abs() < 90.0));
        Site {
            chain,
            letter: unit.letter,
            alpha: unit.alpha,
            is_linked: unit.is_linked,
            is_cis,
            state: states[index],
            residue,
        }
    };
    Ok(units.iter().enumerate().map(site).collect())
}

impl Chain {
    fn new(name: &str, sites: Vec<Site<'_>>) -> Self {
        let (turns, mut turn) = (turns(&sites), vec![false; sites.len()]);
        turns.iter().for_each(|found| turn[found.residues()].fill(true));
        let annotation = Annotation {
            id: format!("{name}{}", sites[0].chain),
            chain: Some(sites[0].chain.into()),
            sequence: sites.iter().map(|site| char::from(site.letter)).collect(),
            turn,
            turns: Some(turns),
            secondary: sites.iter().map(Site::secondary).collect(),
            shape: sites.iter().map(Site::shape).collect(),
            breaks: (1..sites.len()).filter(|&index| !sites[index].is_linked).collect(),
            ..Annotation::default()
        };
        Self { annotation, residues: sites.into_iter().map(|site| site.residue).collect() }
    }
}
