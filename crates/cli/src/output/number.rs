//! Numbers as text. Millions are written a second, which `format!` cannot do.

/// Appends a probability with four decimals. They are cut, not rounded, so that a value is on the same side of any
/// four-decimal threshold in the text as it was in the call.
pub fn push_probability(text: &mut Vec<u8>, probability: f32) {
    let mut units = (f64::from(probability) * 1e4).round().clamp(0.0, 1e4) as u32;
    units -= u32::from(units > 0 && units as f32 / 1e4 > probability);
    let digit = |place: u32| b'0' + (units / place % 10) as u8;
    text.extend_from_slice(&[digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]);
}

/// Appends `value` rounded to `decimals`, or `undefined`.
pub fn push_number(text: &mut Vec<u8>, value: Option<f32>, decimals: u8, undefined: &str) {
    let Some(value) = value else { return text.extend_from_slice(undefined.as_bytes()) };
    let units = (f64::from(value) * 10_f64.powi(decimals.into())).round() as i64;
    text.extend((units < 0).then_some(b'-'));
    let digits = units.unsigned_abs().checked_ilog10().unwrap_or(0).max(decimals.into());
    for place in (0..=digits).rev() {
        text.extend((place + 1 == u32::from(decimals)).then_some(b'.'));
        text.push(b'0' + (units.unsigned_abs() / 10_u64.pow(place) % 10) as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded() {
        let mut text = Vec::new();
        [Some(-179.96), Some(0.06), None, Some(-0.01)]
            .into_iter()
            .for_each(|value| push_number(&mut text, value, 1, " NA "));
        assert_eq!(text, b"-180.00.1 NA 0.0");
    }

    #[test]
    fn the_text_never_passes_a_threshold_that_the_value_missed() {
        let cases = [(0.0, "0.0000"), (1.0, "1.0000"), (0.38, "0.3800"), (0.379_99, "0.3799"), (0.012_34, "0.0123")];
        for (probability, expected) in cases {
            let mut text = Vec::new();
            push_probability(&mut text, probability);
            assert_eq!(text, expected.as_bytes());
        }
    }
}
