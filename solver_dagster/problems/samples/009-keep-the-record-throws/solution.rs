pub struct Solution;

impl Solution {
    pub fn keep_records(throws: &mut Vec<i32>) -> i32 {
        let mut best = 0;
        throws.retain(|&distance| {
            let is_record = distance > best;
            best = best.max(distance);
            is_record
        });
        throws.len() as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_is_no_record() {
        let mut throws = vec![3, 1, 4, 4, 6];
        assert_eq!(Solution::keep_records(&mut throws), 3);
        assert_eq!(throws[..3], [3, 4, 6]);
    }
}
