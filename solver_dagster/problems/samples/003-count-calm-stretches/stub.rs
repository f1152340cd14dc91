impl Solution {
    pub fn count_calm(levels: Vec<i32>, limit: i32) -> i64 {

    }
}
