//! Prints the mean embedding of each sequence: `embed t6 SEQUENCE...`, or `t12`, `t30`, `t33`.

use betaturn_esm::{Checkpoint, Encoder, Precision, Source};
use ndarray::Axis;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (name, sequences) = arguments.split_first().ok_or("name a checkpoint and sequences")?;
    let checkpoint = Checkpoint::ALL.into_iter().find(|checkpoint| format!("t{}", checkpoint.layers()) == *name);
    let source = Source::Hub(checkpoint.ok_or("choose t6, t12, t30 or t33")?);
    let encoder = Encoder::load(&source, Precision::fastest(), &|_| {})?;
    let sequences: Vec<&str> = sequences.iter().map(String::as_str).collect();
    for embedding in encoder.embed(&sequences, &[encoder.layers()]) {
        println!("{:.4}", embedding.mean_axis(Axis(0)).ok_or("a sequence is empty")?);
    }
    Ok(())
}
