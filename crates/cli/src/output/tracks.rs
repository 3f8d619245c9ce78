//! The sequence with its tracks beneath, in blocks for a terminal.

use std::io::{self, Write};

use betaturn_chain::{Annotation, Letter, Turn};
use clap::builder::styling::{AnsiColor, Style};

use super::{Entry, printable};

const BLOCK: usize = 60;
const RULER_STEP: usize = 10;

pub fn write(entry: &Entry<'_>, in_colour: bool, text: &mut Vec<u8>) -> io::Result<()> {
    let annotation = entry.annotation;
    let digit = |&probability: &f32| b'0' + ((probability * 10.0) as u8).min(9);
    let mut tracks: Vec<(&str, Vec<u8>)> = vec![
        ("sequence", annotation.sequence.clone().into()),
        ("secondary", Letter::spell(&annotation.secondary).into()),
        ("probability", annotation.probability.iter().map(digit).collect()),
        ("turn", annotation.turn.iter().map(|&turn| if turn { b't' } else { b'.' }).collect()),
    ];
    tracks.retain(|(_, letters)| !letters.is_empty());
    tracks.extend(type_lanes(annotation).into_iter().map(|lane| ("type", lane)));

    writeln!(text, ">{}", printable(&annotation.id))?;
    for start in (0..annotation.sequence.len()).step_by(BLOCK) {
        let end = annotation.sequence.len().min(start + BLOCK);
        let marks = (start + RULER_STEP..=end).step_by(RULER_STEP).map(|position| format!("{position:>RULER_STEP$}"));
        writeln!(text, "{}", format!("{:12}{}", "", marks.collect::<String>()).trim_end())?;
        for (name, letters) in &tracks {
            let letters = letters[start..end].trim_ascii_end();
            if letters.is_empty() {
                continue;
            }
            write!(text, "{name:12}")?;
            for (&letter, &is_turn) in letters.iter().zip(&annotation.turn[start..]) {
                let style = if in_colour { style(name, letter, is_turn) } else { Style::new() };
                write!(text, "{style}{}{style:#}", char::from(letter))?;
            }
            writeln!(text)?;
        }
        writeln!(text)?;
    }
    Ok(())
}

/// Each turn as its type padded with dashes to its four residues. Turns that touch go in separate lanes.
fn type_lanes(annotation: &Annotation) -> Vec<Vec<u8>> {
    let mut lanes: Vec<Vec<u8>> = Vec::new();
    for &turn @ Turn(start, kind) in annotation.turns.iter().flatten() {
        let is_free = |lane: &Vec<u8>| lane[start.saturating_sub(1)..=start] == *b"  ";
        let index = lanes.iter().position(is_free).unwrap_or(lanes.len());
        lanes.resize_with(lanes.len().max(index + 1), || vec![b' '; annotation.sequence.len()]);
        lanes[index][turn.residues()].copy_from_slice(format!("{kind:-<0$}", Turn::LENGTH).as_bytes());
    }
    lanes
}

fn style(track: &str, letter: u8, is_turn: bool) -> Style {
    match (track, letter) {
        ("secondary", b'H') => AnsiColor::Magenta.on_default(),
        ("secondary", b'E') => AnsiColor::Yellow.on_default(),
        ("secondary", _) => Style::new().dimmed(),
        _ if is_turn => AnsiColor::Cyan.on_default().bold(),
        ("sequence", _) => Style::new(),
        _ => Style::new().dimmed(),
    }
}
