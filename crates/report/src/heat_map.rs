//! The effect of every substitution in a region, as SVG.

use betaturn_chain::{AMINO_ACIDS, amino_acid_index};
use minijinja::{Value, context};

use crate::{Error, check_length, template::render};

/// The columns, with like side chains together.
const COLUMNS: &[u8; AMINO_ACIDS.len()] = b"GPNDSTQEKRHACMLIVFYW";

/// Substitutions, with a row for each position and columns in the order of [`AMINO_ACIDS`].
#[derive(Clone, Copy, Debug)]
pub struct HeatMap<'a> {
    /// The line above the picture.
    pub title: &'a str,
    /// The region's own residues.
    pub residues: &'a str,
    /// The position of the first of them, from 1.
    pub first_position: usize,
    /// The change in the probability of the turn.
    pub effects: &'a [[f32; 20]],
    /// The language model's log odds of each substitute against the chain's own residue.
    pub naturalness: Option<&'a [[f32; 20]]>,
}

/// One matrix, with the words and colours for its lowest and highest values.
struct Panel<'a> {
    heading: &'static str,
    values: &'a [[f32; 20]],
    ends: [(&'static str, [u8; 3]); 2],
}

impl HeatMap<'_> {
    /// The picture as an SVG file. A cell shows its value under the pointer.
    pub fn to_svg(&self) -> Result<String, Error> {
        let effects = Panel {
            heading: "Change in the probability of the turn",
            values: self.effects,
            ends: [("breaks", [33, 102, 172]), ("makes", [200, 55, 30])],
        };
        let naturalness = self.naturalness.map(|values| Panel {
            heading: "Naturalness to the language model (log odds)",
            values,
            ends: [("unnatural", [118, 42, 131]), ("natural", [27, 120, 55])],
        });
        let panels = [Some(effects), naturalness].into_iter().flatten().map(|panel| self.context(&panel));
        let panels = panels.collect::<Result<Vec<_>, _>>()?;
        let rows = self.residues.chars().enumerate();
        let rows: Vec<_> = rows.map(|(row, own)| format!("{own}{}", self.first_position.saturating_add(row))).collect();
        render("heat_map.svg", context! { title => self.title, rows, columns => COLUMNS.map(char::from), panels })
    }

    fn context(&self, panel: &Panel) -> Result<Value, Error> {
        check_length("rows of substitutions", panel.values.len(), self.residues.chars().count())?;
        let finite = panel.values.as_flattened().iter().filter(|value| value.is_finite());
        // The floor keeps a region where nothing matters pale.
        let limit = finite.fold(0.05, |limit: f32, value| limit.max(value.abs()));
        let colour = |value: f32| {
            let strength = (value.abs() / limit).min(1.0);
            let end = panel.ends[usize::from(value > 0.0)].1;
            let [red, green, blue] = end.map(|full| (247.0 + strength * (f32::from(full) - 247.0)) as u8);
            if value.is_nan() { "#cccccc".into() } else { format!("#{red:02x}{green:02x}{blue:02x}") }
        };
        let cells = panel.values.iter().zip(self.residues.chars()).map(|(row, own)| {
            COLUMNS.map(|letter| {
                let value = amino_acid_index(letter).map_or(f32::NAN, |index| row[index]);
                context! { colour => colour(value), value => format!("{value:+.3}"), own => own == char::from(letter) }
            })
        });
        Ok(context! {
            heading => panel.heading,
            cells => cells.collect::<Vec<_>>(),
            key => (-10..=10).map(|tenths| colour(limit * tenths as f32 / 10.0)).collect::<Vec<_>>(),
            low => format!("{} −{limit:.2}", panel.ends[0].0),
            high => format!("+{limit:.2} {}", panel.ends[1].0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_has_its_substitutions_value_and_colour() {
        let mut effects = [[0.0; 20]; 2];
        effects[1][amino_acid_index(b'P').unwrap()] = -0.5;
        let map = HeatMap { title: "<i>", residues: "NG", first_position: 23, effects: &effects, naturalness: None };
        let svg = map.to_svg().unwrap();
        assert!(svg.contains(r##"fill="#2166ac"><title>G24P -0.500</title>"##), "{svg}");
        assert!(!svg.contains("<i>"));
        assert!(HeatMap { naturalness: Some(&effects[..1]), ..map }.to_svg().is_err());
    }
}
