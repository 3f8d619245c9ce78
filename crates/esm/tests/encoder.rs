//! The encoder against PyTorch on the smallest checkpoint, which the first run downloads (31 MB).

use betaturn_esm::{Checkpoint, Encoder, Error, Precision, Source};
use ndarray::s;

#[derive(serde::Deserialize)]
struct Reference {
    sequence: String,
    channel_step: usize,
    layers_3_and_6: Vec<f32>,
    masked: usize,
    letters: String,
    log_probabilities: Vec<f32>,
}

fn load(precision: Precision) -> Encoder {
    Encoder::load(&Source::Hub(Checkpoint::T6), precision, &|_| {}).unwrap()
}

/// ‖found − expected‖ / ‖expected‖
fn relative_error<'a>(found: impl IntoIterator<Item = &'a f32>, expected: &[f32]) -> f32 {
    let found: Vec<_> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    let error: f32 = found.into_iter().zip(expected).map(|(found, expected)| (found - expected).powi(2)).sum();
    (error / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

#[test]
fn both_precisions_match_pytorch() {
    let reference: Reference = serde_json::from_str(include_str!("reference.json")).unwrap();
    for precision in [Precision::F32, Precision::fastest()] {
        let (encoder, tolerance) = (load(precision), if precision == Precision::F32 { 2e-5 } else { 0.05 });
        let embedding = &encoder.embed(&[&reference.sequence], &[3, 6])[0];
        let expected: Vec<_> = reference.layers_3_and_6.chunks(320 / reference.channel_step).collect();
        for slot in 0..2 {
            let found = embedding.slice(s![.., slot * 320..(slot + 1) * 320;reference.channel_step]);
            let error =
                relative_error(found, &expected.iter().skip(slot).step_by(2).copied().collect::<Vec<_>>().concat());
            assert!(error < tolerance, "{precision:?}, slot {slot}: {error}");
        }
        let guesses =
            encoder.masked_log_probabilities(&reference.sequence, &[reference.masked], reference.letters.as_bytes());
        assert!(relative_error(&guesses, &reference.log_probabilities) < tolerance, "{precision:?}");
    }
}

#[test]
fn a_result_depends_on_neither_company_nor_threads() {
    let (encoder, long) = (load(Precision::fastest()), "MTYKLILNGKTLKGETTTEAVDAAT".repeat(80));
    let sequences = ["YNGK", &long, "", "GEWTYDDATKTFTVTE"];
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let together = on(5).install(|| encoder.embed(&sequences, &[6]));
    for (sequence, embedding) in sequences.iter().zip(together) {
        assert_eq!(embedding.nrows(), sequence.len());
        assert_eq!(on(1).install(|| encoder.embed(&[sequence], &[6])), [embedding]);
    }
}

#[test]
fn a_folder_of_something_else_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let load = || Encoder::load(&Source::Folder(folder.path().into()), Precision::F32, &|_| {}).err();
    assert!(matches!(load(), Some(Error::File { .. })));
    let config = r#"{"hidden_size":32,"intermediate_size":64,"num_attention_heads":2,"num_hidden_layers":1,
        "layer_norm_eps":1e-5,"token_dropout":true,"position_embedding_type":"rotary"}"#;
    std::fs::write(folder.path().join("config.json"), config).unwrap();
    std::fs::write(folder.path().join("model.safetensors"), "cut short").unwrap();
    assert!(matches!(load(), Some(Error::Checkpoint { .. })));
}
