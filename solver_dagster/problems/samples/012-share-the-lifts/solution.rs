pub struct Solution;

impl Solution {
    pub fn share_lifts(rooms: Vec<i32>) -> Vec<Vec<i32>> {
        let mut rooms = rooms;
        rooms.sort_unstable();
        rooms
            .chunk_by(|one, other| one / 100 == other / 100)
            .map(<[i32]>::to_vec)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_lift_goes_to_each_floor() {
        assert_eq!(
            Solution::share_lifts(vec![305, 7, 399]),
            vec![vec![7], vec![305, 399]]
        );
    }
}
