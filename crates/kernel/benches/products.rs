//! The matrix products at the sizes of SVM kernel rows and of ESM-2 650M's feed-forward layer.
#![allow(missing_docs, reason = "criterion's macros make undocumented items")]

use betaturn_kernel::{Packed, Quantized, QuantizedRows, Start, has_int8};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ndarray::Array2;

fn products(criterion: &mut Criterion) {
    for (rows, depth, columns) in [(384, 160, 512), (384, 1280, 5120)] {
        let matrix = |shape| Array2::from_shape_fn(shape, |(row, column)| ((row * 7 + column) % 13) as f32 - 6.0);
        let (mut left, right) = (matrix((rows, depth)), matrix((depth, columns)));
        let mut output = Array2::zeros((rows, columns));
        let mut group = criterion.benchmark_group(format!("{rows}x{depth}x{columns}"));
        group.throughput(Throughput::Elements((2 * rows * depth * columns) as u64));
        let packed = Packed::new(right.view());
        group
            .bench_function("f32", |bench| bench.iter(|| packed.multiply(left.view(), Start::Zero, output.view_mut())));
        if has_int8() {
            let (right, mut quantized) = (Quantized::new(right.view()), QuantizedRows::default());
            left.outer_iter_mut().for_each(|row| quantized.push(row.into_slice().unwrap()));
            group.bench_function("int8", |bench| {
                bench.iter(|| right.multiply(&quantized, Start::Zero, output.view_mut()))
            });
        }
    }
}

criterion_group!(benches, products);
criterion_main!(benches);
