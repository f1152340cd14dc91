pub struct Solution;

impl Solution {
    pub fn total_charge(weights: Vec<i32>, rate: i32, minimum: i32) -> i64 {
        weights
            .iter()
            .map(|&weight| i64::from((weight * rate).max(minimum)))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_light_crate_pays_the_minimum() {
        assert_eq!(Solution::total_charge(vec![4, 1, 6], 3, 5), 35);
    }
}
