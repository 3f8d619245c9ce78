//! From a safetensors checkpoint to a file of packed weights.

use std::{io::Write, path::Path};

use betaturn_files::AtomicFile;
use betaturn_kernel::{Packed, Quantized};
use ndarray::ArrayView2;
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors};

use crate::{
    Error, Event, Precision,
    layout::{HEADER_WORDS, Layout, Part},
    store::map,
};

/// The parts that are converted side by side: two layers.
const PARTS_AT_ONCE: usize = 24;

pub(crate) fn convert(
    checkpoint: &Path,
    layout: &Layout,
    target: &Path,
    progress: &dyn Fn(Event),
) -> Result<(), Error> {
    let bytes = map(checkpoint).map_err(Error::file(checkpoint))?;
    let tensors = SafeTensors::deserialize(&bytes).map_err(|error| Error::checkpoint(checkpoint, error))?;
    let mut file = AtomicFile::create(target).map_err(Error::file(target))?;
    let config = serde_json::to_string(&layout.config).expect("a config is plain data");
    write!(file, "{config:0$}", HEADER_WORDS * size_of::<f32>()).map_err(Error::file(target))?;
    let (mut written, mut done) = (HEADER_WORDS, 0);
    for parts in layout.parts.chunks(PARTS_AT_ONCE) {
        let converted: Result<Vec<_>, _> =
            parts.par_iter().map(|part| words(&tensors, part, layout.precision)).collect();
        for (part, words) in parts.iter().zip(converted.map_err(|reason| Error::checkpoint(checkpoint, reason))?) {
            for run in [vec![0.0; part.words.start - written], words] {
                file.write_all(bytemuck::cast_slice(&run)).map_err(Error::file(target))?;
            }
            written = part.words.end;
        }
        done += parts.len();
        progress(Event::Converting { done, total: layout.parts.len() });
    }
    file.commit().map_err(Error::file(target))
}

fn words(tensors: &SafeTensors<'_>, part: &Part, precision: Precision) -> Result<Vec<f32>, String> {
    let mut values = Vec::new();
    for name in &part.tensors {
        let tensor = tensors.tensor(name).map_err(|error| error.to_string())?;
        if tensor.dtype() != Dtype::F32 || tensor.shape().iter().product::<usize>() * part.tensors.len() != part.values
        {
            return Err(format!("{name} is not a float32 tensor of the size that config.json implies"));
        }
        values.extend(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    }
    let Some(inputs) = part.inputs else { return Ok(values) };
    let matrix = ArrayView2::from_shape((part.values / inputs, inputs), &values).expect("the size was checked");
    Ok(match precision {
        Precision::F32 => Packed::new(matrix.t()).words().to_vec(),
        Precision::Int8 => Quantized::new(matrix.t()).words().to_vec(),
    })
}
