pub struct Solution;

impl Solution {
    pub fn count_lit(lamps: Vec<i32>) -> i32 {
        lamps.iter().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_lit_lamps() {
        assert_eq!(Solution::count_lit(vec![1, 0, 1]), 2);
        assert_eq!(Solution::count_lit(vec![0, 0]), 0);
    }
}
