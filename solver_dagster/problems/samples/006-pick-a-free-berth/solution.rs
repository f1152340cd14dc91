use std::collections::HashSet;

pub struct Solution;

impl Solution {
    pub fn free_berth(berths: i32, booked: Vec<i32>) -> i32 {
        let booked: HashSet<i32> = booked.into_iter().collect();
        (1..=berths)
            .find(|berth| !booked.contains(berth))
            .unwrap_or(-1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_the_lowest_free_berth() {
        assert_eq!(Solution::free_berth(5, vec![1, 4, 1]), 2);
    }

    #[test]
    fn a_full_marina_has_none() {
        assert_eq!(Solution::free_berth(2, vec![2, 1]), -1);
    }
}
