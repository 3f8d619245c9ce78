//! The residue table of classic DSSP, which has the states, the angles and Cα.

use super::{Label, columns, lines, point, starts_with};
use crate::{Error, Residue, structure::Site};

pub(crate) const HEADER: &str = "#  RESIDUE";
/// The length of a row, without the long chain ids that some versions add.
const ROW: usize = 136;
/// The angle that stands for none.
const UNDEFINED: f32 = 360.0;
/// Consecutive Cα atoms are 2.9 Å apart across a cis bond, and 3.8 Å across a trans one.
const CIS_DISTANCE: f32 = 3.35;

pub(crate) fn read(text: &str) -> Result<Vec<Site<'_>>, Error> {
    let mut rows = lines(text).skip_while(|(_, line)| !starts_with(line.trim_start(), HEADER));
    let missing =
        || Error::at(text, text.len(), format!("the file ends with no line that starts `{HEADER}`; get it again"));
    let has_long_ids = rows.next().ok_or_else(missing)?.1.contains("AUTHCHAIN");
    let (mut sites, mut follows_break) = (Vec::<Site<'_>>::new(), true);
    for (offset, line) in rows.filter(|(_, line)| !line.trim().is_empty()) {
        let refuse = || Error::at(text, offset, "this is not a whole row of DSSP's table; get the file again");
        let letter = match line.as_bytes().get(13) {
            Some(b'!') => {
                follows_break = true;
                continue;
            }
            _ if line.len() < ROW || !line.is_ascii() => return Err(refuse()),
            // The two halves of a disulphide share a lower-case letter.
            Some(b'a'..=b'z') => b'C',
            Some(&letter @ b'A'..=b'Z') => letter,
            _ => return Err(refuse()),
        };
        let angle = |start: usize| {
            let angle = columns(line, start..start + 6).parse::<f32>().ok().filter(|angle| angle.abs() <= UNDEFINED);
            angle.map(|angle| (angle != UNDEFINED).then_some(angle)).ok_or_else(refuse)
        };
        let long_id = line[ROW..].split_whitespace().nth(1).filter(|_| has_long_ids);
        let chain = long_id.unwrap_or(columns(line, 11..12));
        let label = Label { chain, number: columns(line, 5..10), insertion: columns(line, 10..11) };
        let alpha = point([115, 122, 129].map(|start| columns(line, start..start + 7)), text, offset)?;
        let previous = sites.last().filter(|previous| previous.chain == chain && !follows_break);
        sites.push(Site {
            chain,
            letter,
            alpha,
            is_linked: previous.is_some(),
            is_cis: previous.is_some_and(|previous| previous.alpha.distance(alpha) < CIS_DISTANCE),
            state: line.as_bytes()[16],
            residue: Residue { phi: angle(103)?, psi: angle(109)?, ..Residue::labelled(label) },
        });
        follows_break = false;
    }
    Ok(sites)
}
