pub struct Solution;

impl Solution {
    pub fn count_calm(levels: Vec<i32>, limit: i32) -> i64 {
        levels
            .chunk_by(|before, after| (before - after).abs() <= limit)
            .map(|run| run.len() as i64)
            .map(|length| length * (length + 1) / 2)
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_ends_a_stretch() {
        assert_eq!(Solution::count_calm(vec![3, 4, 9, 8], 1), 6);
    }

    #[test]
    fn a_single_reading_is_calm() {
        assert_eq!(Solution::count_calm(vec![7], 2), 1);
    }
}
