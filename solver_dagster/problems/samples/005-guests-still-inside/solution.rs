use std::collections::BTreeSet;

pub struct Solution;

impl Solution {
    pub fn still_inside(scans: Vec<i32>) -> Vec<i32> {
        let mut inside = BTreeSet::new();
        for badge in scans {
            if !inside.remove(&badge) {
                inside.insert(badge);
            }
        }
        inside.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_scan_is_a_guest_leaving() {
        assert_eq!(Solution::still_inside(vec![7, 2, 7, 5]), vec![2, 5]);
    }
}
