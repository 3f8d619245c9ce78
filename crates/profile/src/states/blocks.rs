//! Letters along the line: PSIPRED's `.horiz`, FASTA-like files, and the wrapped blocks of PROTEUS and DSP.
//!
//! Rulers, confidences and probabilities hold no letters, and are skipped. Lines of letters are told apart by their
//! labels or, where they have none, by their arrangement.

use super::{RESIDUE_LABELS, State};
use crate::{
    Entry, Error, Problem, Result,
    text::{after, header_id, is_one_of, lines, words},
};

/// A line of letters, without its label, numbers and spaces.
struct Line<'a> {
    number: usize,
    label: &'a str,
    letters: String,
}

impl<'a> Line<'a> {
    fn parse<S: State>(number: usize, line: &'a str) -> Option<Self> {
        // Short labels need their colon, since `AA` and `SS` are also letters of a track.
        let is_label = |word: &str| word.len() > 2 && (is_one_of(word, RESIDUE_LABELS) || is_one_of(word, S::LABELS));
        let spaced = || line.trim_start().split_once(char::is_whitespace).filter(|(word, _)| is_label(word));
        let (label, rest) = line.split_once(':').or_else(spaced).unwrap_or(("", line));
        let is_number = |word: &&str| word.bytes().any(|byte| byte.is_ascii_digit()) && word.parse::<f64>().is_ok();
        let letters: String = words(rest).filter(|word| !is_number(word)).collect();
        let letters = letters.trim_end_matches('*').to_ascii_uppercase();
        let has_letters = letters.bytes().any(|byte| byte.is_ascii_alphabetic() || byte == b'-');
        has_letters.then(|| Self { number, label: label.trim(), letters })
    }

    fn is_states<S: State>(&self) -> bool {
        self.letters.chars().all(|letter| S::decode(letter, self.label).is_some())
    }
}

struct Block<'a> {
    id: &'a str,
    start: usize,
    lines: Vec<Line<'a>>,
}

/// A record starts at a `>` header or at PSIPRED's title.
pub fn parse<S: State>(text: &str) -> Result<Vec<Entry<S>>> {
    let mut blocks = vec![Block { id: "", start: 1, lines: Vec::new() }];
    for (number, line) in lines(text) {
        if let Some(id) = header_id(line).or(after(line, "# PSIPRED").map(|_| "")) {
            blocks.push(Block { id, start: number, lines: Vec::new() });
        } else if let Some(block) = blocks.last_mut().filter(|_| after(line, "#").is_none()) {
            block.lines.extend(Line::parse::<S>(number, line));
        }
    }
    // What stands above the first header is a title.
    let titles = usize::from(blocks.len() > 1);
    let mut blocks = blocks.into_iter().skip(titles).filter(|block| !block.lines.is_empty()).peekable();
    let mut entries = Vec::new();
    while let Some(mut block) = blocks.next() {
        let readings = block.readings().or_else(|error| {
            // The sequence and its states may each have a header.
            let Some(states) = blocks.next_if(|next| next.lines.iter().all(Line::is_states::<S>)) else {
                return Err(error);
            };
            block.lines.extend(states.lines);
            block.readings().map_err(|_| error)
        });
        entries.extend(readings?);
    }
    Ok(entries)
}

impl Block<'_> {
    /// Each possible reading of the record. Residues can pass for states, and then the sequence has to choose.
    fn readings<S: State>(&self) -> Result<Vec<Entry<S>>> {
        let labelled = |labels| self.lines.iter().filter(move |line| is_one_of(line.label, labels));
        if labelled(S::LABELS).next().is_some() {
            return Ok(vec![self.entry(labelled(RESIDUE_LABELS), labelled(S::LABELS))?]);
        }
        let lines: Vec<&Line<'_>> = self.lines.iter().filter(|line| line.label.is_empty()).collect();
        let states_alone = self.entry([].into_iter(), lines.iter().copied());
        if lines.len() < 2 {
            return Ok(vec![states_alone?]);
        }
        let mut readings = Vec::new();
        let pairs_match = lines.chunks(2).all(|pair| pair.len() == 2 && pair[0].letters.len() == pair[1].letters.len());
        let alternating = self.entry(lines.iter().copied().step_by(2), lines.iter().copied().skip(1).step_by(2));
        let in_halves = || {
            let mut remaining = lines.iter().map(|line| line.letters.len()).sum::<usize>() / 2;
            let fits =
                |line: &&&Line<'_>| remaining.checked_sub(line.letters.len()).map(|rest| remaining = rest).is_some();
            let (residues, states) = lines.split_at(lines.iter().take_while(fits).count().max(1).min(lines.len()));
            self.entry(residues.iter().copied(), states.iter().copied())
        };
        if pairs_match || alternating.is_err() {
            readings.push(alternating);
        }
        readings.extend([in_halves(), states_alone]);
        if readings.iter().any(Result::is_ok) {
            readings.retain(Result::is_ok);
        }
        readings.into_iter().collect()
    }

    fn entry<'a, S: State>(
        &self,
        residues: impl Iterator<Item = &'a Line<'a>>,
        states: impl Iterator<Item = &'a Line<'a>>,
    ) -> Result<Entry<S>> {
        let mut entry = Entry::new(self.id, self.start);
        for line in states {
            for letter in line.letters.chars() {
                let unknown = || Error::syntax(line.number, S::EXPECTED, &line.letters);
                entry.push(None, S::decode(letter, line.label).ok_or_else(unknown)?)?;
            }
        }
        for line in residues {
            if !line.letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                return Err(Error::syntax(line.number, "residues", &line.letters));
            }
            entry.residues += &line.letters;
        }
        if ![0, entry.values.len()].contains(&entry.residues.len()) {
            return Err(
                Problem::StateCount { states: entry.values.len(), residues: entry.residues.len() }.at(self.start)
            );
        }
        Ok(entry)
    }
}
