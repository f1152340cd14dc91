impl Solution {
    pub fn keep_records(throws: &mut Vec<i32>) -> i32 {

    }
}
