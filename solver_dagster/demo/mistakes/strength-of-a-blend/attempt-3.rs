pub struct Solution;

impl Solution {
    pub fn blend_strength(volumes: Vec<i32>, strengths: Vec<i32>) -> f64 {
        let salt: i32 = volumes.iter().zip(&strengths).map(|(v, s)| v * s).sum();
        f64::from(salt / volumes.iter().sum::<i32>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_jugs_meet_in_the_middle() {
        let strength = Solution::blend_strength(vec![1, 1], vec![10, 20]);
        assert!((strength - 15.0).abs() < 1e-9);
    }
}
