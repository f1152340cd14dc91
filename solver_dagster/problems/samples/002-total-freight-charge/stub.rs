impl Solution {
    pub fn total_charge(weights: Vec<i32>, rate: i32, minimum: i32) -> i64 {

    }
}
