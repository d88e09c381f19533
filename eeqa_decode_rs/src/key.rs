//! Scores as integers in the same order. Integers are `Ord`, compare faster, and can index a histogram.

const SIGN: u32 = 1 << 31;

/// The key of a score. That of a NaN means nothing.
pub fn encode(score: f32) -> u32 {
    // Adding zero turns -0.0 into 0.0: the two are equal, so they must tie.
    let bits = (score + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

pub fn decode(key: u32) -> f32 {
    f32::from_bits(if key & SIGN == 0 { !key } else { key & !SIGN })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_the_order_and_the_value() {
        let scores = [f32::NEG_INFINITY, f32::MIN, -1.0, -1e-45, 0.0, 1e-45, 1.0, f32::MAX, f32::INFINITY];
        let keys = scores.map(encode);
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!(keys.map(decode), scores);
    }

    #[test]
    fn zeros_tie() {
        assert_eq!(encode(-0.0), encode(0.0));
    }
}
