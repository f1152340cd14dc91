pub struct Solution;

impl Solution {
    pub fn repack(head: Vec<i32>) -> Vec<i32> {
        head.chunks(2).map(|pair| pair.iter().sum()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_wagon_stays_alone() {
        assert_eq!(Solution::repack(vec![1, 2, 3]), vec![3, 3]);
    }
}
