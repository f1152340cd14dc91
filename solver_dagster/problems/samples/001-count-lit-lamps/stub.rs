impl Solution {
    pub fn count_lit(lamps: Vec<i32>) -> i32 {

    }
}
