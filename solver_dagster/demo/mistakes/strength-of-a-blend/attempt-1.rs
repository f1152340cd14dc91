pub struct Solution;

impl Solution {
    pub fn blend_strength(volumes: Vec<i32>, strengths: Vec<i32>) -> f64 {
        f64::from(strengths.iter().sum::<i32>()) / volumes.len() as f64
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
