pub struct Solution;

impl Solution {
    pub fn blend_strength(volumes: Vec<i32>, strengths: Vec<i32>) -> f64 {
        let salt: f64 = volumes
            .iter()
            .zip(&strengths)
            .map(|(&volume, &strength)| f64::from(volume * strength))
            .sum();
        salt / volumes.into_iter().map(f64::from).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_jug_counts_for_more() {
        let strength = Solution::blend_strength(vec![100, 300], vec![10, 20]);
        assert!((strength - 17.5).abs() < 1e-9);
    }
}
