pub struct Solution;

impl Solution {
    pub fn count_calm(levels: Vec<i32>, limit: i32) -> i64 {
        let mut calm = 0;
        for start in 0..levels.len() {
            let steps = levels[start..].windows(2);
            calm += 1 + steps
                .take_while(|pair| (pair[0] - pair[1]).abs() <= limit)
                .count() as i64;
        }
        calm
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_ends_a_stretch() {
        assert_eq!(Solution::count_calm(vec![3, 4, 9, 8], 1), 6);
    }
}
